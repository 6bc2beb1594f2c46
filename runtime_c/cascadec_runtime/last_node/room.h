/* Room for hits. Which are kept does not depend on the order in which they come. */

#define CC_KNOWN_PLACE UINT32_C(0xFFFFFF00) /* plus its slot, as the place of a known object's hit */

/* A hybrid's hits are judged before they are kept, and those of a dense root only after. */
CC_INLINE int32_t cc_rank(const cc_hit *hit)
{
    return CC_HYBRID ? cc_score(hit) : hit->place >= CC_KNOWN_PLACE ? INT32_MAX : hit->first_score;
}

CC_INLINE int cc_outranks(int32_t score, uint32_t place, int32_t other_score, uint32_t other_place)
{
    return score != other_score ? score > other_score : place < other_place;
}

/* Room for a hit, or NULL. Once there is none to spare, the best are kept. */
CC_INLINE cc_hit *cc_room_for(cc_scan *scan, int32_t score, uint32_t place)
{
    cc_hit *const hits = scan->hits;
    if (scan->hit_count < scan->hit_capacity) {
        return &hits[scan->hit_count++];
    }
    scan->flags |= CC_HITS_FULL;
    if (scan->worst < 0) {
        scan->worst = 0;
        for (int32_t i = 1; i < scan->hit_count; i++) {
            const cc_hit *const worst = &hits[scan->worst];
            if (cc_outranks(cc_rank(worst), worst->place, cc_rank(&hits[i]), hits[i].place)) {
                scan->worst = i;
            }
        }
    }
    cc_hit *const worst = &hits[scan->worst];
    if (!cc_outranks(score, place, cc_rank(worst), worst->place)) {
        return NULL;
    }
    scan->worst = -1;
    return worst;
}
