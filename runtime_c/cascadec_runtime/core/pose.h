/* The pose of a window, by trees. */
#if CC_POSE_TREES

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

#endif
