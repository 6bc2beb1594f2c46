/* In plain C, for any compiler and byte order. */

CC_LANE_OP uint32_t cc_low_byte(int32_t weight)
{
    return (((uint32_t)weight & 255) ^ 128) - 128;
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const int16_t *weights, const uint32_t *taps, int32_t count, int places)
{
    const int16_t *const end = weights + count;
    do {
        const uint32_t lows[2] = {cc_low_byte(weights[0]), cc_low_byte(weights[1])};
        const uint32_t wholes[2] = {(uint32_t)weights[0], (uint32_t)weights[1]};
        CC_FOR_PLACES(const uint32_t both = taps[place * CC_TAP_PITCH / 2];
                      sums[place][0] += (both & 0xFFFF) * lows[0] + (both >> 16) * lows[1];
                      sums[place][1] += (both & 0xFFFF) * wholes[0] + (both >> 16) * wholes[1]);
        weights += 2;
        taps++;
    } while (weights != end);
}
