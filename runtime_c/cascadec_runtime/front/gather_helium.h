/* Eight lanes of 16 bits in a Helium vector. */

#define CC_GATHER_LANES 8

typedef uint16x8_t cc_ints;
typedef int16x8_t cc_shorts;

CC_INLINE cc_ints cc_entries(const int16_t *entries)
{
    return vldrhq_u16((const uint16_t *)entries);
}

CC_INLINE cc_ints cc_lookup(const int16_t *table, cc_ints indices)
{
    return vldrhq_gather_shifted_offset_u16((const uint16_t *)table, indices);
}

/* Places first, first + step and so on, with scores of 0. Lanes from `count` on repeat others. */
CC_INLINE void cc_start_lanes(
    int16_t *places, int16_t *scores, int32_t first, int32_t step, int32_t count)
{
    const cc_ints lanes = viwdupq_n_u16(0, (uint32_t)count, 1);
    const cc_ints firsts = vdupq_n_u16((uint16_t)first);
    vstrhq_u16((uint16_t *)places, vmlaq_n_u16(firsts, lanes, (uint16_t)step));
    vstrhq_s16(scores, vdupq_n_s16(0));
}

/* Where the places lie in a band `up` octaves higher. */
CC_INLINE void cc_columns(cc_ints *columns, uintptr_t row, const int16_t *places, int32_t up)
{
    (void)row;
    *columns = vmulq_n_u16(vshlq_r_u16(cc_entries(places), -up), CC_PITCH);
}

CC_INLINE cc_shorts cc_pixels_at(uintptr_t row, const cc_ints *columns, int32_t offset)
{
    const uint8_t *const first = (const uint8_t *)(row + (uintptr_t)offset);
    return vreinterpretq_s16_u16(vldrbq_gather_offset_u16(first, *columns));
}

CC_INLINE cc_shorts cc_abs_difference(cc_shorts a, cc_shorts b)
{
    return vabdq_s16(a, b);
}

CC_INLINE cc_ints cc_pixels(
    uintptr_t row, cc_ints columns, const cc_ints *nodes, const int16_t *offsets, int root)
{
    if (root) {
        return vreinterpretq_u16_s16(cc_pixels_at(row, &columns, offsets[1]));
    }
    return vldrbq_gather_offset_u16((const uint8_t *)row, columns + cc_lookup(offsets, *nodes));
}

/* One level down a tree, from `nodes` or the root. `scales` is NULL while the norm is plain. */
CC_INLINE void cc_descend_lanes(
    cc_ints *nodes, uintptr_t row, const cc_ints *columns, const int16_t *tree,
    size_t leaves, int root, const int16_t *scales)
{
    const cc_ints difference = cc_pixels(row, *columns, nodes, tree, root) -
                               cc_pixels(row, *columns, nodes, tree + leaves, root);
    const cc_ints threshold =
        root ? vdupq_n_u16((uint16_t)tree[2 * leaves + 1]) : cc_lookup(tree + 2 * leaves, *nodes);
    cc_ints excess = difference - threshold;
    if (scales != NULL) {
        const cc_shorts scaled = vmulhq_s16(vreinterpretq_s16_u16(threshold), vldrhq_s16(scales));
        excess = difference + vreinterpretq_u16_s16(scaled);
    }
    *nodes = vsriq_n_u16(root ? vdupq_n_u16(2) : *nodes + *nodes, excess, 15);
}

CC_INLINE cc_shorts cc_add_leaves(
    const int16_t *scores, const int16_t *values, const cc_ints *nodes)
{
    return vreinterpretq_s16_u16(cc_entries(scores) + cc_lookup(values, *nodes));
}

/* Finds which of the first `count` lanes have a score of at least `least`, and returns how many. */
CC_INLINE size_t cc_choose(cc_shorts *chosen, cc_shorts score, int32_t least, size_t count)
{
    /* One sum gives the passing lanes as bits, and above them their number. */
    static const uint16_t tallies[8] = {257, 258, 260, 264, 272, 288, 320, 384};
    const uint32_t tally = vaddvq_p_u16(vldrhq_z_u16(tallies, vctp16q(count)),
                                        vcmpgeq_n_s16(score, (int16_t)least));
    *chosen = vreinterpretq_s16_u16(vldrbq_u16(cc_lane_orders[tally & 255]));
    return tally >> 8;
}

CC_INLINE void cc_move_chosen(int16_t *to, const int16_t *from, cc_shorts chosen)
{
    vstrhq_u16((uint16_t *)to, cc_lookup(from, vreinterpretq_u16_s16(chosen)));
}

CC_INLINE void cc_put_chosen(int16_t *to, cc_shorts values, cc_shorts chosen, int16_t *spare)
{
    vstrhq_s16(spare, values);
    cc_move_chosen(to, spare, chosen);
}
