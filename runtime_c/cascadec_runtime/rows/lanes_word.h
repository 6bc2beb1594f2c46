/* Two lanes in a little-endian 32-bit word. */

#if defined(CC_ARM_DSP)
#define CC_ROWS_PATH "dsp"
#else
#define CC_ROWS_PATH "word"
#endif
#define CC_LANES 2
#define CC_LANES_SHARE_A_WORD
#define CC_LINE_AFTER 16
#define CC_YUV_UNROLL 4
#if defined(CC_ARM_DSP) && defined(__thumb2__)
#define CC_BATCH 2
#define CC_HALVE_UNROLL 2
#define CC_SCATTER_UNROLL 4
#else
#define CC_HALVE_UNROLL 4
#define CC_SCATTER_UNROLL 8
#endif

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
#define CC_SETTLE(lanes) __asm__ volatile("" : "+" CC_REGISTER(lanes))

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

#if defined(CC_ARM_DSP) && defined(__thumb2__)
CC_LANE_OP const uint8_t *cc_load_batch(const uint8_t *line, cc_lanes *batch)
{
    __asm__ volatile("ldrd %0, %1, [%2], #8" : "=r"(batch[0]), "=r"(batch[1]), "+r"(line)
                     : : "memory");
    return line;
}

CC_LANE_OP uint8_t *cc_store_batch(uint8_t *line, const cc_lanes *batch)
{
    __asm__ volatile("strd %1, %2, [%0], #8" : "+&r"(line) : "r"(batch[0]), "r"(batch[1])
                     : "memory");
    return line;
}
#endif

CC_LANE_OP cc_lanes cc_high(cc_lanes pairs)
{
#if defined(CC_ARM_DSP)
    __asm__("uxtb16 %0, %1, ror #8" : "=r"(pairs) : "r"(pairs));
    return pairs;
#else
    return pairs >> 8 & CC_EACH(0xFF);
#endif
}

CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
#if defined(CC_ARM_DSP)
    const cc_lanes high = cc_high(values);
    *(cc_half_word *)(void *)line = (uint16_t)(high | high >> 8);
#else
    line[0] = (uint8_t)(values >> 8);
    line[1] = (uint8_t)(values >> 24);
#endif
}

CC_LANE_OP uintptr_t cc_store_strided(uintptr_t address, cc_lanes pairs)
{
#if defined(CC_THUMB1)
    /* Offsets in a Thumb-1 store reach only 31, so these stay in registers. The last is a high
     * one, since older cores have no plain `add` of two low ones. */
    __asm__ volatile(".syntax unified\n"
                     "strb %1, [%0]\n lsrs %1, %1, #8\n"
                     "strb %1, [%0, %2]\n lsrs %1, %1, #8\n"
                     "strb %1, [%0, %3]\n lsrs %1, %1, #8\n"
                     "strb %1, [%0, %4]\n add %0, %5"
                     : "+&l"(address), "+&l"(pairs)
                     : "l"(CC_PITCH), "l"(2 * CC_PITCH), "l"(3 * CC_PITCH), "h"(4 * CC_PITCH)
                     : "cc", "memory");
    return address;
#else
    uint8_t *const column = (uint8_t *)address;
    column[0] = (uint8_t)pairs;
    column[CC_PITCH] = (uint8_t)(pairs >> 8);
    column[2 * CC_PITCH] = (uint8_t)(pairs >> 16);
    column[3 * CC_PITCH] = (uint8_t)(pairs >> 24);
    return address + CC_SPAN * CC_PITCH;
#endif
}

CC_LANE_OP cc_lanes cc_add(cc_lanes first, cc_lanes second)
{
#if defined(CC_THUMB1)
    /* GCC would move an operand to a high register first. */
    __asm__(".syntax unified\n adds %0, %1, %2" : "=l"(first) : "l"(first), "l"(second) : "cc");
    return first;
#else
    return first + second;
#endif
}

CC_LANE_OP cc_lanes cc_twice_high(cc_lanes pairs)
{
#if defined(CC_THUMB1)
    return cc_add(cc_high(pairs), cc_high(pairs)); /* no register is left for a second mask */
#else
    return pairs >> 7 & CC_EACH(0x1FE);
#endif
}

CC_LANE_OP cc_lanes cc_swap_bytes(cc_lanes pairs)
{
#if defined(__arm__) && __ARM_ARCH >= 6
    __asm__("rev16 %0, %0" : "+" CC_REGISTER(pairs));
    return pairs;
#else
    return (pairs << 8 & CC_EACH(0xFF00)) | cc_high(pairs);
#endif
}

CC_LANE_OP cc_lanes cc_add_high(cc_lanes sum, cc_lanes pairs)
{
#if defined(CC_ARM_DSP)
    __asm__("uxtab16 %0, %1, %2, ror #8" : "=r"(sum) : "r"(sum), "r"(pairs));
    return sum;
#else
    return cc_add(sum, cc_high(pairs));
#endif
}

/* Left alone, compilers turn a constant weight into up to six shifts and additions. */
CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    uint32_t factor = (uint32_t)weight;
    if (weight > 0 && (weight & (weight - 1)) != 0) {
        CC_PIN(factor);
        sum += values * factor;
        CC_PIN(sum);
        return sum;
    }
    return sum + values * factor;
}

/* One multiplication weights both lanes and adds the first to the second. */
CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    uint32_t factor = (uint32_t)weight + (UINT32_C(16) << 16);
    CC_PIN(factor);
#if defined(CC_ARM_DSP)
    CC_PIN(sum); /* a constant, which would cost an addition of its own */
#endif
    sum = cc_add(sum, before >> 12);
    CC_PIN(sum);
    sum = cc_add(sum, values * factor);
    CC_PIN(sum);
    return sum;
}

CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    return values >> 16 | after << 16;
}
