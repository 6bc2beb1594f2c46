/* With NEON, which multiplies four taps at a time. */

#define CC_GATHERED 8
#define CC_GATHERED_WORDS 4
#define CC_OVERRUN 2

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    const uint8x8_t order = {0, 2, 1, 3, 4, 6, 5, 7};
    vst1q_u32(taps, vreinterpretq_u32_u16(vmovl_u8(vtbl1_u8(vld1_u8(inputs), order))));
}

CC_LANE_OP int32x4_t cc_add_products(int32x4_t sums, int16x8_t weights, int16x8_t taps)
{
    sums = vmlal_s16(sums, vget_low_s16(weights), vget_low_s16(taps));
#if defined(__aarch64__)
    return vmlal_high_s16(sums, weights, taps);
#else
    return vmlal_s16(sums, vget_high_s16(weights), vget_high_s16(taps));
#endif
}

CC_LANE_OP void cc_add_lanes(uint32_t sums[2], int32x4_t low, int32x4_t whole)
{
    const uint32x4_t a = vreinterpretq_u32_s32(low), b = vreinterpretq_u32_s32(whole);
    const uint32x2_t totals = vpadd_u32(vadd_u32(vget_low_u32(a), vget_high_u32(a)),
                                        vadd_u32(vget_low_u32(b), vget_high_u32(b)));
    sums[0] += vget_lane_u32(totals, 0);
    sums[1] += vget_lane_u32(totals, 1);
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    const uint32_t *const end = weights + words;
    int32x4_t lows[3], wholes[3];
    CC_FOR_PLACES(lows[place] = wholes[place] = vdupq_n_s32(0));
    do {
        const int16x8_t whole = vreinterpretq_s16_u32(vld1q_u32(weights));
        const int16x8_t low = vmovl_s8(vmovn_s16(whole));
        CC_FOR_PLACES(
            const int16x8_t some = vreinterpretq_s16_u32(vld1q_u32(taps + place * CC_TAP_PITCH));
            lows[place] = cc_add_products(lows[place], low, some);
            wholes[place] = cc_add_products(wholes[place], whole, some));
        weights += 4;
        taps += 4;
    } while (weights < end);
    CC_FOR_PLACES(cc_add_lanes(sums[place], lows[place], wholes[place]));
}
