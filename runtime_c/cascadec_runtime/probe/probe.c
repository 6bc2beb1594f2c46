/* The firmware behind verify and bench. It reads jobs, and answers each with tagged records.
 * Both are little-endian 32-bit words. The other end is cascadec_codegen/verification/probe.py. */
#include "board.h"
#include "cc.h"

enum { TAG_ROW = 1, TAG_EXIT, TAG_DIGEST, TAG_TRACKER, TAG_RESULT };
enum { MODE_DIGEST, MODE_LIST, MODE_STREAM, MODE_STACK };
enum { NO_MEMORY = -100 };
enum { RESULT_WORDS = 6 }; /* before a result's boxes */

static uint8_t buffer[256];
static size_t buffered;
static int32_t mode;

static void flush(void)
{
    board_write(buffer, buffered);
    buffered = 0;
}

static void put(uint32_t word)
{
    if (buffered == sizeof buffer) {
        flush();
    }
    for (int shift = 0; shift < 32; shift += 8) {
        buffer[buffered++] = (uint8_t)(word >> shift);
    }
}

static int32_t get(void)
{
    uint8_t bytes[4];
    uint32_t word = 0;
    if (board_read(bytes, sizeof bytes) == 0) {
        board_exit(0);
    }
    for (int i = 3; i >= 0; i--) {
        word = word << 8 | bytes[i];
    }
    return word > INT32_MAX ? ~(int32_t)~word : (int32_t)word;
}

#ifdef CASCADEC_TRACE
/* Digests are sums of hashed records, so that the order of the records does not matter. */
typedef struct {
    int32_t key[3], left, count, top, bottom;
    uint32_t digest;
} band_digest;

static band_digest bands[CC_LEVELS * CC_BANDS];
static int32_t band_count;
static uint32_t exit_digest;

static void put_all(const int32_t *words, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        put((uint32_t)words[i]);
    }
}

static uint32_t mix(uint32_t hash, uint32_t word)
{
    hash = (hash ^ word) * UINT32_C(0x9E3779B1) + 1;
    return hash ^ hash >> 15;
}

void cc_trace_row(int32_t level, int32_t blurs, int32_t kind, int32_t y, int32_t left,
                  int32_t count, const void *column)
{
    band_digest *band = bands;
    while (band != bands + band_count &&
           (band->key[0] != level || band->key[1] != blurs || band->key[2] != kind)) {
        band++;
    }
    if (band == bands + band_count) {
        band_count++;
        band->key[0] = level, band->key[1] = blurs, band->key[2] = kind;
        band->left = left, band->count = count, band->top = y, band->digest = 0;
    }
    band->bottom = y;
    if (mode == MODE_LIST) {
        put(TAG_ROW);
        put((uint32_t)count + 3);
        put_all(band->key, 3);
    }
    const uint32_t row = mix(0, (uint32_t)y);
    for (int32_t x = 0; x < count; x++) {
        const uint32_t value = kind != 0 ? ((const uint32_t *)column)[x * CC_PITCH]
                                         : ((const uint8_t *)column)[x * CC_PITCH];
        band->digest += mix(mix(row, (uint32_t)(left + x)), value);
        if (mode == MODE_LIST) {
            put(value);
        }
    }
}

void cc_trace_exit(const int32_t fields[CC_TRACE_FIELDS])
{
    uint32_t hash = 0;
    for (int32_t i = 0; i < CC_TRACE_FIELDS; i++) {
        hash = mix(hash, (uint32_t)fields[i]);
    }
    exit_digest += hash;
    if (mode == MODE_LIST) {
        put(TAG_EXIT);
        put(CC_TRACE_FIELDS);
        put_all(fields, CC_TRACE_FIELDS);
    }
}

static void put_digests(void)
{
    put(TAG_DIGEST);
    put(1 + 8 * (uint32_t)band_count);
    put(exit_digest);
    for (const band_digest *band = bands; band != bands + band_count; band++) {
        put_all(band->key, 3);
        put((uint32_t)band->left), put((uint32_t)band->count);
        put((uint32_t)band->top), put((uint32_t)band->bottom), put(band->digest);
    }
    band_count = 0;
    exit_digest = 0;
}
#endif

/* Every member of a box is an int32_t. */
enum { BOX_WORDS = sizeof(cc_box) / sizeof(int32_t) };

static int32_t *box_word(cc_box *box, int32_t index)
{
    return (int32_t *)(void *)((char *)box + (size_t)index * sizeof(int32_t));
}

/* A tracker lies at the start of the free RAM, and lasts from job to job. Returns NULL if the job
 * is a full search. */
static cc_tracker *get_tracker(uint8_t *ram)
{
    const int32_t budget = get(), state_bytes = get();
    if (budget < 0) {
        return NULL;
    }
    for (size_t i = 0; state_bytes == 0 && i < sizeof(cc_tracker); i++) {
        ((volatile uint8_t *)ram)[i] = 0;
    }
    if (state_bytes > 0) {
        board_read(ram, (size_t)state_bytes);
    }
    cc_tracker *const tracker = (cc_tracker *)(void *)ram;
    tracker->budget = budget;
    return tracker;
}

static void put_tracker(const cc_tracker *tracker)
{
    put(TAG_TRACKER);
    put(sizeof *tracker / 4);
    flush();
    board_write(tracker, sizeof *tracker);
}

/* Reads the frame a row at a time, as a camera would deliver it. */
static int32_t stream(cc_tracker *tracker, const cc_image *image, const cc_options *options,
                      uint8_t *row, uint8_t *workspace, size_t bytes, cc_box *boxes,
                      int32_t capacity, cc_report *report)
{
    cc_scan *scan;
    const int32_t error = tracker ? cc_track_begin(&scan, tracker, image, options, workspace, bytes)
                                  : cc_begin(&scan, image, options, workspace, bytes);
    for (int32_t y = 0; y < image->height; y++) {
        board_read(row, (size_t)image->stride);
        for (int32_t more = cc_push_row(scan, row); more > 0; more = cc_drain(scan)) {
        }
    }
    return error != 0 ? error : (tracker ? cc_track_finish : cc_finish)(scan, boxes, capacity, report);
}

/* Returns 0 if the job does not fit the board's RAM, which leaves its input half read. */
static int serve(void)
{
    cc_image image;
    cc_options options;
    cc_report report = {0, 0};
    size_t room;
    uint8_t *const ram = (uint8_t *)board_free_ram(&room);
    cc_tracker *const tracker = get_tracker(ram);
    const size_t taken = tracker ? sizeof *tracker : 0;
    cc_box *const supplied = (cc_box *)(void *)(ram + taken);
    room -= taken;
    mode = get();
    const int32_t skew = get();
    image.width = get(), image.height = get(), image.stride = get(), image.format = get();
    options.use_threshold = get(), options.threshold = get();
    options.region_x = get(), options.region_y = get();
    options.region_width = get(), options.region_height = get();
    options.min_size = get(), options.max_size = get();
    options.work_cap = get(), options.pose_only = get(), options.supplied_count = get();
    options.supplied = supplied;

    /* A box has a hit. */
    const int32_t capacity = tracker ? CC_MAX_TRACKS : CC_HIT_CAPACITY(image.width, image.height);
    const size_t bytes = cc_workspace_bytes(image.width, image.height);
    const size_t frame = (size_t)image.stride * (size_t)image.height;
    /* The boxes, the workspace and the frame, the last two `skew` bytes past a word. */
    const size_t fixed = sizeof(cc_box) * (size_t)(options.supplied_count + capacity) +
                         CC_WHOLE_WORDS((size_t)skew + bytes) + (size_t)skew;
    uint64_t instructions = 0;
    size_t stack = 0;
    int32_t count = NO_MEMORY;
    cc_box *boxes = supplied;
    if (fixed + (size_t)image.stride <= room) {
        boxes += options.supplied_count;
        uint8_t *const workspace = (uint8_t *)(boxes + capacity) + skew;
        uint8_t *const pixels = (uint8_t *)supplied + fixed;
        for (cc_box *box = supplied; box != boxes; box++) {
            for (int32_t word = 0; word < BOX_WORDS; word++) {
                *box_word(box, word) = get();
            }
        }
        image.pixels = pixels;
        if (mode == MODE_STREAM || fixed + frame > room) {
            count = stream(tracker, &image, &options, pixels, workspace, bytes, boxes, capacity, &report);
        } else if (tracker) {
            board_read(pixels, frame);
            board_count_start();
            count = cc_track(tracker, &image, &options, workspace, bytes, boxes, capacity, &report);
            instructions = board_count_stop();
        } else if (mode == MODE_STACK) {
            board_read(pixels, frame);
            board_stack_paint();
            count = cc_detect(&image, &options, workspace, bytes, boxes, capacity, &report);
            stack = board_stack_used();
        } else {
            board_read(pixels, frame);
            board_count_start();
            count = cc_detect(&image, &options, workspace, bytes, boxes, capacity, &report);
            instructions = board_count_stop();
        }
    }
#ifdef CASCADEC_TRACE
    put_digests();
#endif
    if (tracker) {
        put_tracker(tracker);
    }
    const int32_t written = count < 0 ? 0 : options.supplied_count + count;
    put(TAG_RESULT);
    put(RESULT_WORDS + BOX_WORDS * (uint32_t)written);
    put((uint32_t)count), put(report.flags), put(report.work), put((uint32_t)stack);
    put((uint32_t)instructions), put((uint32_t)(instructions >> 32));
    for (int32_t i = 0; i < written; i++) {
        for (int32_t word = 0; word < BOX_WORDS; word++) {
            put((uint32_t)*box_word(&supplied[i], word));
        }
    }
    flush();
    return count != NO_MEMORY;
}

int main(void)
{
    while (serve()) {
    }
    return 0;
}
