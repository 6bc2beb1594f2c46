/* The caller's pixels to luma, as cc_grey_row does it. That is a large share of a frame's cost
 * here, so a processor without vectors gets longer code for RGB. */

#define CC_TURN_PIXELS 16

#if CC_LANES <= 2
/* 256 times the luma of an RGB565 pixel is a term for its high byte plus one for its low byte. */
#define CC_HIGH_TERM(byte) \
    (77 * ((byte) / 8 * 33 / 4) + 150 * ((byte) % 8 * 32 + (byte) % 8 / 2) + 128)
#define CC_LOW_TERM(byte) (150 * ((byte) / 32 * 4) + 29 * ((byte) % 32 * 33 / 4))
#define CC_4_TERMS(term, i) term(i), term(i + 1), term(i + 2), term(i + 3)
#define CC_16_TERMS(term, i) \
    CC_4_TERMS(term, i), CC_4_TERMS(term, i + 4), CC_4_TERMS(term, i + 8), CC_4_TERMS(term, i + 12)
#define CC_64_TERMS(term, i) \
    CC_16_TERMS(term, i), CC_16_TERMS(term, i + 16), CC_16_TERMS(term, i + 32), \
        CC_16_TERMS(term, i + 48)
#define CC_TERMS(term) \
    {CC_64_TERMS(term, 0), CC_64_TERMS(term, 64), CC_64_TERMS(term, 128), CC_64_TERMS(term, 192)}

/* By a pixel's low byte, and by its high one. */
static const uint16_t cc_luma_terms[2][256] = {CC_TERMS(CC_LOW_TERM), CC_TERMS(CC_HIGH_TERM)};

CC_LANE_OP uint32_t cc_two_terms(const uint8_t *pixel, const uint16_t *first, const uint16_t *second)
{
    return (uint32_t)first[pixel[0]] + second[pixel[1]];
}

CC_LANE_OP void cc_four_565(
    uint8_t *line, const uint8_t *pixels, const uint16_t *first, const uint16_t *second)
{
#if defined(CC_ARM_DSP) && CC_LANES == 2
    const uint32_t even = cc_low_halves(cc_two_terms(pixels, first, second),
                                        cc_two_terms(pixels + 4, first, second));
    const uint32_t odd = cc_low_halves(cc_two_terms(pixels + 2, first, second),
                                       cc_two_terms(pixels + 6, first, second));
    cc_store(line, cc_pair_highs(even, odd));
#else
    int i = 0;
    CC_REPEAT(4, line[i] = (uint8_t)(cc_two_terms(pixels + 2 * i, first, second) >> 8); i++);
#endif
}

CC_KERNEL void cc_convert_565(
    uint8_t *line, const uint8_t *pixels, const uint8_t *end, int32_t high)
{
    const uint16_t *first = cc_luma_terms[1 - high], *second = cc_luma_terms[high];
    CC_PIN(first);
    CC_PIN(second);
    do {
        CC_REPEAT(2, cc_four_565(line, pixels, first, second); line += 4; pixels += 8);
    } while (line != end);
}
#endif

#if defined(CC_ARM_DSP) && CC_LANES == 2
/* Three words hold four pixels. `outer` is the weights of a pixel's first and last bytes. */
CC_LANE_OP void cc_four_888(
    uint8_t *line, const uint8_t *pixels, uint32_t outer, uint32_t green, uint32_t half)
{
    const uint32_t a = cc_any_word(pixels), b = cc_any_word(pixels + 4), c = cc_any_word(pixels + 8);
    const uint32_t a1 = cc_high_bytes(a), b0 = cc_low_bytes(b), b1 = cc_high_bytes(b);
    const uint32_t c0 = cc_low_bytes(c);
    const uint32_t first = cc_plus_low_by_low(cc_plus_both(half, cc_low_bytes(a), outer), a1, green);
    const uint32_t second = cc_plus_low_by_high(
        cc_plus_low_by_low(cc_plus_high_by_low(half, a1, outer), b0, green), b1, outer);
    const uint32_t third = cc_plus_low_by_high(
        cc_plus_high_by_low(cc_plus_high_by_low(half, b0, outer), b1, green), c0, outer);
    const uint32_t fourth =
        cc_plus_high_by_low(cc_plus_both(half, cc_high_bytes(c), outer), c0, green);
    cc_store(line, cc_pair_highs(cc_low_halves(first, third), cc_low_halves(second, fourth)));
}

CC_KERNEL void cc_convert_888(uint8_t *line, const uint8_t *pixels, const uint8_t *end, uint32_t outer)
{
    do {
        CC_REPEAT(4, cc_four_888(line, pixels, outer, 150, 128); line += 4; pixels += 12);
    } while (line != end);
}
#endif

/* Returns how many of the first pixels it has converted. */
CC_INLINE int32_t cc_convert_most(uint8_t *line, const uint8_t *pixels, int32_t width, int32_t format)
{
    const int32_t count = width - width % CC_TURN_PIXELS;
#if CC_LANES <= 2
    if (count != 0 && (format == CC_RGB565_LE || format == CC_RGB565_BE)) {
        cc_convert_565(line, pixels, line + count, format == CC_RGB565_LE);
        return count;
    }
#endif
#if defined(CC_ARM_DSP) && CC_LANES == 2
    if (count != 0 && format >= CC_RGB888) {
        cc_convert_888(line, pixels, line + count, format == CC_RGB888 ? 0x1D004Du : 0x4D001Du);
        return count;
    }
#endif
    (void)line, (void)pixels, (void)format, (void)count;
    return 0;
}

CC_INLINE void cc_luma_row(uint8_t *line, const uint8_t *pixels, int32_t width, int32_t format)
{
    const int32_t done = cc_convert_most(line, pixels, width, format);
    if (done != width) {
        cc_grey_row(line + done, pixels + done * (format >= CC_RGB888 ? 3 : 2), width - done, (int)format);
    }
}
