/* Packed trees, whose tests each compare two pixels of one plane.
 *
 * A tree's bytes are in preorder, with the subtree for "at least" first, and each level's code
 * knows how far on its fields lie. So a test that passes moves nowhere, and one that fails skips
 * the 2 ** height - 1 nodes of a subtree: its own sign bits, shifted down. */

/* Left alone, GCC moves values in and out of Thumb-1's high registers, which takes nearly as many
 * instructions as the work itself. */
#ifdef CC_THUMB1
#define CC_KEEP_LOW(variable) __asm__ volatile("" : "+l"(variable))
#else
#define CC_KEEP_LOW(variable) (void)(variable)
#endif

/* In a patch, the cells' pixels lie in order. */
CC_INLINE int32_t cc_pixel(const cc_view *view, uint32_t cell, int patched)
{
    int32_t pixel = patched ? view->centre[cell] : view->centre[view->offsets[cell]];
    CC_KEEP_LOW(pixel);
    return pixel;
}

/* Copying out every cell's pixel pays for a window that will walk many more trees, on a core whose
 * loads cannot scale an index. */
#if (defined(CC_THUMB1) || defined(__riscv)) && !defined(CASCADEC_PORTABLE)
#define CC_PATCH_PAYS 1
#else
#define CC_PATCH_PAYS 0
#endif

CC_OUTLINE void cc_take_patch(const cc_window *w, uint8_t *patch, cc_view views[CC_PLANES])
{
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const uint8_t *const centre = w->views[plane].centre;
        const cc_offset *offset = w->views[plane].offsets;
        const int32_t count = cc_first_columns[plane + 1] - cc_first_columns[plane];
        views[plane].centre = patch;
        for (const uint8_t *const end = patch + count / 16 * 16; patch != end;) {
            int32_t i = 0;
            CC_REPEAT(2, CC_REPEAT(8, patch[i] = centre[offset[i]]; i++));
            patch += 16;
            offset += 16;
        }
        for (const uint8_t *const end = patch + count % 16; patch != end;) {
            *patch++ = centre[*offset++];
        }
    }
}

CC_INLINE uint32_t cc_byte(const uint8_t *at, int32_t slot)
{
    if (slot > 31) {
        CC_KEEP_LOW(slot);
    }
    return at[slot];
}

CC_INLINE int32_t cc_signed_byte(const uint8_t *at, int32_t slot)
{
    CC_KEEP_LOW(slot);
    return ((const int8_t *)at)[slot];
}

CC_INLINE int32_t cc_difference(const cc_view *view, uint32_t a, uint32_t b, int patched)
{
    const int32_t first = cc_pixel(view, a, patched);
    int32_t difference = first - cc_pixel(view, b, patched);
    CC_KEEP_LOW(difference);
    return difference;
}

/* `excess` is negative if the test failed, and within 2 ** 24 of 0. */
CC_INLINE const uint8_t *cc_descend(const uint8_t *at, int32_t excess, int32_t height)
{
    CC_KEEP_LOW(excess);
    uint32_t skip = (uint32_t)excess >> (32 - height);
    CC_KEEP_LOW(skip);
    at += skip;
    CC_PIN(at);
    return at;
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
    int32_t scaled = cc_floor_shift(threshold * scale, 8);
    CC_KEEP_LOW(scaled);
    return difference + scaled;
}
#endif

#if !defined(__GNUC__) || defined(CASCADEC_PORTABLE)
#define CC_TREES_ABREAST 0
#elif defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN) && CC_REACH < 16384
#define CC_TREES_ABREAST 8
#include "pairs_helium.h"
#elif defined(__x86_64__) || defined(__aarch64__)
#define CC_TREES_ABREAST 8
#include "pairs_scalar.h"
#else
#define CC_TREES_ABREAST 0
#endif
