/* Moving grey pixels: from the caller's row to a line, from a line to a band, or both at once.
 * A band is stored column by column, so a row's pixels lie CC_PITCH apart in it. */

enum { CC_TO_LINE = 1, CC_TO_BAND = 2 };

/* Where a transfer has got to. What goes to a line comes from the caller; the rest, from a line. */
typedef struct {
    uintptr_t column;
    uint8_t *line;
    const uint8_t *from;
} cc_transfer;

CC_LANE_OP void cc_transfer_batch(cc_transfer *transfer, int to)
{
    cc_lanes batch[CC_BATCH];
    if (to & CC_TO_LINE) {
        CC_FOR_BATCH(batch[i] = cc_load_pixels(transfer->from); transfer->from += CC_SPAN);
        transfer->line = cc_store_batch(transfer->line, batch);
    } else {
        transfer->from = cc_load_batch(transfer->from, batch);
    }
    if (to & CC_TO_BAND) {
        CC_FOR_BATCH(transfer->column = cc_store_strided(transfer->column, batch[i]));
    }
}

CC_LANE_OP void cc_transfer_pixel(cc_transfer *transfer, int to)
{
    const uint8_t pixel = *transfer->from++;
    if (to & CC_TO_LINE) {
        *transfer->line++ = pixel;
    }
    if (to & CC_TO_BAND) {
        *(uint8_t *)transfer->column = pixel;
        transfer->column += CC_PITCH;
    }
}

CC_LANE_OP void cc_pin_transfer(cc_transfer *transfer, int to)
{
    CC_PIN(transfer->from);
    if (to & CC_TO_LINE) {
        CC_PIN(transfer->line);
    }
    if (to & CC_TO_BAND) {
        CC_PIN(transfer->column);
    }
}

/* `to` is a constant, and a pointer that it does not name is unused. */
CC_LANE_OP void cc_transfer_row(
    uint8_t *column, uint8_t *line, const uint8_t *from, int32_t width, int to)
{
    const uint8_t *const end = from + width;
    cc_transfer transfer = {(uintptr_t)column, line, from};
#define CC_TRANSFER_ALL(count, pixels, step) \
    do { \
        const uint8_t *const stop = end - (uint32_t)width % ((count) * (pixels)); \
        while (transfer.from != stop) { \
            CC_REPEAT(count, step(&transfer, to)); \
            cc_pin_transfer(&transfer, to); \
        } \
    } while (0)
    if (!(to & CC_TO_LINE) || cc_can_load(from)) {
        CC_TRANSFER_ALL(CC_SCATTER_UNROLL, CC_BATCH * CC_SPAN, cc_transfer_batch);
        if (transfer.from == end) {
            return;
        }
        CC_TRANSFER_ALL(1, CC_BATCH * CC_SPAN, cc_transfer_batch);
    } else {
        CC_TRANSFER_ALL(4, 1, cc_transfer_pixel);
    }
    CC_TRANSFER_ALL(1, 1, cc_transfer_pixel);
#undef CC_TRANSFER_ALL
}

/* Copies exactly `size` bytes, from any address to one aligned as a line is. */
CC_KERNEL void cc_copy_row(uint8_t *line, const uint8_t *pixels, int32_t size)
{
    cc_transfer_row(NULL, line, pixels, size, CC_TO_LINE);
}

/* column[x * CC_PITCH] = line[x], for exactly x < width. */
CC_KERNEL void cc_scatter_row(uint8_t *column, const uint8_t *line, int32_t width)
{
    cc_transfer_row(column, NULL, line, width, CC_TO_BAND);
}

/* cc_copy_row and then cc_scatter_row, in fewer instructions. */
CC_KERNEL void cc_copy_scatter_row(
    uint8_t *column, uint8_t *line, const uint8_t *pixels, int32_t width)
{
    cc_transfer_row(column, line, pixels, width, CC_TO_LINE | CC_TO_BAND);
}
