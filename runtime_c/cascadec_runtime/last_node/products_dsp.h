/* With Arm's DSP instructions, each of which multiplies two taps. */

#define CC_GATHERED 4
#define CC_GATHERED_WORDS 2
#define CC_OVERRUN 2

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    const uint32_t word = cc_any_word(inputs);
    taps[0] = cc_low_bytes(word);
    taps[1] = cc_high_bytes(word);
}

/* For one place only. The registers that a load of several fills are named, since they must rise. */
CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
#define CC_TWO_TAPS(taps, weights) \
    "smlad %[whole], " taps ", " weights ", %[whole]\n sxtb16 " weights ", " weights "\n" \
    "smlad %[low], " taps ", " weights ", %[low]\n"
#define CC_EIGHT_TAPS \
    "ldm %[taps]!, {r0-r3}\n ldm %[weights]!, {r4-r6, r8}\n" CC_TWO_TAPS("r0", "r4") \
    CC_TWO_TAPS("r1", "r5") CC_TWO_TAPS("r2", "r6") CC_TWO_TAPS("r3", "r8")
    register const uint32_t *end __asm__("r0") = weights + ((words + 2) & ~3);
    __asm__("push {r0}\n sub r0, r0, %[weights]\n tst r0, #16\n bne 2f\n"
            "1:" CC_EIGHT_TAPS "2:" CC_EIGHT_TAPS "ldr r0, [sp]\n cmp %[weights], r0\n bne 1b\n"
            "add sp, sp, #4"
            : [low] "+&r"(sums[0][0]), [whole] "+&r"(sums[0][1]), [weights] "+&r"(weights),
              [taps] "+&r"(taps), "+&r"(end)
            :
            : "r1", "r2", "r3", "r4", "r5", "r6", "r8", "cc", "memory");
    (void)places;
}

/* Three places at a time need every register, so all of that is assembly. It saves those that a
 * compiler may not give up, and leaves r9 alone, which some systems reserve. The stack then holds:
 * out, bytes, the end of out, taps, skipped, taps_end, weights and run. */
#define CC_OWN_THREES

#define CC_STEP_BYTES 68 /* of the code for four taps */
#define CC_BYTE_STEPS 9  /* in a turn of the loop; a 3x3 layer has a multiple of it */
#define CC_LAST_STEPS 2

#if defined(__ARM_FEATURE_UNALIGNED)
#define CC_LOAD_INPUTS "ldr r6, [r3, r12]\n ldr r7, [r3, lr]\n ldr r5, [r3], #4\n"
#else
#define CC_LOAD_INPUTS \
    "add r0, r3, r12\n ldrh r6, [r0]\n ldrh r0, [r0, #2]\n pkhbt r6, r6, r0, lsl #16\n" \
    "add r0, r3, lr\n ldrh r7, [r0]\n ldrh r0, [r0, #2]\n pkhbt r7, r7, r0, lsl #16\n" \
    "ldrh r5, [r3], #2\n ldrh r0, [r3], #2\n pkhbt r5, r5, r0, lsl #16\n"
#endif

/* The places' words of taps take turns, so that one load serves all three. */
#define CC_GATHER_THREE \
    "sub r12, r12, r11\n sub lr, lr, r11\n" \
    "1: ldr r3, [r8], #4\n add r3, r3, r11\n ldr r10, [sp, #28]\n" \
    "2:" CC_LOAD_INPUTS "uxtb16 r0, r5\n uxtb16 r1, r6\n uxtb16 r2, r7\n" \
    "uxtb16 r5, r5, ror #8\n uxtb16 r6, r6, ror #8\n uxtb16 r7, r7, ror #8\n" \
    "stm r4!, {r0-r2, r5-r7}\n subs r10, r10, #4\n bne 2b\n" \
    "ldr r0, [sp, #20]\n cmp r4, r0\n bne 1b\n"

/* The places' sums are r5 and r6, r7 and r8, and r3 and r4. The last two start as the biases. */
#define CC_PRODUCTS(weights, a0, a1, b0, b1) \
    "ldm lr!, {r0-r2}\n smlad r6, r0, " weights ", " a1 "\n smlad r8, r1, " weights ", " b1 "\n" \
    "smlad r4, r2, " weights ", r4\n sxtb16 " weights ", " weights "\n" \
    "smlad r5, r0, " weights ", " a0 "\n smlad r7, r1, " weights ", " b0 "\n" \
    "smlad r3, r2, " weights ", r3\n"
#define CC_MORE_PRODUCTS(weights) CC_PRODUCTS(weights, "r5", "r6", "r7", "r8")

#define CC_SHIFT(low, whole, saturate) \
    "sub " whole ", " whole ", " low "\n asr " low ", " low ", r10\n asr " whole ", " whole ", r11\n" \
    saturate(low) saturate(whole)
#define CC_TO_BYTE(sum) "usat " sum ", #8, " sum "\n"
#define CC_TO_HALF(sum) "ssat " sum ", #16, " sum "\n"
#define CC_STORE(store, a, b, c, bytes) \
    store " " b ", [r0, r1]\n" store " " c ", [r0, r1, lsl #1]\n" store " " a ", [r0], #" bytes "\n"
#define CC_STORE_BYTES CC_STORE("strb", "r5", "r7", "r3", "1") CC_STORE("strb", "r6", "r8", "r4", "1")
#define CC_STORE_HALVES \
    "pkhbt r5, r5, r6, lsl #16\n pkhbt r7, r7, r8, lsl #16\n pkhbt r3, r3, r4, lsl #16\n" \
    CC_STORE("str", "r5", "r7", "r3", "4")

/* After each pair's first step, it jumps over those that the loop's first turn has too many. */
#define CC_RUN_THREE(places, steps, saturate, store) \
    __asm__ volatile( \
        "push {r4-r8, r10, r11}\n ldm %0, {r0, r1, r4-r8, r10-r12, lr}\n add r2, r0, r1\n" \
        "push {r0-r2, r4-r7, r10}\n" CC_GATHER_THREE "ldr lr, [sp, #12]\n ldr r12, [sp, #24]\n" \
        "3: ldm r12!, {r3, r4, r10, r11}\n" CC_PRODUCTS("r10", "r3", "r4", "r3", "r4") \
        CC_MORE_PRODUCTS("r11") "ldr r0, [sp, #16]\n add pc, r0\n nop\n" \
        "4: .rept %c1\n ldm r12!, {r10, r11}\n" CC_MORE_PRODUCTS("r10") CC_MORE_PRODUCTS("r11") \
        ".endr\n ldr r0, [sp, #20]\n cmp lr, r0\n bne 4b\n" \
        "ldrb r10, [r12], #1\n ldrb r11, [r12], #3\n ldm sp, {r0-r2, lr}\n" \
        CC_SHIFT("r5", "r6", saturate) CC_SHIFT("r7", "r8", saturate) CC_SHIFT("r3", "r4", saturate) \
        store "str r0, [sp]\n cmp r0, r2\n bne 3b\n add sp, sp, #32\n pop {r4-r8, r10, r11}" \
        : : "r"(places), "n"(steps) : "r0", "r1", "r2", "r3", "r12", "lr", "cc", "memory")

CC_LANE_OP void cc_prepare_threes(cc_places *places)
{
    const uint32_t later = (uint32_t)places->layer->words / 2 - 1; /* steps after the first */
    const uint32_t turn = places->layer->last ? CC_LAST_STEPS : CC_BYTE_STEPS;
    places->skipped = (int32_t)(turn - later % turn) * CC_STEP_BYTES;
    places->taps_end = places->taps + 3 * places->layer->words;
}

/* They are functions because a compiler may misjudge the length of assembly that it jumps over. */
CC_KERNEL void cc_run_three(const cc_places *places)
{
    CC_RUN_THREE(places, CC_BYTE_STEPS, CC_TO_BYTE, CC_STORE_BYTES);
}

CC_KERNEL void cc_run_three_last(const cc_places *places)
{
    CC_RUN_THREE(places, CC_LAST_STEPS, CC_TO_HALF, CC_STORE_HALVES);
}
