/* General features: weighted taps on any planes, nearest or bilinear. Sums wrap at 32 bits, which
 * the balanced taps of an integral image undo. */

CC_INLINE uint32_t cc_fetch(const uint8_t *from, int32_t plane, int32_t x, int32_t y)
{
    const int32_t at = x * CC_PITCH + y;
    return cc_is_integral(plane) ? ((const uint32_t *)(const void *)from)[at] : from[at];
}

#if CC_ANY_TAPS
#if defined(CC_KEEPS_CELLS)
#define CC_ALL_TESTS 2 /* a tree of this depth takes all its tests, which spares a wrong guess */

/* Works out the window's first `count` cells, two at a time. */
CC_INLINE void cc_know_cells(cc_window *w, uint32_t count)
{
    typedef uint32_t cc_four __attribute__((vector_size(16), aligned(4), may_alias));
    typedef uint64_t cc_columns __attribute__((vector_size(16)));
    typedef uint64_t cc_column __attribute__((aligned(4), may_alias));
    const uint32_t *const centre = (const uint32_t *)(const void *)w->cursors[cc_cells[0].plane].centre;
    const cc_between *blend = &cc_blends[w->placement][w->known / 2];
    uint32_t *cells = w->cells + w->known;
    for (; cells < w->cells + count; cells += 2, blend++) {
        const uint32_t *const a = centre + blend->offsets[0], *const b = centre + blend->offsets[1];
        const cc_columns left = {*(const cc_column *)a, *(const cc_column *)b};
        const cc_columns right = {*(const cc_column *)(a + CC_PITCH), *(const cc_column *)(b + CC_PITCH)};
        const cc_four rows = (cc_four)left * *(const cc_four *)blend->left + (cc_four)right * *(const cc_four *)blend->right;
        const cc_four sums = rows + (cc_four)((cc_columns)rows >> 32);
        cells[0] = sums[0];
        cells[1] = sums[2];
    }
    w->known = (uint32_t)(cells - w->cells);
}

#define CC_READ(w, cell) ((w)->cells[cell])
#else
#define CC_ALL_TESTS 0
#define cc_know_cells(w, count) ((void)0)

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

#define CC_READ(w, cell) cc_read(w, &cc_cells[cell])
#endif

CC_INLINE int32_t cc_feature(const cc_window *w, const cc_test *test)
{
    const cc_tap *tap = &cc_taps[test[0].first_tap], *const end = &cc_taps[test[1].first_tap];
    uint32_t total = 0;
    do {
        total += (uint32_t)tap->weight * CC_READ(w, tap->cell);
    } while (++tap != end);
    return cc_signed(total);
}

CC_INLINE uint32_t cc_reaches(int32_t value, int32_t threshold, int32_t norm)
{
    return CC_ANY_NORM ? (int64_t)value * CC_PLAIN_NORM >= (int64_t)threshold * norm : value >= threshold;
}

CC_HELPER uint32_t cc_passes(const cc_window *w, const cc_test *test)
{
    return cc_reaches(cc_feature(w, test), test->threshold, w->norm);
}

/* Which leaf of a tree of depth 2 the results of its three tests lead to. */
CC_INLINE uint32_t cc_second_leaf(uint32_t root, uint32_t failed, uint32_t passed)
{
    return 2 * root + ((root & passed) | (~root & failed));
}

/* The outputs of the leaf that the window reaches. */
CC_INLINE const int16_t *cc_walk(const cc_window *w, const cc_tree *tree, uint32_t outputs)
{
    const uint32_t tests = (UINT32_C(1) << tree->depth) - 1;
    const cc_test *const first = &cc_tests[tree->first_test];
    uint32_t node = 0;
    if (tree->depth == CC_ALL_TESTS) {
        node = 3 + cc_second_leaf(cc_passes(w, first), cc_passes(w, first + 1), cc_passes(w, first + 2));
    }
    while (node < tests) {
        node = 2 * node + 1 + cc_passes(w, first + node);
    }
    return &cc_leaf_values[tree->first_leaf + (node - tests) * outputs];
}

/* The step that the greatest response names. Of equal responses the first wins. */
CC_HELPER int32_t cc_steer(
    cc_window *w, const cc_test *choices, int32_t count, int by_magnitude)
{
    cc_know_cells(w, CC_BLENDS);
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
