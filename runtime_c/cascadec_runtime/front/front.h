/* The first nodes of a root, which every anchor meets and few pass. */

/* The address of the row being scanned, plus `bias`. A number, since it may be outside the band. */
CC_INLINE uintptr_t cc_anchor_row(const cc_scan *scan, int32_t plane, int32_t bias)
{
    uintptr_t row = (uintptr_t)cc_origin(&scan->levels[scan->octave], plane) +
                    (uintptr_t)((scan->y >> cc_planes[plane].up) + bias);
    CC_PIN(row);
    return row;
}
