/* A libFuzzer target for an export with the prefix cc. The input's first bytes choose the call, and
 * all of it makes the pixels. Every buffer is on the heap and of exactly its size. ASan cannot see
 * a stray access inside the workspace, so each scan starts from other rubbish there, and must agree. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cc.h"
#include "cc_self_test.h"

enum { MOST_PIXELS = 17000, MOST_SUPPLIED = 5 };

#ifdef CC_MOST_HITS /* a model with a last node */
#define ALL_BOXES CC_MOST_HITS
#else
#define ALL_BOXES CC_HIT_CAPACITY(MOST_PIXELS, 1)
#endif

#ifdef CC_STAGES /* a model of networks */
#define CAN_POSE(width, height) 1
#else
#define CAN_POSE(width, height)                                                                   \
    ((width - 1) >> CC_FIRST_OCTAVE >= 2 * CC_INSET_X && (height - 1) >> CC_FIRST_OCTAVE >= 2 * CC_INSET_Y)
#endif

typedef struct {
    uint8_t *block, *start; /* start is up to 7 bytes into block, and they end together */
    size_t size;
    int fill;
} buffer;

typedef struct {
    int32_t count;
    cc_box *boxes, *supplied;
    cc_report report;
} outcome;

static const uint8_t *next, *end;

static int32_t byte(void)
{
    return next == end ? 0 : *next++;
}

/* Mostly small, and now and then at a limit. */
static int32_t number(void)
{
    static const int32_t limits[] = {
        -1, -40, INT32_MIN, INT32_MAX, CC_MAX_SIDE, CC_MAX_SIDE + 1,
        CC_MAX_COORDINATE, -CC_MAX_COORDINATE, CC_MAX_COORDINATE + 1, 1000,
    };
    const int32_t value = byte();
    return value < 246 ? value : limits[value - 246];
}

static int32_t seldom(void)
{
    return byte() % 4 == 1 ? number() : 0;
}

static int within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static buffer take(size_t size)
{
    const size_t skew = (size_t)byte() % 8;
    buffer b = {malloc(skew + size), NULL, size, byte()};
    b.start = (uint8_t *)memset(b.block, b.fill, skew + size) + skew;
    return b;
}

static void give_back(buffer b)
{
    for (const uint8_t *p = b.block; p != b.start; p++) {
        assert(*p == b.fill);
    }
    free(b.block);
}

static int32_t pixel_bytes(const cc_image *image)
{
    return image->format == CC_GREY ? 1 : image->format < CC_RGB888 ? 2 : 3;
}

static int has_region(const cc_options *o)
{
    return o->region_x || o->region_y || o->region_width || o->region_height;
}

static size_t needed_bytes(const cc_image *image, const cc_options *o)
{
    return has_region(o) ? cc_workspace_bytes(o->region_width, o->region_height)
                         : cc_workspace_bytes(image->width, image->height);
}

/* What the header promises to accept, written without the runtime's own checks. */
static int is_valid(const cc_image *image, const cc_options *o)
{
    int valid = within(image->width, 1, CC_MAX_SIDE) && within(image->height, 1, CC_MAX_SIDE) &&
                within(image->format, CC_GREY, CC_BGR888) &&
                image->stride >= image->width * pixel_bytes(image) && o->min_size >= 0 &&
                o->max_size >= 0 && o->work_cap >= 0 &&
                within(o->supplied_count, 0, CC_ANGLES ? CC_MAX_SUPPLIED : 0);
    int32_t width = image->width, height = image->height;
    if (has_region(o)) {
        valid = valid && within(o->region_x, 0, (int64_t)width - o->region_width) &&
                within(o->region_y, 0, (int64_t)height - o->region_height) &&
                o->region_width > 0 && o->region_height > 0;
        width = o->region_width, height = o->region_height;
    }
    for (int32_t i = 0; valid && i < o->supplied_count; i++) {
        const cc_box *const box = &o->supplied[i];
        valid = CAN_POSE(width, height) &&
                within(box->x, -CC_MAX_COORDINATE, CC_MAX_COORDINATE) &&
                within(box->y, -CC_MAX_COORDINATE, CC_MAX_COORDINATE) &&
                within(box->width, 0, CC_MAX_COORDINATE) && within(box->height, 0, CC_MAX_COORDINATE);
    }
    return valid;
}

static cc_image choose_image(void)
{
    cc_image image = {NULL, number(), 0, 0, 0};
    image.height = number();
    if (within(image.width, 1, CC_MAX_SIDE) && within(image.height, 1, CC_MAX_SIDE) &&
        image.width * image.height > MOST_PIXELS) {
        int32_t *const shorter = image.width < image.height ? &image.width : &image.height;
        *shorter = MOST_PIXELS / (image.width + image.height - *shorter);
    }
    image.format = byte() < 250 ? byte() % 7 : number();
    image.stride = within(image.width, 1, CC_MAX_SIDE) ? image.width * pixel_bytes(&image) : 0;
    image.stride = byte() < 250 ? image.stride + byte() % 20 : image.stride - 1 - byte();
    return image;
}

static cc_options choose_options(const cc_image *image)
{
    cc_options o = {0};
    const int32_t region = byte() % 8;
    if (region == 1) {
        o.region_x = number(), o.region_y = number();
        o.region_width = number(), o.region_height = number();
    } else if (region == 2 && image->width > 0 && image->height > 0) {
        o.region_x = byte() % image->width, o.region_y = byte() % image->height;
        o.region_width = image->width - o.region_x - byte() % 4;
        o.region_height = image->height - o.region_y - byte() % 4;
    }
    o.use_threshold = byte() % 3, o.threshold = o.use_threshold == 2 ? INT32_MIN : number();
    o.min_size = seldom(), o.max_size = seldom(), o.work_cap = seldom();
    o.pose_only = byte() % 16 == 1;
    const int32_t count = CC_ANGLES || byte() == 1 ? byte() % (MOST_SUPPLIED + 1) : 0;
    o.supplied = calloc((size_t)count, sizeof(cc_box));
    for (int32_t i = 0; i < count; i++) {
        o.supplied[i].x = number(), o.supplied[i].y = number();
        o.supplied[i].width = number(), o.supplied[i].height = number();
    }
    o.supplied_count = byte() < 254 ? count : byte() % 2 ? -1 : CC_MAX_SUPPLIED + 1;
    return o;
}

/* The self-test's pattern takes windows to the end of a trained cascade, which noise would not. */
static void paint(const cc_image *image, uint8_t *pixels, const uint8_t *data, size_t size)
{
    const int32_t style = byte() % 4, zoom = byte() % 3;
    const size_t row = (size_t)(image->width * pixel_bytes(image));
    for (int32_t y = 0; y < image->height; y++) {
        uint8_t *const line = pixels + (size_t)y * (size_t)image->stride;
        cc_test_row(line, y, image->width, image->format, zoom);
        for (size_t x = 0, i = (size_t)y * row; style != 0 && size != 0 && x < row; x++, i++) {
            const uint8_t noise = (uint8_t)(data[i % size] * (i / size + 1));
            line[x] = style == 1 ? line[x] ^ (noise & 7) : style == 2 ? noise : noise < 128 ? 0 : 255;
        }
    }
}

/* Gives the options their own copy of the supplied boxes. */
static outcome prepare(cc_options *o, int32_t capacity)
{
    const size_t size = (size_t)o->supplied_count * sizeof(cc_box);
    const outcome result = {0, malloc((size_t)capacity * sizeof(cc_box)), malloc(size), {0, 0}};
    o->supplied = memcpy(result.supplied, o->supplied, size);
    return result;
}

static outcome detect(const cc_image *image, cc_options o, int32_t capacity)
{
    outcome result = prepare(&o, capacity);
    const buffer workspace = take(needed_bytes(image, &o));
    result.count = cc_detect(image, &o, workspace.start, workspace.size, result.boxes, capacity,
                             &result.report);
    assert(within(result.count, 0, capacity));
    give_back(workspace);
    return result;
}

/* Each row is freed as soon as it has been pushed. Wrong calls on the way must change nothing. */
static outcome stream(const cc_image *image, cc_options o, int32_t capacity)
{
    outcome result = prepare(&o, capacity);
    const buffer workspace = take(needed_bytes(image, &o) + (size_t)byte() % 3);
    const cc_image frame = {NULL, image->width, image->height, -1, image->format};
    int32_t abandon_at = byte() % 4 == 1 ? byte() : -1;
    const int32_t habit = byte();
    cc_scan *scan;
    assert(cc_begin(&scan, &frame, &o, workspace.start, workspace.size) == 0);
    for (int32_t y = 0; y < image->height; y++) {
        if (y == abandon_at) {
            assert(cc_begin(&scan, &frame, &o, workspace.start, workspace.size) == 0);
            y = 0, abandon_at = -1;
        }
        const int32_t whim = byte() ^ habit;
        if (whim & 8) {
            assert(cc_finish(scan, result.boxes, capacity, NULL) == CC_ERROR_ORDER);
            assert(cc_push_row(scan, NULL) == CC_ERROR_NULL);
        }
        const buffer row = take((size_t)(image->width * pixel_bytes(image)));
        memcpy(row.start, (const uint8_t *)image->pixels + (size_t)y * (size_t)image->stride, row.size);
        int32_t more = cc_push_row(scan, row.start);
        give_back(row);
        for (int32_t slices = whim % 8; slices == 7 ? more > 0 : slices-- > 0;) {
            const int32_t before = more;
            more = cc_drain(scan);
            assert(within(more, 0, before));
        }
        assert(within(more, 0, 1));
    }
    assert(cc_push_row(scan, image->pixels) == CC_ERROR_ORDER);
    assert(cc_finish(scan, NULL, 1, NULL) == CC_ERROR_NULL);
    assert(cc_finish(scan, result.boxes, -1, NULL) == CC_ERROR_OPTION);
    result.count = cc_finish(scan, result.boxes, capacity, &result.report);
    assert(cc_finish(scan, result.boxes, capacity, NULL) == CC_ERROR_ORDER);
    assert(cc_push_row(scan, image->pixels) == CC_ERROR_ORDER && cc_drain(scan) == CC_ERROR_ORDER);
    give_back(workspace);
    return result;
}

/* `some` had room for `capacity` boxes, and `all` for every one. */
static void expect_the_best_of(outcome all, outcome some, int32_t capacity, int32_t supplied)
{
    assert(some.count == (all.count < capacity ? all.count : capacity));
    assert(memcmp(some.boxes, all.boxes, (size_t)some.count * sizeof(cc_box)) == 0);
    assert(memcmp(some.supplied, all.supplied, (size_t)supplied * sizeof(cc_box)) == 0);
    assert(some.report.flags == (all.report.flags | (all.count > capacity ? CC_BOXES_FULL : 0)));
    assert(some.report.work == all.report.work);
    free(some.boxes), free(some.supplied);
}

static void expect_refusal(const cc_image *image, const cc_options *o, size_t bytes, int32_t error)
{
    const buffer workspace = take(bytes);
    const int32_t result = cc_detect(image, o, workspace.start, bytes, NULL, 0, NULL);
    assert(result < 0 && (error == 0 || result == error));
    give_back(workspace);
}

/* Two trackers see the same frames, each in a workspace of other rubbish, and must agree. */
static void expect_trackers_to_agree(const cc_image *image, cc_options o)
{
    cc_tracker *const trackers = calloc(2, sizeof *trackers);
    cc_box boxes[2][CC_MAX_TRACKS];
    trackers[0].budget = trackers[1].budget = byte() % 101;
    o.work_cap = o.pose_only = o.supplied_count = 0;
    for (int32_t frames = byte() % 4 == 1 ? 5 : 0; frames > 0; frames--) {
        int32_t counts[2];
        for (int i = 0; i < 2; i++) {
            const buffer workspace = take(needed_bytes(image, &o));
            counts[i] = cc_track(&trackers[i], image, &o, workspace.start, workspace.size, boxes[i],
                                 CC_MAX_TRACKS, NULL);
            give_back(workspace);
        }
        assert(counts[0] == counts[1] && within(counts[0], 0, CC_MAX_TRACKS));
        assert(memcmp(boxes[0], boxes[1], (size_t)counts[0] * sizeof(cc_box)) == 0);
    }
    free(trackers);
}

static void try_valid_call(cc_image image, cc_options o, const uint8_t *data, size_t size)
{
    const int32_t capacity = byte() % 6;
    const size_t row = (size_t)(image.width * pixel_bytes(&image));
    const buffer frame = take((size_t)(image.height - 1) * (size_t)image.stride + row);
    paint(&image, frame.start, data, size);
    uint8_t *const original = memcpy(malloc(frame.size), frame.start, frame.size);
    image.pixels = frame.start;

    const size_t needed = needed_bytes(&image, &o), lack = byte() % 2 ? 1 : 1 + (size_t)byte() * 97 % needed;
    expect_refusal(&image, &o, needed - lack, CC_ERROR_WORKSPACE);
    const outcome all = detect(&image, o, ALL_BOXES);
    for (int32_t i = 0; i < all.count; i++) {
        assert(cc_label_name(all.boxes[i].label) && cc_view_name(all.boxes[i].view));
        assert(i == 0 || all.boxes[i].score <= all.boxes[i - 1].score);
    }
    expect_the_best_of(all, stream(&image, o, capacity), capacity, o.supplied_count);
    if (CC_ANGLES && !has_region(&o)) {
        const buffer workspace = take(needed);
        assert(cc_pose(&image, o.supplied, o.supplied_count, workspace.start, needed) == 0);
        assert(memcmp(o.supplied, all.supplied, (size_t)o.supplied_count * sizeof(cc_box)) == 0);
        give_back(workspace);
    }
    expect_trackers_to_agree(&image, o);
    assert(memcmp(original, frame.start, frame.size) == 0);
    free(original), free(all.boxes), free(all.supplied), give_back(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    next = data, end = data + size;
    cc_image image = choose_image();
    const cc_options options = choose_options(&image);
    if (is_valid(&image, &options)) {
        try_valid_call(image, options, data, size);
    } else {
        const buffer nothing = take(0); /* a refused call reads no pixel */
        image.pixels = nothing.start;
        expect_refusal(&image, &options, cc_workspace_bytes(image.width, image.height), 0);
        give_back(nothing);
    }
    free(options.supplied);
    return 0;
}
