/* Tracking. These are cc_detect, cc_begin and cc_finish for one frame of a video. Each box has an
 * id, and is smoothed. `capacity` is at least CC_MAX_TRACKS. The options may have no work_cap,
 * pose_only or supplied boxes. Rows are pushed and drained as usual. */
int32_t cc_track(
    cc_tracker *tracker, const cc_image *image, const cc_options *options, void *workspace,
    size_t bytes, cc_box *boxes, int32_t capacity, cc_report *report);
int32_t cc_track_begin(
    cc_scan **scan, cc_tracker *tracker, const cc_image *frame, const cc_options *options,
    void *workspace, size_t bytes);
int32_t cc_track_finish(cc_scan *scan, cc_box *boxes, int32_t capacity, cc_report *report);

/* sizeof(cc_tracker), for bindings. */
size_t cc_tracker_bytes(void);
