/* Which row of anchors is scanned when, and the slices that this work is cut into. */

#if CC_SWEEPS
/* Generated. Takes the current sweep's anchors from x to before `end` through the cascade tree. */
CC_HELPER void cc_scan_anchors(cc_scan *scan, int32_t x, int32_t end);

/* A sweep is left out where its box is under 3/4 of the least size or over 4/3 of the greatest. */
CC_HELPER void cc_schedule_sweeps(cc_scan *scan)
{
    for (int32_t octave = 0; octave < scan->octaves; octave++) {
        cc_level *const level = &scan->levels[octave];
        for (int32_t i = 0; i < CC_SWEEPS; i++) {
            const cc_sweep *const sweep = &cc_sweeps[i];
            const int32_t side = (int32_t)sweep->side << octave >> 4;
            if (octave >= sweep->first_octave && octave <= sweep->last_octave &&
                4 * side >= 3 * scan->min_size &&
                (scan->max_size == 0 || 3 * side <= 4 * scan->max_size) &&
                sweep->first_x < level->width - sweep->inset_x &&
                sweep->first_y < level->height - sweep->inset_y) {
                level->due[i] = sweep->first_y + sweep->lag;
#if CC_HYBRID
                level->due[CC_SWEEPS] = CC_CELL_LAG;
#endif
            }
        }
    }
}

CC_INLINE int32_t cc_anchor_count(const cc_scan *scan, int32_t x, int32_t end)
{
    return (int32_t)((uint32_t)(end - 1 - x) / (uint32_t)cc_sweeps[scan->sweep].step) + 1;
}

/* Scans the next slice of the row that is due. Returns whether that ended the row. */
CC_INLINE int cc_visit_anchors(cc_scan *scan)
{
    cc_level *const level = &scan->levels[scan->octave];
    const cc_sweep *const sweep = &cc_sweeps[scan->sweep];
    const int32_t end = level->width - sweep->inset_x;
    int32_t *const due = &level->due[scan->sweep];
    int32_t x = scan->x, stop = end;
    if (cc_out_of_work(scan)) {
        *due = CC_NEVER;
        return 1;
    }
    if (scan->focus.tracker != NULL && !cc_in_turn(scan, scan->octave, scan->y, scan->y)) {
        stop = cc_find_near_anchors(scan, &x, end);
    }
    scan->x = end;
    if (x < stop) {
        stop = cc_min(x + sweep->slice, stop);
        const int32_t count = cc_anchor_count(scan, x, stop);
        scan->x = x + count * sweep->step;
        scan->work += (uint32_t)count;
        cc_scan_anchors(scan, x, stop);
    }
    if (scan->x < end) {
        return 0;
    }
    *due = scan->y + sweep->step < level->height - sweep->inset_y ? *due + sweep->step : CC_NEVER;
    return 1;
}
#endif

/* Finds the next row that is due, from `sweep` of `octave` on. There is none once scan->octave
 * has come to scan->reached. */
CC_HELPER void cc_seek(cc_scan *scan, int32_t octave, int32_t sweep)
{
    for (; octave < scan->reached; octave++, sweep = 0) {
        const cc_level *const level = &scan->levels[octave];
        for (; sweep < CC_POSES + (CC_ANGLES || CC_HYBRID); sweep++) {
            if (level->due[sweep] == level->clock) {
                const int anchors = CC_SWEEPS && (!(CC_ANGLES || CC_HYBRID) || sweep < CC_SWEEPS);
                const int32_t lag = CC_HYBRID && sweep == CC_SWEEPS ? CC_CELL_LAG : CC_POSE_LAG;
                scan->octave = octave;
                scan->sweep = sweep;
                scan->x = anchors ? cc_sweeps[sweep].first_x : 0;
                scan->y = level->clock - (anchors ? cc_sweeps[sweep].lag : lag);
                scan->later = CC_NEVER;
                return;
            }
        }
    }
    scan->octave = octave;
}

CC_INLINE int cc_row_is_due(const cc_scan *scan)
{
    return scan->octave < scan->reached;
}

CC_OUTLINE void cc_visit(cc_scan *scan)
{
#if CC_HYBRID
    const int ended = scan->sweep < CC_SWEEPS    ? cc_visit_anchors(scan)
                      : scan->sweep == CC_SWEEPS ? cc_visit_cells(scan)
                                                 : cc_visit_boxes(scan);
#elif CC_ANGLES && CC_SWEEPS
    const int ended = scan->sweep == CC_SWEEPS ? cc_visit_poses(scan) : cc_visit_anchors(scan);
#elif CC_ANGLES
    const int ended = cc_visit_poses(scan);
#else
    const int ended = cc_visit_anchors(scan);
#endif
    if (ended) {
        cc_seek(scan, scan->octave, scan->sweep + 1);
    }
}

/* Whether a level has passed on all its rows, and has no windows left. */
CC_INLINE int cc_has_ended(const cc_level *level)
{
    int ended = level->clock >= level->height + CC_PASSES;
    for (int32_t sweep = 0; ended && sweep <= CC_POSES; sweep++) {
        ended = level->due[sweep] == CC_NEVER;
    }
    return ended;
}

/* `pixels` is the region's next row, or NULL after its last. Levels that have ended are skipped,
 * since a level's repeats need nothing from the one below. */
CC_HELPER void cc_advance(cc_scan *scan, const uint8_t *pixels)
{
    const int32_t first_row = scan->focus.first_row;
    if (pixels != NULL && scan->pushed - scan->top <= first_row) {
        cc_pass_over_row(scan);
    } else if (((scan->flags & CC_CUT_SHORT) != 0 || first_row >= 0) && !cc_poses_wait(scan)) {
        scan->first = scan->level_count;
    } else if (pixels == NULL && cc_has_ended(&scan->levels[scan->first])) {
        scan->first++;
    } else {
        cc_tick(scan, pixels);
        cc_seek(scan, scan->first, 0);
    }
}

#define CC_CAN_POSE(width, height) CC_HAS_OCTAVE(width, height, CC_FIRST_OCTAVE)

CC_INLINE void cc_start_search(cc_scan *scan, const cc_image *frame, const cc_options *options)
{
    (void)frame;
    (void)options;
    scan->ticks = scan->first = scan->reached = scan->octave = 0;
    cc_lay_out(scan);
#if CC_SWEEPS
    if (!options->pose_only) {
        cc_schedule_sweeps(scan);
    }
#endif
#if CC_ANGLES
    cc_schedule_supplied(scan);
#endif
}

#define CC_VIEW_OF(leaf) cc_branches[leaf].view

/* A frame with no windows to scan needs only the rows of its known objects' patches. */
CC_INLINE void cc_start_following(cc_scan *scan)
{
#if CC_HYBRID
    const int32_t first_row = cc_schedule_known(scan);
#else
    const int32_t first_row = scan->focus.followed != 0 ? -1 : 0;
#endif
    if (scan->focus.length == 0 && first_row >= 0) {
        scan->focus.first_row = first_row;
        for (int32_t octave = 0; octave < scan->octaves; octave++) {
            for (int32_t sweep = 0; sweep < CC_POSES; sweep++) {
                ((volatile int32_t *)scan->levels[octave].due)[sweep] = CC_NEVER; /* or it may call memset */
            }
        }
    }
}

CC_INLINE int cc_needs_rows(const cc_scan *scan)
{
    return scan->first < scan->octaves;
}

CC_INLINE int32_t cc_has_work(const cc_scan *scan)
{
    return cc_row_is_due(scan) || (scan->pushed >= scan->top + scan->height && cc_needs_rows(scan));
}

CC_INLINE void cc_do_slice(cc_scan *scan)
{
    if (cc_row_is_due(scan)) {
        cc_visit(scan);
    } else if (cc_has_work(scan)) {
        cc_advance(scan, NULL);
    }
}

CC_INLINE int32_t cc_collect_boxes(cc_scan *scan, cc_box *boxes, int32_t capacity)
{
#if CC_HYBRID
    return cc_suppress(scan, boxes, capacity);
#else
    return CC_SWEEPS ? cc_group_hits(scan, boxes, capacity) : 0;
#endif
}
