/* The public calls. What they leave to the kind of model is in its schedule.h. */

#define CC_SCANNING UINT32_C(0x5CA77E57) /* cc_scan.phase, from cc_begin to cc_finish */
#define CC_MAX_SIZE (INT32_C(1) << 25) /* larger than any box */

/* What a NULL pointer to options stands for. */
static const cc_options cc_defaults = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL};

CC_INLINE int cc_within(int32_t value, int32_t least, int32_t most)
{
    return value >= least && value <= most;
}

CC_INLINE int32_t cc_pixel_bytes(int32_t format)
{
    return format == CC_GREY ? 1 : format >= CC_RGB888 ? 3 : 2;
}

CC_INLINE int cc_has_region(const cc_options *options)
{
    return (options->region_x | options->region_y | options->region_width |
            options->region_height) != 0;
}

CC_HELPER int32_t cc_check_supplied(const cc_box *boxes, int32_t count)
{
    if (count != 0 && !CC_ANGLES) {
        return CC_ERROR_NO_POSE;
    }
    if (count != 0 && boxes == NULL) {
        return CC_ERROR_NULL;
    }
    for (int32_t i = 0; CC_ANGLES && i < count; i++) {
        if (!cc_within(boxes[i].x, -CC_MAX_COORDINATE, CC_MAX_COORDINATE) ||
            !cc_within(boxes[i].y, -CC_MAX_COORDINATE, CC_MAX_COORDINATE) ||
            !cc_within(boxes[i].width, 0, CC_MAX_COORDINATE) ||
            !cc_within(boxes[i].height, 0, CC_MAX_COORDINATE)) {
            return CC_ERROR_OPTION;
        }
    }
    return 0;
}

CC_HELPER int32_t cc_check(const cc_image *frame, const cc_options *options)
{
    if (!cc_within(frame->width, 1, CC_MAX_SIDE) || !cc_within(frame->height, 1, CC_MAX_SIDE)) {
        return CC_ERROR_SIZE;
    }
    if (!cc_within(frame->format, CC_GREY, CC_BGR888)) {
        return CC_ERROR_FORMAT;
    }
    if (cc_has_region(options) &&
        !(options->region_x >= 0 && options->region_y >= 0 &&
          cc_within(options->region_width, 1, frame->width - options->region_x) &&
          cc_within(options->region_height, 1, frame->height - options->region_y))) {
        return CC_ERROR_REGION;
    }
    if (options->min_size < 0 || options->max_size < 0 || options->work_cap < 0 ||
        !cc_within(options->supplied_count, 0, CC_MAX_SUPPLIED)) {
        return CC_ERROR_OPTION;
    }
    return cc_check_supplied(options->supplied, options->supplied_count);
}

CC_COLD size_t cc_workspace_bytes(int32_t width, int32_t height)
{
    if (width < 1 || width > CC_MAX_SIDE || height < 1 || height > CC_MAX_SIDE) {
        return 0;
    }
    size_t bytes = CC_FIXED_BYTES(width, height);
    for (int32_t level = 0; level < CC_LEVELS; level++) {
        bytes += CC_LEVEL_BYTES(width, height, level);
    }
    return bytes;
}

CC_COLD int32_t cc_begin(
    cc_scan **handle, const cc_image *frame, const cc_options *options, void *workspace,
    size_t bytes)
{
    if (handle != NULL) {
        *handle = NULL;
    }
    if (handle == NULL || frame == NULL || workspace == NULL) {
        return CC_ERROR_NULL;
    }
    options = options != NULL ? options : &cc_defaults;
    const int32_t error = cc_check(frame, options);
    if (error != 0) {
        return error;
    }
    const int32_t width = cc_has_region(options) ? options->region_width : frame->width;
    const int32_t height = cc_has_region(options) ? options->region_height : frame->height;
    if (bytes < cc_workspace_bytes(width, height)) {
        return CC_ERROR_WORKSPACE;
    }
    if (options->supplied_count != 0 && !CC_CAN_POSE(width, height)) {
        return CC_ERROR_SIZE;
    }
    cc_scan *const scan =
        (cc_scan *)(void *)((uint8_t *)workspace + (0u - (uintptr_t)workspace) % CC_ALIGN);
    scan->phase = CC_SCANNING;
    scan->flags = scan->work = 0;
    scan->work_cap = (uint32_t)options->work_cap - 1u; /* no cap wraps to the greatest */
    scan->left = options->region_x;
    scan->top = options->region_y;
    scan->width = width;
    scan->height = height;
    scan->frame_height = frame->height;
    scan->format = frame->format;
    scan->threshold = options->use_threshold ? options->threshold : CC_DEFAULT_THRESHOLD;
    scan->min_size = cc_min(options->min_size, CC_MAX_SIZE);
    scan->max_size = cc_min(options->max_size, CC_MAX_SIZE);
    scan->supplied = options->supplied;
    scan->supplied_count = options->supplied_count;
    scan->pushed = 0;
    scan->focus.tracker = NULL;
    scan->focus.followed = 0;
    scan->focus.first_row = -1;
    cc_start_search(scan, frame, options);
    *handle = scan;
    return 0;
}

CC_INLINE int cc_is_scanning(const cc_scan *scan)
{
    return scan != NULL && scan->phase == CC_SCANNING;
}

int32_t cc_drain(cc_scan *scan)
{
    if (!cc_is_scanning(scan)) {
        return CC_ERROR_ORDER;
    }
    cc_do_slice(scan);
    return cc_has_work(scan);
}

int32_t cc_push_row(cc_scan *scan, const void *row)
{
    if (!cc_is_scanning(scan) || scan->pushed == scan->frame_height) {
        return CC_ERROR_ORDER;
    }
    if (row == NULL) {
        return CC_ERROR_NULL;
    }
    while (cc_row_is_due(scan)) {
        cc_visit(scan);
    }
    if (cc_within(scan->pushed++ - scan->top, 0, scan->height - 1) && cc_needs_rows(scan)) {
        cc_advance(scan, (const uint8_t *)row + scan->left * cc_pixel_bytes(scan->format));
    }
    return cc_has_work(scan);
}

CC_INLINE int32_t cc_check_boxes(const cc_box *boxes, int32_t capacity)
{
    return capacity < 0 ? CC_ERROR_OPTION : capacity > 0 && boxes == NULL ? CC_ERROR_NULL : 0;
}

CC_COLD int32_t cc_finish(cc_scan *scan, cc_box *boxes, int32_t capacity, cc_report *report)
{
    if (!cc_is_scanning(scan) || scan->pushed != scan->frame_height) {
        return CC_ERROR_ORDER;
    }
    int32_t result = cc_check_boxes(boxes, capacity);
    if (result != 0) {
        return result;
    }
    while (cc_drain(scan) > 0) {
        /* until no work is left */
    }
    scan->phase = 0;
    result = cc_collect_boxes(scan, boxes, capacity);
    if (report != NULL) {
        report->flags = scan->flags;
        report->work = scan->work;
    }
    return result;
}

/* Pushes all the rows, if they and the boxes are in order. Returns 0 or an error. */
CC_HELPER int32_t cc_push_image(cc_scan *scan, const cc_image *image, const cc_box *boxes, int32_t capacity)
{
    const int32_t error = image->pixels == NULL ? CC_ERROR_NULL : cc_check_boxes(boxes, capacity);
    if (error != 0) {
        return error;
    }
    if (image->stride < image->width * cc_pixel_bytes(image->format)) {
        return CC_ERROR_STRIDE;
    }
    for (int32_t y = 0; y < image->height; y++) {
        (void)cc_push_row(scan, (const uint8_t *)image->pixels + (size_t)y * (size_t)image->stride);
    }
    return 0;
}

int32_t cc_detect(
    const cc_image *image, const cc_options *options, void *workspace, size_t bytes,
    cc_box *boxes, int32_t capacity, cc_report *report)
{
    cc_scan *scan;
    int32_t error = cc_begin(&scan, image, options, workspace, bytes);
    if (error == 0) {
        error = cc_push_image(scan, image, boxes, capacity);
    }
    return error != 0 ? error : cc_finish(scan, boxes, capacity, report);
}

int32_t cc_pose(const cc_image *image, cc_box *boxes, int32_t count, void *workspace, size_t bytes)
{
    cc_options options;
    options.use_threshold = options.threshold = options.work_cap = 0;
    options.region_x = options.region_y = options.region_width = options.region_height = 0;
    options.min_size = options.max_size = 0;
    options.pose_only = 1;
    options.supplied_count = count;
    options.supplied = boxes;
    return cc_detect(image, &options, workspace, bytes, NULL, 0, NULL);
}

int32_t cc_angle_count(void)
{
    return CC_ANGLES;
}

const char *cc_label_name(int32_t label)
{
    return cc_within(label, 0, CC_LABELS - 1) ? cc_label_names[label] : NULL;
}

const char *cc_view_name(int32_t view)
{
    return cc_within(view, 0, CC_VIEWS - 1) ? cc_view_names[view] : NULL;
}
