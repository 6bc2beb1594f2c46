/* Eight lanes of 16 bits with Helium's gathers. gather_scalar.h says what each operation does. */

#define CC_GATHER_LANES 8

typedef int16_t cc_entry;
typedef int16x8_t cc_ints;

#define CC_INDICES(values) vreinterpretq_u16_s16(values)

CC_INLINE cc_ints cc_entries(const cc_entry *entries)
{
    return vldrhq_s16(entries);
}

CC_INLINE int32_t cc_lane(cc_ints values, int32_t lane)
{
    return values[lane];
}

CC_INLINE void cc_enlist(cc_entry *places, cc_entry *scores, int32_t first, int32_t step,
                         int32_t count)
{
    const cc_ints lanes = vreinterpretq_s16_u16(vidupq_n_u16(0, 1));
    const cc_ints all = vmlasq_n_s16(lanes, vdupq_n_s16((int16_t)step), (int16_t)first);
    vstrhq_s16(places, vpselq_s16(all, vdupq_n_s16(0), vctp16q((uint32_t)count)));
    vstrhq_s16(scores, vdupq_n_s16(0));
}

CC_INLINE cc_ints cc_columns(cc_ints places, int32_t phase, int32_t up)
{
    return vmulq_n_s16(vshlq_r_s16(vaddq_n_s16(places, (int16_t)phase), -up), CC_PITCH);
}

CC_INLINE cc_ints cc_root(void)
{
    return vdupq_n_s16(1);
}

CC_INLINE cc_ints cc_lookup(const int16_t *table, cc_ints node, int32_t level)
{
    return level == 0 ? vdupq_n_s16(table[1])
                      : vldrhq_gather_shifted_offset_s16(table, CC_INDICES(node));
}

CC_INLINE cc_ints cc_pixels(const uint8_t *row, cc_ints columns, cc_ints offsets)
{
    return vreinterpretq_s16_u16(
        vldrbq_gather_offset_u16(row, CC_INDICES(vaddq_s16(columns, offsets))));
}

CC_INLINE cc_ints cc_child(cc_ints node, cc_ints a, cc_ints b, cc_ints threshold)
{
    const cc_ints short_by = vsubq_s16(vsubq_s16(a, b), threshold);
    return vaddq_s16(vaddq_n_s16(vaddq_s16(node, node), 1), vshrq_n_s16(short_by, 15));
}

CC_INLINE int32_t cc_keep(cc_entry *places, cc_entry *scores, cc_ints place, cc_ints score,
                          int32_t least, int32_t count)
{
    /* One sum gives the passing lanes as bits, and above them their number. */
    static const uint16_t tallies[8] = {257, 258, 260, 264, 272, 288, 320, 384};
    const mve_pred16_t passes = vcmpgeq_m_n_s16(score, (int16_t)least, vctp16q((uint32_t)count));
    const uint32_t tally = vaddvq_p_u16(vldrhq_u16(tallies), passes);
    const uint16x8_t order = vldrbq_u16(cc_lane_orders[tally & 255]);
    vstrhq_s16(places, place);
    vstrhq_s16(scores, score);
    vstrhq_s16(places, vldrhq_gather_shifted_offset_s16(places, order));
    vstrhq_s16(scores, vldrhq_gather_shifted_offset_s16(scores, order));
    return (int32_t)(tally >> 8);
}
