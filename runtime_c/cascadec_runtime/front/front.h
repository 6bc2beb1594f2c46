/* The first nodes of a root, which every anchor meets and few pass.
 *
 * They come in two forms with the same results. The unrolled form takes one window at a time through
 * generated code with constant offsets. The breadth-first form takes all the windows of a slice
 * through one tree before the next, in vector lanes and without branches. */

#if defined(CASCADEC_PORTABLE) || !defined(__GNUC__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#define CC_BREADTH_FIRST 0
#elif defined(__ARM_FEATURE_MVE)
#define CC_BREADTH_FIRST 1
#include "gather_helium.h"
#elif defined(__AVX2__) && defined(TRY_AVX2)
#define CC_BREADTH_FIRST 1
#include "gather_avx2.h"
#elif defined(__x86_64__) || defined(__aarch64__)
#define CC_BREADTH_FIRST 1
#include "gather_scalar.h"
#else
#define CC_BREADTH_FIRST 0
#endif

#if CC_BREADTH_FIRST
#include "breadth_first.h"
#else
#include "unrolled.h"
#endif
