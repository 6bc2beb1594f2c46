/* The colour pyramid. Each two rows of blocks make a row of the next level, by rounded means. */

CC_INLINE uint8_t *cc_block_row(const cc_level *level, int32_t row)
{
    return level->lines + (int32_t)((uint32_t)row % (uint32_t)level->kept) * CC_LINES * level->pitch;
}

/* Stores a span of means, from two spans of each of two lines. `chroma` is a constant. */
CC_LANE_OP void cc_store_means(uint8_t *out, const uint8_t *lines[2], int chroma)
{
    cc_lanes first = CC_EACH(2), second = first, a[2];
    int i = 0;
#if CC_LANES == 2 /* luma is unzipped once, as sums, rather than once for each line */
#define CC_LOAD_TWO \
    lines[i] = cc_load_batch(lines[i], a); \
    lines[i] = CC_BATCH == 1 ? cc_load_batch(lines[i], a + 1) : lines[i]; \
    if (chroma) cc_unzip_words(a[0], a[1], a, a + 1)
#else
#define CC_LOAD_TWO cc_unzip(lines[i], a, a + 1); lines[i] += 2 * CC_SPAN
#endif
    CC_REPEAT(2, CC_LOAD_TWO;
              first = cc_add_low(first, a[0]);
              first = chroma ? cc_add_low(first, a[1]) : cc_add_high(first, a[0]);
              second = chroma ? cc_add_high(second, a[0]) : cc_add_low(second, a[1]);
              second = cc_add_high(second, a[1]);
              i++);
#if CC_LANES == 2
    if (!chroma) {
        cc_unzip_words(first, second, &first, &second);
    }
#endif
    cc_store(out, (first >> 2 & cc_held(0xFF)) | (second << 6 & cc_held(0xFF00)));
}

/* It may round `count` up to a multiple of 4, and reads as if to a multiple of CC_SPAN. */
CC_LANE_OP void cc_mean_line(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t count, int chroma)
{
    const uint8_t *lines[2] = {upper, lower}, *const end = out + count;
    for (const uint8_t *const stop = out + count / (2 * CC_SPAN) * (2 * CC_SPAN); out != stop;) {
        CC_REPEAT(2, cc_store_means(out, lines, chroma); out += CC_SPAN);
        CC_PIN(out);
    }
#if CC_SPAN > 4
    uint32_t staged[2 * CC_SPAN / 4];
    for (int32_t x = 0; x < end - out; x += CC_SPAN) {
        cc_store_means((uint8_t *)staged + x, lines, chroma);
    }
    if (out != end) {
        cc_copy_row(out, (const uint8_t *)staged, (int32_t)(end - out + 3) & ~3);
    }
#else
    for (; out < end; out += CC_SPAN) {
        cc_store_means(out, lines, chroma);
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
