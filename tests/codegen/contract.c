/* What the C API promises about errors, memory and full arrays. Every buffer is exactly as long as
 * is promised to be enough, so that a sanitizer sees any access beyond. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cc.h"

enum { WIDTH = 100, HEIGHT = 75, BYTES = CC_WORKSPACE_BYTES(WIDTH, HEIGHT), ROOM = 80 };

static uint8_t pixels[WIDTH * HEIGHT], spacious[BYTES];
static const cc_image image = {pixels, WIDTH, HEIGHT, WIDTH, CC_GREY};
static cc_options all;
static cc_box expected[ROOM], boxes[ROOM];
static int32_t found;

static int32_t detect(cc_image frame, cc_options options)
{
    return cc_detect(&frame, &options, spacious, BYTES, boxes, ROOM, NULL);
}

static void workspace_is_exact_at_any_alignment_and_with_any_contents(void)
{
    assert(cc_workspace_bytes(WIDTH, HEIGHT) == BYTES && cc_workspace_bytes(0, 1) == 0);
    for (size_t skew = 0; skew < 9; skew++) {
        uint8_t *const block = (uint8_t *)malloc(skew + BYTES);
        memset(block, (int)(skew * 31), skew + BYTES);
        assert(cc_detect(&image, &all, block + skew, BYTES - 1, boxes, ROOM, NULL) ==
               CC_ERROR_WORKSPACE);
        assert(cc_detect(&image, &all, block + skew, BYTES, boxes, ROOM, NULL) == found);
        assert(memcmp(boxes, expected, (size_t)found * sizeof *boxes) == 0);
        free(block);
    }
}

static void a_full_array_keeps_the_best(void)
{
    for (int32_t room = 0; room <= found; room++) {
        cc_box *const few = room ? (cc_box *)malloc((size_t)room * sizeof *few) : NULL;
        cc_report report;
        assert(cc_detect(&image, &all, spacious, BYTES, few, room, &report) == room);
        assert(!(report.flags & CC_BOXES_FULL) == (room == found));
        assert(room == 0 || memcmp(few, expected, (size_t)room * sizeof *few) == 0);
        free(few);
    }
}

#define REFUSES(change, error)                                                                    \
    do {                                                                                          \
        cc_image frame = image;                                                                   \
        cc_options options = all;                                                                 \
        change;                                                                                   \
        assert(detect(frame, options) == error);                                                  \
    } while (0)

static void bad_arguments_are_errors(void)
{
    REFUSES(frame.pixels = NULL, CC_ERROR_NULL);
    REFUSES(frame.stride = WIDTH - 1, CC_ERROR_STRIDE);
    REFUSES(frame.stride = -WIDTH, CC_ERROR_STRIDE);
    REFUSES(frame.format = CC_RGB888, CC_ERROR_STRIDE);
    REFUSES(frame.format = CC_BGR888 + 1, CC_ERROR_FORMAT);
    REFUSES(frame.width = 0, CC_ERROR_SIZE);
    REFUSES(frame.height = CC_MAX_SIDE + 1, CC_ERROR_SIZE);
    REFUSES(frame.width = frame.stride = 2 * WIDTH, CC_ERROR_WORKSPACE);
    REFUSES(options.region_x = 1, CC_ERROR_REGION);
    REFUSES(options.region_x = options.region_width = options.region_height = INT32_MAX,
            CC_ERROR_REGION);
    REFUSES(options.work_cap = -1, CC_ERROR_OPTION);
    REFUSES(options.supplied_count = 1, CC_ERROR_NULL);
    assert(cc_detect(NULL, NULL, spacious, BYTES, boxes, ROOM, NULL) == CC_ERROR_NULL);
    assert(cc_detect(&image, NULL, NULL, BYTES, boxes, ROOM, NULL) == CC_ERROR_NULL);
    assert(cc_detect(&image, NULL, spacious, BYTES, NULL, 1, NULL) == CC_ERROR_NULL);
    assert(cc_detect(&image, NULL, spacious, BYTES, boxes, -1, NULL) == CC_ERROR_OPTION);
    assert(cc_label_name(CC_LABELS) == NULL && cc_view_name(-1) == NULL);
}

static void calls_out_of_order_are_errors(void)
{
    cc_scan *scan;
    assert(cc_begin(&scan, &image, &all, spacious, 1) == CC_ERROR_WORKSPACE);
    assert(cc_push_row(scan, pixels) == CC_ERROR_ORDER);
    assert(cc_begin(&scan, &image, &all, spacious, BYTES) == 0);
    for (int32_t y = 0; y < HEIGHT; y++) {
        assert(cc_finish(scan, boxes, ROOM, NULL) == CC_ERROR_ORDER);
        assert(cc_push_row(scan, NULL) == CC_ERROR_NULL);
        assert(cc_push_row(scan, pixels + y * WIDTH) >= 0);
    }
    assert(cc_push_row(scan, pixels) == CC_ERROR_ORDER);
    assert(cc_finish(scan, boxes, ROOM, NULL) == found);
    assert(cc_finish(scan, boxes, ROOM, NULL) == CC_ERROR_ORDER);
    assert(cc_drain(scan) == CC_ERROR_ORDER);
}

/* One scan drains after every row, and the other, of a region, leaves that to the next call. */
static void interleaved_streams_equal_their_whole_frames(void)
{
    static uint8_t second[BYTES];
    static cc_box in_region[ROOM];
    cc_options part = all;
    cc_scan *whole, *region;
    part.region_x = 4, part.region_y = 9, part.region_width = 80, part.region_height = 50;
    const int32_t count = cc_detect(&image, &part, second, BYTES, in_region, ROOM, NULL);
    assert(count > 0 && cc_begin(&whole, &image, &all, spacious, BYTES) == 0);
    assert(cc_begin(&region, &image, &part, second, BYTES) == 0);
    for (int32_t y = 0; y < HEIGHT; y++) {
        int32_t more = cc_push_row(whole, pixels + y * WIDTH);
        assert(cc_push_row(region, pixels + y * WIDTH) >= 0);
        while (more > 0) {
            more = cc_drain(whole);
        }
    }
    assert(cc_finish(whole, boxes, ROOM, NULL) == found);
    assert(memcmp(boxes, expected, (size_t)found * sizeof *boxes) == 0);
    assert(cc_finish(region, boxes, ROOM, NULL) == count);
    assert(memcmp(boxes, in_region, (size_t)count * sizeof *boxes) == 0);
}

static void a_wide_row_is_drained_in_slices(void)
{
    enum { WIDE = 4000, HIGH = 40 };
    static uint8_t memory[CC_WORKSPACE_BYTES(WIDE, HIGH)];
    const cc_image frame = {NULL, WIDE, HIGH, 0, CC_GREY};
    int32_t longest = 0;
    cc_scan *scan;
    assert(cc_begin(&scan, &frame, NULL, memory, sizeof memory) == 0);
    for (int32_t y = 0; y < HIGH - 1; y++) {
        int32_t slices = 0;
        for (int32_t more = cc_push_row(scan, pixels + y); more > 0; more = cc_drain(scan)) {
            slices++;
        }
        longest = slices > longest ? slices : longest;
    }
#ifdef CC_STAGES
    assert(longest > CC_STAGES); /* a slice is one row of one layer, or one patch */
#else
    enum { STEP = 3, SLICE = 96 };
    assert(longest >= WIDE / STEP / SLICE);
#endif
}

static void a_cap_cuts_the_work_short(void)
{
    cc_options options = all;
    cc_report whole, capped;
    assert(cc_detect(&image, &all, spacious, BYTES, boxes, ROOM, &whole) == found);
    options.work_cap = (int32_t)whole.work / 4;
    assert(cc_detect(&image, &options, spacious, BYTES, boxes, ROOM, &capped) >= 0);
    assert(capped.flags & CC_CUT_SHORT && !(whole.flags & CC_CUT_SHORT));
    assert(capped.work >= whole.work / 4 && capped.work < whole.work / 2);
    options.work_cap = (int32_t)whole.work + 1;
    assert(detect(image, options) == found);
    assert(memcmp(boxes, expected, (size_t)found * sizeof *boxes) == 0);
}

static void a_workspace_serves_smaller_frames(void)
{
    const int32_t others[] = {1, 17, 416, CC_MAX_SIDE};
    for (int32_t i = 0; i < 4; i++) {
        for (int32_t side = 1; side < CC_MAX_SIDE; side++) {
            assert(cc_workspace_bytes(side, others[i]) <= cc_workspace_bytes(side + 1, others[i]));
            assert(cc_workspace_bytes(others[i], side) <= cc_workspace_bytes(others[i], side + 1));
        }
    }
    assert(cc_workspace_bytes(CC_MAX_SIDE, CC_MAX_SIDE) == CC_WORKSPACE_BYTES(CC_MAX_SIDE, CC_MAX_SIDE));
}

static void zero_options_are_the_defaults(void)
{
    static cc_options zero;
    const int32_t count = cc_detect(&image, NULL, spacious, BYTES, boxes, ROOM, NULL);
    for (int32_t i = 0; i < found; i++) {
        assert((expected[i].score >= CC_DEFAULT_THRESHOLD) == (i < count));
    }
    assert(detect(image, zero) == count);
}

static void pose_alone_equals_pose_in_a_search(void)
{
    cc_box alone = expected[0], along = expected[0];
    cc_options options = all;
    alone.yaw = 99999;
    options.supplied = &along;
    options.supplied_count = 1;
    assert(cc_pose(&image, &alone, 1, spacious, BYTES) == 0 && detect(image, options) == found);
    assert(memcmp(&alone, &along, sizeof alone) == 0);
}

static void a_tracker_is_small_and_a_refused_frame_leaves_it_alone(void)
{
    static cc_tracker tracker, before;
    cc_options capped = all;
    cc_scan *scan;
    int32_t count = 0;
    assert(sizeof tracker <= 1024 && cc_tracker_bytes() == sizeof tracker);
    for (int frame = 0; frame < 8; frame++) {
        count = cc_track(&tracker, &image, &all, spacious, BYTES, boxes, CC_MAX_TRACKS, NULL);
    }
    assert(count > 0 && boxes[0].id > 0 && expected[0].id == 0);
    memcpy(&before, &tracker, sizeof before);
    capped.work_cap = 1;
    assert(cc_track(NULL, &image, &all, spacious, BYTES, boxes, ROOM, NULL) == CC_ERROR_NULL);
    assert(cc_track(&tracker, &image, &capped, spacious, BYTES, boxes, ROOM, NULL) == CC_ERROR_OPTION);
    assert(cc_track(&tracker, &image, &all, spacious, BYTES, boxes, CC_MAX_TRACKS - 1, NULL) ==
           CC_ERROR_OPTION);
    assert(memcmp(&before, &tracker, sizeof before) == 0);
    tracker.budget = 101;
    assert(cc_track(&tracker, &image, &all, spacious, BYTES, boxes, ROOM, NULL) == CC_ERROR_OPTION);
    assert(cc_begin(&scan, &image, &all, spacious, BYTES) == 0);
    assert(cc_track_finish(scan, boxes, ROOM, NULL) == CC_ERROR_ORDER);
}

int main(void)
{
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof pixels; i++) {
        state = state * 1664525u + 1013904223u;
        pixels[i] = (uint8_t)(state >> 24);
    }
    all.use_threshold = 1;
    all.threshold = INT32_MIN;
    found = cc_detect(&image, &all, spacious, BYTES, expected, ROOM, NULL);
    assert(found > 3);
    workspace_is_exact_at_any_alignment_and_with_any_contents();
    a_full_array_keeps_the_best();
    bad_arguments_are_errors();
    calls_out_of_order_are_errors();
    interleaved_streams_equal_their_whole_frames();
    a_wide_row_is_drained_in_slices();
    a_cap_cuts_the_work_short();
    a_workspace_serves_smaller_frames();
    zero_options_are_the_defaults();
    pose_alone_equals_pose_in_a_search();
    a_tracker_is_small_and_a_refused_frame_leaves_it_alone();
    return 0;
}
