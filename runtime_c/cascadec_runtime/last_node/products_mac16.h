/* With the MAC16 unit of an ESP32 or ESP32-S3, which multiplies one tap and loads two at a time. */

#define CC_GATHERED 4
#define CC_GATHERED_WORDS 2
#define CC_OVERRUN 0

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    typedef uint16_t __attribute__((may_alias)) cc_half;
    cc_half *const halves = (cc_half *)(void *)taps;
    halves[0] = inputs[0];
    halves[1] = inputs[2];
    halves[2] = inputs[1];
    halves[3] = inputs[3];
}

/* The unit's registers m0 and m1 take taps, and m2 and m3 weights, each from the word after a pointer. */
#define CC_LDINC(m, from) ".byte 4, " #m " << 4 | .Lof_%[" #from "], 0x80\n"
/* mula.dd.ll.ldinc (8) or mula.dd.hh.ldinc (11), on m0 and m2 (turn 0) or m1 and m3 (turn 1). */
#define CC_MULA(halves, turn, m, from) \
    ".byte " #turn " << 6 | 4, " #turn " << 6 | " #m " << 4 | .Lof_%[" #from "], " #halves "\n"
#define CC_WRITE_SUM ".byte .Lof_%[sum] << 4, 0x10, 0x13\n" /* wsr acclo */
#define CC_READ_SUM ".byte .Lof_%[sum] << 4, 0x10, 0x03\n"
/* A loop over the next 12 bytes. Its body must start within one word, so it follows three instructions
 * after a word's start. It is not unrolled, since QEMU 7.2 multiplies by a stale register if one is
 * loaded twice between branches. */
#define CC_LOOP ".byte 0x76, 0x80 | .Lof_%[turns], 11\n"

/* Adds the products of `turns` times four taps to `sum`. The pointers are to the word before the
 * first, and it loads two words beyond those that it multiplies. */
CC_LANE_OP uint32_t cc_dot(uint32_t sum, uintptr_t taps, uintptr_t weights, uint32_t turns)
{
    __asm__(CC_WRITE_SUM "j 1f\n .balign 4\n 1:" CC_LDINC(0, taps) CC_LDINC(2, weights) CC_LDINC(1, taps)
            CC_LOOP CC_MULA(8, 0, 3, weights) CC_MULA(11, 0, 0, taps) CC_MULA(8, 1, 2, weights)
            CC_MULA(11, 1, 1, taps) CC_READ_SUM
            : [sum] "+&r"(sum), [taps] "+&r"(taps), [weights] "+&r"(weights)
            : [turns] "r"(turns)
            : "acc", "memory");
    return sum;
}

/* The unit has one sum, so the low bytes take a pass of their own, in which they count 256 times. */
CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    uint32_t lows[CC_MOST_WORDS + CC_SPARE_WORDS], mask = UINT32_C(0xFF00FF00), turns = (uint32_t)words / 2;
    const uint32_t *from = weights, *const end = weights + words;
    uint32_t *to = lows;
    CC_PIN_BOTH(mask, turns);
    do {
        CC_REPEAT(8, *to++ = *from++ << 8 & mask);
        CC_PIN_BOTH(from, to);
    } while (from < end);
    CC_FOR_PLACES(
        const uintptr_t own = (uintptr_t)(taps + place * CC_TAP_PITCH) - 4;
        const uint32_t low = cc_dot(sums[place][0] << 8, own, (uintptr_t)lows - 4, turns);
        sums[place][0] = (uint32_t)cc_floor_shift(cc_signed(low), 8);
        sums[place][1] = cc_dot(sums[place][1], own, (uintptr_t)weights - 4, turns));
}
