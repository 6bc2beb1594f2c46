/* In plain C, for any compiler and byte order. About half of a hidden layer's outputs are 0, and
 * products with those are left out. So each tap says where its weight lies. */

#define CC_SPARSE
#define CC_OVERRUN 0

#if defined(CC_THUMB1)
#define CC_FOR_PAIRS CC_REPEAT_2
#define CC_PAIRS 2 /* of outputs, whose sums fit the registers together */
#else
#define CC_FOR_PAIRS CC_REPEAT_4
#define CC_PAIRS 4
#endif

/* A tap is a word. Its low half is the bytes from a pair's first word to its weight, and its high half
 * is its value. */
#if defined(CC_LITTLE_ENDIAN)
typedef uint16_t __attribute__((may_alias)) cc_tap_half;
#define CC_TAP_HALF(tap, high) ((const cc_tap_half *)(const void *)(tap))[high]
#else
#define CC_TAP_HALF(tap, high) (*(tap) >> 16 * (high) & 0xFFFF)
#endif

/* Returns the end of the taps, of which there is at least one. */
CC_KERNEL const uint32_t *cc_gather_sparse(const cc_places *at)
{
    const uint8_t *const *lines = at->lines, *const *const last = lines + at->layer->lines;
    uint32_t *tap = at->taps, offset = 8;
#define CC_TAKE_TAP(index, bytes) \
    if (inputs[index] != 0) { \
        *tap++ = ((uint32_t)inputs[index] << 16) + offset + bytes; \
    }
    do {
        const uint8_t *inputs = *lines++ + at->offsets[0], *const end = inputs + at->run;
        do {
            CC_TAKE_TAP(0, 0)
            CC_TAKE_TAP(2, 2)
            CC_TAKE_TAP(1, 4)
            CC_TAKE_TAP(3, 6)
            offset += 8;
            CC_PIN(offset);
        } while ((inputs += 4) < end);
    } while (lines != last);
#undef CC_TAKE_TAP
    if (tap == at->taps) {
        *tap++ = 0;
    }
    return tap;
}

/* The low `bits` of the weight at an address, with their sign. */
CC_LANE_OP uint32_t cc_weight(const uint8_t *at, int bits)
{
#if defined(CC_LITTLE_ENDIAN)
    typedef int16_t __attribute__((may_alias)) cc_half;
    return (uint32_t)(bits == 8 ? *(const int8_t *)at : *(const cc_half *)(const void *)at);
#else
    const uint32_t skew = (uint32_t)((uintptr_t)at & 2), word = *(const uint32_t *)(const void *)(at - skew);
    return (uint32_t)cc_floor_shift(cc_signed(word << (32 - 8 * skew - (uint32_t)bits)), 32 - bits);
#endif
}

/* Adds a tap's products with one pair's weights. Nothing else is begun meanwhile, since a compiler
 * that starts all the pairs at once runs out of registers. */
CC_LANE_OP void cc_multiply_tap(uint32_t sums[2], const uint8_t **at, uint32_t value, int32_t stride)
{
    sums[0] += value * cc_weight(*at, 8);
    CC_PIN_BOTH(sums[0], *at);
    sums[1] += value * cc_weight(*at, 16);
    *at += stride;
    CC_PIN_BOTH(sums[1], *at);
}

/* For CC_PAIRS pairs, whose weights lie `stride` words apart. With a stride of 0 they are one. */
CC_KERNEL void cc_multiply_sparse(
    uint32_t sums[][2], const uint32_t *weights, int32_t stride, const uint32_t *tap, const uint32_t *end)
{
    uint32_t own[CC_PAIRS][2];
    int i = 0;
    CC_FOR_PAIRS(own[i][0] = weights[i * stride]; own[i][1] = weights[i * stride + 1]; i++);
    do {
        const uint8_t *at = (const uint8_t *)weights + CC_TAP_HALF(tap, 0);
        const uint32_t value = CC_TAP_HALF(tap, 1);
        i = 0;
        CC_FOR_PAIRS(cc_multiply_tap(own[i], &at, value, i + 1 < CC_PAIRS ? 4 * stride : 0); i++);
    } while (++tap != end);
    i = 0;
    CC_FOR_PAIRS(sums[i][0] = own[i][0]; sums[i][1] = own[i][1]; i++);
}

#if defined(CC_THUMB1) && defined(CC_LITTLE_ENDIAN) && defined(__OPTIMIZE__) && __ARM_ARCH >= 6
#include "products_thumb1.h"
#endif
