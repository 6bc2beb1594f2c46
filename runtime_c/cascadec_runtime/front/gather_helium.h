/* Eight lanes of 16 bits with Helium's gathers. gather_registers.h says what each operation does. */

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

CC_INLINE void cc_enlist(int16_t *places, int16_t *scores, int32_t first, int32_t step,
                         int32_t count)
{
    const cc_ints lanes = viwdupq_n_u16(0, (uint32_t)count, 1);
    vstrhq_u16((uint16_t *)places, vmlaq_n_u16(vdupq_n_u16((uint16_t)first), lanes, (uint16_t)step));
    vstrhq_s16(scores, vdupq_n_s16(0));
}

CC_INLINE void cc_columns(cc_ints *columns, uintptr_t row, const int16_t *places, int32_t up)
{
    (void)row;
    *columns = vmulq_n_u16(vshlq_r_u16(cc_entries(places), -up), CC_PITCH);
}

CC_INLINE cc_ints cc_pixels(uintptr_t row, cc_ints columns, const cc_ints *nodes,
                            const int16_t *offsets, int root)
{
    if (root) {
        return vldrbq_gather_offset_u16((const uint8_t *)(row + (uint16_t)offsets[1]), columns);
    }
    return vldrbq_gather_offset_u16((const uint8_t *)row, columns + cc_lookup(offsets, *nodes));
}

CC_INLINE void cc_descend_lanes(cc_ints *nodes, uintptr_t row, const cc_ints *columns,
                                const int16_t *tree, size_t leaves, int root)
{
    const cc_ints difference = cc_pixels(row, *columns, nodes, tree, root) -
                               cc_pixels(row, *columns, nodes, tree + leaves, root);
    const cc_ints excess = root ? vsubq_n_u16(difference, (uint16_t)tree[2 * leaves + 1])
                                : difference - cc_lookup(tree + 2 * leaves, *nodes);
    *nodes = vsriq_n_u16(root ? vdupq_n_u16(2) : *nodes + *nodes, excess, 15);
}

CC_INLINE cc_shorts cc_add_leaves(const int16_t *scores, const int16_t *values, const cc_ints *nodes)
{
    return vreinterpretq_s16_u16(cc_entries(scores) + cc_lookup(values, *nodes));
}

CC_INLINE size_t cc_keep(int16_t *places, int16_t *scores, size_t kept, size_t from,
                         cc_shorts score, int32_t least, size_t count)
{
    /* One sum gives the passing lanes as bits, and above them their number. */
    static const uint16_t tallies[8] = {257, 258, 260, 264, 272, 288, 320, 384};
    const uint32_t tally = vaddvq_p_u16(vldrhq_z_u16(tallies, vctp16q(count)),
                                        vcmpgeq_n_s16(score, (int16_t)least));
    const cc_ints order = vldrbq_u16(cc_lane_orders[tally & 255]);
    vstrhq_s16(scores + from, score);
    vstrhq_u16((uint16_t *)places + kept, cc_lookup(places + from, order));
    vstrhq_u16((uint16_t *)scores + kept, cc_lookup(scores + from, order));
    return kept + (tally >> 8);
}
