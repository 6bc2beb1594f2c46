/* The last node on a window. Its patch comes from the band of the window's own octave. */

/* The taps' memory is free, and holds the patch's rows. */
CC_OUTLINE void cc_take_patch(const cc_window *w)
{
    cc_scan *const scan = w->scan;
    const uint8_t *const origin = cc_origin(w->level, CC_PATCH_PLANE);
    const int32_t across = cc_patch_step(cc_box_sides[w->size][0], 0);
    const int32_t down = cc_patch_step(cc_box_sides[w->size][1], 0);
    for (int32_t i = 0; i < 2 * CC_PATCH; i++) {
        const int32_t place = cc_sample_place(256 * w->y + 128, down, i, 2 * CC_PATCH, w->level->height);
        scan->taps[2 * i] = (uint32_t)place >> 8;
        scan->taps[2 * i + 1] = (uint32_t)place & 255;
    }
    for (int32_t i = 0; i < 2 * CC_PATCH; i++) {
        const int32_t place = cc_sample_place(256 * w->x + 128, across, i, 2 * CC_PATCH, w->level->width);
        cc_sample_line((uint8_t *)scan->node + i, origin + (place >> 8) * CC_PITCH,
                       origin + ((place + 255) >> 8) * CC_PITCH, (uint32_t)place & 255, scan->taps, 0);
    }
    cc_normalise((uint8_t *)scan->node);
}

#if CC_ANGLES && !CC_POSE_TREES
CC_HELPER void cc_window_pose(const cc_window *w, int32_t angles[3])
{
    cc_take_patch(w);
    const int16_t *const outputs = cc_run_node(w->scan);
    for (int32_t axis = 0; axis < 3; axis++) {
        angles[axis] = cc_angle(outputs, axis);
    }
}
#endif

/* The window lies on the octave that is being scanned. */
CC_HELPER void cc_window_box(const cc_window *w, cc_extent *box)
{
    const int32_t octave = w->scan->octave;
    for (int32_t axis = 0; axis < 2; axis++) {
        /* A pixel's centre lies half a pixel past its index. */
        box->centre[axis] = ((axis ? w->y : w->x) << (octave + 4)) + 8;
        box->sides[axis] = cc_min((int32_t)cc_box_sides[w->size][axis] << octave, CC_MOST_SIDE);
    }
}

/* The window's upright patch has been taken, and the hit has its leaf. */
CC_OUTLINE void cc_judge_window(const cc_window *w, cc_hit *hit)
{
    cc_extent box;
    cc_window_box(w, &box);
#if CC_ANY_TURN
    const cc_turn *const turn = &cc_turns[hit->leaf];
    cc_take_verdict(w->scan, hit, &box, turn->roll ? cc_read_turned(w, turn) : cc_run_node(w->scan));
#else
    cc_take_verdict(w->scan, hit, &box, cc_run_node(w->scan));
#endif
#if CC_POSE_TREES
    int32_t angles[3];
    cc_window_pose(w, angles);
    for (int32_t axis = 0; axis < CC_ANGLES; axis++) {
        hit->angles[axis] = (int16_t)angles[axis];
    }
#endif
}

/* Keeps a hit that the last node accepted, if it is among the best. */
CC_COLD CC_HELPER void cc_keep_judged(cc_scan *scan, const cc_hit *hit)
{
    cc_hit *const room = cc_score(hit) < 0 ? NULL : cc_room_for(scan, cc_score(hit), hit->place);
    for (size_t i = 0; room != NULL && i < sizeof(cc_hit); i++) { /* or it may call memcpy */
        ((volatile unsigned char *)room)[i] = ((const unsigned char *)hit)[i];
    }
}
