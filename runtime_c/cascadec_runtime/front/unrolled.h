/* What the unrolled first nodes are written in. */

/* Thumb's loads reach 4095 bytes forwards but only 255 back, so there a window's pointer is to its
 * first pixel and not to its centre. */
#if defined(__thumb__)
#define CC_BIAS(lowest) (lowest)
#else
#define CC_BIAS(lowest) 0
#endif

/* Offsets are from the centre. */
#define CC_PIXEL(plane, offset) at##plane[(offset) - bias##plane]
#define CC_PAIR(plane, a, b) (CC_PIXEL(plane, a) - CC_PIXEL(plane, b))

/* No leaf from here on can save the window. Only a trace needs its exact score. */
#define CC_DOOMED(depth) \
    if (!CC_TRACING) return depth

CC_INLINE const uint8_t *cc_anchor(uintptr_t row, int32_t plane, int32_t x, uintptr_t pitch)
{
    return (const uint8_t *)(row + (uintptr_t)(x >> cc_planes[plane].up) * pitch);
}
