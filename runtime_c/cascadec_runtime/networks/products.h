/* The sums of products behind a layer, for a pair of outputs at 1 or 3 places.
 *
 * Each instruction set defines cc_multiply(sums, weights, taps, count, places). At each place it adds
 * to sums[place][0] the taps times the low bytes of the weights, and to sums[place][1] the taps times
 * the whole weights. Those sums may wrap. `count` is a multiple of 8, and `places` is a constant. */

/* Runs statements for each `place`, unrolled. */
#define CC_FOR_PLACES(statements) \
    do { \
        { const int place = 0; statements; } \
        if (places > 1) { const int place = 1; statements; } \
        if (places > 1) { const int place = 2; statements; } \
    } while (0)

#if defined(CC_AVX2)
#include "products_avx2.h"
#elif defined(CC_NEON)
#include "products_neon.h"
#elif defined(CC_HELIUM)
#include "products_helium.h"
#elif defined(CC_ARM_DSP) && defined(CC_LITTLE_ENDIAN) && defined(__OPTIMIZE__)
#include "products_dsp.h"
#else
#include "products_portable.h"
#endif

/* Where two taps lie: the index of their word. */
#if !defined(CC_TAP_WORD)
#define CC_TAP_WORD(word, place, places) ((place) * (CC_TAP_PITCH / 2) + (word))
#endif

/* Widens four inputs into two words of taps. The first and third make one. */
CC_LANE_OP void cc_widen_taps(uint32_t *first, uint32_t *second, const uint8_t *inputs)
{
#if defined(CC_WORD_LOADS)
    typedef uint32_t __attribute__((may_alias, aligned(1))) cc_any_word;
    const uint32_t word = *(const cc_any_word *)(const void *)inputs;
    *first = word & UINT32_C(0x00FF00FF);
    *second = cc_odd_bytes(word);
#else
    *first = inputs[0] | (uint32_t)inputs[2] << 16;
    *second = inputs[1] | (uint32_t)inputs[3] << 16;
#endif
}
