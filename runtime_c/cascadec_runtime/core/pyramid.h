/* The binomial pyramid, as a chain of stages that each lag one row behind their input.
 *
 * A tick gives the first stage its next row. Past an image's last row the ticks go on, and the
 * newest line stands for the repeats, so every row is stored and scanned at the same point in time
 * as in an endless image. CC_PITCH was worked out on that basis. */

/* Makes the oldest line the newest, to be overwritten. */
CC_INLINE uint8_t *cc_rotate(cc_ring *ring)
{
    uint8_t *const line = ring->lines[0];
    ring->lines[0] = ring->lines[1];
    ring->lines[1] = ring->lines[2];
    ring->lines[2] = line;
    return line;
}

/* Filters round `row` of an image, whose ring has just been given the row after it, if any. */
CC_INLINE void cc_filter(
    cc_ring *to, const cc_ring *from, int32_t row, const cc_level *level, int halve)
{
    if (row < level->height) {
        const int32_t middle = row == level->height - 1 ? 2 : 1, width = level->width;
        const uint8_t *const above = from->lines[row == 0 ? middle : middle - 1];
        uint8_t *const line = cc_rotate(to);
        if (halve) {
            cc_halve_row(line, above, from->lines[middle], from->lines[2], width);
        } else {
            cc_blur_row(line, above, from->lines[middle], from->lines[2], width);
        }
        cc_pad_line(line, halve ? (width + 1) >> 1 : width);
    }
}

/* Takes a level whose base has its next row, and passes the row up as far as it goes.
 * `fresh` is the caller's row, if the first band is to copy it into the base on its way. */
CC_INLINE void cc_propagate_row(cc_scan *scan, int32_t index, const uint8_t *fresh)
{
    for (cc_level *level = &scan->levels[index];; level++) {
        const int32_t clock = ++level->clock;
        for (int32_t blurs = 1; blurs < CC_RINGS && blurs <= clock; blurs++) {
            cc_filter(&level->rings[blurs], &level->rings[blurs - 1], clock - blurs, level, 0);
        }
        for (int32_t band = 0; band < CC_BANDS; band++) {
            const int32_t row = clock - cc_band_kinds[band].blurs;
            if (row >= 0 && level->bands[band].origin != NULL) {
                cc_store_row(scan, level, band, row, fresh);
            }
            if (fresh != NULL) {
                cc_pad_line(level->rings[0].lines[2], level->width);
                fresh = NULL;
            }
        }
        const int32_t row = clock - CC_PASSES;
        if (++index == scan->level_count || row < 0 || (row & 1) != 0) {
            break;
        }
        cc_filter(&level[1].rings[0], &level->rings[CC_PASSES - 1], row, level, 1);
    }
    scan->reached = cc_min(index, scan->octaves);
}

/* A tick for a row that nothing will read, which only moves the clocks on. */
CC_INLINE void cc_pass_over_row(cc_scan *scan)
{
    scan->reached = 0;
    if (CC_PREFILTER && scan->ticks++ < CC_PREFILTER) {
        return;
    }
    for (int32_t index = 0; index < scan->level_count; index++) {
        const int32_t row = ++scan->levels[index].clock - CC_PASSES;
        if (row < 0 || (row & 1) != 0) {
            break;
        }
    }
}

/* `pixels` is the region's next row, or NULL after its last. */
CC_OUTLINE void cc_tick(cc_scan *scan, const uint8_t *pixels)
{
    /* A grey row can go to its line and to its band in one pass, if no stage reads it between. */
    const int fused = CC_PREFILTER == 0 && CC_RINGS == 1 && CC_FIRST_OCTAVE == 0 &&
                      cc_planes[0].up == 0 && !cc_is_integral(0) && scan->format == CC_GREY;
    cc_level *const base = scan->levels;
    cc_ring *ring = &base->rings[0];
    scan->reached = 0;
#if CC_PREFILTER
    ring = &scan->prefilter[0];
#endif
    if (pixels != NULL) {
        uint8_t *const line = cc_rotate(ring);
        if (!fused) {
            cc_grey_row(line, pixels, base->width, (int)scan->format);
            cc_pad_line(line, base->width);
        }
    }
#if CC_PREFILTER
    const int32_t tick = scan->ticks++;
    for (int32_t pass = 1; pass <= CC_PREFILTER; pass++, ring++) {
        if (tick < pass) {
            return;
        }
        cc_filter(pass < CC_PREFILTER ? ring + 1 : &base->rings[0], ring, tick - pass, base, 0);
    }
#endif
    cc_propagate_row(scan, scan->first, fused ? pixels : NULL);
}
