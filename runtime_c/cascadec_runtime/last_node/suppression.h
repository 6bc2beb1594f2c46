/* From judged hits to boxes. The best hit that is left leads all those that it overlaps. */

#define CC_FULL_VOTE 256 /* a vote halves for each 512 by which its score is short of the leader's */

CC_INLINE cc_hit *cc_best_hit(const cc_scan *scan)
{
    cc_hit *best = NULL;
    for (cc_hit *hit = scan->hits; hit != scan->hits + scan->hit_count; hit++) {
        if (cc_score(hit) >= 0 &&
            (best == NULL || cc_outranks(cc_score(hit), hit->place, cc_score(best), best->place))) {
            best = hit;
        }
    }
    return best;
}

/* Takes the leader's members out of the hits, and returns their number and their mean box. */
CC_INLINE int32_t cc_take_members(cc_scan *scan, const cc_hit *leader, cc_extent *mean)
{
    const int32_t score = cc_score(leader);
    uint64_t x = 0, y = 0, width = 0, height = 0;
    uint32_t votes = 0;
    int32_t members = 0;
    for (cc_hit *hit = scan->hits; hit != scan->hits + scan->hit_count; hit++) {
        if (cc_score(hit) >= 0 && cc_overlap(&hit->extent, &leader->extent, CC_OVERLAP)) {
            const int32_t shortfall = cc_floor_shift(cc_score(hit) - score, 1);
            const int32_t vote = cc_power_of_two(CC_FULL_VOTE, cc_max(shortfall, -2047));
            x += (uint32_t)(vote * hit->extent.centre[0]);
            y += (uint32_t)(vote * hit->extent.centre[1]);
            width += (uint32_t)(vote * hit->extent.sides[0]);
            height += (uint32_t)(vote * hit->extent.sides[1]);
            votes += (uint32_t)vote;
            members++;
            hit->second_score = CC_NO_SCORE;
        }
    }
    votes += votes == 0; /* which it never is, since a leader overlaps itself */
    mean->centre[0] = (int32_t)(x / votes);
    mean->centre[1] = (int32_t)(y / votes);
    mean->sides[0] = (int32_t)(width / votes);
    mean->sides[1] = (int32_t)(height / votes);
    return members;
}

CC_INLINE void cc_copy_details(const cc_scan *scan, cc_box *box, const cc_hit *leader)
{
    box->label = leader->label;
    box->id = box->leaf = box->view = box->yaw = box->pitch = box->roll = 0;
#if CC_HYBRID
    box->leaf = leader->leaf;
    box->view = cc_branches[leader->leaf].view;
#endif
#if CC_ANGLES
    box->yaw = leader->angles[0];
    box->pitch = leader->angles[1];
    box->roll = CC_ANGLES > 2 ? leader->angles[CC_ANGLES - 1] : 0;
#endif
#if CC_LANDMARKS
    for (int32_t i = 0; i < CC_LANDMARKS; i++) {
        box->landmarks[i][0] = leader->landmarks[i][0] + scan->left;
        box->landmarks[i][1] = leader->landmarks[i][1] + scan->top;
    }
#endif
    (void)scan;
}

/* Writes the boxes, the best first, and returns their number. */
CC_HELPER int32_t cc_suppress(cc_scan *scan, cc_box *boxes, int32_t capacity)
{
    for (int32_t count = 0;;) {
        const cc_hit *const leader = cc_best_hit(scan);
        if (leader == NULL || cc_score(leader) < scan->threshold) {
            return count;
        }
        cc_extent mean;
        const int32_t score = cc_score(leader), members = cc_take_members(scan, leader, &mean);
        int32_t corner[2], sides[2]; /* in pixels, cut to the region and never empty */
        for (int32_t axis = 0; axis < 2; axis++) {
            const int32_t half = mean.sides[axis] >> 1, limit = cc_region_side(scan, axis);
            const int32_t end = cc_round_shift(mean.centre[axis] + half, 4);
            corner[axis] = cc_clamp(cc_round_shift(mean.centre[axis] - half, 4), 0, limit - 1);
            sides[axis] = cc_clamp(end, corner[axis] + 1, limit) - corner[axis];
        }
        const int32_t longer = cc_max(sides[0], sides[1]);
        if (longer < scan->min_size || (scan->max_size != 0 && longer > scan->max_size)) {
            continue;
        }
        if (count == capacity) {
            scan->flags |= CC_BOXES_FULL;
            return count;
        }
        cc_box *const box = &boxes[count++];
        box->x = corner[0] + scan->left;
        box->y = corner[1] + scan->top;
        box->width = sides[0];
        box->height = sides[1];
        box->score = score;
        box->members = members;
        cc_copy_details(scan, box, leader);
    }
}
