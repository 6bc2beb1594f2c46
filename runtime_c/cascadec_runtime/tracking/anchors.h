/* The anchors that are scanned round a known object. */

/* Of the row that is due: moves *x on to the next such anchor, and returns the end of its run. */
CC_COLD CC_HELPER int32_t cc_find_near_anchors(const cc_scan *scan, int32_t *x, int32_t end)
{
    const cc_sweep *const sweep = &cc_sweeps[scan->sweep];
    const int32_t octave = scan->octave, side = (int32_t)sweep->side << octave >> 4, from = *x;
    int32_t first = end, last = end - 1;
    for (int32_t slot = 0; cc_any_from(scan, slot); slot++) {
        int32_t centre[2], sides[2];
        const cc_followed *const track = cc_expect(scan, slot, centre, sides);
        /* A hybrid's last node follows an object by itself, until it loses it. */
        if (track == NULL || (CC_HYBRID && track->missed == 0)) {
            continue;
        }
        const int32_t own = cc_max(sides[0], sides[1]) >> 4, middle = centre[0] >> 4 >> octave;
        const int32_t reach = (own * (track->missed ? 3 : 2) >> 3 >> octave) + 1;
        if (2 * side <= 3 * own && 2 * own <= 3 * side &&
            cc_abs(scan->y - (centre[1] >> 4 >> octave)) <= reach) {
            const uint32_t before = (uint32_t)cc_max(middle - reach - from, 0), step = (uint32_t)sweep->step;
            const int32_t anchor = from + (int32_t)((before + step - 1) / step * step);
            if (anchor <= middle + reach && anchor < first) {
                first = anchor;
                last = middle + reach;
            }
        }
    }
    *x = first;
    return cc_min(last + 1, end);
}
