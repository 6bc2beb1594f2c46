/* One place of a hidden layer on a Cortex-M0, four outputs at a time. It needs every register, so it
 * is assembly, and saves them itself.
 *
 * The sums are r8 to r11, and the two pairs' weights start at r4 and r5. The taps, at r6, end at r12.
 * They are taken four at a time, and the first turn jumps over those that it has too many, to lr. */
#define CC_OWN_HIDDEN

typedef struct {
    uint8_t *out, *out_end;
    const uint32_t *taps; /* less those that the first turn jumps over */
    int32_t stride;       /* bytes from one pair's weights to the next one's */
    const uint32_t *weights, *taps_end;
    int32_t skipped; /* bytes of code */
} cc_hidden;

#define CC_TAP_BYTES 28 /* of the code for one tap */
#define CC_PAIR_PRODUCTS(weights, low, whole) \
    "ldrsh r2, [" weights ", r0]\n sxtb r3, r2\n muls r3, r1, r3\n add " low ", r3\n" \
    "muls r2, r1, r2\n add " whole ", r2\n"
#define CC_TAP_PRODUCTS(bytes) \
    "ldrh r0, [r6, #" #bytes "]\n ldrh r1, [r6, #" #bytes " + 2]\n" \
    CC_PAIR_PRODUCTS("r4", "r8", "r9") CC_PAIR_PRODUCTS("r5", "r10", "r11")

/* Shifts r0 by the byte at `shift`, and stores it. Out of range, its sign gives 0 or 255. */
#define CC_PUT_BYTE(index, shift) \
    "ldrb r1, " shift "\n asrs r0, r1\n cmp r0, #255\n bls 5f\n mvns r0, r0\n asrs r0, r0, #31\n" \
    "5: strb r0, [r2, #" #index "]\n"
/* The pair's shifts are at r4. */
#define CC_PUT_PAIR(low, whole, first, second) \
    "mov r3, " low "\n movs r0, r3\n" CC_PUT_BYTE(first, "[r4]") \
    "mov r0, " whole "\n subs r0, r0, r3\n" CC_PUT_BYTE(second, "[r4, #1]")

CC_KERNEL void cc_multiply_hidden(const cc_hidden *hidden)
{
    register const cc_hidden *r0 __asm__("r0") = hidden;
    __asm__ volatile(
        ".syntax unified\n push {r4-r7}\n mov r1, r8\n mov r2, r9\n mov r3, r10\n mov r4, r11\n"
        "push {r1-r4}\n ldm r0!, {r1-r3, r7}\n push {r1-r3}\n ldm r0!, {r4-r6}\n mov r12, r5\n"
        "adds r6, #1\n mov r0, pc\n b 6f\n"
        /* Reading pc gave the address of this label. */
        "1:" CC_TAP_PRODUCTS(0) CC_TAP_PRODUCTS(4) CC_TAP_PRODUCTS(8) CC_TAP_PRODUCTS(12)
        "adds r6, #16\n cmp r6, r12\n bne 1b\n"
        "ldr r2, [sp]\n subs r4, r5, #4\n" CC_PUT_PAIR("r8", "r9", 0, 1)
        "adds r4, r7\n" CC_PUT_PAIR("r10", "r11", 2, 3)
        "adds r4, #4\n adds r2, #4\n str r2, [sp]\n ldr r0, [sp, #4]\n cmp r2, r0\n beq 7f\n"
        "2: adds r5, r4, r7\n ldr r0, [r4]\n mov r8, r0\n ldr r0, [r4, #4]\n mov r9, r0\n"
        "ldr r0, [r5]\n mov r10, r0\n ldr r0, [r5, #4]\n mov r11, r0\n ldr r6, [sp, #8]\n bx lr\n"
        "6: adds r0, r6\n mov lr, r0\n b 2b\n"
        "7: add sp, #12\n pop {r1-r4}\n mov r8, r1\n mov r9, r2\n mov r10, r3\n mov r11, r4\n pop {r4-r7}"
        : "+l"(r0) : : "r1", "r2", "r3", "r12", "lr", "cc", "memory");
}

CC_LANE_OP void cc_run_hidden(const cc_places *place, const uint32_t *end)
{
    const uint32_t spare = (uint32_t)(place->taps - end) & 3;
    cc_hidden hidden;
    hidden.out = place->out;
    hidden.out_end = place->out + place->bytes;
    hidden.taps = (const uint32_t *)((uintptr_t)place->taps - 4 * spare);
    hidden.stride = 4 * (place->layer->words + 3);
    hidden.weights = place->weights;
    hidden.taps_end = end;
    hidden.skipped = (int32_t)spare * CC_TAP_BYTES;
    cc_multiply_hidden(&hidden);
}
