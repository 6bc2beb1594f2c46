/* The screen and the last node on a window. */

/* The screen's patch has been taken. Returns its score. The view's box keeps its shape. */
CC_OUTLINE int32_t cc_aim(cc_scan *scan, cc_view *view)
{
    int16_t *const outputs = cc_run_reader(scan, &cc_screen_reader);
    cc_turn_back(outputs, view, 1);
    outputs[2] = outputs[3] = (int16_t)cc_floor_shift(outputs[2] + outputs[3], 1);
    cc_adjust(scan, &view->box, &view->box, outputs);
    const int32_t turns = cc_round_shift(outputs[CC_BOX_OUTPUTS + 1], CC_TURN_BITS);
    view->turn += cc_clamp(turns, -CC_MOST_TURNS, CC_MOST_TURNS);
    return outputs[CC_BOX_OUTPUTS];
}

/* The last node's outputs, in the frame's own axes. */
CC_OUTLINE const int16_t *cc_read_aimed(cc_scan *scan, const cc_view *view)
{
    cc_take_patch(scan, view, &cc_node_reader);
    int16_t *const outputs = cc_run_reader(scan, &cc_node_reader);
    int16_t *const angles = outputs + CC_BOX_OUTPUTS + CC_LABELS;
    cc_turn_back(outputs, view, 1);
    for (int32_t i = 0; i < CC_LANDMARKS; i++) {
        cc_turn_back(angles + CC_NODE_ANGLES + 2 * i, view, 1);
    }
#if CC_NODE_ANGLES
    cc_turn_back(angles, view, 0); /* yaw and pitch say where the nose points, and that turns too */
#endif
#if CC_NODE_ANGLES > 2
    const int32_t roll = angles[2] + (view->turn - CC_UPRIGHT_TURN) * (1 << CC_TURN_BITS);
    angles[2] = (int16_t)cc_clamp(roll, INT16_MIN, INT16_MAX);
#endif
    return outputs;
}

#if CC_ANGLES && !CC_POSE_TREES
CC_COLD CC_HELPER void cc_window_pose(const cc_window *w, int32_t angles[3])
{
    cc_view view;
    cc_view_window(&view, w, CC_UPRIGHT_TURN);
    cc_take_patch(w->scan, &view, &cc_screen_reader);
    (void)cc_aim(w->scan, &view);
    const int16_t *const outputs = cc_read_aimed(w->scan, &view);
    for (int32_t axis = 0; axis < 3; axis++) {
        angles[axis] = cc_angle(outputs, axis);
    }
}
#endif

/* The screen's patch has been taken, and the hit has its first score. Returns whether the screen let
 * it through to the last node, as it always does a known object. */
CC_OUTLINE int cc_judge_window(const cc_window *w, cc_view *view, cc_hit *hit)
{
    const int32_t score = cc_clamp(hit->first_score + cc_aim(w->scan, view), -INT16_MAX, INT16_MAX);
    if (score < CC_SCREEN_LEAST && hit->place < CC_KNOWN_PLACE) {
        return 0;
    }
    hit->first_score = (int16_t)cc_floor_shift(score * CC_SCREEN_SHARE, 8);
    cc_take_verdict(w->scan, hit, &view->box, cc_read_aimed(w->scan, view));
#if CC_POSE_TREES
    int32_t angles[3];
    cc_window_pose(w, angles);
    for (int32_t axis = 0; axis < CC_ANGLES; axis++) {
        hit->angles[axis] = (int16_t)angles[axis];
    }
#endif
    return 1;
}

/* Keeps a hit that the last node accepted, if it is among the best. */
CC_COLD CC_HELPER void cc_keep_judged(cc_scan *scan, const cc_hit *hit)
{
    cc_hit *const room = cc_score(hit) < 0 ? NULL : cc_room_for(scan, cc_score(hit), hit->place);
    for (size_t i = 0; room != NULL && i < sizeof(cc_hit); i++) { /* or it may call memcpy */
        ((volatile unsigned char *)room)[i] = ((const unsigned char *)hit)[i];
    }
}
