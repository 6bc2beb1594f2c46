/* The pose of a window, for hits and for boxes that the caller supplies. */
#if CC_ANGLES

#define CC_MAX_ANGLE 18000 /* hundredths of a degree */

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

/* The window that stands for a supplied box. */
typedef struct {
    int32_t octave, size, x, y;
} cc_location;

/* Sizes are compared by width plus height. Ties go to the lower octave, then the smaller size. */
CC_HELPER void cc_locate_box(const cc_scan *scan, const cc_box *box, cc_location *location)
{
    const int32_t wanted = 16 * (box->width + box->height);
    int32_t best = CC_NEVER, up = 0;
    location->size = 0;
    for (int32_t octave = 0; octave < scan->octaves; octave++) {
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

/* Makes each octave due at the row of its highest supplied box. */
CC_HELPER void cc_schedule_supplied(cc_scan *scan)
{
    for (int32_t i = 0; i < scan->supplied_count; i++) {
        cc_location location;
        cc_locate_box(scan, &scan->supplied[i], &location);
        int32_t *const due = &scan->levels[location.octave].due[CC_SWEEPS];
        *due = cc_min(*due, location.y + CC_POSE_LAG);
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

/* The hit whose pose stands for this one's. That is itself, unless CC_VOTERS windows of better hits
 * share its bin of a box's size, and then the best of those. Neither later hits nor pooling can
 * lessen their number, so a hit that is passed over once is passed over for good. */
CC_OUTLINE const cc_hit *cc_pose_source(const cc_scan *scan, const cc_hit *hit)
{
    const int32_t top = cc_hit_top(hit, CC_BOX_GRAIN);
    const int32_t bottom = top + (1 << (CC_BOX_GRAIN / 2) << cc_hit_octave(hit));
    const cc_hit *const end = scan->hits + scan->hit_count, *other = hit, *best = hit;
    int32_t better = 0;
    while (other != scan->hits && cc_hit_top(other - 1, scan->grain) >= top) {
        other--;
    }
    for (; other != end && cc_hit_top(other, scan->grain) < bottom; other++) {
        if (cc_same_bin(other, hit, CC_BOX_GRAIN) && cc_hit_top(other, CC_BOX_GRAIN) == top &&
            cc_outranks(other, hit)) {
            better += other->count;
            best = cc_outranks(other, best) ? other : best;
        }
    }
    return better < CC_VOTERS ? hit : best;
}

/* A hit waits for its pose as long as its rows last, by when most of its rivals are known. Returns
 * whether it was due. */
CC_INLINE int cc_pose_hit(cc_scan *scan, cc_hit *hit)
{
    if (!cc_pose_is_due(scan, cc_hit_octave(hit), cc_hit_position(hit, 1))) {
        return 0;
    }
    if (cc_pose_source(scan, hit) == hit) {
        int32_t angles[3];
        cc_window w;
        cc_start(&w, scan, cc_hit_position(hit, 0), hit->size, 0);
        w.anchor_x += hit->anchor_x;
        w.anchor_y += hit->anchor_y;
        cc_window_pose(&w, angles);
        for (int32_t i = 0; i < 3; i++) {
            hit->angles[i] = (int16_t)angles[i];
        }
    }
    return 1;
}

/* Sees to the next supplied box or, after those, to the next hit on the row that is due. Returns
 * whether that ended the row, and then makes the octave due at the next row that has either. */
CC_OUTLINE int cc_visit_poses(cc_scan *scan)
{
    const int32_t supplied = scan->supplied_count, end = supplied + scan->hit_count;
    if (scan->x < supplied) {
        cc_pose_supplied(scan, &scan->supplied[scan->x++]);
    } else {
        if (CC_SWEEPS && scan->x == supplied) {
            const int32_t top = cc_bin_top(scan->octave, scan->y, scan->grain);
            scan->x += (int32_t)(cc_hits_from(scan, top) - scan->hits);
        }
        while (CC_SWEEPS && scan->x < end &&
               !cc_pose_hit(scan, &scan->hits[scan->x++ - supplied])) {
            /* that hit lies on another row */
        }
    }
    if (scan->x < end) {
        return 0;
    }
    scan->levels[scan->octave].due[CC_SWEEPS] = scan->later;
    return 1;
}
#endif

CC_INLINE int cc_poses_wait(const cc_scan *scan)
{
    int waiting = 0;
    for (int32_t octave = 0; CC_ANGLES && octave < scan->octaves; octave++) {
        waiting |= scan->levels[octave].due[CC_SWEEPS] != CC_NEVER;
    }
    return waiting;
}
