/* The last node's passes: over each proposal once its rows have come, and over supplied boxes. */

#define CC_FINISHED INT16_MAX /* a hit's `due`, when it needs no more passes */

CC_HELPER const int16_t *cc_read_box(cc_scan *scan, const cc_extent *box, int32_t level)
{
    cc_take_patch(scan, box, level, (uint8_t *)scan->node);
    return cc_run_node(scan);
}

CC_HELPER void cc_schedule_hit(cc_scan *scan, cc_hit *hit)
{
    int32_t due;
    hit->level = (uint32_t)cc_plan_patch(scan, &hit->extent, scan->rows, &due) & 15u;
    hit->due = (uint16_t)due;
    scan->hits_due = cc_min(scan->hits_due, due);
}

CC_OUTLINE void cc_judge(cc_scan *scan, cc_hit *hit)
{
    cc_extent before;
    cc_copy_extent(&before, &hit->extent);
    cc_take_verdict(scan, hit, &before, cc_read_box(scan, &before, hit->level));
    hit->due = CC_FINISHED;
    hit->passes = (hit->passes + 1u) & 7u;
    if (hit->passes < CC_NODE_PASSES && cc_score(hit) >= CC_RETRY &&
        !cc_overlap(&before, &hit->extent, CC_SETTLED)) {
        cc_schedule_hit(scan, hit);
    }
}

/* Judges one hit that is due, if there still is one, and finds when the next is. */
CC_INLINE void cc_visit_hits(cc_scan *scan)
{
    int32_t next = CC_FINISHED, judged = 0;
    for (cc_hit *hit = scan->hits; hit != scan->hits + scan->hit_count; hit++) {
        if ((int32_t)hit->due <= scan->rows && !judged) {
            cc_judge(scan, hit);
            judged = 1;
        }
        next = cc_min(next, (int32_t)hit->due);
    }
    scan->hits_due = next;
}

#if CC_ANGLES
/* Looks at the next supplied box, and estimates its pose if this is the row for it. */
CC_INLINE void cc_visit_supplied(cc_scan *scan)
{
    cc_box *const box = &scan->supplied[scan->next_supplied++];
    cc_extent extent;
    extent.centre[0] = 8 * cc_clamp(2 * (box->x - scan->left) + box->width, 0, 2 * scan->width);
    extent.centre[1] = 8 * cc_clamp(2 * (box->y - scan->top) + box->height, 0, 2 * scan->height);
    extent.sides[0] = cc_clamp(16 * box->width, CC_LEAST_SIDE, CC_MOST_SIDE);
    extent.sides[1] = cc_clamp(16 * box->height, CC_LEAST_SIDE, CC_MOST_SIDE);
    int32_t due;
    const int32_t level = cc_plan_patch(scan, &extent, 0, &due);
    if (due == scan->rows) {
        const int16_t *const outputs = cc_read_box(scan, &extent, level);
        box->yaw = cc_angle(outputs, 0);
        box->pitch = cc_angle(outputs, 1);
        box->roll = cc_angle(outputs, 2);
    } else if (due > scan->rows) {
        scan->later = cc_min(scan->later, due);
    }
    if (scan->next_supplied == scan->supplied_count) {
        scan->supplied_due = scan->later;
        scan->next_supplied = 0;
        scan->later = CC_NEVER;
    }
}
#endif
