/* Runs row kernels on request. Writes the path's name, then for each request its result and the
 * instructions it took. Exits with 3 if a kernel wrote where it may not. */
#include "board.h"

enum { CC_GREY, CC_YUYV, CC_UYVY, CC_RGB565_LE, CC_RGB565_BE, CC_RGB888, CC_BGR888 };
enum { BLUR = CC_BGR888 + 1, HALVE, SCATTER, COPY_SCATTER };

#include "rows.h"

#if defined(SANITIZED)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { FENCE = 16, MOST_BLOCKS = 4 };

/* Memory full of `garbage`, between fences that must keep it. */
typedef struct {
    uint8_t *fence, *start, *end;
} block;

static block blocks[MOST_BLOCKS];
static size_t block_count;
static uint8_t *unused, *ram_end, garbage;

static uint8_t *take(size_t size, size_t misalignment)
{
    block *const taken = &blocks[block_count++];
    taken->fence = unused;
    taken->start = unused + FENCE + misalignment;
    taken->end = taken->start + size;
    unused += (FENCE + misalignment + size + FENCE + 7) / 8 * 8;
    if (unused > ram_end) {
        board_exit(2);
    }
    for (volatile uint8_t *at = taken->fence; at < unused; at++) {
        *at = garbage;
    }
    ASAN_POISON_MEMORY_REGION(taken->fence, FENCE + misalignment);
    ASAN_POISON_MEMORY_REGION(taken->end, FENCE);
    return taken->start;
}

static void expect_garbage(const uint8_t *from, const uint8_t *to)
{
    for (; from < to; from++) {
        if (*from != garbage) {
            board_exit(3);
        }
    }
}

static void release_all(void)
{
    while (block_count > 0) {
        const block *const taken = &blocks[--block_count];
        ASAN_UNPOISON_MEMORY_REGION(taken->fence, (size_t)(unused - taken->fence));
        expect_garbage(taken->fence, taken->start);
        expect_garbage(taken->end, taken->end + FENCE);
        unused = taken->fence;
    }
}

static uint8_t *take_line(size_t width)
{
    return take(CC_LINE_BEFORE + width + CC_LINE_AFTER, 0) + CC_LINE_BEFORE;
}

static uint8_t *read_line(size_t width)
{
    uint8_t *const line = take_line(width);
    board_read(line, width);
    cc_pad_line(line, (int32_t)width);
    return line;
}

static uint8_t *read_pixels(size_t size, size_t misalignment)
{
    uint8_t *const pixels = take(size, misalignment);
    board_read(pixels, size);
    return pixels;
}

static uint64_t instructions;

#define COUNTED(call) (board_count_start(), call, instructions = board_count_stop())

static void grey(int format, size_t width, size_t misalignment)
{
    const size_t size = format == CC_GREY ? 1 : format < CC_RGB888 ? 2 : 3;
    const uint8_t *const pixels = read_pixels(size * width, misalignment);
    uint8_t *const line = take_line(width);
    COUNTED(cc_grey_row(line, pixels, (int32_t)width, format));
    board_write(line, width);
}

static void filter(int kernel, size_t width)
{
    const uint8_t *const above = read_line(width);
    const uint8_t *const here = read_line(width);
    const uint8_t *const below = read_line(width);
    const size_t out_width = kernel == BLUR ? width : (width + 1) / 2;
    uint8_t *const out = take_line(out_width);
    COUNTED((kernel == BLUR ? cc_blur_row : cc_halve_row)(out, above, here, below, (int32_t)width));
    board_write(out, out_width);
}

static void scatter(int kernel, size_t width, size_t misalignment)
{
    uint8_t *const column = take((width - 1) * CC_PITCH + 1, misalignment);
    if (kernel == SCATTER) {
        const uint8_t *const line = read_line(width);
        COUNTED(cc_scatter_row(column, line, (int32_t)width));
    } else {
        const uint8_t *const pixels = read_pixels(width, misalignment);
        uint8_t *const line = take_line(width);
        COUNTED(cc_copy_scatter_row(column, line, pixels, (int32_t)width));
        board_write(line, width);
    }
    for (size_t x = 1; x < width; x++) {
        expect_garbage(column + (x - 1) * CC_PITCH + 1, column + x * CC_PITCH);
    }
    for (size_t x = 1; x < width; x++) {
        column[x] = column[x * CC_PITCH];
    }
    board_write(column, width);
}

int main(void)
{
    static const char path[16] = CC_ROWS_PATH;
    uint8_t request[5];
    size_t size;
    unused = board_free_ram(&size);
    ram_end = unused + size;
    board_write(path, sizeof path);
    while (board_read(request, sizeof request) == sizeof request) {
        const int kernel = request[0];
        const size_t width = request[1] + 256u * request[2], misalignment = request[3];
        garbage = request[4];
        if (kernel < BLUR) {
            grey(kernel, width, misalignment);
        } else if (kernel < SCATTER) {
            filter(kernel, width);
        } else {
            scatter(kernel, width, misalignment);
        }
        release_all();
        board_write(&instructions, sizeof instructions);
    }
    return 0;
}
