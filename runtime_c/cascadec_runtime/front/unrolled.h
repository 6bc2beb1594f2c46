/* The first nodes, unrolled: one window at a time goes through code with constant offsets. */

/* How far a window's pointer lies from its centre. */
#if defined(__thumb__) || defined(__XTENSA__)
/* Their loads reach further forwards than back, so it points at the first pixel. */
#define CC_BIAS(lowest) (lowest)
#else
#define CC_BIAS(lowest) 0
#endif

/* Offsets are from the centre. These read the variables atN and biasN, for plane N. */
#define CC_PIXEL(plane, offset) at##plane[(offset) - bias##plane]
#define CC_PAIR(plane, a, b) (CC_PIXEL(plane, a) - CC_PIXEL(plane, b))

/* No leaf from here on can save the window. Returns from the caller, unless a trace needs the
 * window's exact score. */
#define CC_REJECT_EARLY(depth) \
    do { \
        if (!CC_TRACING) { \
            return (depth); \
        } \
    } while (0)

CC_INLINE const uint8_t *cc_anchor(uintptr_t row, int32_t plane, int32_t x, uintptr_t pitch)
{
    return (const uint8_t *)(row + (uintptr_t)(x >> cc_planes[plane].up) * pitch);
}
