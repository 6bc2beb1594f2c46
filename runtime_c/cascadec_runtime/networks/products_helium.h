/* With Helium, which sums the products of eight taps in one instruction. */

#define CC_GATHERED 8
#define CC_GATHERED_WORDS 4
#define CC_OVERRUN 2

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    const uint16x8_t order = {0, 2, 1, 3, 4, 6, 5, 7};
    vstrwq_u32(taps, vreinterpretq_u32_u16(vldrbq_gather_offset_u16(inputs, order)));
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    const uint32_t *const end = weights + words;
    int32_t lows[3], wholes[3];
    CC_FOR_PLACES(lows[place] = cc_signed(sums[place][0]); wholes[place] = cc_signed(sums[place][1]));
    do {
        const int16x8_t whole = vreinterpretq_s16_u32(vldrwq_u32(weights));
        const int16x8_t low = vmovlbq_s8(vreinterpretq_s8_s16(whole));
        CC_FOR_PLACES(
            const int16x8_t some = vreinterpretq_s16_u32(vldrwq_u32(taps + place * CC_TAP_PITCH));
            lows[place] = vmladavaq_s16(lows[place], low, some);
            wholes[place] = vmladavaq_s16(wholes[place], whole, some));
        weights += 4;
        taps += 4;
    } while (weights < end);
    CC_FOR_PLACES(sums[place][0] = (uint32_t)lows[place]; sums[place][1] = (uint32_t)wholes[place]);
}
