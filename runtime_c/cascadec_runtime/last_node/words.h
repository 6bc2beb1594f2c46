/* Arm's DSP instructions on the bytes and halves of a word. */

#if defined(CC_ARM_DSP) && defined(CC_LITTLE_ENDIAN)
CC_LANE_OP uint32_t cc_any_word(const uint8_t *from)
{
    typedef uint32_t __attribute__((may_alias, aligned(1))) cc_unaligned;
    return *(const cc_unaligned *)(const void *)from;
}

CC_LANE_OP uint32_t cc_any_half(const uint8_t *from)
{
    typedef uint16_t __attribute__((may_alias, aligned(1))) cc_unaligned;
    return *(const cc_unaligned *)(const void *)from;
}

/* Defines a function that is one instruction, on %1, %2 and %3. */
#define CC_INSTRUCTION(name, text, parameters, ...) \
    CC_LANE_OP uint32_t name parameters \
    { \
        uint32_t result; \
        __asm__(text : "=r"(result) : __VA_ARGS__); \
        return result; \
    }
#define CC_UNARY(name, text) CC_INSTRUCTION(name, text, (uint32_t a), "r"(a))
#define CC_BINARY(name, text) CC_INSTRUCTION(name, text, (uint32_t a, uint32_t b), "r"(a), "r"(b))
#define CC_TERNARY(name, text) \
    CC_INSTRUCTION(name, text, (uint32_t a, uint32_t b, uint32_t c), "r"(a), "r"(b), "r"(c))

/* Of each half, as a half. */
CC_UNARY(cc_low_bytes, "uxtb16 %0, %1")
CC_UNARY(cc_high_bytes, "uxtb16 %0, %1, ror #8")
CC_BINARY(cc_plus_low_bytes, "uxtab16 %0, %1, %2")

/* Of two words, the first one's in the low half. */
CC_BINARY(cc_low_halves, "pkhbt %0, %1, %2, lsl #16")
CC_BINARY(cc_high_halves, "pkhtb %0, %2, %1, asr #16")

/* The first, plus products of the signed halves of the others. */
CC_TERNARY(cc_plus_both, "smlad %0, %2, %3, %1")
CC_TERNARY(cc_plus_low_by_low, "smlabb %0, %2, %3, %1")
CC_TERNARY(cc_plus_low_by_high, "smlabt %0, %2, %3, %1")
CC_TERNARY(cc_plus_high_by_low, "smlatb %0, %2, %3, %1")
#endif
