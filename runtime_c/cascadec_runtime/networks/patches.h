/* The patch that the last node reads round a box. Places are in 256ths of a level's pixel. */

#define CC_MOST_STEPS (3 * 256) /* across and down together; longer ones would alias */

CC_INLINE int32_t cc_patch_step(const cc_extent *box, int32_t axis, int32_t level)
{
    return (int32_t)((uint32_t)(box->sides[axis] * CC_CONTEXT >> 4 >> level) / (2 * CC_PATCH));
}

/* Returns the finest level that does not alias and that will hold the whole patch, for a box that
 * is known after `known` rows. Sets how many rows must have come before the patch is read. */
CC_OUTLINE int32_t cc_plan_patch(const cc_scan *scan, const cc_extent *box, int32_t known, int32_t *due)
{
    for (int32_t level = CC_NODE_OCTAVE;; level++) {
        const int32_t down = cc_patch_step(box, 1, level), rows = scan->levels[level].height;
        const int32_t centre = box->centre[1] << 3 >> level, reach = (down * CC_PATCH >> 1) + 128;
        const int32_t top = cc_min(cc_max(centre - reach, 0) >> 8, rows - 1);
        const int32_t bottom = cc_min((centre + reach) >> 8, rows - 1);
        *due = cc_min(cc_max(known, (bottom + 1) << (level + 1)), scan->height);
        const int32_t held = (*due == scan->height ? rows : *due >> (level + 1)) - top;
        if (level == scan->level_count - 1 ||
            (held <= CC_NODE_ROWS && cc_patch_step(box, 0, level) + down <= CC_MOST_STEPS)) {
            return level;
        }
    }
}

/* Where the sample with this index, of `count`, lies among so many of the level's. */
CC_INLINE int32_t cc_sample_place(
    int32_t centre, int32_t step, int32_t index, int32_t count, int32_t pixels)
{
    const int32_t place = centre + cc_floor_shift((2 * index + 1 - count) * step, 1);
    return cc_clamp(place - 128, 0, (pixels - 1) << 8);
}

/* A column of the patch is two words: its first sample's byte in a line, and the second one's weight.
 * These interpolate a line of the patch from two of the level's. */
#if defined(CC_ARM_DSP) && defined(CC_LITTLE_ENDIAN)
/* The upper line's samples are in the low halves. `downs` is the two lines' weights. */
CC_LANE_OP uint8_t cc_blend(uint32_t left, uint32_t right, uint32_t across, uint32_t downs)
{
    const uint32_t centred = (256 * left + (right - left) * across) ^ UINT32_C(0x80008000);
    return (uint8_t)(cc_plus_both(0x808000, centred, downs) >> 16);
}

CC_LANE_OP void cc_sample(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, uint32_t across, uint32_t down,
    int chroma)
{
    const uint32_t downs = 256 - down + (down << 16);
    if (chroma) {
        const uint32_t above = cc_any_word(upper), below = cc_any_word(lower);
        const uint32_t left = cc_low_halves(above, below), right = cc_high_halves(above, below);
        out[0] = cc_blend(cc_low_bytes(left), cc_low_bytes(right), across, downs);
        out[1] = cc_blend(cc_high_bytes(left), cc_high_bytes(right), across, downs);
    } else {
        const uint32_t four = cc_low_halves(cc_any_half(upper), cc_any_half(lower));
        out[0] = cc_blend(cc_low_bytes(four), cc_high_bytes(four), across, downs);
    }
}
#else
CC_LANE_OP void cc_sample(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, uint32_t across, uint32_t down,
    int chroma)
{
    for (int i = 0; i <= chroma; i++) {
        const uint32_t above = upper[i], below = lower[i];
        const uint32_t a = 256 * above + (upper[i + 1 + chroma] - above) * across;
        const uint32_t b = 256 * below + (lower[i + 1 + chroma] - below) * across;
        out[i] = (uint8_t)((256 * a + (b - a) * down + 32768) >> 16);
    }
}
#endif

CC_KERNEL void cc_sample_line(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, uint32_t down, const uint32_t *columns,
    int32_t chroma)
{
    const uint8_t *const end = out + 2 * CC_PATCH;
#define CC_SAMPLE(chroma) \
    cc_sample(out, upper + columns[0], lower + columns[0], columns[1], down, chroma); \
    out += 1 + chroma; \
    columns += 2
    if (CC_COLOUR && chroma) {
        do {
            CC_SAMPLE(1);
        } while (out != end);
    } else {
        do {
            CC_REPEAT(2, CC_SAMPLE(0));
        } while (out != end);
    }
}

CC_INLINE const uint8_t *cc_plane_line(const cc_level *level, int32_t y, int32_t chroma)
{
    return chroma ? cc_block_row(level, y) + 2 * level->pitch
                  : cc_block_row(level, y >> 1) + (y & 1) * level->pitch;
}

/* The patch is laid out as a level is. The taps' memory is free, and holds its columns. */
CC_OUTLINE void cc_take_patch(cc_scan *scan, const cc_extent *box, int32_t index, uint8_t *patch)
{
    const cc_level *const level = &scan->levels[index];
    const int32_t across = cc_patch_step(box, 0, index), down = cc_patch_step(box, 1, index);
    for (int32_t chroma = 0; chroma <= CC_COLOUR; chroma++) {
        const int32_t count = 2 * CC_PATCH >> chroma;
        const int32_t x = box->centre[0] << 4 >> (index + chroma);
        const int32_t y = box->centre[1] << 4 >> (index + chroma);
        for (int32_t i = 0; i < count; i++) {
            const int32_t place = cc_sample_place(x, across, i, count, 2 * level->width >> chroma);
            scan->taps[2 * i] = (uint32_t)(place >> 8 << chroma);
            scan->taps[2 * i + 1] = (uint32_t)place & 255;
        }
        for (int32_t i = 0; i < count; i++) {
            const int32_t place = cc_sample_place(y, down, i, count, 2 * level->height >> chroma);
            const uint8_t *const upper = cc_plane_line(level, place >> 8, chroma);
            const uint8_t *const lower = cc_plane_line(level, (place + 255) >> 8, chroma);
            const int32_t line = chroma ? CC_LINES * i + 2 : CC_LINES * (i >> 1) + (i & 1);
            cc_sample_line(patch + line * 2 * CC_PATCH, upper, lower, (uint32_t)place & 255,
                           scan->taps, chroma);
        }
    }
}
