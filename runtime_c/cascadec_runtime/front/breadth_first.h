/* The first nodes, breadth first: all the windows of a slice go through one tree before the next,
 * in lanes and without branches. The results are those of the unrolled form. */

#if defined(CC_HELIUM)
#include "gather_helium.h"
#elif defined(CC_OUT_OF_ORDER)
#include "gather_registers.h"
#endif

/* A tree with n leaves is four rows of n numbers: its tests' first pixels, their second pixels,
 * their thresholds, and its leaves. Tests are in heap order from node 1, the odd child for "less".
 * After a contrast, thresholds are times 256.
 * A contrast of 2 ** bits cells is bits, gain and floor, and then each cell's plane and offset. */
typedef struct {
    uint16_t first; /* where it starts in its table */
    int16_t least;  /* lower than any score if no window can leave here */
    uint8_t shape;  /* a tree's depth, plus 8 after a contrast; or 0 for a contrast */
    uint8_t plane, step;
} cc_front_part;

/* One root at one size. */
typedef struct {
    const cc_front_part *parts;
    const int16_t *table;
    int16_t lowest[CC_PLANES]; /* what the table's offsets are measured from, past the centre */
    uint8_t part_count, branch, roll;
} cc_front;

/* The windows that are still alive. Lanes past `count` hold valid places that mean nothing. */
typedef struct {
    int16_t places[CC_SLICE + CC_GATHER_LANES]; /* x, from `origin` */
    int16_t scores[CC_SLICE + CC_GATHER_LANES];
    int16_t scales[CC_FRONT_SHAPES & 1 ? CC_SLICE + CC_GATHER_LANES : 1]; /* minus the norms */
    int32_t origin;
    size_t count;
} cc_survivors;

CC_INLINE void cc_contrast_lanes(
    cc_survivors *survivors, size_t count, const int16_t *table,
    const uintptr_t rows[CC_PLANES])
{
    const int32_t bits = table[0], gain = table[1], least = table[2];
    for (size_t i = 0; i < count; i += CC_GATHER_LANES) {
        const int16_t *cell = table + 3;
        cc_shorts pixels[CC_FRONT_CELLS], total = {0, 0, 0, 0, 0, 0, 0, 0}, distance = total;
        for (int32_t n = 0; n < 1 << bits;) {
            const int32_t plane = cell[0];
            cc_ints columns;
            cc_columns(&columns, rows[plane], survivors->places + i, cc_planes[plane].up);
            do {
                total += pixels[n] = cc_pixels_at(rows[plane], &columns, cell[1]);
                cell += 2;
            } while (++n < 1 << bits && cell[0] == plane);
        }
        const cc_shorts mean = total >> bits;
        for (int32_t n = 0; n < 1 << bits; n++) {
            distance += cc_abs_difference(pixels[n], mean);
        }
        int16_t *const scales = survivors->scales + i;
        size_t lane = 0;
        CC_REPEAT(8, scales[lane] = (int16_t)(-least - (distance[lane] * gain >> 8)); lane++);
    }
}

#define CC_DESCEND(level) \
    if (depth > (level)) { \
        cc_descend_lanes(&nodes, row, &columns, table, (size_t)1 << depth, (level) == 0, \
                         normed ? survivors->scales + i : NULL); \
    }

/* Takes the survivors through a tree. Returns how many windows are left. */
CC_INLINE size_t cc_apply_tree(
    cc_scan *scan, cc_survivors *survivors, size_t count, const cc_front *front,
    const cc_front_part *tree, uintptr_t row, int32_t depth, int normed)
{
    const int32_t up = cc_planes[tree->plane].up, least = tree->least;
    const int16_t *table = front->table + tree->first;
    size_t kept = 0, i = 0;
    (void)scan;
    do {
        cc_ints columns, nodes;
        CC_PIN(table);
        cc_columns(&columns, row, survivors->places + i, up);
        CC_DESCEND(0) CC_DESCEND(1) CC_DESCEND(2) CC_DESCEND(3)
        CC_DESCEND(4) CC_DESCEND(5) CC_DESCEND(6) CC_DESCEND(7)
        const cc_shorts score = cc_add_leaves(survivors->scores + i, table + (2 << depth), &nodes);
#if CC_TRACING
        for (int32_t lane = 0; lane < cc_min(CC_GATHER_LANES, (int32_t)(count - i)); lane++) {
            if (score[lane] < least) {
                const int32_t x = survivors->origin + (survivors->places + i)[lane];
                const int32_t norm = normed ? -(survivors->scales + i)[lane] : CC_PLAIN_NORM;
                cc_trace_anchor(scan, x, score[lane], norm, front->branch, front->roll, tree->step);
            }
        }
#endif
        cc_shorts order;
        const size_t passed = cc_choose(&order, score, least, count - i);
        cc_put_chosen(survivors->scores + kept, score, order, survivors->scores + i);
        cc_move_chosen(survivors->places + kept, survivors->places + i, order);
        if (normed) {
            cc_move_chosen(survivors->scales + kept, survivors->scales + i, order);
        }
        kept += passed;
        i += CC_GATHER_LANES;
    } while (i < count);
    return kept;
}
#undef CC_DESCEND

/* Leaves in `survivors` the anchors from x to before `end` that pass, with their scores. */
CC_OUTLINE void cc_run_front(
    cc_scan *scan, cc_survivors *survivors, const cc_front *front, int32_t x, int32_t end)
{
    const int32_t step = cc_sweeps[scan->sweep].step, anchors = cc_anchor_count(scan, x, end);
    const int32_t origin = x >> CC_MAX_UP << CC_MAX_UP;
    const cc_front_part *part = front->parts, *const last = part + front->part_count - 1;
    uintptr_t rows[CC_PLANES];
    size_t count = (size_t)anchors;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const int32_t column = origin >> cc_planes[plane].up;
        rows[plane] = cc_anchor_row(scan, plane, column * CC_PITCH + front->lowest[plane]);
    }
    for (int32_t i = 0; i < anchors; i += CC_GATHER_LANES) {
        cc_start_lanes(survivors->places + i, survivors->scores + i, x - origin + i * step, step,
                       anchors - i);
    }
    survivors->origin = origin;
    do {
#define CC_IS_SHAPE(n) \
    ((CC_FRONT_SHAPES >> (n) & 1) && (CC_FRONT_SHAPES >> (n) == 1 || part->shape == (n)))
#define CC_TREE(n, normed) \
    if (CC_IS_SHAPE((n) + 8 * (normed))) { \
        count = cc_apply_tree(scan, survivors, count, front, part, rows[part->plane], n, normed); \
        continue; \
    }
#define CC_TREES(normed) \
    CC_TREE(1, normed) CC_TREE(2, normed) CC_TREE(3, normed) CC_TREE(4, normed) \
    CC_TREE(5, normed) CC_TREE(6, normed) CC_TREE(7, normed) CC_TREE(8, normed)
        if (CC_IS_SHAPE(0)) {
            cc_contrast_lanes(survivors, count, front->table + part->first, rows);
            continue;
        }
        CC_TREES(0)
        CC_TREES(1)
    } while (count != 0 && part++ != last);
    survivors->count = count;
#undef CC_TREES
#undef CC_TREE
#undef CC_IS_SHAPE
}
