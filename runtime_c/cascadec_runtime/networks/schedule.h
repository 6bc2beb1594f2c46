/* What runs when. After each row come the root's stages, the deepest first, so that no ring
 * overflows. Then come the patches that waited for that row. Each is one slice of work. */

#define CC_CAN_POSE(width, height) 1
#define CC_VIEW_OF(leaf) 0

CC_HELPER void cc_start_search(cc_scan *scan, const cc_image *frame, const cc_options *options)
{
    cc_lay_out(scan);
    scan->frame_width = frame->width;
    scan->rows = scan->reached = scan->octave = scan->stage = scan->next_supplied = 0;
    scan->worst = -1;
    scan->hits_due = scan->later = CC_NEVER;
    scan->supplied_due = scan->supplied_count != 0 ? 1 : CC_NEVER;
    scan->scanned = 0;
    /* An octave is left out if its objects are far from the sizes that were asked for. */
    for (int32_t octave = 0; !options->pose_only && octave < scan->level_count; octave++) {
        const int32_t side = (int32_t)CC_ROOT_SIDE << octave;
        if (CC_SCANS_OCTAVE(scan->width, scan->height, octave) && scan->min_size <= 6 * side &&
            (octave == CC_FIRST_OCTAVE || scan->max_size == 0 || 2 * scan->max_size >= side)) {
            scan->scanned |= UINT32_C(1) << octave;
        }
    }
}

/* Finds the root's next piece of work, from this stage of this octave on. A later octave has only
 * gained a row of its picture, so none but its first stage can be ready. */
CC_HELPER void cc_seek(cc_scan *scan, int32_t octave, int32_t stage)
{
    for (; octave < scan->reached; octave++, stage = 0) {
        for (; stage >= 0 && (scan->scanned >> octave & 1); stage--) {
            if (cc_can_run(&scan->levels[octave], stage)) {
                scan->octave = octave;
                scan->stage = stage;
                return;
            }
        }
    }
    scan->octave = octave;
}

CC_INLINE int cc_row_is_due(const cc_scan *scan)
{
    return scan->octave < scan->reached || cc_min(scan->hits_due, scan->supplied_due) <= scan->rows;
}

CC_INLINE int32_t cc_has_work(const cc_scan *scan)
{
    return cc_row_is_due(scan);
}

CC_OUTLINE void cc_visit(cc_scan *scan)
{
#if CC_ANGLES
    if (scan->supplied_due <= scan->rows) {
        cc_visit_supplied(scan);
        return;
    }
#endif
    if (scan->work > scan->work_cap) {
        scan->flags |= CC_CUT_SHORT;
        scan->scanned = 0;
        scan->octave = scan->reached;
        scan->hits_due = CC_NEVER;
    } else if (scan->octave < scan->reached) {
        cc_level *const level = &scan->levels[scan->octave];
        if (!cc_is_wanted(scan, level, scan->stage)) {
            /* the row is left as it is, and nothing reads it */
        } else if (scan->stage < CC_STAGES) {
            cc_run_stage(scan, level, scan->stage);
        } else {
            cc_propose(scan, level, level->done[CC_STAGES]);
        }
        level->done[scan->stage]++;
        cc_seek(scan, scan->octave, cc_min(scan->stage + 1, CC_STAGES));
    } else {
        cc_visit_hits(scan);
    }
}

CC_INLINE void cc_do_slice(cc_scan *scan)
{
    if (cc_has_work(scan)) {
        cc_visit(scan);
    }
}

CC_INLINE int cc_needs_rows(const cc_scan *scan)
{
    return scan->scanned != 0 || scan->supplied_due != CC_NEVER || scan->focus.followed != 0;
}

/* `pixels` is the region's next row. */
CC_HELPER void cc_advance(cc_scan *scan, const uint8_t *pixels)
{
    cc_tick(scan, pixels);
    cc_seek(scan, 0, 0);
}

CC_INLINE int32_t cc_collect_boxes(cc_scan *scan, cc_box *boxes, int32_t capacity)
{
    for (int32_t i = 0; i < scan->hit_count; i++) {
        cc_trace_hit(&scan->hits[i]);
    }
    return cc_suppress(scan, boxes, capacity);
}
