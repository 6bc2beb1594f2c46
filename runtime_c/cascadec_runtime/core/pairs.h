/* Packed trees, whose tests each compare two pixels of one plane.
 *
 * A tree's bytes are in preorder, with the subtree for "at least" first, and each level's code
 * knows how far on its fields lie. So a test that passes moves nowhere, and one that fails skips
 * the 2 ** height - 1 nodes of a subtree: its own sign bits, shifted down. */

/* Keeps a variable in a low register, on a core that has high ones which cost more to use. */
#if defined(CC_THUMB1)
#define CC_KEEP_LOW(variable) __asm__ volatile("" : "+l"(variable))
#else
#define CC_KEEP_LOW(variable) (void)(variable)
#endif

/* In a cache, the cells' pixels lie in order. */
CC_INLINE int32_t cc_pixel(const cc_cursor *cursor, uint32_t cell, int cached)
{
    int32_t pixel = cached ? cursor->centre[cell] : cursor->centre[cursor->offsets[cell]];
    CC_KEEP_LOW(pixel);
    return pixel;
}

/* Copying out every cell's pixel pays for a window that will walk many more trees, on a core whose
 * loads cannot scale an index. */
#if defined(CC_TUNED) && ((defined(__thumb__) && !defined(__thumb2__)) || defined(__riscv) || defined(__XTENSA__))
#define CC_CACHES_PIXELS 1
#else
#define CC_CACHES_PIXELS 0
#endif

/* Fills `cache`, and points `cursors` into it. */
CC_OUTLINE void cc_cache_pixels(const cc_window *w, uint8_t *cache, cc_cursor cursors[CC_PLANES])
{
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const uint8_t *const centre = w->cursors[plane].centre;
        const cc_offset *offset = w->cursors[plane].offsets;
        const int32_t count = cc_first_columns[plane + 1] - cc_first_columns[plane];
        cursors[plane].centre = cache;
        for (const uint8_t *const end = cache + count / 16 * 16; cache != end;) {
            int32_t i = 0;
            CC_REPEAT(2, CC_REPEAT(8, cache[i] = centre[offset[i]]; i++));
            cache += 16;
            offset += 16;
        }
        for (const uint8_t *const end = cache + count % 16; cache != end;) {
            *cache++ = centre[*offset++];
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
#if defined(CC_ESP32)
    int32_t value;
    __asm__(CC_RRR(0x23, "0") : "=r"(value) : "r"((uint32_t)at[slot])); /* sext from bit 7 */
    return value;
#else
    CC_KEEP_LOW(slot);
    return ((const int8_t *)at)[slot];
#endif
}

CC_INLINE int32_t cc_difference(const cc_cursor *cursor, uint32_t a, uint32_t b, int cached)
{
    const int32_t first = cc_pixel(cursor, a, cached);
    int32_t difference = first - cc_pixel(cursor, b, cached);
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

/* 256 * difference >= threshold * norm just if difference + floor(threshold * -norm / 256) >= 0. */
#if defined(CC_ARM_DSP)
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

#if defined(CC_HELIUM) && CC_REACH < 16384
#include "pairs_helium.h"
#elif defined(CC_OUT_OF_ORDER)
#include "pairs_interleaved.h"
#endif
