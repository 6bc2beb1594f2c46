/* The public calls of tracking. A program that does not call them links none of tracks.h. */

#include "tracks.h"

#define CC_MOST_THRESHOLD (INT32_C(1) << 30)
#define CC_PERIOD 7 /* frames; with no budget, the first two each search half */

/* A static assertion, which C99 has no word for. */
typedef char cc_tracks_fit_a_word[CC_MAX_TRACKS >= 1 && CC_MAX_TRACKS <= 32 ? 1 : -1];

size_t cc_tracker_bytes(void)
{
    return sizeof(cc_tracker);
}

/* A frame of another size than the last has none of its objects. */
CC_INLINE void cc_choose_focus(cc_scan *scan, cc_tracker *tracker)
{
    cc_focus *const focus = &scan->focus;
    const int fresh = tracker->width != scan->width || tracker->height != scan->height;
    int32_t count = 0;
    for (int32_t slot = 0; slot < CC_MAX_TRACKS; slot++) {
        cc_followed *const track = &tracker->tracks[slot];
        track->id = fresh ? 0 : track->id;
        /* An object that stays away is looked for now and then. */
        if (track->id != 0 && (track->missed <= 1 || track->missed % 4 == 0)) {
            focus->followed |= UINT32_C(1) << slot;
            count++;
        }
    }
    tracker->width = scan->width;
    tracker->height = scan->height;
    focus->tracker = tracker;
    focus->rested = 0;
    focus->start = tracker->turn = fresh ? 0 : tracker->turn;
    focus->total = cc_area_below(scan, 16);
    const int32_t percent = focus->total / 100 + 1, budget = tracker->budget;
    tracker->phase = fresh ? 0 : tracker->phase;
    if (budget != 0) {
        focus->length = cc_min(cc_max(budget * percent - count * CC_PRICE, percent), focus->total);
    } else {
        focus->length = tracker->phase < 2 ? (focus->total + 1) / 2 : 0;
    }
    focus->threshold = cc_clamp(scan->threshold, -CC_MOST_THRESHOLD, CC_MOST_THRESHOLD);
    scan->threshold = focus->threshold - CC_LEEWAY;
}

CC_COLD int32_t cc_track_begin(
    cc_scan **handle, cc_tracker *tracker, const cc_image *frame, const cc_options *options,
    void *workspace, size_t bytes)
{
    int32_t error = cc_begin(handle, frame, options, workspace, bytes);
    if (error != 0) {
        return error;
    }
    options = options != NULL ? options : &cc_defaults;
    if (tracker == NULL) {
        error = CC_ERROR_NULL;
    } else if (options->work_cap || options->pose_only || options->supplied_count ||
               !cc_within(tracker->budget, 0, 100)) {
        error = CC_ERROR_OPTION;
    } else {
        cc_choose_focus(*handle, tracker);
        cc_start_following(*handle);
        return 0;
    }
    (*handle)->phase = 0;
    *handle = NULL;
    return error;
}

CC_COLD int32_t cc_track_finish(cc_scan *scan, cc_box *boxes, int32_t capacity, cc_report *report)
{
    if (!cc_is_scanning(scan) || scan->focus.tracker == NULL) {
        return CC_ERROR_ORDER;
    }
    const int32_t count = cc_finish(scan, boxes, capacity < CC_MAX_TRACKS ? -1 : CC_MAX_TRACKS, report);
    if (count < 0) {
        return count;
    }
    const cc_focus *const focus = &scan->focus;
    if (cc_update_tracks(focus, boxes, count, (scan->flags & CC_BOXES_FULL) != 0) && report != NULL) {
        report->flags |= CC_BOXES_FULL;
    }
    focus->tracker->turn = (focus->start + focus->length) % focus->total;
    focus->tracker->phase = (focus->tracker->phase + 1) % CC_PERIOD;
    return cc_list_tracks(focus->tracker, boxes);
}

int32_t cc_track(
    cc_tracker *tracker, const cc_image *image, const cc_options *options, void *workspace,
    size_t bytes, cc_box *boxes, int32_t capacity, cc_report *report)
{
    cc_scan *scan;
    int32_t error = cc_track_begin(&scan, tracker, image, options, workspace, bytes);
    if (error == 0) {
        error = cc_push_image(scan, image, boxes, capacity < CC_MAX_TRACKS ? -1 : capacity);
    }
    return error != 0 ? error : cc_track_finish(scan, boxes, capacity, report);
}
