/* Eight lanes in a NEON vector. */
#include <arm_neon.h>

#define CC_ROWS_PATH "neon"
#define CC_LANES 8
#define CC_LINE_AFTER 32
#define CC_HALVE_UNROLL 2
#define CC_SCATTER_UNROLL 2
#define CC_YUV_UNROLL 2

typedef uint16x8_t cc_lanes;

#define CC_EACH(value) vdupq_n_u16((uint16_t)(value))

CC_LANE_OP cc_lanes cc_load(const uint8_t *line)
{
    return vreinterpretq_u16_u8(vld1q_u8(line));
}

CC_LANE_OP cc_lanes cc_load_channel(const uint8_t *pixels, int channel)
{
    return vmovl_u8(vld3_u8(pixels).val[channel]);
}

CC_LANE_OP void cc_store(uint8_t *line, cc_lanes pairs)
{
    vst1q_u8(line, vreinterpretq_u8_u16(pairs));
}

CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
    vst1_u8(line, vshrn_n_u16(values, 8));
}

CC_LANE_OP uintptr_t cc_store_strided(uintptr_t address, cc_lanes pairs)
{
#if defined(__aarch64__)
    __asm__ volatile(".irp lane, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "st1 {%1.b}[\\lane], [%0], %2\n"
                     ".endr"
                     : "+&r"(address) : "w"(pairs), "r"((uintptr_t)CC_PITCH) : "memory");
    return address;
#else
    uint8_t *const column = (uint8_t *)address;
    const uint8x16_t bytes = vreinterpretq_u8_u16(pairs);
    int i = 0;
    CC_REPEAT(8, column[i * CC_PITCH] = bytes[i]; i++);
    CC_REPEAT(8, column[i * CC_PITCH] = bytes[i]; i++);
    return address + CC_SPAN * CC_PITCH;
#endif
}

CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    return vmlaq_n_u16(sum, values, (uint16_t)weight);
}

CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    return cc_add_times(cc_add_times(sum, values, weight), vextq_u16(before, values, 7), 16);
}

CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    return vextq_u16(values, after, 1);
}
