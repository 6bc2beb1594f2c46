/* Storing rows into bands, with their edges repeated. */

/* Repeats a pixel `count` times, `step` bytes apart. */
CC_INLINE void cc_repeat_edge(uint8_t *edge, int32_t count, int32_t step)
{
    const uint8_t pixel = *edge;
    for (; count >= 8; count -= 8) {
        CC_REPEAT(8, *(edge += step) = pixel);
    }
    if (count & 4) {
        CC_REPEAT(4, *(edge += step) = pixel);
    }
    if (count & 2) {
        CC_REPEAT(2, *(edge += step) = pixel);
    }
    if (count & 1) {
        edge[step] = pixel;
    }
}

/* Row y of an integral image, from the pixels of row y - 1. Its origin is the padding's corner. */
CC_HELPER void cc_integrate_row(
    const cc_band *band, int32_t y, const uint8_t *line, int32_t width, int squares)
{
    uint32_t *const row = (uint32_t *)(void *)band->origin + y;
    const int32_t end = width + band->right;
    uint32_t sum = 0;
    if (y == -band->top) {
        for (int32_t x = -band->left; x < end; x++) {
            row[x * CC_PITCH] = 0;
        }
        return;
    }
    for (int32_t x = -band->left; x < end; x++) {
        const uint32_t pixel = line[cc_clamp(x, 0, width - 1)];
        row[x * CC_PITCH] = row[x * CC_PITCH - 1] + sum;
        sum += squares ? pixel * pixel : pixel;
    }
}

/* Stores the newest line of a ring as `row` of a band, which may lie past the last. With row 0
 * comes the padding above. `fresh` is the same line if it has not been read from the caller yet. */
CC_INLINE void cc_store_row(
    const cc_scan *scan, const cc_level *level, int32_t index, int32_t row,
    const uint8_t *fresh)
{
    const cc_band *const band = &level->bands[index];
    const cc_band_kind kind = cc_band_kinds[index];
    const int32_t integral = CC_ANY_INTEGRAL && kind.kind != CC_PIXELS, width = level->width;
    const int32_t last = cc_min(row + integral, level->height - 1 + band->bottom);
    uint8_t *const line = level->rings[kind.blurs].lines[2];
    for (int32_t y = row == 0 ? -band->top : row + integral; y <= last; y++) {
        if (integral) {
            cc_integrate_row(band, y, line, width, kind.kind == CC_SQUARES);
        } else {
            if (fresh != NULL) {
                cc_copy_scatter_row(band->origin + y, line, fresh, width);
            } else {
                cc_scatter_row(band->origin + y, line, width);
            }
            cc_repeat_edge(band->origin + y, band->left, -CC_PITCH);
            cc_repeat_edge(band->origin + y + (width - 1) * CC_PITCH, band->right, CC_PITCH);
        }
        cc_trace_row((int32_t)(level - scan->levels), kind.blurs, kind.kind, y, -band->left,
                     band->left + width + band->right,
                     band->origin + (y - band->left * CC_PITCH) * (integral ? 4 : 1));
    }
    (void)scan;
}
