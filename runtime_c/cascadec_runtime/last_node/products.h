/* The sums of products behind a layer, for a pair of outputs at 1 or 3 places.
 *
 * A place's inputs are first gathered into taps, in a form that each instruction set chooses:
 *
 * cc_gather_some(taps, inputs) makes taps of CC_GATHERED inputs, and they fill CC_GATHERED_WORDS.
 * What lies past the end of a run is overwritten.
 *
 * cc_multiply(sums, weights, taps, words, places) adds, at each place, to sums[place][0] the taps
 * times the low bytes of the weights, and to sums[place][1] the taps times the whole weights. Those
 * sums may wrap. It may read CC_OVERRUN words past the weights, and as many zeros follow the taps.
 * `places` is a constant.
 *
 * Plain C takes one place at a time, in its own way. */

/* Runs statements for each `place`, unrolled. */
#define CC_FOR_PLACES(statements) \
    do { \
        { const int place = 0; statements; } \
        if (places > 1) { const int place = 1; statements; } \
        if (places > 1) { const int place = 2; statements; } \
    } while (0)

/* Up to three places of a layer. products_dsp.h loads the fields in this order. */
typedef struct {
    uint8_t *out;
    int32_t bytes; /* of each place's outputs */
    uint32_t *taps;
    int32_t skipped;          /* products_dsp.h's own */
    const uint32_t *taps_end; /* and so is this */
    const uint32_t *weights;
    const uint8_t *const *lines;
    int32_t run;
    int32_t offsets[3]; /* of each place's inputs, in the lines */
    const cc_layer *layer;
} cc_places;

#if defined(CC_AVX2)
#include "products_avx2.h"
#elif defined(CC_NEON)
#include "products_neon.h"
#elif defined(CC_HELIUM)
#include "products_helium.h"
#elif defined(CC_ARM_DSP) && defined(CC_LITTLE_ENDIAN) && defined(__OPTIMIZE__)
#include "products_dsp.h"
#elif defined(CC_ESP32)
#include "products_mac16.h"
#else
#include "products_portable.h"
#endif

/* A static assertion, which C99 has no word for. */
typedef char cc_taps_have_room[CC_OVERRUN <= CC_SPARE_WORDS ? 1 : -1];
