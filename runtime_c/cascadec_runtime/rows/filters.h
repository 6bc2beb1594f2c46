/* The pyramid's [1 2 1] x [1 2 1] filter, at every pixel or at every second one.
 * Sums are scaled by 16, so that a rounded result is the high byte of its lane. */

/* [1 2 1] down three lines. */
typedef struct {
    cc_lanes odd;   /* of the odd pixels */
    cc_lanes mixed; /* even + 256 * odd, wrapped: summing whole pairs saves unpacking the even */
} cc_column_sums;

CC_LANE_OP cc_column_sums cc_sum_columns(const uint8_t *above, const uint8_t *here,
                                         const uint8_t *below)
{
    const cc_lanes top = cc_load(above), middle = cc_load(here), bottom = cc_load(below);
    cc_column_sums sums;
    sums.odd = cc_add_high(cc_add_high(middle >> 7 & CC_EACH(0x1FE), top), bottom);
    sums.mixed = cc_add_times(top + bottom, middle, 2);
    return sums;
}

/* The sum down column -1, in every lane. */
CC_LANE_OP cc_lanes cc_sum_left_edge(const uint8_t *above, const uint8_t *here, const uint8_t *below)
{
    return CC_EACH(above[-1] + 2 * here[-1] + below[-1]);
}

CC_LANE_OP cc_lanes cc_even_sums(cc_column_sums sums)
{
    return cc_add_times(sums.mixed, sums.odd, -256);
}

/* 16 * (left + 2 * even + odd + 8), where even = mixed - 256 * odd. */
CC_LANE_OP cc_lanes cc_filter_even(cc_lanes odd_before, cc_column_sums sums)
{
    const cc_lanes centre = cc_add_times(CC_EACH(16 * 8), sums.mixed, 16 * 2);
    return cc_add_with_left(centre, odd_before, sums.odd, 16 * (1 - 2 * 256));
}

/* 16 * (even + 2 * odd + right + 8). */
CC_LANE_OP cc_lanes cc_filter_odd(cc_lanes even, cc_lanes odd, cc_lanes even_after)
{
    const cc_lanes sum = cc_add_times(even + cc_right(even, even_after), odd, 2);
    return cc_add_times(CC_EACH(16 * 8), sum, 16);
}

/* Repeats the edge pixels outwards. Call it on every line before filtering it. */
CC_LANE_OP void cc_seal_line(uint8_t *line, int32_t width)
{
    line[-1] = line[0];
    line[width] = line[width - 1];
}

/* The inputs are sealed lines and may be the same one. `out` is another line. */
CC_KERNEL void cc_blur_row(uint8_t *out, const uint8_t *above, const uint8_t *here,
                           const uint8_t *below, int32_t width)
{
    const uint8_t *const end = out + width;
    cc_lanes odd_before = cc_sum_left_edge(above, here, below);
    cc_column_sums sums = cc_sum_columns(above, here, below);
    cc_lanes even = cc_even_sums(sums);
    do {
        const cc_lanes odd = sums.odd, low = cc_filter_even(odd_before, sums) >> 8 & CC_EACH(0xFF);
        cc_lanes even_after;
        sums = cc_sum_columns(above += CC_STRIDE, here += CC_STRIDE, below += CC_STRIDE);
        even_after = cc_even_sums(sums);
        cc_store(out, low | (cc_filter_odd(even, odd, even_after) & CC_EACH(0xFF00)));
        odd_before = odd;
        even = even_after;
        out += CC_STRIDE;
    } while (out < end);
}

/* Returns the odd sums, which the next stride needs. */
CC_LANE_OP cc_lanes cc_halve_stride(uint8_t *out, const uint8_t *above, const uint8_t *here,
                                    const uint8_t *below, int x, cc_lanes odd_before)
{
    const cc_column_sums sums = cc_sum_columns(above + x, here + x, below + x);
    cc_store_high(out + x / 2, cc_filter_even(odd_before, sums));
    return sums.odd;
}

/* As cc_blur_row, at x = 0, 2, 4 and so on. `out` is a line of (width + 1) / 2 pixels. */
CC_KERNEL void cc_halve_row(uint8_t *out, const uint8_t *above, const uint8_t *here,
                            const uint8_t *below, int32_t width)
{
    const uint8_t *const end = here + width;
    cc_lanes odd = cc_sum_left_edge(above, here, below);
    do {
        int x = 0;
        CC_REPEAT(CC_HALVE_UNROLL,
                  odd = cc_halve_stride(out, above, here, below, x, odd); x += CC_STRIDE);
        out += x / 2;
        above += x;
        here += x;
        below += x;
    } while (here < end);
}
