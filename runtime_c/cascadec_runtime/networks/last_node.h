/* The last node, which judges a proposal, and estimates the pose of a supplied box. */

#define CC_FINISHED INT16_MAX /* a hit's `due`, when it needs no more passes */
#define CC_ANGLE_UNIT 12      /* hundredths of a degree, for each step of an output */
#define CC_MOST_ANGLE 18000

CC_OUTLINE const int16_t *cc_run_node(cc_scan *scan, const cc_extent *box, int32_t level)
{
    uint8_t *values = (uint8_t *)scan->node;
    cc_take_patch(scan, box, level, values);
    for (int32_t i = 0; i < CC_NODE_LAYERS; i++) {
        const cc_node_shape *const shape = &cc_node_shapes[i];
        const uint8_t *lines[CC_MOST_LINES];
        for (int32_t line = 0; line < cc_node_layers[i].lines; line++) {
            lines[line] = values + line * shape->pitch;
        }
        values = (uint8_t *)scan->node + shape->start;
        cc_run_layer(scan, &cc_node_layers[i], lines, shape->rows, shape->columns, shape->row_step,
                     values);
    }
    return (const int16_t *)(const void *)values;
}

CC_INLINE int32_t cc_angle(const int16_t *outputs, int32_t axis)
{
    const int32_t angle = axis < CC_ANGLES ? outputs[CC_BOX_OUTPUTS + CC_LABELS + axis] : 0;
    return cc_clamp(CC_ANGLE_UNIT * angle, -CC_MOST_ANGLE, CC_MOST_ANGLE);
}

CC_HELPER void cc_schedule_hit(cc_scan *scan, cc_hit *hit)
{
    int32_t due;
    hit->level = (uint32_t)cc_plan_patch(scan, &hit->extent, scan->rows, &due) & 15u;
    hit->due = (uint16_t)due;
    scan->hits_due = cc_min(scan->hits_due, due);
}

/* Each pass replaces all that the one before it said. */
CC_OUTLINE void cc_judge(cc_scan *scan, cc_hit *hit)
{
    const int16_t *const outputs = cc_run_node(scan, &hit->extent, hit->level);
    const int16_t *const scores = outputs + CC_BOX_OUTPUTS;
    cc_extent before;
    cc_copy_extent(&before, &hit->extent);
    cc_adjust(scan, &hit->extent, &before, outputs);
    int32_t best = 0;
    for (int32_t label = 1; label < CC_LABELS; label++) {
        best = scores[label] > scores[best] ? label : best;
    }
    hit->label = (uint32_t)best & 511u;
    hit->second_score = scores[best];
#if CC_ANGLES
    for (int32_t axis = 0; axis < CC_ANGLES; axis++) {
        hit->angles[axis] = (int16_t)cc_angle(outputs, axis);
    }
#endif
#if CC_LANDMARKS
    for (int32_t i = 0; i < 2 * CC_LANDMARKS; i++) {
        const int32_t point = cc_moved(&before, i & 1, scores[CC_LABELS + CC_ANGLES + i]);
        hit->landmarks[i >> 1][i & 1] = cc_round_shift(point, 4);
    }
#endif
    hit->due = CC_FINISHED;
    hit->passes = (hit->passes + 1u) & 7u;
    if (hit->passes < CC_PASSES && cc_score(hit) >= CC_RETRY &&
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
        const int16_t *const outputs = cc_run_node(scan, &extent, level);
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
