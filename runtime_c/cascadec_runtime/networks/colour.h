/* The chroma of the caller's pixels: Cb and Cr, at JPEG's full range, of every second one. */

#if CC_COLOUR
#if CC_LANES == 2
#define CC_CHROMA_UNROLL 4
#else
#define CC_CHROMA_UNROLL 1
#endif
#define CC_STAGED_PIXELS 32
#define CC_CHROMA_TURN (CC_CHROMA_UNROLL * CC_SPAN) /* pixels */

CC_LANE_OP cc_lanes cc_chroma(const uint8_t *lumas, cc_lanes red, cc_lanes blue)
{
    const cc_lanes luma = cc_low(cc_load(lumas)), middle = cc_held(0x8080);
    return cc_pair_highs(cc_add_times(middle, blue - luma, 144), cc_add_times(middle, red - luma, 183));
}

/* Widens the five bits from bit 6 up to eight. */
CC_LANE_OP cc_lanes cc_widen_five(cc_lanes shifted)
{
    const cc_lanes field = shifted & CC_EACH(0x07C0);
    return cc_high(field + (field << 5));
}

CC_LANE_OP cc_lanes cc_chroma_span(const uint8_t *luma, const uint8_t *pixels, int format)
{
    if (format >= CC_RGB888) {
        const int red = format == CC_RGB888 ? 0 : 2;
        return cc_chroma(luma, cc_load_alternate(pixels, red), cc_load_alternate(pixels, 2 - red));
    }
    cc_lanes even, odd;
    cc_unzip(pixels, &even, &odd);
    if (format >= CC_RGB565_LE) {
        even = format == CC_RGB565_LE ? even : cc_swap_bytes(even);
        return cc_chroma(luma, cc_widen_five(even >> 5), cc_widen_five(even << 6));
    }
    return format == CC_YUYV ? cc_pair_highs(even, odd) : cc_low(even) | cc_low(odd) << 8;
}

/* Of whole turns of pixels. Those of two bytes must start at a word's boundary. */
CC_KERNEL void cc_chroma_turns(
    uint8_t *line, const uint8_t *luma, const uint8_t *pixels, int32_t turns, int32_t format)
{
#define CC_CHROMA_OF(format, pixel_bytes) \
    do { \
        CC_REPEAT(CC_CHROMA_UNROLL, cc_store(line, cc_chroma_span(luma, pixels, format)); \
                  line += CC_SPAN; luma += CC_SPAN; pixels += pixel_bytes * CC_SPAN); \
        CC_PIN(line); \
    } while (line != end)
    const uint8_t *const end = line + turns * CC_CHROMA_TURN;
    if (format == CC_RGB888) {
        CC_CHROMA_OF(CC_RGB888, 3);
    } else if (format == CC_BGR888) {
        CC_CHROMA_OF(CC_BGR888, 3);
    } else if (format == CC_RGB565_LE) {
        CC_CHROMA_OF(CC_RGB565_LE, 2);
    } else if (format == CC_RGB565_BE) {
        CC_CHROMA_OF(CC_RGB565_BE, 2);
    } else if (format == CC_YUYV) {
        CC_CHROMA_OF(CC_YUYV, 2);
    } else {
        CC_CHROMA_OF(CC_UYVY, 2);
    }
}

/* `pixels` is the region's part of a row, and `luma` its grey. */
CC_OUTLINE void cc_chroma_row(
    const cc_scan *scan, uint8_t *line, const uint8_t *luma, const uint8_t *pixels)
{
    const int32_t format = scan->format, bytes = format >= CC_RGB888 ? 3 : 2;
    const int32_t width = scan->width;
    int32_t readable = width;
    if (format == CC_GREY) {
        for (volatile int32_t x = 0; x < width; x += CC_SPAN) { /* or it may call memset */
            cc_store(line + x, CC_EACH(0x8080));
        }
        return;
    }
    if (format < CC_RGB565_LE) { /* the frame's pixels share U and V in twos */
        const int32_t odd = scan->left & 1;
        pixels -= 2 * odd;
        readable = cc_min(width + (width & 1), scan->frame_width - scan->left + odd);
    }
    const int32_t turns = bytes == 3 || (uintptr_t)pixels % 4 == 0 ? readable / CC_CHROMA_TURN : 0;
    if (turns != 0) {
        cc_chroma_turns(line, luma, pixels, turns, format);
    }
    /* The rest is staged. A last pixel that is alone has no V. */
    for (int32_t x = turns * CC_CHROMA_TURN; x < width; x += CC_STAGED_PIXELS) {
        uint32_t staged[3 * CC_STAGED_PIXELS / 4];
        const int32_t count = cc_min(readable - x, CC_STAGED_PIXELS);
        cc_copy_row((uint8_t *)staged, pixels + x * bytes, count * bytes);
        cc_chroma_turns(line + x, luma + x, (const uint8_t *)staged,
                        (count + CC_CHROMA_TURN - 1) / CC_CHROMA_TURN, format);
    }
    if (format < CC_RGB565_LE && readable & 1) {
        line[readable] = 128;
    }
}
#endif
