/* From hits to boxes. A hit with no better one near leads a group. The members are the hits near
 * it whose size is within 3/2 of its own, and the first of those decide the box and the pose. */

#define CC_MAX_SUM 4194303 /* 2 ** 22 - 1: times CC_SUPPORT, it still fits 32 bits */

/* The quantities that are voted on: x and y, width and height, then the angles. */
enum { CC_VOTE_CENTRE = 0, CC_VOTE_SIDE = 2, CC_VOTE_ANGLE = 4 };

typedef struct {
    /* The best first, each once for every window that it stands for. The last place is spare. */
    const cc_hit *voters[CC_VOTERS + 1];
    int32_t voter_count, members;
    int32_t others; /* the positive scores of all members but the leader */
} cc_group;

CC_HELPER int32_t cc_vote(const cc_hit *hit, int32_t quantity)
{
#if CC_ANGLES
    if (quantity >= CC_VOTE_ANGLE) {
        return hit->angles[quantity - CC_VOTE_ANGLE];
    }
#endif
    return quantity >= CC_VOTE_SIDE ? cc_hit_side(hit, quantity & 1) : cc_hit_centre(hit, quantity);
}

/* The voters' mean, or their lower median. */
CC_OUTLINE int32_t cc_consensus(const cc_group *group, int32_t quantity)
{
    const int32_t count = group->voter_count;
#if CC_MEDIAN
    int32_t median = INT32_MIN;
    for (int32_t i = 0; i < count; i++) {
        const int32_t vote = cc_vote(group->voters[i], quantity);
        int32_t lower = 0;
        for (int32_t j = 0; j < count; j++) {
            lower += cc_vote(group->voters[j], quantity) < vote;
        }
        median = lower <= (count - 1) / 2 ? cc_max(median, vote) : median;
    }
    return median;
#else
    cc_total total = 0;
    for (int32_t i = 0; i < count; i++) {
        total += cc_vote(group->voters[i], quantity);
    }
    return (int32_t)cc_floor_divide(total, count);
#endif
}

/* From `first` to before `end` are the hits whose centres are within `reach` rows of one. */
typedef struct {
    cc_hit *first, *end;
} cc_strip;

CC_OUTLINE void cc_find_strip(const cc_scan *scan, cc_hit *hit, int32_t reach, cc_strip *strip)
{
    const int32_t y = cc_hit_centre(hit, 1);
    cc_hit *first = hit, *end = hit;
    while (first != scan->hits && y - cc_hit_centre(first - 1, 1) <= reach) {
        first--;
    }
    while (end != scan->hits + scan->hit_count && cc_hit_centre(end, 1) - y <= reach) {
        end++;
    }
    strip->first = first;
    strip->end = end;
}

/* Each pair of near hits is counted once, by the taller or else the later of them. */
CC_INLINE void cc_count_better(const cc_scan *scan, cc_hit *hit)
{
    const int32_t height = cc_hit_side(hit, 1);
    /* No hit that is not taller is twice as wide, so most are ruled out by their columns alone. */
    const int32_t x = cc_hit_centre(hit, 0), across = 2 * cc_reach(cc_hit_side(hit, 0)) + 1;
    cc_strip strip;
    cc_find_strip(scan, hit, cc_reach(height), &strip);
    for (cc_hit *other = strip.first; other != strip.end; other++) {
        if (cc_abs(cc_hit_centre(other, 0) - x) <= across &&
            cc_hit_side(other, 1) < height + (other < hit) && cc_near(hit, other)) {
            cc_hit *const worse = cc_outranks(hit, other) ? other : hit;
            worse->better = (uint8_t)cc_min(worse->better + 1, CC_VOTERS);
        }
    }
}

CC_INLINE void cc_add_voter(cc_group *group, const cc_hit *hit)
{
    int32_t slot = group->voter_count;
    for (; slot > 0 && cc_outranks(hit, group->voters[slot - 1]); slot--) {
        group->voters[slot] = group->voters[slot - 1];
    }
    group->voters[slot] = hit;
    group->voter_count = cc_min(group->voter_count + 1, CC_VOTERS);
}

CC_INLINE void cc_collect_members(const cc_scan *scan, cc_hit *leader, cc_group *group)
{
    const int32_t width = cc_hit_side(leader, 0);
    cc_strip strip;
    cc_find_strip(scan, leader, 2 * cc_reach(cc_hit_side(leader, 1)) + 1, &strip);
    group->voter_count = group->members = 0;
    group->others = -cc_max(leader->score, 0);
    for (const cc_hit *hit = strip.first; hit != strip.end; hit++) {
        const int32_t other = cc_hit_side(hit, 0);
        if (2 * other <= 3 * width && 2 * width <= 3 * other && cc_near(leader, hit)) {
            group->members += hit->count;
            group->others = cc_min(group->others + hit->total, CC_MAX_SUM);
            for (int32_t vote = 0; hit->better < CC_VOTERS && vote < hit->count; vote++) {
                cc_add_voter(group, hit);
            }
        }
    }
}

/* Returns whether the group makes a box that the caller asked for. */
CC_INLINE int cc_make_box(const cc_scan *scan, cc_group *group, cc_box *box)
{
    const cc_hit *const leader = group->voters[0];
    box->score = CC_MEDIAN ? group->members : leader->score + (group->others * CC_SUPPORT >> 8);
    if (group->members < CC_LEAST_MEMBERS || box->score < scan->threshold) {
        return 0;
    }
    const int32_t width = cc_consensus(group, CC_VOTE_SIDE);
    const int32_t height = cc_consensus(group, CC_VOTE_SIDE + 1);
    /* A pixel's centre lies half a pixel past its index. */
    const int32_t x = 2 * cc_consensus(group, CC_VOTE_CENTRE) + 32 - width;
    const int32_t y = 2 * cc_consensus(group, CC_VOTE_CENTRE + 1) + 32 - height;
    box->x = scan->left + cc_floor_shift(x, 5);
    box->y = scan->top + cc_floor_shift(y, 5);
    box->width = (width + 8) >> 4;
    box->height = (height + 8) >> 4;
    box->members = group->members;
    box->id = 0;
    box->leaf = leader->branch;
    box->label = (int32_t)(leader - scan->hits); /* until the boxes are ranked */
    box->view = cc_branches[leader->branch].view;
#if CC_ANGLES
    for (int32_t i = 0; i < group->voter_count; i++) {
        group->voters[i] = cc_pose_source(scan, group->voters[i]);
    }
#endif
    box->yaw = CC_ANGLES ? cc_consensus(group, CC_VOTE_ANGLE) : 0;
    box->pitch = CC_ANGLES ? cc_consensus(group, CC_VOTE_ANGLE + 1) : 0;
    box->roll = CC_ANGLES ? cc_consensus(group, CC_VOTE_ANGLE + 2) : 0;
    const int32_t longer = cc_max(box->width, box->height);
    return longer >= scan->min_size && (scan->max_size == 0 || longer <= scan->max_size);
}

/* Writes the best boxes, the best first. Returns how many. */
CC_OUTLINE int32_t cc_group_hits(cc_scan *scan, cc_box *boxes, int32_t capacity)
{
    cc_hit *const end = scan->hits + scan->hit_count;
    int32_t count = 0;
    if (scan->grain != 0) {
        cc_set_grain(scan, 0);
    }
    for (cc_hit *hit = scan->hits; hit != end; hit++) {
        cc_count_better(scan, hit);
    }
    for (cc_hit *hit = scan->hits; hit != end; hit++) {
        cc_group group;
        cc_box box;
        if (hit->better == 0) {
            cc_collect_members(scan, hit, &group);
            if (cc_make_box(scan, &group, &box)) {
                count = cc_offer_box(scan, &box, boxes, count, capacity);
            }
        }
    }
    cc_sort_boxes(scan, boxes, count);
    return count;
}
