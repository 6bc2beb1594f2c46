/* The first nodes of a root, which every anchor meets and few pass.
 *
 * They come in two forms with the same results. The unrolled form takes one window at a time
 * through generated code with constant offsets. The breadth-first form takes all the windows of a
 * slice through one tree before the next, in lanes and without branches. */

/* The address of the row being scanned, plus `bias`. A number, since it may be outside the band. */
CC_INLINE uintptr_t cc_anchor_row(const cc_scan *scan, int32_t plane, int32_t bias)
{
    uintptr_t row = (uintptr_t)cc_origin(&scan->levels[scan->octave], plane) +
                    (uintptr_t)((scan->y >> cc_planes[plane].up) + bias);
    CC_PIN(row);
    return row;
}

#if defined(CASCADEC_PORTABLE) || !defined(__GNUC__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#define CC_BREADTH_FIRST 0
#elif defined(__ARM_FEATURE_MVE)
#define CC_BREADTH_FIRST 1
#include "gather_helium.h"
#elif UINTPTR_MAX > UINT32_MAX && (defined(__AVX2__) || defined(__ARM_NEON))
#define CC_BREADTH_FIRST 1
#include "gather_registers.h"
#else
#define CC_BREADTH_FIRST 0
#endif

#if CC_BREADTH_FIRST
#include "breadth_first.h"
#else
#include "unrolled.h"
#endif
