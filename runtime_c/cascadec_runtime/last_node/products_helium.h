/* With Helium, which sums the products of eight taps in one instruction. */

#define CC_GATHERED 8
#define CC_GATHERED_WORDS 4
#define CC_OVERRUN 2

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    const uint16x8_t order = {0, 2, 1, 3, 4, 6, 5, 7};
    vstrwq_u32(taps, vreinterpretq_u32_u16(vldrbq_gather_offset_u16(inputs, order)));
}

/* It is assembly because GCC spends half as much again on addresses. Sums need even registers. */
#define CC_PLACE(taps, low, whole) \
    "vldrw.u32 q2, [%[" taps "]], #16\n vmlava.s16 %[" low "], q1, q2\n" \
    "vmlava.s16 %[" whole "], q0, q2\n"
#define CC_TURNS(others) \
    "1: vldrw.u32 q0, [%[weights]], #16\n vmovlb.s8 q1, q0\n" CC_PLACE("a", "a0", "a1") others \
    "cmp %[weights], %[end]\n blo 1b"

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    const uint32_t *const end = weights + words;
    if (places == 1) {
        __asm__(CC_TURNS("")
                : [a0] "+&Te"(sums[0][0]), [a1] "+&Te"(sums[0][1]), [a] "+&r"(taps),
                  [weights] "+&r"(weights)
                : [end] "r"(end)
                : "q0", "q1", "q2", "cc", "memory");
        return;
    }
    const uint32_t *second = taps + CC_TAP_PITCH, *third = second + CC_TAP_PITCH;
    __asm__(CC_TURNS(CC_PLACE("b", "b0", "b1") CC_PLACE("c", "c0", "c1"))
            : [a0] "+&Te"(sums[0][0]), [a1] "+&Te"(sums[0][1]), [b0] "+&Te"(sums[1][0]),
              [b1] "+&Te"(sums[1][1]), [c0] "+&Te"(sums[2][0]), [c1] "+&Te"(sums[2][1]),
              [a] "+&r"(taps), [b] "+&r"(second), [c] "+&r"(third), [weights] "+&r"(weights)
            : [end] "r"(end)
            : "q0", "q1", "q2", "cc", "memory");
}
