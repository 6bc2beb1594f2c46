/* Running a network on a patch, and what the last node's outputs say of a hit. */

#define CC_ANGLE_UNIT 12 /* hundredths of a degree, for each step of an output */
#define CC_MOST_ANGLE 18000

/* The patch, normalised, is at the start of scan->node. */
CC_OUTLINE int16_t *cc_run_reader(cc_scan *scan, const cc_reader *reader)
{
    uint8_t *values = (uint8_t *)scan->node;
    for (int32_t i = 0; i < reader->depth; i++) {
        const cc_node_shape *const shape = &reader->shapes[i];
        const uint8_t *lines[CC_MOST_LINES];
        for (int32_t line = 0; line < reader->layers[i].lines; line++) {
            lines[line] = values + line * shape->pitch;
        }
        values = (uint8_t *)scan->node + shape->start;
        cc_run_layer(scan, &reader->layers[i], lines, shape->rows, shape->columns, shape->row_step, values);
    }
    return (int16_t *)(void *)values;
}

CC_INLINE int32_t cc_angle(const int16_t *outputs, int32_t axis)
{
    const int32_t angle = axis < CC_NODE_ANGLES ? outputs[CC_BOX_OUTPUTS + CC_LABELS + axis] : 0;
    return cc_clamp(CC_ANGLE_UNIT * angle, -CC_MOST_ANGLE, CC_MOST_ANGLE);
}

/* `before` is the box that the patch was of. This replaces all that an earlier pass said. */
CC_INLINE void cc_take_verdict(
    const cc_scan *scan, cc_hit *hit, const cc_extent *before, const int16_t *outputs)
{
    const int16_t *const scores = outputs + CC_BOX_OUTPUTS;
    cc_adjust(scan, &hit->extent, before, outputs);
    int32_t best = 0;
    for (int32_t label = 1; label < CC_LABELS; label++) {
        best = scores[label] > scores[best] ? label : best;
    }
    hit->label = (uint8_t)best;
    hit->second_score = scores[best];
#if CC_ANGLES
    for (int32_t axis = 0; axis < CC_ANGLES; axis++) {
        hit->angles[axis] = (int16_t)cc_angle(outputs, axis);
    }
#endif
#if CC_LANDMARKS
    for (int32_t i = 0; i < 2 * CC_LANDMARKS; i++) {
        const int32_t point = cc_moved(before, i & 1, scores[CC_LABELS + CC_NODE_ANGLES + i]);
        hit->landmarks[i >> 1][i & 1] = (int16_t)cc_clamp(cc_round_shift(point, 4), INT16_MIN, INT16_MAX);
    }
#endif
}
