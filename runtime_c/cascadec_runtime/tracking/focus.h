/* What a tracked frame's scan looks at: its turn of the search, and the known objects. */

#define CC_EXTENT_LIMIT (INT32_C(1) << 19)

CC_HELPER int32_t cc_limited(int32_t value, int32_t index)
{
    return cc_clamp(value, index < 2 ? -CC_EXTENT_LIMIT : 16, CC_EXTENT_LIMIT);
}

/* The pixels of the searched octaves below one. */
CC_HELPER int32_t cc_area_below(const cc_scan *scan, int32_t octave)
{
    int32_t area = 0;
    for (int32_t lower = CC_SEARCH_OCTAVE; lower < octave; lower++) {
        area += CC_SIDE(scan->width, lower) * CC_SIDE(scan->height, lower);
    }
    return area;
}

/* Whether any row of an octave from `first` to `last` is in this frame's turn. */
CC_OUTLINE int cc_in_turn(const cc_scan *scan, int32_t octave, int32_t first, int32_t last)
{
    const cc_focus *const focus = &scan->focus;
    const int32_t width = CC_SIDE(scan->width, octave);
    int32_t place = cc_area_below(scan, octave) + first * width - focus->start;
    place += place < 0 ? focus->total : 0;
    return focus->length != 0 && (place < focus->length || place + (last - first) * width >= focus->total);
}

/* Returns NULL unless the slot's object is followed, and else sets where it is expected, in 16ths
 * of a pixel of the region. */
CC_COLD CC_HELPER cc_followed *cc_expect(const cc_scan *scan, int32_t slot, int32_t centre[2], int32_t sides[2])
{
    if ((scan->focus.followed >> slot & 1) == 0) {
        return NULL;
    }
    cc_followed *const track = &scan->focus.tracker->tracks[slot];
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t place = cc_limited(track->extent[axis] + track->speeds[axis], 0);
        centre[axis] = cc_clamp(place - 16 * (axis ? scan->top : scan->left), 0,
                                16 * (axis ? scan->height : scan->width));
        sides[axis] = cc_clamp(track->extent[2 + axis] + track->speeds[2 + axis], 32, CC_EXTENT_LIMIT);
    }
    return track;
}

/* For a loop over slots, which ends after the last that is followed. */
CC_INLINE int cc_any_from(const cc_scan *scan, int32_t slot)
{
    return slot < CC_MAX_TRACKS && scan->focus.followed >> slot != 0;
}
