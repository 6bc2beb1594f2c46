/* Which level a box's patch comes from and when, and taking it. */

#define CC_MOST_STEPS (3 * 256) /* across and down together; longer ones would alias */

/* Returns the finest level that does not alias and that will hold the whole patch, for a box that
 * is known after `known` rows. Sets how many rows must have come before the patch is read. */
CC_OUTLINE int32_t cc_plan_patch(const cc_scan *scan, const cc_extent *box, int32_t known, int32_t *due)
{
    for (int32_t level = CC_NODE_OCTAVE;; level++) {
        const int32_t down = cc_patch_step(&cc_node_reader, box->sides[1], level);
        const int32_t across = cc_patch_step(&cc_node_reader, box->sides[0], level), rows = scan->levels[level].height;
        const int32_t centre = box->centre[1] << 3 >> level, reach = (down * CC_PATCH >> 1) + 128;
        const int32_t top = cc_min(cc_max(centre - reach, 0) >> 8, rows - 1);
        const int32_t bottom = cc_min((centre + reach) >> 8, rows - 1);
        *due = cc_min(cc_max(known, (bottom + 1) << (level + 1)), scan->height);
        const int32_t held = (*due == scan->height ? rows : *due >> (level + 1)) - top;
        if (level == scan->level_count - 1 || (held <= CC_NODE_ROWS && across + down <= CC_MOST_STEPS)) {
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

/* A column of the patch is two words: its first sample's byte in a line, and the second one's weight. */
CC_KERNEL void cc_sample_line(
    uint8_t *out, const uint8_t *upper, const uint8_t *lower, uint32_t down, const uint32_t *columns,
    int32_t chroma)
{
    const uint32_t *const end = columns + (4 * CC_PATCH >> chroma);
#define CC_SAMPLE(chroma) \
    cc_sample(out, upper + columns[0], lower + columns[0], columns[1], down, chroma); \
    out += 1 + chroma; \
    columns += 2
    if (CC_COLOUR && chroma) {
        do {
            CC_SAMPLE(1);
        } while (columns != end);
    } else {
        do {
            CC_REPEAT(2, CC_SAMPLE(0));
        } while (columns != end);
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
    const int32_t across = cc_patch_step(&cc_node_reader, box->sides[0], index);
    const int32_t down = cc_patch_step(&cc_node_reader, box->sides[1], index);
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
    cc_normalise(patch, &cc_node_reader);
}
