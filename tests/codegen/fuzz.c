/* A libFuzzer target: any sizes, strides, formats, regions, slices, workspaces and arrays. A frame
 * that is streamed must give what the whole-frame call gives. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cc.h"

static const uint8_t *next, *end;

static int32_t byte(void)
{
    return next == end ? 0 : *next++;
}

/* Mostly small, and now and then at a limit. */
static int32_t number(void)
{
    static const int32_t limits[] = {-1, INT32_MIN, INT32_MAX, 1048576, -1048576, 16385};
    const int32_t value = byte();
    return value < 250 ? value : limits[value - 250];
}

static int32_t sometimes(void)
{
    return byte() % 4 == 1 ? number() : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cc_image image;
    cc_options options;
    cc_box supplied[3];
    cc_report whole, streamed;
    cc_scan *scan;
    next = data, end = data + size;
    memset(&options, 0, sizeof options);
    image.width = 1 + byte() % 100, image.height = 1 + byte() % 60, image.format = byte() % 8;
    const int32_t row =
        image.width * (image.format == CC_GREY ? 1 : image.format < CC_RGB888 ? 2 : 3);
    image.stride = row + (byte() + 1) % 9 - 1;
    if (byte() % 4 == 1) {
        options.region_x = number(), options.region_y = number();
        options.region_width = number(), options.region_height = number();
    }
    options.use_threshold = byte() % 2, options.threshold = number();
    options.min_size = sometimes(), options.max_size = sometimes(), options.work_cap = sometimes();
    options.supplied = supplied, options.supplied_count = CC_ANGLES ? byte() % 4 : 0;
    for (int i = 0; i < options.supplied_count; i++) {
        supplied[i].x = number(), supplied[i].y = number();
        supplied[i].width = number(), supplied[i].height = number();
    }
    const int32_t room = byte() % 12, slices = byte() % 5;
    const size_t skew = (size_t)byte() % 8, shortfall = byte() == 255;
    const size_t bytes = cc_workspace_bytes(image.width, image.height) - shortfall;
    const size_t length = (size_t)((image.height - 1) * image.stride + row);
    uint8_t *const frame = malloc(skew + length), *const workspace = malloc(skew + bytes);
    cc_box *const boxes = malloc((size_t)room * sizeof *boxes), again[12];
    for (size_t i = 0; i < length; i++) {
        frame[skew + i] = size ? (uint8_t)(data[i % size] * (i / size + 1)) : 0;
    }
    image.pixels = frame + skew;

    const int32_t count = cc_detect(&image, &options, workspace + skew, bytes, boxes, room, &whole);
    if (count >= 0) {
        memset(workspace, byte(), skew + bytes);
        assert(cc_begin(&scan, &image, &options, workspace + skew, bytes) == 0);
        for (int32_t y = 0; y < image.height; y++) {
            assert(cc_push_row(scan, frame + skew + y * image.stride) >= 0);
            for (int32_t i = 0; i < slices; i++) {
                assert(cc_drain(scan) >= 0);
            }
        }
        assert(cc_finish(scan, again, room, &streamed) == count);
        assert(memcmp(boxes, again, (size_t)count * sizeof *boxes) == 0);
        assert(whole.flags == streamed.flags && whole.work == streamed.work);
    }
    free(frame), free(workspace), free(boxes);
    return 0;
}
