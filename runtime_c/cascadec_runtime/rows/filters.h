/* The pyramid's [1 2 1] x [1 2 1] filter, at every pixel or at every second one.
 * Sums are scaled by 16, so that a rounded result is the high byte of its lane. */

/* [1 2 1] down three lines. It goes by pointer, because passing a struct may call memcpy. */
typedef struct {
    cc_lanes odd;   /* of the odd pixels */
    cc_lanes mixed; /* even + 256 * odd, wrapped: summing whole pairs saves unpacking the even */
} cc_column_sums;

CC_LANE_OP void cc_start_sums(cc_column_sums *sums, cc_lanes middle)
{
    sums->odd = cc_twice_high(middle);
    sums->mixed = middle + middle;
}

CC_LANE_OP void cc_add_line(cc_column_sums *sums, cc_lanes pairs)
{
    sums->mixed = cc_add(sums->mixed, pairs);
    CC_SETTLE(sums->mixed);
    sums->odd = cc_add_high(sums->odd, pairs);
    CC_SETTLE(sums->odd);
}

CC_LANE_OP void cc_sum_columns(
    cc_column_sums *sums, const uint8_t *above, const uint8_t *here, const uint8_t *below)
{
    cc_start_sums(sums, cc_load(here));
    cc_add_line(sums, cc_load(above));
    cc_add_line(sums, cc_load(below));
}

/* The sum down column -1, in every lane. */
CC_LANE_OP cc_lanes cc_left_edge(const uint8_t *above, const uint8_t *here, const uint8_t *below)
{
    return CC_EACH(above[-1] + 2 * here[-1] + below[-1]);
}

CC_LANE_OP cc_lanes cc_even_sums(const cc_column_sums *sums)
{
    return cc_add_times(sums->mixed, sums->odd, -256);
}

/* 16 * (left + 2 * even + odd + 8), where even = mixed - 256 * odd. */
CC_LANE_OP cc_lanes cc_filter_even(cc_lanes odd_before, const cc_column_sums *sums)
{
    const int odd_weight = 16 * (1 - 2 * 256);
    const cc_lanes sum = cc_add_with_left(CC_EACH(16 * 8), odd_before, sums->odd, odd_weight);
    return cc_add_times(sum, sums->mixed, 16 * 2);
}

/* 16 * (even + 2 * odd + right + 8). */
CC_LANE_OP cc_lanes cc_filter_odd(cc_lanes even, cc_lanes odd, cc_lanes even_after)
{
    const cc_lanes sum = cc_add_times(even + cc_right(even, even_after), odd, 2);
    return cc_add_times(CC_EACH(16 * 8), sum, 16);
}

/* Repeats the edge pixels outwards. Call it on every line before filtering it. */
CC_LANE_OP void cc_pad_line(uint8_t *line, int32_t width)
{
    line[-1] = line[0];
    line[width] = line[width - 1];
}

/* The inputs are padded lines and may be the same one. `out` is another line. */
CC_KERNEL void cc_blur_row(
    uint8_t *out, const uint8_t *above, const uint8_t *here, const uint8_t *below,
    int32_t width)
{
    const uint8_t *const end = out + width;
    cc_lanes odd_before = cc_left_edge(above, here, below);
    cc_column_sums sums;
    cc_sum_columns(&sums, above, here, below);
    cc_lanes even = cc_even_sums(&sums);
    do {
        const cc_lanes odd = sums.odd, low = cc_high(cc_filter_even(odd_before, &sums));
        cc_lanes even_after;
        cc_sum_columns(&sums, above += CC_SPAN, here += CC_SPAN, below += CC_SPAN);
        even_after = cc_even_sums(&sums);
        cc_store(out, low | (cc_filter_odd(even, odd, even_after) & CC_EACH(0xFF00)));
        odd_before = odd;
        even = even_after;
        out += CC_SPAN;
    } while (out < end);
}

/* As cc_blur_row, at x = 0, 2, 4 and so on. `out` is a line of (width + 1) / 2 pixels. */
CC_KERNEL void cc_halve_row(
    uint8_t *out, const uint8_t *above, const uint8_t *here, const uint8_t *below,
    int32_t width)
{
    const uint8_t *const end = here + width;
    cc_lanes odd_before = cc_left_edge(above, here, below), batch[CC_BATCH];
    cc_column_sums sums[CC_BATCH];
    do {
        CC_REPEAT(CC_HALVE_UNROLL, {
            here = cc_load_batch(here, batch);
            CC_FOR_BATCH(cc_start_sums(&sums[i], batch[i]));
            above = cc_load_batch(above, batch);
            CC_FOR_BATCH(cc_add_line(&sums[i], batch[i]));
            below = cc_load_batch(below, batch);
            CC_FOR_BATCH(cc_add_line(&sums[i], batch[i]));
            CC_FOR_BATCH({
                cc_store_high(out, cc_filter_even(odd_before, &sums[i]));
                odd_before = sums[i].odd;
                out += CC_LANES;
            });
        });
    } while (here < end);
}
