/* The pose of boxes that the caller supplies. */

#if CC_ANGLES || CC_HYBRID

/* The window that stands for a supplied box. */
typedef struct {
    int32_t octave, size, x, y;
} cc_location;

/* Sizes are compared by width plus height. Ties go to the lower octave, then the smaller size. */
CC_COLD CC_HELPER void cc_locate_box(const cc_scan *scan, const cc_box *box, cc_location *location)
{
    const int32_t wanted = 16 * (box->width + box->height);
    int32_t best = CC_NEVER, up = CC_FIRST_OCTAVE;
    location->size = 0;
    for (int32_t octave = CC_FIRST_OCTAVE; octave < scan->octaves; octave++) {
        for (int32_t size = 0; size < CC_SIZES; size++) {
            const int32_t sides = cc_box_sides[size][0] + cc_box_sides[size][1];
            const int32_t error = cc_abs((sides << octave) - wanted);
            if (error < best) {
                best = error;
                up = octave;
                location->size = size;
            }
        }
    }
    const int32_t x = 2 * (box->x - scan->left) + box->width - 1;
    const int32_t y = 2 * (box->y - scan->top) + box->height - 1;
    const cc_level *const level = &scan->levels[up];
    location->octave = up;
    location->x = cc_clamp(cc_round_shift(x, up + 1), CC_INSET_X, level->width - 1 - CC_INSET_X);
    location->y = cc_clamp(cc_round_shift(y, up + 1), CC_INSET_Y, level->height - 1 - CC_INSET_Y);
}

CC_INLINE void cc_schedule_location(cc_scan *scan, const cc_location *location)
{
    int32_t *const due = &scan->levels[location->octave].due[CC_POSES];
    *due = cc_min(*due, location->y + CC_POSE_LAG);
}

/* Makes each octave due at the row of its highest supplied box. */
CC_COLD CC_HELPER void cc_schedule_supplied(cc_scan *scan)
{
    for (int32_t i = 0; i < scan->supplied_count; i++) {
        cc_location location;
        cc_locate_box(scan, &scan->supplied[i], &location);
        cc_schedule_location(scan, &location);
    }
}

/* Whether a window lies on the row that is due. If it lies below, notes when it will be. */
CC_INLINE int cc_pose_is_due(cc_scan *scan, int32_t octave, int32_t y)
{
    if (octave == scan->octave && y > scan->y) {
        scan->later = cc_min(scan->later, y + CC_POSE_LAG);
    }
    return octave == scan->octave && y == scan->y;
}

#endif

#if CC_ANGLES
CC_INLINE void cc_pose_supplied(cc_scan *scan, cc_box *box)
{
    cc_location location;
    cc_locate_box(scan, box, &location);
    if (cc_pose_is_due(scan, location.octave, location.y)) {
        int32_t angles[3];
        cc_window w;
        cc_start(&w, scan, location.x, location.size, 0);
        cc_window_pose(&w, angles);
        box->yaw = angles[0];
        box->pitch = angles[1];
        box->roll = angles[2];
    }
}

#endif

CC_INLINE int cc_poses_wait(const cc_scan *scan)
{
    int waiting = 0;
    for (int32_t octave = 0; (CC_ANGLES || CC_HYBRID) && octave < scan->octaves; octave++) {
        waiting |= scan->levels[octave].due[CC_POSES] != CC_NEVER;
    }
    return waiting;
}
