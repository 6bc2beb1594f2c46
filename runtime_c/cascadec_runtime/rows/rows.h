/* Row kernels: grey conversion, the pyramid's filters, and storing a row into a band.
 *
 * The kernels are written once, over cc_lanes: CC_LANES lanes of 16 bits. Loaded from a row, a lane
 * holds an even pixel in its low byte and the next pixel in its high byte. Each instruction set
 * has its own definition of it.
 *
 * A line is a row of grey pixels that the runtime owns. It is aligned to CC_LINE_ALIGN, and kernels
 * may read and write CC_LINE_BEFORE bytes before it and CC_LINE_AFTER bytes after its width, whose
 * contents never affect a result. Widths are 1 or more.
 *
 * They need CC_PITCH and the formats, CC_GREY to CC_BGR888. */
#include <stddef.h>
#include <stdint.h>

#include "processor.h"

#define CC_LINE_ALIGN 4
#define CC_LINE_BEFORE 4

/* A span is the pixels in one cc_lanes. */
#define CC_SPAN (2 * CC_LANES)

/* Each of these defines cc_lanes with C's arithmetic operators, and the operations that the last
 * one explains. Lanes that share a word spill into one another, so kernels mask after shifting, and
 * let a lane overflow only on the way to a value that fits. */
#if defined(CC_AVX2)
#include "lanes_avx2.h"
#elif defined(CC_NEON)
#include "lanes_neon.h"
#elif defined(CC_HELIUM)
#include "lanes_helium.h"
#elif defined(CC_LITTLE_ENDIAN)
#include "lanes_word.h"
#else
#include "lanes_portable.h"
#endif

#include "lanes_defaults.h"
#include "filters.h"
#include "scatter.h"
#include "grey.h"
