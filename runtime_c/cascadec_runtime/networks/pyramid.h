/* The colour pyramid. Each two rows of blocks make a row of the next level, by rounded means. */

CC_INLINE uint8_t *cc_block_row(const cc_level *level, int32_t row)
{
    return level->lines + (int32_t)((uint32_t)row % (uint32_t)level->kept) * CC_LINES * level->pitch;
}

/* A span of means, from two spans of each of two lines. `chroma` is a constant. */
CC_LANE_OP cc_lanes cc_means(const uint8_t *upper, const uint8_t *lower, int chroma)
{
    cc_lanes first = CC_EACH(2), second = first, even, odd;
    CC_REPEAT(2, cc_unzip(upper, &even, &odd);
              first = cc_add_low(first, even);
              first = chroma ? cc_add_low(first, odd) : cc_add_high(first, even);
              second = chroma ? cc_add_high(second, even) : cc_add_low(second, odd);
              second = cc_add_high(second, odd);
              upper = lower);
    return cc_low(first >> 2) | (second << 6 & CC_EACH(0xFF00));
}

/* It may round `count` up to a multiple of 4, and reads as if to a multiple of CC_SPAN. */
CC_LANE_OP void cc_mean_line(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t count, int chroma)
{
    const uint8_t *const end = out + count;
    for (; CC_SPAN <= 4 ? out < end : out + CC_SPAN <= end; out += CC_SPAN) {
        cc_store(out, cc_means(upper, lower, chroma));
        upper += 2 * CC_SPAN;
        lower += 2 * CC_SPAN;
    }
#if CC_SPAN > 4
    if (out != end) {
        uint32_t staged[CC_SPAN / 4];
        cc_store((uint8_t *)staged, cc_means(upper, lower, chroma));
        cc_copy_row(out, (const uint8_t *)staged, (int32_t)(end - out));
    }
#endif
}

CC_KERNEL void cc_mean_luma(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t count)
{
    cc_mean_line(out, upper, lower, count, 0);
}

CC_KERNEL void cc_mean_chroma(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t count)
{
    cc_mean_line(out, upper, lower, count, 1);
}

/* Takes a first level whose next row has been written, and passes it up as far as it goes. */
CC_OUTLINE void cc_propagate_row(cc_scan *scan)
{
    for (scan->reached = 1;; scan->reached++) {
        cc_level *const level = &scan->levels[scan->reached - 1];
        const int32_t row = level->rows++, pitch = level->pitch, bytes = 2 * level->width;
        uint8_t *const lower = cc_block_row(level, row);
        for (int32_t i = 0; i < CC_LINES; i++) {
            uint8_t *const line = lower + i * pitch;
            if (level->width & 1) { /* an odd last block counts twice */
                line[bytes] = line[bytes - 2];
                line[bytes + 1] = line[bytes - 1];
            }
            cc_trace_row(scan->reached - 1, 0, 0, row * CC_LINES + i, 0, bytes, line);
        }
        if (scan->reached == scan->level_count || !(row & 1 || row == level->height - 1)) {
            return;
        }
        const uint8_t *const upper = cc_block_row(level, row & ~1);
        uint8_t *const out = cc_block_row(level + 1, row >> 1);
        const int32_t count = 2 * level[1].width;
        cc_mean_luma(out, upper, upper + pitch, count);
        cc_mean_luma(out + level[1].pitch, lower, lower + pitch, count);
#if CC_COLOUR
        cc_mean_chroma(out + 2 * level[1].pitch, upper + 2 * pitch, lower + 2 * pitch, count);
#endif
    }
}

/* `pixels` is the region's next row. An odd last row or column counts twice. */
CC_INLINE void cc_tick(cc_scan *scan, const uint8_t *pixels)
{
    const cc_level *const base = scan->levels;
    const int32_t row = scan->rows++, width = scan->width;
    uint8_t *const line = cc_block_row(base, row >> 1) + (row & 1) * base->pitch;
    cc_luma_row(line, pixels, width, scan->format);
    line[width] = line[width - 1];
    scan->reached = 0;
    if ((row & 1) == 0) {
#if CC_COLOUR
        cc_chroma_row(scan, line + 2 * base->pitch, line, pixels);
#endif
        if (scan->rows < scan->height) {
            return;
        }
        cc_copy_row(line + base->pitch, line, width + 1);
    }
    cc_propagate_row(scan);
}
