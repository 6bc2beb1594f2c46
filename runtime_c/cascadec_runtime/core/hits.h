/* Hits. They rank in a total order, so that the order of finding them changes nothing. */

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

/* How far apart the centres of near hits may be, if this is the larger of their sides. */
CC_INLINE int32_t cc_reach(int32_t side)
{
    return (int32_t)((cc_total)side * CC_SPREAD >> 8);
}

CC_INLINE int cc_near_along(const cc_hit *a, const cc_hit *b, int32_t axis)
{
    const int32_t reach = cc_reach(cc_max(cc_hit_side(a, axis), cc_hit_side(b, axis)));
    return cc_abs(cc_hit_centre(a, axis) - cc_hit_centre(b, axis)) <= reach;
}

CC_INLINE int cc_same_label(const cc_hit *a, const cc_hit *b)
{
    return CC_LABELS == 1 || cc_branches[a->branch].label == cc_branches[b->branch].label;
}

CC_OUTLINE int cc_near(const cc_hit *a, const cc_hit *b)
{
    return cc_near_along(a, b, 0) && cc_near_along(a, b, 1) && cc_same_label(a, b);
}

CC_OUTLINE int cc_outranks(const cc_hit *a, const cc_hit *b)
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

CC_OUTLINE void cc_copy_hit(cc_hit *to, const cc_hit *from)
{
    to->score = from->score;
    to->place = from->place;
    to->total = from->total;
    to->count = from->count;
    to->size = from->size;
    to->branch = from->branch;
    to->better = from->better;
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
    hit->score = w->score + cc_branches[branch].bias;
    hit->place = (uint32_t)w->scan->octave << 28 | (uint32_t)w->y << 14 | (uint32_t)w->x;
    hit->size = (uint8_t)w->size;
    hit->branch = (uint8_t)branch;
    hit->total = cc_max(hit->score, 0);
    hit->count = 1;
    hit->better = 0;
#if CC_ANGLES
    hit->anchor_x = (int8_t)(w->anchor_x - w->x);
    hit->anchor_y = (int8_t)(w->anchor_y - w->y);
    hit->angles[0] = hit->angles[1] = hit->angles[2] = 0;
#endif
}
