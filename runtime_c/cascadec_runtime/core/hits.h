/* Hits, kept in a total order, so that the order of finding them changes nothing. */

CC_INLINE int32_t cc_hit_octave(const cc_hit *hit)
{
    return (int32_t)(hit->place >> 28);
}

/* On axis 0 (x) or 1 (y), in pixels of its octave. */
CC_INLINE int32_t cc_hit_position(const cc_hit *hit, int32_t axis)
{
    return (int32_t)(hit->place >> (14 * axis) & 0x3FFF);
}

/* The same in 16ths of a pixel of the frame. */
CC_INLINE int32_t cc_hit_centre(const cc_hit *hit, int32_t axis)
{
    return cc_hit_position(hit, axis) << (cc_hit_octave(hit) + 4);
}

CC_INLINE int32_t cc_hit_side(const cc_hit *hit, int32_t axis)
{
    return (int32_t)cc_box_sides[hit->size][axis] << cc_hit_octave(hit);
}

CC_INLINE int cc_near_along(const cc_hit *a, const cc_hit *b, int32_t axis)
{
    const int32_t side = cc_max(cc_hit_side(a, axis), cc_hit_side(b, axis));
    const int32_t reach = (int32_t)((cc_total)side * CC_SPREAD >> 8);
    return cc_abs(cc_hit_centre(a, axis) - cc_hit_centre(b, axis)) <= reach;
}

CC_INLINE int cc_near(const cc_hit *a, const cc_hit *b)
{
    return cc_near_along(a, b, 0) && cc_near_along(a, b, 1) &&
           (CC_LABELS == 1 || cc_leaves[a->branch].label == cc_leaves[b->branch].label);
}

/* How many of the hits before `hit` are near it, counted up to CC_VOTERS. */
CC_OUTLINE int32_t cc_count_better(const cc_hit *hits, const cc_hit *hit)
{
    int32_t count = 0;
    for (const cc_hit *other = hits; other != hit; other++) {
        if (cc_near(hit, other) && ++count == CC_VOTERS) {
            break;
        }
    }
    return count;
}

CC_INLINE int cc_outranks(const cc_hit *a, const cc_hit *b)
{
    if (a->score != b->score) {
        return a->score > b->score;
    }
    if (a->place != b->place) {
        return a->place < b->place;
    }
    if (a->size != b->size) {
        return a->size < b->size;
    }
#if CC_ANGLES
    /* Hits that differ only in their anchors can differ only in pose. */
    if (a->branch == b->branch) {
        return a->anchor_y != b->anchor_y ? a->anchor_y < b->anchor_y : a->anchor_x < b->anchor_x;
    }
#endif
    return a->branch < b->branch;
}

CC_INLINE void cc_copy_hit(cc_hit *to, const cc_hit *from)
{
    to->score = from->score;
    to->place = from->place;
    to->size = from->size;
    to->branch = from->branch;
#if CC_ANGLES
    to->anchor_x = from->anchor_x;
    to->anchor_y = from->anchor_y;
    to->angles[0] = from->angles[0];
    to->angles[1] = from->angles[1];
    to->angles[2] = from->angles[2];
#endif
}

CC_INLINE void cc_describe_hit(cc_hit *hit, const cc_window *w, int32_t branch)
{
    hit->score = w->score + cc_leaves[branch].bias;
    hit->place = (uint32_t)w->scan->octave << 28 | (uint32_t)w->y << 14 | (uint32_t)w->x;
    hit->size = (uint8_t)w->size;
    hit->branch = (uint8_t)branch;
#if CC_ANGLES
    hit->anchor_x = (int8_t)(w->anchor_x - w->x);
    hit->anchor_y = (int8_t)(w->anchor_y - w->y);
    hit->angles[0] = hit->angles[1] = hit->angles[2] = 0;
#endif
}

/* Keeps a window that a leaf accepted, if it is among the best. */
CC_OUTLINE void cc_keep_hit(const cc_window *w, int32_t branch)
{
    cc_scan *const scan = w->scan;
    cc_hit hit, *slot = scan->hits + scan->hit_count;
    cc_describe_hit(&hit, w, branch);
    if (scan->hit_count < scan->hit_capacity) {
        scan->hit_count++;
    } else {
        scan->flags |= CC_HITS_FULL;
        if (!cc_outranks(&hit, --slot)) {
            return;
        }
    }
    for (; slot != scan->hits && cc_outranks(&hit, slot - 1); slot--) {
        cc_copy_hit(slot, slot - 1);
    }
    cc_copy_hit(slot, &hit);
#if CC_ANGLES
    int32_t *const due = &scan->levels[scan->octave].due[CC_SWEEPS];
    *due = cc_min(*due, w->y + CC_POSE_LAG);
#endif
}
