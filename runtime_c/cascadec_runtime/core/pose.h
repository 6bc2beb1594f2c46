/* The pose of a window, and the windows of boxes that the caller supplies. */
#if CC_ANGLES

#define CC_MAX_ANGLE 18000

/* Generated. Prepares a placed window and runs the estimator, before the linear map. */
CC_HELPER void cc_estimate(cc_window *w, int32_t outputs[4]);

/* Of a detector's window, pose keeps only the anchor, the centre and the size. */
CC_HELPER void cc_window_pose(const cc_window *from, int32_t angles[3])
{
    angles[0] = angles[1] = angles[2] = 0;
    for (int32_t mirror = 0; mirror <= CC_BOTH_WAYS; mirror++) {
        int32_t outputs[4];
        cc_window w;
        cc_copy_window(&w, from);
        w.roll = CC_UPRIGHT;
        w.mirror = mirror;
        w.norm = CC_PLAIN_NORM;
        cc_place(&w);
        cc_estimate(&w, outputs);
        for (int32_t i = 0; i < CC_ANGLES; i++) {
            const int32_t mapped = cc_floor_shift(outputs[i] * cc_pose_gains[i], 8);
            const int32_t angle =
                cc_clamp(mapped + cc_pose_offsets[i], -CC_MAX_ANGLE, CC_MAX_ANGLE);
            angles[i] += mirror && i != 1 ? -angle : angle; /* a mirror keeps the pitch */
        }
    }
    for (int32_t i = 0; i < CC_ANGLES; i++) {
        angles[i] = cc_floor_shift(angles[i], CC_BOTH_WAYS);
    }
}

typedef struct {
    int32_t octave, size, x, y;
} cc_spot;

/* Sizes are compared by width plus height. Ties go to the lower octave, then the smaller size. */
CC_HELPER void cc_nearest_spot(const cc_scan *scan, const cc_box *box, cc_spot *spot)
{
    const int32_t wanted = 16 * (box->width + box->height);
    int32_t best = CC_NEVER, up = 0;
    spot->size = 0;
    for (int32_t octave = 0; octave < scan->octaves; octave++) {
        for (int32_t size = 0; size < CC_SIZES; size++) {
            const int32_t sides = cc_box_sides[size][0] + cc_box_sides[size][1];
            const int32_t error = cc_abs((sides << octave) - wanted);
            if (error < best) {
                best = error;
                up = octave;
                spot->size = size;
            }
        }
    }
    const int32_t x = 2 * (box->x - scan->left) + box->width - 1;
    const int32_t y = 2 * (box->y - scan->top) + box->height - 1;
    const cc_level *const level = &scan->levels[up];
    spot->octave = up;
    spot->x = cc_clamp(cc_round_shift(x, up + 1), CC_INSET_X, level->width - 1 - CC_INSET_X);
    spot->y = cc_clamp(cc_round_shift(y, up + 1), CC_INSET_Y, level->height - 1 - CC_INSET_Y);
}

/* Makes each octave due at the row of its highest supplied box. */
CC_HELPER void cc_schedule_supplied(cc_scan *scan)
{
    for (int32_t i = 0; i < scan->supplied_count; i++) {
        cc_spot spot;
        cc_nearest_spot(scan, &scan->supplied[i], &spot);
        int32_t *const due = &scan->levels[spot.octave].due[CC_SWEEPS];
        *due = cc_min(*due, spot.y + CC_SUPPLIED_LAG);
    }
}

/* Estimates the next supplied box if it lies on the row that is due. Returns whether it was the
 * last box, and then makes the octave due again at the next row that has one. */
CC_OUTLINE int cc_visit_supplied(cc_scan *scan)
{
    cc_box *const box = &scan->supplied[scan->x];
    cc_spot spot;
    cc_nearest_spot(scan, box, &spot);
    if (spot.octave == scan->octave && spot.y == scan->y) {
        int32_t angles[3];
        cc_window w;
        cc_start(&w, scan, spot.x, spot.size, 0);
        cc_window_pose(&w, angles);
        box->yaw = angles[0];
        box->pitch = angles[1];
        box->roll = angles[2];
    } else if (spot.octave == scan->octave && spot.y > scan->y) {
        scan->later = cc_min(scan->later, spot.y + CC_SUPPLIED_LAG);
    }
    if (++scan->x < scan->supplied_count) {
        return 0;
    }
    scan->levels[scan->octave].due[CC_SWEEPS] = scan->later;
    return 1;
}
#endif
