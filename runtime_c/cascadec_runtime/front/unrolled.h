/* What the unrolled first nodes are written in. */

/* Thumb's loads reach 4095 bytes forwards but only 255 back, so there a window's pointer is to its
 * first pixel and not to its centre. The optimiser must not see through that. */
#if defined(__GNUC__) && defined(__thumb__) && !defined(CASCADEC_PORTABLE)
#define CC_BIAS(lowest) (lowest)
CC_INLINE const uint8_t *cc_hide(const uint8_t *pointer)
{
    __asm__("" : "+r"(pointer));
    return pointer;
}
#else
#define CC_BIAS(lowest) 0
#define cc_hide(pointer) (pointer)
#endif

#define CC_WINDOW(plane, x) \
    cc_hide(row##plane + (((x) >> cc_planes[plane].up) * CC_PITCH + bias##plane))

/* The pixel at offset a from the centre, less that at b. */
#define CC_PAIR(plane, a, b) (at##plane[(a) - bias##plane] - at##plane[(b) - bias##plane])

/* No leaf from here on can save the window. Only a trace needs its exact score. */
#define CC_DOOMED(depth) \
    if (!CC_TRACING) return depth

/* Column 0 of the row being scanned. */
CC_INLINE const uint8_t *cc_anchor_row(const cc_scan *scan, int32_t plane)
{
    return cc_origin(&scan->levels[scan->octave], plane) + (scan->y >> cc_planes[plane].up);
}
