/* From hits to boxes. A hit with no better one near leads a group. The members are the hits near
 * it whose size is within 3/2 of its own, and the first of those decide the box and the pose. */

#define CC_MAX_SUM 4194303

enum { CC_VOTE_CENTRE = 0, CC_VOTE_SIDE = 2, CC_VOTE_ANGLE = 4 };

typedef struct {
    uint16_t voters[CC_VOTERS];
    int32_t voter_count, members;
    int32_t others; /* the positive scores of all members but the first */
} cc_group;

CC_HELPER int32_t cc_vote(const cc_hit *hit, int32_t question)
{
#if CC_ANGLES
    if (question >= CC_VOTE_ANGLE) {
        return hit->angles[question - CC_VOTE_ANGLE];
    }
#endif
    return question >= CC_VOTE_SIDE ? cc_hit_side(hit, question & 1) : cc_hit_centre(hit, question);
}

/* The voters' mean, or their lower median. */
CC_OUTLINE int32_t cc_agree(const cc_hit *hits, const cc_group *group, int32_t question)
{
    const int32_t count = group->voter_count;
#if CC_MEDIAN
    int32_t median = INT32_MIN;
    for (int32_t i = 0; i < count; i++) {
        const int32_t vote = cc_vote(&hits[group->voters[i]], question);
        int32_t lower = 0;
        for (int32_t j = 0; j < count; j++) {
            lower += cc_vote(&hits[group->voters[j]], question) < vote;
        }
        median = lower <= (count - 1) / 2 ? cc_max(median, vote) : median;
    }
    return median;
#else
    cc_total total = 0;
    for (int32_t i = 0; i < count; i++) {
        total += cc_vote(&hits[group->voters[i]], question);
    }
    return (int32_t)cc_floor_divide(total, count);
#endif
}

/* No hit before a leader is near it, so the leader is its group's first member and voter. */
CC_OUTLINE void cc_gather(const cc_scan *scan, int32_t first, cc_group *group)
{
    const cc_hit *const leader = &scan->hits[first];
    const int32_t width = cc_hit_side(leader, 0);
    group->voters[0] = (uint16_t)first;
    group->voter_count = group->members = 1;
    group->others = 0;
    for (int32_t i = first + 1; i < scan->hit_count; i++) {
        const cc_hit *const hit = &scan->hits[i];
        const int32_t other = cc_hit_side(hit, 0);
        if (cc_near(leader, hit) && 2 * other <= 3 * width && 2 * width <= 3 * other) {
            group->members++;
            group->others = cc_min(group->others + cc_max(hit->score, 0), CC_MAX_SUM);
            if (group->voter_count < CC_VOTERS && hit->better < CC_VOTERS) {
                group->voters[group->voter_count++] = (uint16_t)i;
            }
        }
    }
}

/* Returns whether the group makes a box that the caller asked for. */
CC_INLINE int cc_make_box(const cc_scan *scan, const cc_group *group, cc_box *box)
{
    const cc_hit *const hits = scan->hits, *const leader = &hits[group->voters[0]];
    box->score = CC_MEDIAN ? group->members : leader->score + (group->others * CC_SUPPORT >> 8);
    if (group->members < CC_LEAST_MEMBERS || box->score < scan->threshold) {
        return 0;
    }
    const int32_t width = cc_agree(hits, group, CC_VOTE_SIDE);
    const int32_t height = cc_agree(hits, group, CC_VOTE_SIDE + 1);
    /* A pixel's centre lies half a pixel past its index. */
    const int32_t x = 2 * cc_agree(hits, group, CC_VOTE_CENTRE) + 32 - width;
    const int32_t y = 2 * cc_agree(hits, group, CC_VOTE_CENTRE + 1) + 32 - height;
    box->x = scan->left + cc_floor_shift(x, 5);
    box->y = scan->top + cc_floor_shift(y, 5);
    box->width = (width + 8) >> 4;
    box->height = (height + 8) >> 4;
    box->members = group->members;
    box->leaf = leader->branch;
    box->label = cc_leaves[leader->branch].label;
    box->view = cc_leaves[leader->branch].view;
    box->yaw = CC_ANGLES ? cc_agree(hits, group, CC_VOTE_ANGLE) : 0;
    box->pitch = CC_ANGLES ? cc_agree(hits, group, CC_VOTE_ANGLE + 1) : 0;
    box->roll = CC_ANGLES ? cc_agree(hits, group, CC_VOTE_ANGLE + 2) : 0;
    const int32_t longer = cc_max(box->width, box->height);
    return longer >= scan->min_size && (scan->max_size == 0 || longer <= scan->max_size);
}

CC_OUTLINE void cc_copy_box(cc_box *to, const cc_box *from)
{
    to->x = from->x;
    to->y = from->y;
    to->width = from->width;
    to->height = from->height;
    to->score = from->score;
    to->members = from->members;
    to->leaf = from->leaf;
    to->label = from->label;
    to->view = from->view;
    to->yaw = from->yaw;
    to->pitch = from->pitch;
    to->roll = from->roll;
}

/* Writes the best boxes by falling score, then by their leaders' rank. Returns how many. */
CC_OUTLINE int32_t cc_group_hits(cc_scan *scan, cc_box *boxes, int32_t capacity)
{
    int32_t count = 0;
    for (int32_t i = 0; i < scan->hit_count; i++) {
        scan->hits[i].better = (uint8_t)cc_count_better(scan->hits, &scan->hits[i]);
    }
    for (int32_t i = 0; i < scan->hit_count; i++) {
        cc_group group;
        cc_box box;
        int32_t slot = count;
        if (scan->hits[i].better != 0) {
            continue;
        }
        cc_gather(scan, i, &group);
        if (!cc_make_box(scan, &group, &box)) {
            continue;
        }
        if (count < capacity) {
            count++;
        } else {
            scan->flags |= CC_BOXES_FULL;
            if (slot == 0 || boxes[--slot].score >= box.score) {
                continue;
            }
        }
        for (; slot > 0 && boxes[slot - 1].score < box.score; slot--) {
            cc_copy_box(&boxes[slot], &boxes[slot - 1]);
        }
        cc_copy_box(&boxes[slot], &box);
    }
    return count;
}
