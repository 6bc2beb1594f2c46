/* How a frame's boxes change the tracks. */

#define CC_MOST_MISSED 15 /* frames in a row, after which an object is forgotten */
#define CC_MOST_UNSEEN 5  /* frames for which one is kept, when its box may have had no room */
#define CC_SAME 100       /* the distance within which a box is a track's */
#define CC_TWIN 40        /* and within which two tracks are one */
#define CC_LEAST_GAIN 56  /* 256ths of a small error that a track takes in */
#define CC_FULL_AT 10     /* an error of a side over this is taken in whole */
#define CC_FULL_ANGLE 1600

CC_HELPER void cc_extent_of(const cc_box *box, int32_t extent[4])
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t corner = cc_limited(axis ? box->y : box->x, 0);
        const int32_t side = cc_limited(axis ? box->height : box->width, 0);
        extent[axis] = cc_limited(8 * (2 * corner + side), 0);
        extent[2 + axis] = cc_limited(16 * side, 2);
    }
}

/* Between two boxes, of which those that just touch are 128 apart. */
CC_HELPER int32_t cc_box_distance(const int32_t a[4], const int32_t b[4])
{
    const int32_t apart = 2 * (cc_abs(a[0] - b[0]) + cc_abs(a[1] - b[1])) + cc_abs(a[2] - b[2]) +
                          cc_abs(a[3] - b[3]);
    return 256 * (apart >> 1) / ((a[2] + a[3] + b[2] + b[3]) >> 1);
}

CC_HELPER int32_t cc_gain(const cc_followed *track, int32_t error, int32_t full)
{
    const int32_t gain = CC_LEAST_GAIN + 200 * cc_min(cc_abs(error), full) / full;
    return cc_max(gain, 256 / (track->age + 1));
}

/* Moves towards a measurement: little for an error that may be noise, and fully for more. The speeds
 * take in a share of each error too, so a steady motion is followed with no lag. */
CC_HELPER void cc_measure(cc_followed *track, const cc_box *box, int32_t threshold)
{
    const int32_t frames = 1 + track->missed + track->rests;
    int32_t measured[4];
    cc_extent_of(box, measured);
    for (int32_t i = 0; i < 4; i++) {
        const int32_t error = measured[i] - track->extent[i];
        const int32_t gain = cc_gain(track, error * CC_FULL_AT, measured[2 + (i & 1)]);
        const int32_t pull = cc_floor_shift(error * (gain * gain >> 9) + 128 * frames, 8);
        const int32_t speed = track->speeds[i] + (pull < 0 ? ~(~pull / frames) : pull / frames);
        track->speeds[i] = (int16_t)cc_clamp(speed, -INT16_MAX, INT16_MAX);
        track->extent[i] += cc_round_shift(error * gain, 8);
    }
    for (int32_t i = 0; i < CC_ANGLES; i++) {
        const int32_t error = (i == 0 ? box->yaw : i == 1 ? box->pitch : box->roll) - track->angles[i];
        const int32_t change = cc_round_shift(error * cc_gain(track, error, CC_FULL_ANGLE), 8);
        track->angles[i] = (int16_t)(track->angles[i] + change);
    }
#if CC_LANDMARKS
    for (int32_t i = 0; i < 2 * CC_LANDMARKS; i++) {
        const int32_t side = measured[2 + (i & 1)];
        const int32_t offset = cc_clamp(16 * box->landmarks[i >> 1][i & 1] - measured[i & 1], -side, side);
        const int32_t error = cc_min((((offset + side) * 256 / side + 1) >> 1) - 128, 127) - track->points[i];
        const int32_t change = cc_round_shift(error * cc_gain(track, error * CC_FULL_AT, 128), 8);
        track->points[i] = (int8_t)(track->points[i] + change);
    }
#endif
    track->score = box->score;
    track->label = (uint8_t)box->label;
    track->leaf = (uint8_t)box->leaf;
    int32_t age = track->age + 1;
    CC_PIN(age); /* Clang fails on a saturating sum in ARMv6's Thumb */
    track->age = (uint8_t)cc_min(age, 255);
    track->missed = track->rests = 0;
    track->sure |= box->score >= threshold + CC_LEEWAY;
}

/* Gives a box to the nearest track that is not in *seen. Returns whether it is a new object. */
CC_HELPER int cc_assign(cc_tracker *tracker, const cc_box *box, int32_t threshold, uint32_t *seen)
{
    int32_t extent[4], nearest = CC_SAME + 1, apart = CC_SAME + 1, chosen = 0;
    cc_extent_of(box, extent);
    for (int32_t slot = 0; slot < CC_MAX_TRACKS; slot++) {
        if (tracker->tracks[slot].id != 0) {
            const int32_t distance = cc_box_distance(tracker->tracks[slot].extent, extent);
            nearest = cc_min(nearest, distance);
            if ((*seen >> slot & 1) == 0 && distance < apart) {
                apart = distance;
                chosen = slot;
            }
        }
    }
    if (apart > CC_SAME || (nearest < CC_TWIN && apart >= CC_TWIN)) {
        return nearest > CC_SAME * 3 / 4 && box->score >= threshold;
    }
    if (box->score >= threshold - (CC_LEEWAY >> (tracker->tracks[chosen].sure ? 0 : 2))) {
        cc_measure(&tracker->tracks[chosen], box, threshold);
        *seen |= UINT32_C(1) << chosen;
    }
    return 0;
}

CC_INLINE void cc_miss(cc_followed *track)
{
    for (int32_t i = 0; i < 4; i++) {
        track->speeds[i] = (int16_t)(track->speeds[i] / 2);
    }
    if (++track->missed > (track->sure || track->age > 2 ? CC_MOST_MISSED : 1)) {
        track->id = 0;
    }
}

CC_INLINE int cc_is_present(const cc_followed *track)
{
    return track->id != 0 && track->missed == 0;
}

/* Of two tracks on one object, the one that has been measured more often stays. */
CC_INLINE void cc_drop_twins(cc_tracker *tracker)
{
    for (cc_followed *b = tracker->tracks; b != tracker->tracks + CC_MAX_TRACKS; b++) {
        for (cc_followed *a = tracker->tracks; a != b && cc_is_present(b); a++) {
            if (cc_is_present(a) && cc_box_distance(a->extent, b->extent) < CC_TWIN) {
                (a->age < b->age ? a : b)->id = 0;
            }
        }
    }
}

/* In a free slot, or else in that of the object which has been away longest. Returns 0 if none is. */
CC_HELPER int cc_start_track(cc_tracker *tracker, const cc_box *box, int32_t threshold)
{
    cc_followed *track = NULL;
    int32_t longest = 0;
    for (cc_followed *each = tracker->tracks; each != tracker->tracks + CC_MAX_TRACKS; each++) {
        const int32_t away = each->id != 0 ? each->missed : CC_MOST_MISSED + 1;
        if (away > longest) {
            longest = away;
            track = each;
        }
    }
    if (track == NULL) {
        return 0;
    }
    for (size_t i = 0; i < sizeof *track; i++) { /* or it may call memset */
        ((volatile unsigned char *)track)[i] = 0;
    }
    tracker->last_id = tracker->last_id % 0xFFFF + 1;
    track->id = (uint16_t)tracker->last_id;
    cc_extent_of(box, track->extent);
    cc_measure(track, box, threshold);
    return 1;
}

/* If there were `more` boxes than these, an object that has none may still be there, and is kept a
 * while. Returns whether an object found no room. */
CC_HELPER int cc_update_tracks(const cc_focus *focus, const cc_box *boxes, int32_t count, int more)
{
    cc_tracker *const tracker = focus->tracker;
    uint32_t seen = focus->rested, fresh = 0;
    int full = 0;
    for (int32_t slot = 0; slot < CC_MAX_TRACKS; slot++) {
        cc_followed *const track = &tracker->tracks[slot];
        for (int32_t i = 0; track->id != 0 && i < 4; i++) {
            track->extent[i] = cc_limited(track->extent[i] + track->speeds[i], i);
        }
        track->rests = (uint8_t)(track->rests + (seen >> slot & 1));
    }
    for (int32_t i = 0; i < count; i++) {
        fresh |= (uint32_t)cc_assign(tracker, &boxes[i], focus->threshold, &seen) << i;
    }
    for (int32_t slot = 0; slot < CC_MAX_TRACKS; slot++) {
        cc_followed *const track = &tracker->tracks[slot];
        if (track->id == 0 || (seen >> slot & 1) != 0) {
            continue;
        }
        if (more && track->missed == 0 && track->rests < CC_MOST_UNSEEN) {
            track->rests++;
        } else {
            cc_miss(track);
        }
    }
    cc_drop_twins(tracker);
    for (int32_t i = 0; i < count; i++) {
        full |= (fresh >> i & 1) && !cc_start_track(tracker, &boxes[i], focus->threshold);
    }
    return full;
}

CC_INLINE void cc_describe_track(const cc_followed *track, cc_box *box)
{
    const int32_t *const extent = track->extent;
    box->x = cc_round_shift(2 * extent[0] - extent[2], 5);
    box->y = cc_round_shift(2 * extent[1] - extent[3], 5);
    box->width = (extent[2] + 8) >> 4;
    box->height = (extent[3] + 8) >> 4;
    box->score = track->score;
    box->members = track->age;
    box->leaf = track->leaf;
    box->label = track->label;
    box->view = CC_VIEW_OF(track->leaf);
    box->yaw = track->angles[0];
    box->pitch = track->angles[1];
    box->roll = track->angles[2];
    box->id = track->id;
#if CC_LANDMARKS
    for (int32_t i = 0; i < 2 * CC_LANDMARKS; i++) {
        const int32_t offset = cc_floor_shift(track->points[i] * extent[2 + (i & 1)], 7);
        box->landmarks[i >> 1][i & 1] = cc_round_shift(extent[i & 1] + offset, 4);
    }
#endif
}

/* Writes the boxes of the objects that are there, the best first. Returns how many. */
CC_HELPER int32_t cc_list_tracks(const cc_tracker *tracker, cc_box *boxes)
{
    const cc_followed *const end = tracker->tracks + CC_MAX_TRACKS;
    int32_t count = 0;
    for (const cc_followed *track = tracker->tracks; track != end; track++) {
        if (cc_is_present(track)) {
            int32_t rank = 0;
            for (const cc_followed *other = tracker->tracks; other != end; other++) {
                rank += cc_is_present(other) && other->score + (other < track) > track->score;
            }
            cc_describe_track(track, &boxes[rank]);
            count++;
        }
    }
    return count;
}
