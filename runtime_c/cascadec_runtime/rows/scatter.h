/* Moving grey pixels: from the caller's row to a line, from a line to a band, or both at once.
 * A band is stored column by column, so a row's pixels lie CC_PITCH apart in it. */

enum { CC_TO_LINE = 1, CC_TO_BAND = 2 };

/* Where a move has got to. What goes to a line comes from the caller; the rest, from a line. */
typedef struct {
    uintptr_t column;
    uint8_t *line;
    const uint8_t *from;
} cc_move;

CC_LANE_OP void cc_move_batch(cc_move *move, int to)
{
    cc_lanes batch[CC_BATCH];
    if (to & CC_TO_LINE) {
        CC_FOR_BATCH(batch[i] = cc_load_pixels(move->from); move->from += CC_SPAN);
        move->line = cc_store_batch(move->line, batch);
    } else {
        move->from = cc_load_batch(move->from, batch);
    }
    if (to & CC_TO_BAND) {
        CC_FOR_BATCH(move->column = cc_store_apart(move->column, batch[i]));
    }
}

CC_LANE_OP void cc_move_pixel(cc_move *move, int to)
{
    const uint8_t pixel = *move->from++;
    if (to & CC_TO_LINE) {
        *move->line++ = pixel;
    }
    if (to & CC_TO_BAND) {
        *(uint8_t *)move->column = pixel;
        move->column += CC_PITCH;
    }
}

CC_LANE_OP void cc_pin_move(cc_move *move, int to)
{
    CC_PIN(move->from);
    if (to & CC_TO_LINE) {
        CC_PIN(move->line);
    }
    if (to & CC_TO_BAND) {
        CC_PIN(move->column);
    }
}

/* `to` is a constant, and a pointer that it does not name is unused. */
CC_LANE_OP void cc_move_row(uint8_t *column, uint8_t *line, const uint8_t *from, int32_t width,
                            int to)
{
    const uint8_t *const end = from + width;
    cc_move move = {(uintptr_t)column, line, from};
#define CC_MOVE_ALL(count, pixels, step)                                                          \
    do {                                                                                          \
        const uint8_t *const stop = end - (uint32_t)width % ((count) * (pixels));                 \
        while (move.from != stop) {                                                               \
            CC_REPEAT(count, step(&move, to));                                                    \
            cc_pin_move(&move, to);                                                               \
        }                                                                                         \
    } while (0)
    if (!(to & CC_TO_LINE) || cc_can_load(from)) {
        CC_MOVE_ALL(CC_SCATTER_UNROLL, CC_BATCH * CC_SPAN, cc_move_batch);
        if (move.from == end) {
            return;
        }
        CC_MOVE_ALL(1, CC_BATCH * CC_SPAN, cc_move_batch);
    } else {
        CC_MOVE_ALL(4, 1, cc_move_pixel);
    }
    CC_MOVE_ALL(1, 1, cc_move_pixel);
#undef CC_MOVE_ALL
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
