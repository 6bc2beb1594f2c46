/* The arithmetic of boxes. */

#define CC_LEAST_SIDE 32 /* in 16ths of a pixel */
#define CC_MOST_SIDE (INT32_C(1) << 19)
#define CC_MOST_OUTPUT 2047

/* `value` times 2 to the 256ths in `exponent`, by a parabola. */
CC_HELPER int32_t cc_power_of_two(int32_t value, int32_t exponent)
{
    const int32_t whole = cc_floor_shift(exponent, 8), fraction = exponent - 256 * whole;
    return value * (1024 + (fraction * (672 + (fraction * 352 >> 8)) >> 8)) >> (10 - whole);
}

/* An output of 1024 moves a point by one side of the box. */
CC_INLINE int32_t cc_moved(const cc_extent *box, int32_t axis, int32_t output)
{
    const int32_t move = box->sides[axis] * cc_clamp(output, -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    return box->centre[axis] + cc_floor_shift(move, 10);
}

CC_INLINE int32_t cc_region_side(const cc_scan *scan, int32_t axis)
{
    return axis == 0 ? scan->width : scan->height;
}

/* By a network's first four outputs. `to` may be `from`. */
CC_OUTLINE void cc_adjust(
    const cc_scan *scan, cc_extent *to, const cc_extent *from, const int16_t *outputs)
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t stretch = cc_clamp(outputs[2 + axis], -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
        const int32_t side = cc_power_of_two(from->sides[axis], cc_floor_shift(stretch, 1));
        const int32_t centre = cc_moved(from, axis, outputs[axis]);
        to->centre[axis] = cc_clamp(centre, 0, 16 * cc_region_side(scan, axis));
        to->sides[axis] = cc_clamp(side, CC_LEAST_SIDE, CC_MOST_SIDE);
    }
}

/* Whether the intersection over the union is at least so many 256ths. */
CC_OUTLINE int cc_overlap(const cc_extent *a, const cc_extent *b, int32_t least)
{
    int32_t shared[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t reach = (a->sides[axis] + b->sides[axis]) >> 1;
        shared[axis] = cc_min(reach - cc_abs(a->centre[axis] - b->centre[axis]),
                              cc_min(a->sides[axis], b->sides[axis]));
        if (shared[axis] <= 0) {
            return 0;
        }
    }
    return (int64_t)((256 + least) * shared[0]) * shared[1] >=
           (int64_t)(least * a->sides[0]) * a->sides[1] + (int64_t)(least * b->sides[0]) * b->sides[1];
}

#define CC_NO_SCORE INT16_MIN /* as a hit's second, it makes the sum negative */

CC_INLINE int32_t cc_score(const cc_hit *hit)
{
    return hit->first_score + hit->second_score;
}

/* Assigning a struct may call memcpy. */
CC_INLINE void cc_copy_extent(cc_extent *to, const cc_extent *from)
{
    to->centre[0] = from->centre[0];
    to->centre[1] = from->centre[1];
    to->sides[0] = from->sides[0];
    to->sides[1] = from->sides[1];
}
