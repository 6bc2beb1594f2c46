/* Eight lanes in a Helium vector. */
#include <arm_mve.h>

#if CC_PITCH > 4096
#error "Helium's scatter offsets have 16 bits: define CASCADEC_PORTABLE for so tall a band"
#endif

#define CC_ROWS_PATH "helium"
#define CC_LANES 8
#define CC_LINE_AFTER 32
#define CC_HALVE_UNROLL 2
#define CC_SCATTER_UNROLL 4
#define CC_YUV_UNROLL 1

typedef uint16x8_t cc_lanes;

#define CC_EACH(value) vdupq_n_u16((uint16_t)(value))

CC_LANE_OP cc_lanes cc_load(const uint8_t *line)
{
    return vreinterpretq_u16_u8(vldrbq_u8(line));
}

CC_LANE_OP cc_lanes cc_load_channel(const uint8_t *pixels, int channel)
{
    const cc_lanes offsets = {0, 3, 6, 9, 12, 15, 18, 21};
    return vldrbq_gather_offset_u16(pixels + channel, offsets);
}

CC_LANE_OP void cc_store(uint8_t *line, cc_lanes pairs)
{
    vstrbq_u8(line, vreinterpretq_u8_u16(pairs));
}

CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
    vstrbq_u16(line, values >> 8);
}

CC_LANE_OP uintptr_t cc_store_strided(uintptr_t address, cc_lanes pairs)
{
    uint8_t *const column = (uint8_t *)address;
    const cc_lanes even = {0, 2, 4, 6, 8, 10, 12, 14};
    vstrbq_scatter_offset_u16(column, even * CC_PITCH, pairs);
    vstrbq_scatter_offset_u16(column, (even + 1) * CC_PITCH, pairs >> 8);
    return address + CC_SPAN * CC_PITCH;
}

CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    return vmlaq_n_u16(sum, values, (uint16_t)weight);
}

CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    uint32_t carry = vgetq_lane_u16(before, 7);
    return cc_add_times(cc_add_times(sum, values, weight), vshlcq_u16(values, &carry, 16), 16);
}

/* Helium shifts a whole vector leftwards only, so this goes through memory. */
CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    uint8_t both[2 * CC_SPAN];
    cc_store(both, values);
    cc_store(both + CC_SPAN, after);
    return cc_load(both + 2);
}
