/* One window through a few packed trees at once, level by level. A core that runs out of order can
 * then overlap their chains of loads, which it cannot see far enough to do for whole trees. */

#define CC_PARALLEL_TREES 8
#define CC_MIN_PARALLEL_TREES 5 /* fewer trees are quicker one by one */
#define CC_EACH_TREE(statement) \
    do { \
        int32_t i = 0; \
        CC_REPEAT(CC_PARALLEL_TREES, statement; i++); \
    } while (0)

typedef struct {
    const cc_cursor *cursors;
    cc_cursor seen[CC_PARALLEL_TREES]; /* by each lane */
    int32_t scale;
} cc_tree_inputs;

typedef struct {
    const uint8_t *at[CC_PARALLEL_TREES];
} cc_tree_lanes;

/* Returns whether the window can be taken this way. */
CC_INLINE int cc_load_inputs(cc_tree_inputs *inputs, const cc_window *w)
{
    inputs->cursors = w->cursors;
    inputs->scale = CC_SCALE(w->norm);
    return 1;
}

/* `bytes` is the first tree's, and its plane is the byte before. There are `left` trees, `size`
 * bytes apart. Spare lanes repeat earlier ones. */
CC_INLINE void cc_start_trees(
    cc_tree_lanes *lanes, cc_tree_inputs *inputs, const uint8_t *bytes, size_t size,
    int32_t left)
{
    if (left >= CC_PARALLEL_TREES) {
        CC_EACH_TREE(lanes->at[i] = bytes + (size_t)i * size);
    } else {
        CC_EACH_TREE(lanes->at[i] = bytes + (size_t)(i < left ? i : 0) * size);
    }
    CC_EACH_TREE(inputs->seen[i] = inputs->cursors[lanes->at[i][-1]]);
}

CC_INLINE const uint8_t *cc_test_tree(
    const uint8_t *at, cc_cursor *stored, int32_t a, int32_t b, int32_t threshold,
    int32_t height, const int32_t *scale)
{
    /* The registers are for the lanes' positions, and the tests are to stay in order. */
    __asm__ volatile("" : "+r"(at), "+m"(*stored));
    cc_cursor cursor = *stored;
    __asm__ volatile("" : "+r"(cursor.centre), "+r"(cursor.offsets));
    const int32_t difference = cc_difference(&cursor, at[a], at[b], 0);
    return cc_descend(at,
                      scale ? cc_add_scaled(difference, cc_signed_byte(at, threshold), *scale)
                            : difference - at[threshold],
                      height);
}

/* `a`, `b` and `threshold` say how far on the fields of this level lie. */
CC_INLINE void cc_test_trees(
    cc_tree_lanes *lanes, cc_tree_inputs *inputs, int32_t a, int32_t b, int32_t threshold,
    int32_t height, int normed)
{
    CC_EACH_TREE(lanes->at[i] = cc_test_tree(lanes->at[i], &inputs->seen[i], a, b, threshold,
                                             height, normed ? &inputs->scale : NULL));
}

/* The sum of one output of the leaves reached. */
CC_INLINE int32_t cc_sum_trees(const cc_tree_lanes *lanes, int32_t leaf, int32_t left)
{
    int32_t sum = 0;
    CC_EACH_TREE(sum += i == 0 || i < left ? cc_signed_byte(lanes->at[i], leaf) : 0);
    return sum;
}

/* Adds leaves to the score as far as the first node that rejects, and returns how many passed. */
CC_INLINE int32_t cc_score_trees(
    int32_t *score, const cc_tree_lanes *lanes, int32_t leaf, const int16_t *least,
    size_t size, int32_t left)
{
    const uint8_t *const leasts = (const uint8_t *)least;
    CC_EACH_TREE(
        if (i == left) { return i; }
        *score += cc_signed_byte(lanes->at[i], leaf);
        if (*score < *(const int16_t *)(const void *)(leasts + (size_t)i * size)) { return i; });
    return CC_PARALLEL_TREES;
}
