/* Packed trees, whose tests each compare two pixels of one plane.
 *
 * A tree's bytes are in preorder, with the subtree for "at least" first, and the code for each level
 * knows how far on its fields lie. So a test that passes moves nowhere, and one that fails skips
 * the 2 ** height - 1 nodes of a subtree: its own sign bits, shifted down. */

CC_INLINE int32_t cc_pixel(const cc_view *view, uint32_t cell)
{
    return view->centre[view->offsets[cell]];
}

CC_INLINE int32_t cc_signed_byte(const uint8_t *at, int32_t slot)
{
    return ((const int8_t *)at)[slot];
}

/* `excess` is negative if the test failed, and within 2 ** 24 of 0. */
CC_INLINE const uint8_t *cc_descend(const uint8_t *at, int32_t excess, int32_t height)
{
    at += (uint32_t)excess >> (32 - height);
    CC_PIN(at);
    return at;
}

CC_INLINE const uint8_t *cc_test_plain(const uint8_t *at, const cc_view *view, uint32_t a,
                                       uint32_t b, int32_t threshold, int32_t height)
{
    return cc_descend(at, cc_pixel(view, a) - cc_pixel(view, b) - threshold, height);
}

/* 256 * difference >= threshold * norm just if difference + floor(threshold * -norm / 256) >= 0.
 * Arm's DSP instructions have that sum in one. */
#if CC_ARM_DSP
#define CC_SCALE(norm) ((norm) * -256)
CC_INLINE int32_t cc_add_scaled(int32_t difference, int32_t threshold, int32_t scale)
{
    int32_t sum;
    __asm__("smlawb %0, %1, %2, %3" : "=r"(sum) : "r"(scale), "r"(threshold), "r"(difference));
    return sum;
}
#else
#define CC_SCALE(norm) (-(norm))
CC_INLINE int32_t cc_add_scaled(int32_t difference, int32_t threshold, int32_t scale)
{
    return difference + cc_floor_shift(threshold * scale, 8);
}
#endif

CC_INLINE const uint8_t *cc_test_normed(const uint8_t *at, const cc_view *view, uint32_t a,
                                        uint32_t b, int32_t threshold, int32_t height, int32_t scale)
{
    const int32_t difference = cc_pixel(view, a) - cc_pixel(view, b);
    return cc_descend(at, cc_add_scaled(difference, threshold, scale), height);
}

#if defined(__GNUC__) && defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN) &&              \
    !defined(CASCADEC_PORTABLE) && CC_REACH < 16384
#define CC_TREES_ABREAST 8
#include "pairs_helium.h"
#else
#define CC_TREES_ABREAST 0
#endif
