/* In plain C, for any compiler and byte order. A tap is a byte. */

#define CC_GATHERED 4
#define CC_GATHERED_WORDS 1
#define CC_OVERRUN 0

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    uint8_t *const bytes = (uint8_t *)taps;
    bytes[0] = inputs[0];
    bytes[1] = inputs[2];
    bytes[2] = inputs[1];
    bytes[3] = inputs[3];
}

/* The low `bits` of a weight, with their sign. */
CC_LANE_OP uint32_t cc_weight(const uint32_t *weights, int index, int bits)
{
#if defined(CC_LITTLE_ENDIAN) && !defined(CC_THUMB1)
    typedef int16_t __attribute__((may_alias)) cc_half;
    const cc_half *const whole = (const cc_half *)weights + index;
    return (uint32_t)(bits == 8 ? *(const int8_t *)whole : *whole);
#else
    const uint32_t top = weights[index >> 1] << (32 - 16 * (index & 1) - bits);
    return (uint32_t)cc_floor_shift(cc_signed(top), 32 - bits);
#endif
}

CC_LANE_OP void cc_multiply_tap(
    uint32_t sums[][2], const uint32_t *weights, int index, const uint8_t *tap, int places)
{
    const uint32_t low = cc_weight(weights, index, 8), whole = cc_weight(weights, index, 16);
    CC_FOR_PLACES(const uint32_t value = tap[place * 4 * CC_TAP_PITCH];
                  sums[place][0] += value * low;
                  sums[place][1] += value * whole;
                  CC_PIN(sums[place][0]);
                  CC_PIN(sums[place][1]));
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    const uint32_t *const end = weights + words;
    const uint8_t *tap = (const uint8_t *)taps;
    do {
        int i = 0;
        CC_REPEAT(4, cc_multiply_tap(sums, weights, i, tap + i, places); i++);
        weights += 2;
        tap += 4;
    } while (weights != end);
}
