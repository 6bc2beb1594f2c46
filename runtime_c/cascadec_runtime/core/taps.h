/* General features: weighted taps on any planes, nearest or bilinear. Sums wrap at 32 bits, which
 * the balanced taps of an integral image undo. */

CC_INLINE uint32_t cc_fetch(const uint8_t *from, int32_t plane, int32_t x, int32_t y)
{
    const int32_t at = x * CC_PITCH + y;
    return cc_is_integral(plane) ? ((const uint32_t *)(const void *)from)[at] : from[at];
}

#if CC_ANY_TAPS
CC_INLINE uint32_t cc_read_bilinear(const cc_window *w, const cc_cell *cell)
{
    const int32_t plane = cell->plane, up = cc_planes[plane].up;
    const uint8_t *const origin = cc_origin(w->level, plane);
    const int32_t fine_x = cc_floor_shift(16 * w->x + cc_project(w, 0, cell->x, cell->y, 4), up);
    const int32_t fine_y = cc_floor_shift(16 * w->y + cc_project(w, 1, cell->x, cell->y, 4), up);
    const int32_t x = cc_floor_shift(fine_x, 4), y = cc_floor_shift(fine_y, 4);
    const uint32_t right = (uint32_t)fine_x & 15, down = (uint32_t)fine_y & 15;
    const uint32_t top = (16 - right) * cc_fetch(origin, plane, x, y) +
                         right * cc_fetch(origin, plane, x + 1, y);
    const uint32_t bottom = (16 - right) * cc_fetch(origin, plane, x, y + 1) +
                            right * cc_fetch(origin, plane, x + 1, y + 1);
    return (16 - down) * top + down * bottom;
}

CC_INLINE uint32_t cc_read(const cc_window *w, const cc_cell *cell)
{
    const int32_t plane = cell->plane, bits = CC_MAX_UP ? -cc_planes[plane].up : 0;
    if (CC_ANY_BILINEAR && cc_planes[plane].bilinear) {
        return cc_read_bilinear(w, cell);
    }
    return cc_fetch(w->cursors[plane].centre, plane, cc_project(w, 0, cell->x, cell->y, bits),
                    cc_project(w, 1, cell->x, cell->y, bits));
}

CC_HELPER int32_t cc_feature(const cc_window *w, const cc_test *test)
{
    const cc_tap *tap = &cc_taps[test[0].first_tap], *const end = &cc_taps[test[1].first_tap];
    uint32_t total = 0;
    do {
        total += (uint32_t)tap->weight * cc_read(w, &cc_cells[tap->cell]);
    } while (++tap != end);
    return cc_signed(total);
}

/* The outputs of the leaf that the window reaches. */
CC_INLINE const int16_t *cc_walk(const cc_window *w, const cc_tree *tree, uint32_t outputs)
{
    const uint32_t tests = (UINT32_C(1) << tree->depth) - 1;
    uint32_t node = 0;
    do {
        const cc_test *const test = &cc_tests[tree->first_test + node];
        const int32_t value = cc_feature(w, test);
        const int passes =
            CC_ANY_NORM ? (int64_t)value * CC_PLAIN_NORM >= (int64_t)test->threshold * w->norm
                        : value >= test->threshold;
        node = 2 * node + (passes ? 2u : 1u);
    } while (node < tests);
    return &cc_leaf_values[tree->first_leaf + (node - tests) * outputs];
}

/* The step that the greatest response names. Of equal responses the first wins. */
CC_HELPER int32_t cc_steer(
    const cc_window *w, const cc_test *choices, int32_t count, int by_magnitude)
{
    int32_t best = INT32_MIN, step = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t value = cc_feature(w, &choices[i]);
        const int32_t response = by_magnitude ? cc_abs(value) : value;
        if (response > best) {
            best = response;
            step = choices[i].threshold;
        }
    }
    return step;
}
#endif
