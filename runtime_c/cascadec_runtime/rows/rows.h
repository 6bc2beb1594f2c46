/* Row kernels: grey conversion, the pyramid's filters, and storing a row into a band.
 *
 * The kernels are written once, over cc_lanes: CC_LANES lanes of 16 bits. Loaded from a row, a lane
 * holds an even pixel in its low byte and the next pixel in its high byte. The compiler's macros
 * choose the file that defines it, and CASCADEC_PORTABLE forces plain C. All give equal results.
 *
 * A line is a row of grey pixels that the runtime owns. It is aligned to CC_LINE_ALIGN, and kernels
 * may read and write CC_LINE_BEFORE bytes before it and CC_LINE_AFTER bytes after its width, whose
 * contents never affect a result. Widths are 1 or more.
 *
 * Define CC_PITCH and the formats, CC_GREY to CC_BGR888, before including this file. */
#ifndef CC_ROWS_H
#define CC_ROWS_H

#include <stddef.h>
#include <stdint.h>

#define CC_LINE_ALIGN 4
#define CC_LINE_BEFORE 4

#if defined(__GNUC__)
#define CC_KERNEL static __attribute__((unused, noinline))
#define CC_LANE_OP static inline __attribute__((unused, always_inline))
#if defined(__thumb__) && !defined(__thumb2__)
#define CC_THUMB1
#define CC_REGISTER "l"
#else
#define CC_REGISTER "r"
#endif
/* Makes the optimiser hold a variable in a register and forget how it came by its value, which
 * stops it from rewriting a tuned loop into a longer one. It emits no instruction. */
#define CC_PIN(variable) __asm__("" : "+" CC_REGISTER(variable))
#else
#define CC_PIN(variable) (void)(variable)
#define CC_KERNEL static inline
#define CC_LANE_OP static inline
#endif

/* Clang announces an ARMv6's DSP instructions even in Thumb-1, which has none. */
#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32) && !defined(CC_THUMB1) && \
    !defined(CASCADEC_PORTABLE)
#define CC_ARM_DSP 1
#else
#define CC_ARM_DSP 0
#endif

/* A span is the pixels in one cc_lanes. */
#define CC_SPAN (2 * CC_LANES)

/* CC_REPEAT(count, statement) unrolls, whatever the compiler's options. */
#define CC_REPEAT_1(statement) statement
#define CC_REPEAT_2(statement) statement; statement
#define CC_REPEAT_4(statement) CC_REPEAT_2(statement); CC_REPEAT_2(statement)
#define CC_REPEAT_8(statement) CC_REPEAT_4(statement); CC_REPEAT_4(statement)
#define CC_REPEAT_EXPANDED(count, statement) CC_REPEAT_##count(statement)
#define CC_REPEAT(count, statement) CC_REPEAT_EXPANDED(count, statement)

/* Each of these files defines cc_lanes with C's arithmetic operators, and what lanes_portable.h
 * lists. Lanes that share a word spill into one another, so kernels mask after shifting, and let a
 * lane overflow only on the way to a value that fits. */
#if defined(CASCADEC_PORTABLE) || !defined(__GNUC__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#include "lanes_portable.h"
#elif defined(__AVX2__)
#include "lanes_avx2.h"
#elif defined(__ARM_NEON)
#include "lanes_neon.h"
#elif defined(__ARM_FEATURE_MVE)
#include "lanes_helium.h"
#else
#include "lanes_word.h"
#endif
#include "lanes_defaults.h"

#include "filters.h"
#include "scatter.h"
#include "grey.h"

#endif
