/* In plain C, for any compiler and byte order. About half of a hidden layer's outputs are 0, and
 * products with those are left out. So a tap is two bytes: how many bytes its weight lies after the
 * last tap's, and its value. */

#define CC_SPARSE
#define CC_OVERRUN 0
#define CC_MOST_GAP 240 /* after which a tap of 0 is kept, so that the next gap fits a byte */

#if defined(CC_THUMB1)
#define CC_FOR_PAIRS CC_REPEAT_2
#define CC_PAIRS 2 /* of outputs, whose sums fit the registers together */
#else
#define CC_FOR_PAIRS CC_REPEAT_4
#define CC_PAIRS 4
#endif

/* Returns the end of the taps, of which there is at least one. */
CC_KERNEL const uint8_t *cc_gather_sparse(const cc_places *at)
{
    const uint8_t *const *lines = at->lines, *const *const last = lines + at->layer->lines;
    uint8_t *tap = (uint8_t *)at->taps;
    uint32_t gap = 0;
#define CC_TAKE_TAP(index, always) \
    if (inputs[index] != 0 || (always)) { \
        tap[1] = inputs[index]; \
        tap[0] = (uint8_t)gap; \
        tap += 2; \
        gap = 0; \
    } \
    gap += 2
    do {
        const uint8_t *inputs = *lines++ + at->offsets[0], *const end = inputs + at->run;
        do {
            CC_TAKE_TAP(0, gap > CC_MOST_GAP);
            CC_TAKE_TAP(2, 0);
            CC_TAKE_TAP(1, 0);
            CC_TAKE_TAP(3, 0);
        } while ((inputs += 4) < end);
    } while (lines != last);
#undef CC_TAKE_TAP
    if (tap == (uint8_t *)at->taps) {
        *tap++ = 0;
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
    uint32_t sums[][2], const uint32_t *weights, int32_t stride, const uint8_t *tap, const uint8_t *end)
{
    uint32_t own[CC_PAIRS][2];
    int i = 0;
    CC_FOR_PAIRS(own[i][0] = weights[i * stride]; own[i][1] = weights[i * stride + 1]; i++);
    weights += 2;
#if defined(CC_THUMB1) && defined(CC_LITTLE_ENDIAN) && defined(__OPTIMIZE__)
    register uint32_t s0 __asm__("r8") = own[0][0], s1 __asm__("r9") = own[0][1];
    register uint32_t s2 __asm__("r10") = own[1][0], s3 __asm__("r12") = own[1][1];
    uint32_t offset = 0, value, product;
#define CC_PRODUCT(load, weights, sum) \
    load " %[product], [%[" weights "], %[offset]]\n" \
    "muls %[product], %[value], %[product]\n add %[" sum "], %[product]\n"
    __asm__(".syntax unified\n"
            "1: ldrb %[product], [%[tap]]\n ldrb %[value], [%[tap], #1]\n"
            "adds %[tap], #2\n adds %[offset], %[product]\n"
            CC_PRODUCT("ldrsb", "first", "s0") CC_PRODUCT("ldrsh", "first", "s1")
            CC_PRODUCT("ldrsb", "second", "s2") CC_PRODUCT("ldrsh", "second", "s3")
            "cmp %[tap], %[end]\n bne 1b"
            : [s0] "+r"(s0), [s1] "+r"(s1), [s2] "+r"(s2), [s3] "+r"(s3), [tap] "+&l"(tap),
              [offset] "+&l"(offset), [value] "=&l"(value), [product] "=&l"(product)
            : [first] "l"(weights), [second] "l"(weights + stride), [end] "r"(end)
            : "cc", "memory");
#undef CC_PRODUCT
    own[0][0] = s0, own[0][1] = s1, own[1][0] = s2, own[1][1] = s3;
#else
    const uint8_t *first = (const uint8_t *)weights;
    do {
        const uint8_t *at = first += tap[0];
        const uint32_t value = tap[1];
        i = 0;
        CC_FOR_PAIRS(cc_multiply_tap(own[i], &at, value, i + 1 < CC_PAIRS ? 4 * stride : 0); i++);
    } while ((tap += 2) != end);
#endif
    i = 0;
    CC_FOR_PAIRS(sums[i][0] = own[i][0]; sums[i][1] = own[i][1]; i++);
}
