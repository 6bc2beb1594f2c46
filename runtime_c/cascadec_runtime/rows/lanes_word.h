/* Two lanes in a little-endian 32-bit word, with Arm's DSP instructions where there are some. */

#if defined(__ARM_FEATURE_SIMD32)
#define CC_ROWS_PATH "dsp"
#else
#define CC_ROWS_PATH "word"
#endif
#define CC_LANES 2
#define CC_LINE_AFTER 16
#define CC_HALVE_UNROLL 4
#define CC_SCATTER_UNROLL 8

typedef uint32_t cc_lanes;
typedef uint32_t __attribute__((may_alias)) cc_word;
typedef uint16_t __attribute__((may_alias)) cc_half_word;

#if defined(__ARM_FEATURE_UNALIGNED) || defined(__x86_64__) || defined(__i386__)
#define CC_PIXELS_ALIGN 1
#else
#define CC_PIXELS_ALIGN 4
#endif
typedef uint32_t __attribute__((may_alias, aligned(CC_PIXELS_ALIGN))) cc_pixels_word;

#define CC_EACH(value) ((cc_lanes)(value) * 0x10001u)

/* Hides a value from the optimiser, which then keeps it in a register and uses it as it is. */
CC_LANE_OP uint32_t cc_opaque(uint32_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

CC_LANE_OP cc_lanes cc_load(const uint8_t *line)
{
    return *(const cc_word *)(const void *)line;
}

CC_LANE_OP int cc_can_load(const uint8_t *pixels)
{
    return (uintptr_t)pixels % CC_PIXELS_ALIGN == 0;
}

CC_LANE_OP cc_lanes cc_load_pixels(const uint8_t *pixels)
{
    return *(const cc_pixels_word *)(const void *)pixels;
}

CC_LANE_OP cc_lanes cc_load_channel(const uint8_t *pixels, int channel)
{
    return pixels[channel] | (cc_lanes)pixels[channel + 3] << 16;
}

CC_LANE_OP void cc_store(uint8_t *line, cc_lanes pairs)
{
    *(cc_word *)(void *)line = pairs;
}

CC_LANE_OP cc_lanes cc_high(cc_lanes pairs)
{
#if defined(__ARM_FEATURE_SIMD32)
    __asm__("uxtb16 %0, %1, ror #8" : "=r"(pairs) : "r"(pairs));
    return pairs;
#else
    return pairs >> 8 & CC_EACH(0xFF);
#endif
}

CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
#if defined(__ARM_FEATURE_SIMD32)
    const cc_lanes high = cc_high(values);
    *(cc_half_word *)(void *)line = (uint16_t)(high | high >> 8);
#else
    line[0] = (uint8_t)(values >> 8);
    line[1] = (uint8_t)(values >> 24);
#endif
}

CC_LANE_OP void cc_store_apart(uint8_t *column, cc_lanes pairs)
{
    column[0] = (uint8_t)pairs;
    column[CC_PITCH] = (uint8_t)(pairs >> 8);
    column[2 * CC_PITCH] = (uint8_t)(pairs >> 16);
    column[3 * CC_PITCH] = (uint8_t)(pairs >> 24);
}

CC_LANE_OP cc_lanes cc_add_high(cc_lanes sum, cc_lanes pairs)
{
#if defined(__ARM_FEATURE_SIMD32)
    __asm__("uxtab16 %0, %1, %2, ror #8" : "=r"(sum) : "r"(sum), "r"(pairs));
    return sum;
#else
    return sum + cc_high(pairs);
#endif
}

CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    return sum + values * (cc_lanes)weight;
}

/* One multiplication weights both lanes and adds the first to the second. */
CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    return sum + (before >> 12) + values * cc_opaque((uint32_t)(weight + (16 << 16)));
}

CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    return values >> 16 | after << 16;
}
