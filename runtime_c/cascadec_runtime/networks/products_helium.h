/* With Helium, which sums the products of eight taps in one instruction. */

#define CC_WORD_LOADS
#define cc_odd_bytes(word) ((word) >> 8 & UINT32_C(0x00FF00FF))

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const int16_t *weights, const uint32_t *taps, int32_t count, int places)
{
    const int16_t *const end = weights + count;
    int32_t lows[3], wholes[3];
    CC_FOR_PLACES(lows[place] = cc_signed(sums[place][0]); wholes[place] = cc_signed(sums[place][1]));
    do {
        const int16x8_t whole = vldrhq_s16(weights), low = vmovlbq_s8(vreinterpretq_s8_s16(whole));
        CC_FOR_PLACES(
            const int16x8_t some = vreinterpretq_s16_u32(vldrwq_u32(taps + place * CC_TAP_PITCH / 2));
            lows[place] = vmladavaq_s16(lows[place], low, some);
            wholes[place] = vmladavaq_s16(wholes[place], whole, some));
        weights += 8;
        taps += 4;
    } while (weights != end);
    CC_FOR_PLACES(sums[place][0] = (uint32_t)lows[place]; sums[place][1] = (uint32_t)wholes[place]);
}
