/* One window through eight packed trees at once, a tree to each lane of 16 bits. */

/* All that a window reads, as offsets from one address. */
typedef struct {
    const uint8_t *pixels;
    const cc_offset *offsets;
    uint16_t centres[CC_PLANES];
    int16x8_t scale;
} cc_abreast;

typedef struct {
    uint16x8_t at, centre, column;
} cc_walkers;

/* Returns 0 if the window's planes are too far apart, or its norm too great, for 16 bits. */
CC_INLINE int cc_line_up(cc_abreast *lanes, const cc_window *w)
{
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const uintptr_t centre = (uintptr_t)w->views[plane].centre;
        lowest = centre < lowest ? centre : lowest;
        highest = centre > highest ? centre : highest;
    }
    lowest -= CC_REACH;
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        lanes->centres[plane] = (uint16_t)((uintptr_t)w->views[plane].centre - lowest);
    }
    lanes->pixels = (const uint8_t *)lowest;
    lanes->offsets = cc_offsets[w->placement];
    lanes->scale = vdupq_n_s16((int16_t)-cc_min(w->norm, INT16_MAX));
    return highest - lowest <= UINT16_MAX - CC_REACH && w->norm <= INT16_MAX;
}

/* `plane` is the first tree's, and there are `left` trees. Spare lanes repeat the first. */
CC_INLINE cc_walkers cc_set_off(const cc_abreast *lanes, const uint8_t *plane, size_t size,
                                int32_t left)
{
    cc_walkers walkers;
    walkers.at =
        vmulq_m_n_u16(vdupq_n_u16(0), vidupq_n_u16(0, 1), (uint16_t)size, vctp16q((uint32_t)left));
    const uint16x8_t planes = vldrbq_gather_offset_u16(plane, walkers.at);
    walkers.centre = vldrhq_gather_shifted_offset_u16(lanes->centres, planes);
    walkers.column = vldrhq_gather_shifted_offset_u16(cc_first_columns, planes);
    return walkers;
}

CC_INLINE uint16x8_t cc_lane_pixels(const cc_abreast *lanes, const cc_walkers *walkers,
                                    const uint8_t *cells)
{
    const uint16x8_t cell = vldrbq_gather_offset_u16(cells, walkers->at) + walkers->column;
    const uint16x8_t offset = vldrhq_gather_shifted_offset_u16((const uint16_t *)lanes->offsets, cell);
    return vldrbq_gather_offset_u16(lanes->pixels, offset + walkers->centre);
}

CC_INLINE int16x8_t cc_lane_bytes(const cc_walkers *walkers, const uint8_t *field)
{
    return vldrbq_gather_offset_s16((const int8_t *)field, walkers->at);
}

/* `a`, `b` and `threshold` are the fields of the first tree's first test on this level. */
CC_INLINE void cc_test_abreast(const cc_abreast *lanes, cc_walkers *walkers, const uint8_t *a,
                               const uint8_t *b, const uint8_t *threshold, int32_t height,
                               int normed)
{
    const uint16x8_t first = cc_lane_pixels(lanes, walkers, a);
    const uint16x8_t second = cc_lane_pixels(lanes, walkers, b);
    const uint16x8_t limit = vldrbq_gather_offset_u16(threshold, walkers->at);
    mve_pred16_t fails;
    if (normed) {
        const int16x8_t scaled = vmulhq_s16(vreinterpretq_s16_u16(limit << 8), lanes->scale);
        fails = vcmpltq_s16(scaled, vreinterpretq_s16_u16(second - first));
    } else {
        fails = vcmphiq_u16(second + limit, first);
    }
    walkers->at = vaddq_m_n_u16(walkers->at, walkers->at, (uint16_t)((1 << height) - 1), fails);
}
