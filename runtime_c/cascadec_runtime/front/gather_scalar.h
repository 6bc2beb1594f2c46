/* One lane. On a core that predicts branches, having none to mispredict is what pays. */

#define CC_GATHER_LANES 1

typedef int32_t cc_entry; /* one lane in memory */
typedef intptr_t cc_ints;

CC_INLINE cc_ints cc_entries(const cc_entry *entries)
{
    return *entries;
}

CC_INLINE int32_t cc_lane(cc_ints values, int32_t lane)
{
    (void)lane;
    return (int32_t)values;
}

/* Places first, first + step and so on, with scores of 0. Lanes from `count` on get place 0. */
CC_INLINE void cc_enlist(cc_entry *places, cc_entry *scores, int32_t first, int32_t step,
                         int32_t count)
{
    (void)step, (void)count;
    *places = first;
    *scores = 0;
}

/* Where the places' columns begin in a band `up` octaves higher. */
CC_INLINE cc_ints cc_columns(cc_ints places, int32_t phase, int32_t up)
{
    return ((places + phase) >> up) * CC_PITCH;
}

CC_INLINE cc_ints cc_root(void)
{
    return 1;
}

/* table[node], for nodes `level` levels below the root. */
CC_INLINE cc_ints cc_lookup(const int16_t *table, cc_ints node, int32_t level)
{
    (void)level;
    return table[node];
}

CC_INLINE cc_ints cc_pixels(const uint8_t *row, cc_ints columns, cc_ints offsets)
{
    return (row + columns)[offsets];
}

CC_INLINE cc_ints cc_child(cc_ints node, cc_ints a, cc_ints b, cc_ints threshold)
{
    return node + node + ((uintptr_t)a >= (uintptr_t)(b + threshold));
}

/* Stores those of the first `count` lanes whose score is at least `least`, and returns how many.
 * It may write all the lanes. */
CC_INLINE int32_t cc_keep(cc_entry *places, cc_entry *scores, cc_ints place, cc_ints score,
                          int32_t least, int32_t count)
{
    (void)count;
    *places = (cc_entry)place;
    *scores = (cc_entry)score;
    return score >= least;
}
