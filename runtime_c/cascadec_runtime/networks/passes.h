/* The last node's passes: over each proposal once its rows have come, and over supplied boxes. */

#define CC_FINISHED INT16_MAX /* a hit's `due`, when it needs no more passes */

CC_HELPER void cc_schedule_hit(cc_scan *scan, cc_hit *hit)
{
    int32_t due;
    hit->level = (uint32_t)cc_plan_patch(scan, &hit->extent, scan->rows, &due) & 15u;
    hit->due = (uint16_t)due;
    scan->hits_due = cc_min(scan->hits_due, due);
}

/* The hit has its extent. */
CC_HELPER void cc_start_hit(cc_scan *scan, cc_hit *hit, uint32_t place, int32_t score)
{
    hit->place = place;
    hit->first_score = (int16_t)score;
    hit->second_score = CC_NO_SCORE;
    hit->passes = 0;
    hit->label = 0;
    cc_schedule_hit(scan, hit);
}

CC_INLINE void cc_start_following(cc_scan *scan)
{
    for (int32_t slot = 0; cc_any_from(scan, slot); slot++) {
        cc_hit *const hit = &scan->hits[scan->hit_count];
        if (cc_expect(scan, slot, hit->extent.centre, hit->extent.sides) != NULL) {
            cc_start_hit(scan, hit, CC_KNOWN_PLACE + (uint32_t)slot, CC_KNOWN_SCORE);
            scan->hit_count++;
        }
    }
}

CC_OUTLINE void cc_judge(cc_scan *scan, cc_hit *hit)
{
    cc_extent before;
    cc_copy_extent(&before, &hit->extent);
    cc_take_patch(scan, &before, hit->level, (uint8_t *)scan->node);
    hit->due = CC_FINISHED;
    if (hit->place >= CC_KNOWN_PLACE && hit->passes == 0 && cc_rests(scan, (int32_t)(hit->place & 255))) {
        return;
    }
    cc_take_verdict(scan, hit, &before, cc_run_reader(scan, &cc_node_reader));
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
        cc_take_patch(scan, &extent, level, (uint8_t *)scan->node);
        const int16_t *const outputs = cc_run_reader(scan, &cc_node_reader);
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
