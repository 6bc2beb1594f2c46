/* The first nodes, breadth first, written once over the lanes of a gather_*.h. */

/* A tree with n leaves is four rows of n numbers: its tests' first pixels, their second pixels, their
 * thresholds, and its leaves. Tests are in heap order from node 1, the odd child for "less". */
typedef struct {
    uint16_t first; /* where it starts in its table */
    int16_t least;  /* lower than any score if no window can leave here */
    uint8_t depth, plane, step;
} cc_front_tree;

/* One root at one size. */
typedef struct {
    const cc_front_tree *trees;
    const int16_t *table;
    int16_t lowest[CC_PLANES]; /* what the table's offsets are measured from, past the centre */
    uint8_t tree_count, branch, roll;
} cc_front;

/* The windows that are still alive. Lanes past `count` hold valid places that mean nothing. */
typedef struct {
    int16_t places[CC_SLICE + CC_GATHER_LANES]; /* x, from `origin` */
    int16_t scores[CC_SLICE + CC_GATHER_LANES];
    int32_t origin;
    size_t count;
} cc_crowd;

#define CC_DESCEND(level)                                                                         \
    if (depth > level) {                                                                          \
        cc_descend_lanes(&nodes, row, &columns, table, (size_t)1 << depth, level == 0);           \
    }

CC_INLINE size_t cc_thin(cc_scan *scan, cc_crowd *crowd, size_t count, const cc_front *front,
                         const cc_front_tree *tree, uintptr_t row, int32_t depth)
{
    const int32_t up = cc_planes[tree->plane].up, least = tree->least;
    const int16_t *table = front->table + tree->first;
    size_t kept = 0, i = 0;
    (void)scan;
    do {
        cc_ints columns, nodes;
        CC_PIN(table);
        cc_columns(&columns, row, crowd->places + i, up);
        CC_DESCEND(0) CC_DESCEND(1) CC_DESCEND(2) CC_DESCEND(3)
        CC_DESCEND(4) CC_DESCEND(5) CC_DESCEND(6) CC_DESCEND(7)
        const cc_shorts score = cc_add_leaves(crowd->scores + i, table + (2 << depth), &nodes);
#if CC_TRACING
        for (int32_t lane = 0; lane < cc_min(CC_GATHER_LANES, (int32_t)(count - i)); lane++) {
            if (score[lane] < least) {
                cc_trace_anchor(scan, crowd->origin + (crowd->places + i)[lane], score[lane],
                                front->branch, front->roll, tree->step);
            }
        }
#endif
        kept = cc_keep(crowd->places, crowd->scores, kept, i, score, least, count - i);
        i += CC_GATHER_LANES;
    } while (i < count);
    return kept;
}

/* Leaves in `crowd` the anchors from x to before `end` that pass, with their scores. */
CC_OUTLINE void cc_run_front(cc_scan *scan, cc_crowd *crowd, const cc_front *front, int32_t x,
                             int32_t end)
{
    const int32_t step = cc_sweeps[scan->sweep].step, anchors = cc_anchor_count(scan, x, end);
    const int32_t origin = x >> CC_MAX_UP << CC_MAX_UP;
    const cc_front_tree *tree = front->trees, *const last = tree + front->tree_count - 1;
    uintptr_t rows[CC_PLANES];
    size_t count = (size_t)anchors;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const int32_t column = origin >> cc_planes[plane].up;
        rows[plane] = cc_anchor_row(scan, plane, column * CC_PITCH + front->lowest[plane]);
    }
    for (int32_t i = 0; i < anchors; i += CC_GATHER_LANES) {
        cc_enlist(crowd->places + i, crowd->scores + i, x - origin + i * step, step, anchors - i);
    }
    crowd->origin = origin;
    do {
#define CC_AT_DEPTH(n)                                                                            \
    if ((CC_FRONT_DEPTHS >> n & 1) && (tree->depth == n || CC_FRONT_DEPTHS >> n == 1)) {          \
        count = cc_thin(scan, crowd, count, front, tree, rows[tree->plane], n);                   \
        continue;                                                                                 \
    }
        CC_AT_DEPTH(1) CC_AT_DEPTH(2) CC_AT_DEPTH(3) CC_AT_DEPTH(4)
        CC_AT_DEPTH(5) CC_AT_DEPTH(6) CC_AT_DEPTH(7) CC_AT_DEPTH(8)
    } while (count != 0 && tree++ != last);
    crowd->count = count;
}
