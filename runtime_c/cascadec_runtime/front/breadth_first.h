/* The first nodes, breadth first, written once over the lanes of a gather_*.h. */

/* A tree's tests are in heap order from node 1, and its leaves follow on from them. */
typedef struct {
    uint16_t first;  /* of its 2 << depth `values`: thresholds, then leaves */
    int16_t least;   /* lower than any score if the tree does not end its node */
    uint8_t depth, plane, step;
} cc_front_tree;

/* One root at one size. */
typedef struct {
    const cc_front_tree *trees;
    const int16_t *values;
    const int16_t *offsets; /* indexed as `values`: each test's first pixel, then its second */
    int16_t lowest[CC_PLANES]; /* what `offsets` are measured from, relative to the centre */
    uint8_t tree_count, branch, roll;
} cc_front;

/* The windows that are still alive. Lanes past `count` hold valid places that mean nothing. */
typedef struct {
    cc_entry places[CC_SLICE + CC_GATHER_LANES]; /* x, from `origin` */
    cc_entry scores[CC_SLICE + CC_GATHER_LANES];
    int32_t origin, count;
} cc_crowd;

#define CC_DESCEND(level)                                                                         \
    if (depth > level) {                                                                          \
        const cc_ints a = cc_pixels(row, at, cc_lookup(offsets, node, level));                    \
        const cc_ints b = cc_pixels(row, at, cc_lookup(seconds, node, level));                    \
        node = cc_child(node, a, b, cc_lookup(values, node, level));                              \
    }

CC_INLINE void cc_thin(cc_scan *scan, cc_crowd *crowd, const cc_front *front,
                       const cc_front_tree *tree, int32_t depth)
{
    const int32_t up = cc_planes[tree->plane].up, count = crowd->count, least = tree->least;
    const int32_t phase = crowd->origin & ((1 << up) - 1);
    const uint8_t *const row =
        cc_origin(&scan->levels[scan->octave], tree->plane) +
        ((crowd->origin >> up) * CC_PITCH + (scan->y >> up) + front->lowest[tree->plane]);
    const int16_t *const values = front->values + tree->first;
    const int16_t *const offsets = front->offsets + tree->first;
    const int16_t *const seconds = offsets + (1 << depth);
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i += CC_GATHER_LANES) {
        const cc_ints place = cc_entries(crowd->places + i), at = cc_columns(place, phase, up);
        cc_ints node = cc_root();
        CC_DESCEND(0) CC_DESCEND(1) CC_DESCEND(2) CC_DESCEND(3)
        CC_DESCEND(4) CC_DESCEND(5) CC_DESCEND(6) CC_DESCEND(7)
        const cc_ints score = cc_entries(crowd->scores + i) + cc_lookup(values, node, depth);
#if CC_TRACING
        for (int32_t lane = 0; lane < cc_min(CC_GATHER_LANES, count - i); lane++) {
            if (cc_lane(score, lane) < least) {
                cc_trace_anchor(scan, crowd->origin + cc_lane(place, lane), cc_lane(score, lane),
                                front->branch, front->roll, tree->step);
            }
        }
#endif
        kept += cc_keep(crowd->places + kept, crowd->scores + kept, place, score, least, count - i);
    }
    crowd->count = kept;
}

/* Leaves in `crowd` the anchors from x to before `end` that pass, with their scores. */
CC_OUTLINE void cc_run_front(cc_scan *scan, cc_crowd *crowd, const cc_front *front, int32_t x,
                             int32_t end)
{
    const int32_t step = cc_sweeps[scan->sweep].step;
    crowd->origin = x;
    crowd->count = cc_anchor_count(scan, x, end);
    for (int32_t i = 0; i < crowd->count; i += CC_GATHER_LANES) {
        cc_enlist(crowd->places + i, crowd->scores + i, i * step, step, crowd->count - i);
    }
    for (const cc_front_tree *tree = front->trees;
         tree != front->trees + front->tree_count && crowd->count != 0; tree++) {
#define CC_AT_DEPTH(n)                                                                            \
    if ((CC_FRONT_DEPTHS >> n & 1) && tree->depth == n) {                                         \
        cc_thin(scan, crowd, front, tree, n);                                                     \
        continue;                                                                                 \
    }
        CC_AT_DEPTH(1) CC_AT_DEPTH(2) CC_AT_DEPTH(3) CC_AT_DEPTH(4)
        CC_AT_DEPTH(5) CC_AT_DEPTH(6) CC_AT_DEPTH(7) CC_AT_DEPTH(8)
    }
}
