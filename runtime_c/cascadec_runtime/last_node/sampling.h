/* Sampling the patch round a box. Places are in 256ths of a level's pixel. */

CC_INLINE int32_t cc_patch_step(const cc_reader *reader, int32_t side, int32_t level)
{
    return (int32_t)((uint32_t)(side * reader->context >> 4 >> level) / (uint32_t)reader->side);
}

/* cc_sample interpolates between two samples of each of two lines. A hybrid's bands lie column by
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

CC_INLINE uint8_t *cc_luma_line(uint8_t *patch, int32_t side, int32_t y)
{
    return patch + (CC_COLOUR ? CC_LINES * (y >> 1) + (y & 1) : y) * side;
}

#define CC_CONTRAST 32 /* the mean distance from the mean, in the middle of a normalised patch */

/* From one grey level, of the samples that lie within a rim. */
CC_OUTLINE uint32_t cc_summed_distance(uint8_t *patch, int32_t side, int32_t rim, int32_t from)
{
    int32_t sum = 0;
    for (int32_t y = rim; y < side - rim; y++) {
        const uint8_t *sample = cc_luma_line(patch, side, y) + rim, *const end = sample + side - 2 * rim;
        do {
            CC_REPEAT(2, sum += cc_abs(*sample++ - from));
        } while (sample != end);
    }
    return (uint32_t)sum;
}

CC_INLINE void cc_normalise(uint8_t *patch, const cc_reader *reader)
{
    if (!CC_ANY_FLOOR || reader->floor == 0) {
        return;
    }
    const int32_t side = reader->side, rim = side >> 3 << 1;
    const uint32_t count = (uint32_t)((side - 2 * rim) * (side - 2 * rim));
    const int32_t mean = (int32_t)(cc_summed_distance(patch, side, rim, 0) / count);
    const uint32_t contrast = cc_summed_distance(patch, side, rim, mean) + (uint32_t)reader->floor * count;
    const int32_t gain = (int32_t)(256 * CC_CONTRAST * count / contrast), offset = 32768 - mean * gain;
    for (int32_t y = 0; y < side; y++) {
        uint8_t *sample = cc_luma_line(patch, side, y), *const end = sample + side;
        do {
            CC_REPEAT(2, *sample = cc_to_byte(cc_floor_shift(*sample * gain + offset, 8)); sample++);
        } while (sample != end);
    }
}
