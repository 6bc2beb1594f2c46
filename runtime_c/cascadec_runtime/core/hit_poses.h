/* The pose of hits, without a last node. */

#if CC_ANGLES

/* The hit whose pose stands for this one's. That is itself, unless CC_VOTERS windows of better hits
 * share its bin of a box's size, and then the best of those. Neither later hits nor pooling can
 * lessen their number, so a hit that is passed over once is passed over for good. */
CC_OUTLINE const cc_hit *cc_pose_source(const cc_scan *scan, const cc_hit *hit)
{
    const int32_t top = cc_hit_top(hit, CC_BOX_GRAIN);
    const int32_t bottom = top + (1 << (CC_BOX_GRAIN / 2) << cc_hit_octave(hit));
    const cc_hit *const end = scan->hits + scan->hit_count, *other = hit, *best = hit;
    int32_t better = 0;
    while (other != scan->hits && cc_hit_top(other - 1, scan->grain) >= top) {
        other--;
    }
    for (; other != end && cc_hit_top(other, scan->grain) < bottom; other++) {
        if (cc_same_bin(other, hit, CC_BOX_GRAIN) && cc_hit_top(other, CC_BOX_GRAIN) == top &&
            cc_outranks(other, hit)) {
            better += other->count;
            best = cc_outranks(other, best) ? other : best;
        }
    }
    return better < CC_VOTERS ? hit : best;
}

/* A hit waits for its pose as long as its rows last, by when most of its rivals are known. Returns
 * whether it was due. */
CC_INLINE int cc_pose_hit(cc_scan *scan, cc_hit *hit)
{
    if (!cc_pose_is_due(scan, cc_hit_octave(hit), cc_hit_position(hit, 1))) {
        return 0;
    }
    if (cc_pose_source(scan, hit) == hit) {
        int32_t angles[3];
        cc_window w;
        cc_start(&w, scan, cc_hit_position(hit, 0), hit->size, 0);
        w.anchor_x += hit->anchor_x;
        w.anchor_y += hit->anchor_y;
        cc_window_pose(&w, angles);
        for (int32_t i = 0; i < 3; i++) {
            hit->angles[i] = (int16_t)angles[i];
        }
    }
    return 1;
}

/* Sees to the next supplied box or, after those, to the next hit on the row that is due. Returns
 * whether that ended the row, and then makes the octave due at the next row that has either. */
CC_OUTLINE int cc_visit_poses(cc_scan *scan)
{
    const int32_t supplied = scan->supplied_count, end = supplied + scan->hit_count;
    if (scan->x < supplied) {
        cc_pose_supplied(scan, &scan->supplied[scan->x++]);
    } else {
        if (CC_SWEEPS && scan->x == supplied) {
            const int32_t top = cc_bin_top(scan->octave, scan->y, scan->grain);
            scan->x += (int32_t)(cc_hits_from(scan, top) - scan->hits);
        }
        while (CC_SWEEPS && scan->x < end &&
               !cc_pose_hit(scan, &scan->hits[scan->x++ - supplied])) {
            /* that hit lies on another row */
        }
    }
    if (scan->x < end) {
        return 0;
    }
    scan->levels[scan->octave].due[CC_POSES] = scan->later;
    return 1;
}
#endif
