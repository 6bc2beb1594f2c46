/* The networks on boxes that no tree proposed: those of known objects, and supplied ones. */

/* Returns NULL unless the slot's object is followed. */
CC_COLD CC_HELPER const cc_followed *cc_locate_known(const cc_scan *scan, int32_t slot, cc_location *location)
{
    int32_t centre[2], sides[2];
    const cc_followed *const track = cc_expect(scan, slot, centre, sides);
    if (track != NULL) {
        cc_box box;
        box.x = scan->left + cc_round_shift(2 * centre[0] - sides[0], 5);
        box.y = scan->top + cc_round_shift(2 * centre[1] - sides[1], 5);
        box.width = (sides[0] + 8) >> 4;
        box.height = (sides[1] + 8) >> 4;
        cc_locate_box(scan, &box, location);
    }
    return track;
}

/* Returns the region's first row that has a part in their patches, or -1 if one of them is lost, and
 * so has windows to scan. */
CC_INLINE int32_t cc_schedule_known(cc_scan *scan)
{
    int32_t first_row = CC_POSE_TREES || scan->focus.followed == 0 ? 0 : scan->height - 1;
    for (int32_t slot = 0; scan->octaves > CC_FIRST_OCTAVE && cc_any_from(scan, slot); slot++) {
        cc_location location;
        const cc_followed *const track = cc_locate_known(scan, slot, &location);
        if (track != NULL) {
            const int32_t top = location.y - cc_patch_reach(location.size);
            const int32_t row = cc_max(top - CC_PASSES, 0) << location.octave;
            first_row = cc_min(first_row, track->missed ? -1 : cc_max(row - CC_PREFILTER, 0));
            cc_schedule_location(scan, &location);
        }
    }
    return first_row;
}

CC_INLINE void cc_judge_known(cc_scan *scan, int32_t slot)
{
    cc_location location;
    const cc_followed *const track = cc_locate_known(scan, slot, &location);
    if (track != NULL && cc_pose_is_due(scan, location.octave, location.y)) {
        cc_window w;
        cc_view view;
        cc_hit hit;
        hit.place = CC_KNOWN_PLACE + (uint32_t)slot;
        hit.first_score = CC_KNOWN_SCORE;
        hit.leaf = track->leaf;
        cc_start(&w, scan, location.x, location.size, 0);
        cc_view_window(&view, &w, cc_leaf_turns[hit.leaf]);
        cc_take_patch(scan, &view, &cc_screen_reader);
        if (!cc_rests(scan, slot) && cc_judge_window(&w, &view, &hit)) {
            cc_keep_judged(scan, &hit);
        }
    }
}

/* Sees to the next known object or supplied box. Returns whether that ended the row that is due. */
CC_COLD CC_HELPER int cc_visit_boxes(cc_scan *scan)
{
    if (scan->focus.tracker != NULL) {
        cc_judge_known(scan, scan->x++);
    }
#if CC_ANGLES
    if (scan->supplied_count != 0) {
        cc_pose_supplied(scan, &scan->supplied[scan->x++]);
    }
#endif
    if (scan->x < scan->supplied_count || cc_any_from(scan, scan->x)) {
        return 0;
    }
    scan->levels[scan->octave].due[CC_POSES] = scan->later;
    return 1;
}
