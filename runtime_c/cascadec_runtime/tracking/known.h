/* The last node on known objects. One that still looks the same is spared it for a while. */

#define CC_COVERED 90   /* 256ths; a proposal that overlaps a known object so far is not judged */
#define CC_MOST_RESTS 2
#define CC_SAME_LOOK 45 /* grey levels, summed over a look */
#define CC_LOOK_SIDE (2 * CC_PATCH / 3)

CC_COLD CC_HELPER int cc_is_known(const cc_scan *scan, const cc_extent *box)
{
    for (int32_t slot = 0; cc_any_from(scan, slot); slot++) {
        cc_extent known;
        const cc_followed *const track = cc_expect(scan, slot, known.centre, known.sides);
        if (track != NULL && track->missed == 0 && cc_overlap(box, &known, CC_COVERED)) {
            return 1;
        }
    }
    return 0;
}

/* The object's patch is at the start of scan->node. Its look is the mean of each of 3x3 squares. */
CC_OUTLINE int cc_rests(cc_scan *scan, int32_t slot)
{
    cc_followed *const track = &scan->focus.tracker->tracks[slot];
    uint8_t look[9];
    int32_t change = 0;
    for (int32_t square = 0; square < 9; square++) {
        uint32_t sum = 0;
        for (int32_t y = 0; y < CC_LOOK_SIDE; y++) {
            const int32_t row = square / 3 * CC_LOOK_SIDE + y;
            const uint8_t *const line = cc_luma_line((uint8_t *)scan->node, 2 * CC_PATCH, row);
            for (int32_t x = 0; x < CC_LOOK_SIDE; x++) {
                sum += line[square % 3 * CC_LOOK_SIDE + x];
            }
        }
        look[square] = (uint8_t)(sum / (CC_LOOK_SIDE * CC_LOOK_SIDE));
        change += cc_abs(look[square] - track->look[square]);
    }
    if (track->age > 2 && track->missed == 0 && track->rests < CC_MOST_RESTS && change <= CC_SAME_LOOK) {
        scan->focus.rested |= UINT32_C(1) << slot;
        return 1;
    }
    for (int32_t square = 0; square < 9; square++) {
        ((volatile uint8_t *)track->look)[square] = look[square]; /* or it may call memcpy */
    }
    return 0;
}
