/* With Arm's DSP instructions, each of which multiplies two taps. */

#define CC_WORD_LOADS
#define CC_TAP_WORD(word, place, places) ((word) * (places) + (place)) /* one load serves all */

CC_LANE_OP uint32_t cc_odd_bytes(uint32_t word)
{
    __asm__("uxtb16 %0, %1, ror #8" : "=r"(word) : "r"(word));
    return word;
}

/* The registers that a load of several fills are named, since they must rise. */
CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const int16_t *weights, const uint32_t *taps, int32_t count, int places)
{
    const int16_t *const end = weights + count;
    if (places == 1) {
        __asm__("1: .rept 2\n"
                "ldm %[taps]!, {r0, r1}\n ldm %[weights]!, {r2, r3}\n"
                "smlad %[whole], r0, r2, %[whole]\n smlad %[whole], r1, r3, %[whole]\n"
                "sxtb16 r2, r2\n sxtb16 r3, r3\n"
                "smlad %[low], r0, r2, %[low]\n smlad %[low], r1, r3, %[low]\n"
                ".endr\n cmp %[weights], %[end]\n bne 1b"
                : [low] "+&r"(sums[0][0]), [whole] "+&r"(sums[0][1]), [weights] "+&r"(weights),
                  [taps] "+&r"(taps)
                : [end] "r"(end)
                : "r0", "r1", "r2", "r3", "cc", "memory");
        return;
    }
    __asm__("1: .rept 4\n"
            "ldm %[taps]!, {r0, r1, r2}\n ldr r3, [%[weights]], #4\n"
            "smlad %[a1], r0, r3, %[a1]\n smlad %[b1], r1, r3, %[b1]\n smlad %[c1], r2, r3, %[c1]\n"
            "sxtb16 r3, r3\n"
            "smlad %[a0], r0, r3, %[a0]\n smlad %[b0], r1, r3, %[b0]\n smlad %[c0], r2, r3, %[c0]\n"
            ".endr\n ldr r3, %[end]\n cmp %[weights], r3\n bne 1b"
            : [a0] "+&r"(sums[0][0]), [a1] "+&r"(sums[0][1]), [b0] "+&r"(sums[1][0]),
              [b1] "+&r"(sums[1][1]), [c0] "+&r"(sums[2][0]), [c1] "+&r"(sums[2][1]),
              [weights] "+&r"(weights), [taps] "+&r"(taps)
            : [end] "m"(end)
            : "r0", "r1", "r2", "r3", "cc", "memory");
}
