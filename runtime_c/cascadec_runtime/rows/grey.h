/* The caller's pixel formats, to grey. Each function over lanes leaves grey in their high bytes. */

enum { CC_STAGED_PIXELS = 16 }; /* a multiple of CC_LANES */

/* Green's weight is 150, and the other two are red's 77 and blue's 29 in either order. */
CC_LANE_OP cc_lanes cc_luma(cc_lanes first, cc_lanes green, cc_lanes last, int first_weight)
{
    const cc_lanes sum = cc_add_times(cc_add_times(CC_EACH(128), green, 150), first, first_weight);
    return cc_add_times(sum, last, 77 + 29 - first_weight);
}

/* Widens each field to 8 bits by repeating its top bits. */
CC_LANE_OP cc_lanes cc_luma_565(cc_lanes rgb)
{
    const cc_lanes red = (rgb >> 8 & CC_EACH(0xF8)) | (rgb >> 13 & CC_EACH(7));
    const cc_lanes green = (rgb >> 3 & CC_EACH(0xFC)) | (rgb >> 9 & CC_EACH(3));
    const cc_lanes blue = (rgb << 3 & CC_EACH(0xF8)) | (rgb >> 2 & CC_EACH(7));
    return cc_luma(red, green, blue, 77);
}

CC_LANE_OP cc_lanes cc_swap_bytes(cc_lanes pairs)
{
    return cc_add_high(pairs << 8 & CC_EACH(0xFF00), pairs);
}

/* Rounds `width` up to whole lanes, in reading too. cc_can_load(pixels) must hold. */
CC_KERNEL void cc_convert(uint8_t *line, const uint8_t *pixels, int32_t width, int format)
{
    const uint8_t *const end = line + width;
    const int first_weight = format == CC_RGB888 ? 77 : 29;
#define CC_CONVERT(pixel_size, grey)                                                              \
    do {                                                                                          \
        cc_store_high(line, grey);                                                                \
        pixels += pixel_size * CC_LANES;                                                          \
        line += CC_LANES;                                                                         \
    } while (line < end)
    if (format == CC_YUYV) {
        CC_CONVERT(2, cc_load_pixels(pixels) << 8);
    } else if (format == CC_UYVY) {
        CC_CONVERT(2, cc_load_pixels(pixels));
    } else if (format == CC_RGB565_LE) {
        CC_CONVERT(2, cc_luma_565(cc_load_pixels(pixels)));
    } else if (format == CC_RGB565_BE) {
        CC_CONVERT(2, cc_luma_565(cc_swap_bytes(cc_load_pixels(pixels))));
    } else {
        CC_CONVERT(3, cc_luma(cc_load_channel(pixels, 0), cc_load_channel(pixels, 1),
                              cc_load_channel(pixels, 2), first_weight));
    }
#undef CC_CONVERT
}

/* What cannot be loaded in place, a row's last few pixels or all of a misaligned row, is staged. */
CC_KERNEL void cc_colour_row(uint8_t *line, const uint8_t *pixels, int32_t width, int format)
{
    const int size = format == CC_RGB888 || format == CC_BGR888 ? 3 : 2;
    int32_t x = size == 3 || cc_can_load(pixels) ? width - width % CC_LANES : 0;
    if (x > 0) {
        cc_convert(line, pixels, x, format);
    }
    for (; x < width; x += CC_STAGED_PIXELS) {
        uint32_t staged[3 * CC_STAGED_PIXELS / 4];
        const int32_t count = width - x < CC_STAGED_PIXELS ? width - x : (int32_t)CC_STAGED_PIXELS;
        cc_copy_row((uint8_t *)staged, pixels + x * size, count * size);
        cc_convert(line + x, (const uint8_t *)staged, count, format);
    }
}

/* `pixels` may have any alignment, and no byte outside its `width` pixels is read. */
CC_LANE_OP void cc_grey_row(uint8_t *line, const uint8_t *pixels, int32_t width, int format)
{
    if (format == CC_GREY) {
        cc_copy_row(line, pixels, width);
    } else {
        cc_colour_row(line, pixels, width, format);
    }
}
