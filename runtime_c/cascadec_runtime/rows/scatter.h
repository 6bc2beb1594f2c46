/* Moving grey pixels: from the caller's row to a line, from a line to a band, or both at once.
 * A band is stored column by column, so a row's pixels lie CC_PITCH apart in it. */

enum { CC_TO_LINE = 1, CC_TO_BAND = 2 };

/* Whatever goes to a line comes from the caller's row; the rest comes from a line. */
CC_LANE_OP void cc_move_stride(uint8_t *column, uint8_t *line, const uint8_t *from, int x, int to)
{
    const cc_lanes pairs = to & CC_TO_LINE ? cc_load_pixels(from + x) : cc_load(from + x);
    if (to & CC_TO_LINE) {
        cc_store(line + x, pairs);
    }
    if (to & CC_TO_BAND) {
        cc_store_apart(column + x * CC_PITCH, pairs);
    }
}

/* `to` is a constant, and a pointer that it does not name is unused. */
CC_LANE_OP void cc_move_row(uint8_t *column, uint8_t *line, const uint8_t *from, int32_t width,
                            int to)
{
    const uint8_t *const end = from + width;
    size_t offset = 0; /* not a pointer, which would end up far outside the band */
#define CC_MOVE_WHILE(unroll)                                                                     \
    for (const uint8_t *const stop = end - (size_t)(end - from) % (unroll * CC_STRIDE);           \
         from != stop;) {                                                                         \
        uint8_t *const at = to & CC_TO_BAND ? column + offset : NULL;                             \
        int x = 0;                                                                                \
        CC_REPEAT(unroll, cc_move_stride(at, line, from, x, to); x += CC_STRIDE);                 \
        from += x;                                                                                \
        line = to & CC_TO_LINE ? line + x : NULL;                                                 \
        offset += (size_t)x * CC_PITCH;                                                           \
    }
    if (!(to & CC_TO_LINE) || cc_can_load(from)) {
        CC_MOVE_WHILE(CC_SCATTER_UNROLL)
        CC_MOVE_WHILE(1)
    }
#undef CC_MOVE_WHILE
    for (; from != end; offset += CC_PITCH) {
        const uint8_t pixel = *from++;
        if (to & CC_TO_LINE) {
            *line++ = pixel;
        }
        if (to & CC_TO_BAND) {
            column[offset] = pixel;
        }
    }
}

/* Copies exactly `size` bytes, from any address to one aligned as a line is. */
CC_KERNEL void cc_copy_row(uint8_t *line, const uint8_t *pixels, int32_t size)
{
    cc_move_row(NULL, line, pixels, size, CC_TO_LINE);
}

/* column[x * CC_PITCH] = line[x], for exactly x < width. */
CC_KERNEL void cc_scatter_row(uint8_t *column, const uint8_t *line, int32_t width)
{
    cc_move_row(column, NULL, line, width, CC_TO_BAND);
}

/* cc_copy_row and then cc_scatter_row, in fewer instructions. */
CC_KERNEL void cc_copy_scatter_row(uint8_t *column, uint8_t *line, const uint8_t *pixels,
                                   int32_t width)
{
    cc_move_row(column, line, pixels, width, CC_TO_LINE | CC_TO_BAND);
}
