/* The patch of a turned branch's window is turned with it, and the outputs are turned back. */

#if CC_ANY_TURN
CC_INLINE int32_t cc_turned_place(int32_t centre, int32_t offset, int32_t pixels)
{
    return cc_clamp(256 * centre + cc_floor_shift(offset, 1), 0, (pixels - 1) << 8);
}

CC_HELPER void cc_take_turned_patch(const cc_window *w, const cc_turn *turn)
{
    const uint8_t *const origin = cc_origin(w->level, CC_PATCH_PLANE);
    const int32_t across = cc_patch_step(cc_box_sides[w->size][0], 0);
    const int32_t down = cc_patch_step(cc_box_sides[w->size][1], 0);
    const int32_t a = cc_floor_shift(turn->cos * across, 8), b = cc_floor_shift(-turn->sin * down, 8);
    const int32_t c = cc_floor_shift(turn->sin * across, 8), d = cc_floor_shift(turn->cos * down, 8);
    uint8_t *out = (uint8_t *)w->scan->node;
    for (int32_t v = 1 - 2 * CC_PATCH; v < 2 * CC_PATCH; v += 2) {
        for (int32_t u = 1 - 2 * CC_PATCH; u < 2 * CC_PATCH; u += 2) {
            const int32_t x = cc_turned_place(w->x, u * a + v * b, w->level->width);
            const int32_t y = cc_turned_place(w->y, u * c + v * d, w->level->height);
            const uint8_t *const row = origin + (y >> 8);
            cc_sample(out++, row + (x >> 8) * CC_PITCH, row + ((x + 255) >> 8) * CC_PITCH,
                      (uint32_t)y & 255, (uint32_t)x & 255, 0);
        }
    }
}

CC_HELPER void cc_turn_back(int16_t *point, const cc_turn *turn)
{
    const int32_t x = cc_clamp(point[0], -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    const int32_t y = cc_clamp(point[1], -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    const int32_t right = cc_floor_shift(turn->cos * x - turn->sin_across * y, 8);
    const int32_t down = cc_floor_shift(turn->sin_down * x + turn->cos * y, 8);
    point[0] = (int16_t)cc_clamp(right, -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    point[1] = (int16_t)cc_clamp(down, -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
}

CC_OUTLINE const int16_t *cc_read_turned(const cc_window *w, const cc_turn *turn)
{
    cc_take_turned_patch(w, turn);
    cc_normalise((uint8_t *)w->scan->node);
    int16_t *const outputs = cc_run_node(w->scan), *const angles = outputs + CC_BOX_OUTPUTS + CC_LABELS;
    cc_turn_back(outputs, turn);
    for (int32_t i = 0; i < CC_LANDMARKS; i++) {
        cc_turn_back(angles + CC_NODE_ANGLES + 2 * i, turn);
    }
#if CC_NODE_ANGLES > 2
    angles[2] = (int16_t)cc_clamp(angles[2] + turn->roll, INT16_MIN, INT16_MAX);
#endif
    return outputs;
}
#endif
