/* One window through eight packed trees at once, a tree to each lane of 16 bits. */

#define CC_PARALLEL_TREES 8
#define CC_MIN_PARALLEL_TREES 4 /* fewer trees take fewer instructions one by one */

/* All that a window reads, as offsets from one address. */
typedef struct {
    const uint8_t *pixels;
    const cc_offset *offsets;
    uint16_t centres[CC_PLANES];
    int16_t scale;
} cc_tree_inputs;

typedef struct {
    const uint8_t *bytes;
    uint16x8_t at, centre, column;
} cc_tree_lanes;

/* Returns 0 if the window's planes are too far apart, or its norm too great, for 16 bits. */
CC_INLINE int cc_load_inputs(cc_tree_inputs *inputs, const cc_window *w)
{
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const uintptr_t centre = (uintptr_t)w->cursors[plane].centre;
        lowest = centre < lowest ? centre : lowest;
        highest = centre > highest ? centre : highest;
    }
    lowest -= CC_REACH;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        inputs->centres[plane] = (uint16_t)((uintptr_t)w->cursors[plane].centre - lowest);
    }
    inputs->pixels = (const uint8_t *)lowest;
    inputs->offsets = cc_offsets[w->placement];
    inputs->scale = (int16_t)-cc_min(w->norm, INT16_MAX);
    return highest - lowest <= UINT16_MAX - CC_REACH && w->norm <= INT16_MAX;
}

CC_INLINE uint16x8_t cc_tree_offsets(size_t size, int32_t left)
{
    return vmulq_n_u16(viwdupq_n_u16(0, (uint32_t)left, 1), (uint16_t)size);
}

/* `bytes` is the first tree's, and its plane is the byte before. There are `left` trees, `size`
 * bytes apart. */
CC_INLINE void cc_start_trees(
    cc_tree_lanes *lanes, const cc_tree_inputs *inputs, const uint8_t *bytes, size_t size,
    int32_t left)
{
    lanes->bytes = bytes;
    lanes->at = cc_tree_offsets(size, left);
    const uint16x8_t planes = vldrbq_gather_offset_u16(bytes - 1, lanes->at);
    lanes->centre = vldrhq_gather_shifted_offset_u16(inputs->centres, planes);
    lanes->column = vldrhq_gather_shifted_offset_u16(cc_first_columns, planes);
}

CC_INLINE uint16x8_t cc_lane_bytes(const cc_tree_lanes *lanes, int32_t slot)
{
    return vldrbq_gather_offset_u16(lanes->bytes + slot, lanes->at);
}

CC_INLINE int16x8_t cc_lane_signed_bytes(const cc_tree_lanes *lanes, int32_t slot)
{
    return vldrbq_gather_offset_s16((const int8_t *)lanes->bytes + slot, lanes->at);
}

CC_INLINE uint16x8_t cc_lane_pixels(
    const cc_tree_lanes *lanes, const cc_tree_inputs *inputs, int32_t slot)
{
    const uint16x8_t offset = vldrhq_gather_shifted_offset_u16(
        (const uint16_t *)inputs->offsets, cc_lane_bytes(lanes, slot) + lanes->column);
    return vldrbq_gather_offset_u16(inputs->pixels, offset + lanes->centre);
}

/* `a`, `b` and `threshold` say how far on the fields of this level lie. */
CC_INLINE void cc_test_trees(
    cc_tree_lanes *lanes, const cc_tree_inputs *inputs, int32_t a, int32_t b,
    int32_t threshold, int32_t height, int normed)
{
    const uint16x8_t first = cc_lane_pixels(lanes, inputs, a);
    int16x8_t excess = vreinterpretq_s16_u16(first - cc_lane_pixels(lanes, inputs, b));
    if (normed) {
        /* Adds the high half of twice the product. */
        const int16x8_t shifted = vshlq_n_s16(cc_lane_signed_bytes(lanes, threshold), 7);
        excess = vqdmlahq_n_s16(excess, shifted, inputs->scale);
    } else {
        excess -= vreinterpretq_s16_u16(cc_lane_bytes(lanes, threshold));
    }
    const uint16x8_t fails = vshrq_n_u16(vreinterpretq_u16_s16(excess), 15);
    lanes->at = vmlaq_n_u16(lanes->at, fails, (uint16_t)((1 << height) - 1));
}

/* The sum of one output of the leaves reached. */
CC_INLINE int32_t cc_sum_trees(const cc_tree_lanes *lanes, int32_t leaf, int32_t left)
{
    return vaddvq_p_s16(cc_lane_signed_bytes(lanes, leaf), vctp16q((uint32_t)left));
}

/* Adds leaves to the score as far as the first node that rejects, and returns how many passed.
 * Every `least` has room round it in 16 bits, so a saturated score decides as the true one. */
CC_INLINE int32_t cc_score_trees(
    int32_t *score, const cc_tree_lanes *lanes, int32_t leaf, const int16_t *least,
    size_t size, int32_t left)
{
    int16x8_t sums = cc_lane_signed_bytes(lanes, leaf);
    int16_t running[4 + 8];
    running[0] = running[1] = running[2] = running[3] = 0;
    vstrhq_s16(running + 4, sums);
    vstrhq_s16(running + 4, sums += vldrhq_s16(running + 3));
    vstrhq_s16(running + 4, sums += vldrhq_s16(running + 2));
    vstrhq_s16(running + 4, sums += vldrhq_s16(running));
    const int16x8_t leasts = vldrhq_gather_offset_s16(least, cc_tree_offsets(size, left));
    const int16x8_t needed = vqsubq_n_s16(leasts, (int16_t)cc_clamp(*score, INT16_MIN, INT16_MAX));
    const int32_t real = cc_min(left, 8);
    const int32_t passed = __builtin_ctz(vcmpltq_s16(sums, needed) | 1u << 2 * real) / 2;
    *score += running[4 + cc_min(passed, real - 1)];
    return passed;
}
