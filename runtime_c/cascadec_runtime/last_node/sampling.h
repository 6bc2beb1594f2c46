/* Sampling the patch round a box. Places are in 256ths of a level's pixel. */

CC_INLINE int32_t cc_patch_step(int32_t side, int32_t level)
{
    return (int32_t)((uint32_t)(side * CC_CONTEXT >> 4 >> level) / (2 * CC_PATCH));
}

/* Where the sample with this index, of `count`, lies among so many of the level's. */
CC_INLINE int32_t cc_sample_place(
    int32_t centre, int32_t step, int32_t index, int32_t count, int32_t pixels)
{
    const int32_t place = centre + cc_floor_shift((2 * index + 1 - count) * step, 1);
    return cc_clamp(place - 128, 0, (pixels - 1) << 8);
}

/* A column of the patch is two words: its first sample's byte in a line, and the second one's weight.
 * These interpolate a line of the patch from two of the level's. A hybrid's bands lie column by
 * column, so for it lines and columns change places. */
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
    const uint32_t *const end = columns + (4 * CC_PATCH >> chroma);
#define CC_SAMPLE(chroma) \
    cc_sample(out, upper + columns[0], lower + columns[0], columns[1], down, chroma); \
    out += CC_HYBRID ? 2 * CC_PATCH : 1 + chroma; \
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

CC_INLINE uint8_t *cc_luma_line(uint8_t *patch, int32_t y)
{
    return patch + (CC_LINES * (y >> 1) + (y & 1)) * 2 * CC_PATCH;
}

#if CC_CONTRAST_FLOOR
#define CC_CONTRAST 32 /* the mean distance from the mean, in the middle of a normalised patch */
#define CC_RIM (CC_PATCH / 4 * 2) /* samples round the middle */
#define CC_MIDDLE (2 * CC_PATCH - 2 * CC_RIM)

/* Of the middle's samples from one grey level. */
CC_HELPER int32_t cc_summed_distance(uint8_t *patch, int32_t from)
{
    int32_t sum = 0;
    for (int32_t y = CC_RIM; y < CC_RIM + CC_MIDDLE; y++) {
        const uint8_t *sample = cc_luma_line(patch, y) + CC_RIM, *const end = sample + CC_MIDDLE;
        do {
            CC_REPEAT(2, sum += cc_abs(*sample++ - from));
        } while (sample != end);
    }
    return sum;
}

CC_OUTLINE void cc_normalise(uint8_t *patch)
{
    const uint32_t count = CC_MIDDLE * CC_MIDDLE;
    const int32_t mean = (int32_t)((uint32_t)cc_summed_distance(patch, 0) / count);
    const uint32_t contrast = (uint32_t)cc_summed_distance(patch, mean) + CC_CONTRAST_FLOOR * count;
    const int32_t gain = (int32_t)(256 * CC_CONTRAST * count / contrast), offset = 32768 - mean * gain;
    for (int32_t y = 0; y < 2 * CC_PATCH; y++) {
        uint8_t *sample = cc_luma_line(patch, y), *const end = sample + 2 * CC_PATCH;
        do {
            CC_REPEAT(2, *sample = cc_to_byte(cc_floor_shift(*sample * gain + offset, 8)); sample++);
        } while (sample != end);
    }
}
#else
#define cc_normalise(patch) ((void)0)
#endif
