/* One window through a few packed trees at once, level by level. A core that runs out of order can
 * then overlap their chains of loads, which it cannot see far enough to do for whole trees. */

#define CC_FEWEST_ABREAST 5
#define CC_EACH_WALKER(statement)                                                                 \
    do {                                                                                          \
        int32_t i = 0;                                                                            \
        CC_REPEAT(CC_TREES_ABREAST, statement; i++);                                              \
    } while (0)

typedef struct {
    const cc_view *views;
    cc_view seen[CC_TREES_ABREAST]; /* by each walker */
    int32_t scale;
} cc_abreast;

typedef struct {
    const uint8_t *at[CC_TREES_ABREAST];
} cc_walkers;

/* Returns whether the window can be taken this way. */
CC_INLINE int cc_line_up(cc_abreast *lanes, const cc_window *w)
{
    lanes->views = w->views;
    lanes->scale = CC_SCALE(w->norm);
    return 1;
}

/* `bytes` is the first tree's, and its plane is the byte before. There are `left` trees, `size`
 * bytes apart. Spare lanes repeat earlier ones. */
CC_INLINE void cc_set_off(cc_walkers *walkers, cc_abreast *lanes, const uint8_t *bytes,
                          size_t size, int32_t left)
{
    if (left >= CC_TREES_ABREAST) {
        CC_EACH_WALKER(walkers->at[i] = bytes + (size_t)i * size);
    } else {
        CC_EACH_WALKER(walkers->at[i] = bytes + (size_t)(i < left ? i : 0) * size);
    }
    CC_EACH_WALKER(lanes->seen[i] = lanes->views[walkers->at[i][-1]]);
}

CC_INLINE const uint8_t *cc_test_walker(const uint8_t *at, cc_view *stored, int32_t a, int32_t b,
                                        int32_t threshold, int32_t height, const int32_t *scale)
{
    /* The registers are for the walkers' places, and the tests are to stay in order. */
    __asm__ volatile("" : "+r"(at), "+m"(*stored));
    cc_view view = *stored;
    __asm__ volatile("" : "+r"(view.centre), "+r"(view.offsets));
    const int32_t difference = cc_difference(&view, at[a], at[b], 0);
    return cc_descend(at,
                      scale ? cc_add_scaled(difference, cc_signed_byte(at, threshold), *scale)
                            : difference - at[threshold],
                      height);
}

/* `a`, `b` and `threshold` say how far on the fields of this level lie. */
CC_INLINE void cc_test_abreast(cc_walkers *walkers, cc_abreast *lanes, int32_t a, int32_t b,
                               int32_t threshold, int32_t height, int normed)
{
    CC_EACH_WALKER(walkers->at[i] = cc_test_walker(walkers->at[i], &lanes->seen[i], a, b, threshold,
                                                   height, normed ? &lanes->scale : NULL));
}

/* The sum of one output of the leaves reached. */
CC_INLINE int32_t cc_sum_abreast(const cc_walkers *walkers, int32_t leaf, int32_t left)
{
    int32_t sum = 0;
    CC_EACH_WALKER(sum += i == 0 || i < left ? cc_signed_byte(walkers->at[i], leaf) : 0);
    return sum;
}

/* Adds leaves to the score as far as the first node that rejects, and returns how many passed. */
CC_INLINE int32_t cc_add_abreast(int32_t *score, const cc_walkers *walkers, int32_t leaf,
                                 const int16_t *least, size_t size, int32_t left)
{
    const uint8_t *const leasts = (const uint8_t *)least;
    CC_EACH_WALKER(
        if (i == left) { return i; }
        *score += cc_signed_byte(walkers->at[i], leaf);
        if (*score < *(const int16_t *)(const void *)(leasts + (size_t)i * size)) { return i; });
    return CC_TREES_ABREAST;
}
