/* The caller's pixel formats, to grey. Each function over lanes leaves grey in their high bytes. */

#define CC_BLOCK_PIXELS 16 /* a whole number of turns of any loop in cc_convert */

/* The weights given are red's 77 and blue's 29, in either order. */
CC_LANE_OP cc_lanes cc_luma(
    cc_lanes first, cc_lanes green, cc_lanes last, int first_weight, int last_weight)
{
    const cc_lanes sum = cc_add_times(cc_add_times(CC_EACH(128), green, 150), first, first_weight);
    return cc_add_times(sum, last, last_weight);
}

/* Widens the top `bits` of each lane to 8 by repeating them. */
CC_LANE_OP cc_lanes cc_widen(cc_lanes shifted, int bits)
{
    const cc_lanes field = shifted & CC_EACH(0x10000 - (0x10000 >> bits));
    return cc_high(field | field >> bits);
}

CC_LANE_OP cc_lanes cc_luma_565(cc_lanes rgb)
{
    return cc_luma(cc_widen(rgb, 5), cc_widen(rgb << 5, 6), cc_widen(rgb << 11, 5), 77, 29);
}

CC_LANE_OP cc_lanes cc_luma_888(const uint8_t *pixels, int first_weight, int last_weight)
{
    return cc_luma(cc_load_channel(pixels, 0), cc_load_channel(pixels, 1),
                   cc_load_channel(pixels, 2), first_weight, last_weight);
}

/* May round `width` up to a multiple of CC_BLOCK_PIXELS, in reading too. Two-byte pixels must be
 * at an address that cc_can_load. */
CC_KERNEL void cc_convert(uint8_t *line, const uint8_t *pixels, int32_t width, int format)
{
    const uint8_t *const end = line + width;
#define CC_CONVERT(unroll, pixel_size, grey) \
    do { \
        CC_REPEAT(unroll, cc_store_high(line, grey); line += CC_LANES; \
                  pixels += pixel_size * CC_LANES); \
    } while (line < end)
    if (format == CC_YUYV) {
        CC_CONVERT(CC_YUV_UNROLL, 2, cc_load_pixels(pixels) << 8);
    } else if (format == CC_UYVY) {
        CC_CONVERT(CC_YUV_UNROLL, 2, cc_load_pixels(pixels));
    } else if (format == CC_RGB565_LE) {
        CC_CONVERT(1, 2, cc_luma_565(cc_load_pixels(pixels)));
    } else if (format == CC_RGB565_BE) {
        CC_CONVERT(1, 2, cc_luma_565(cc_swap_bytes(cc_load_pixels(pixels))));
    } else if (format == CC_RGB888) {
        CC_CONVERT(1, 3, cc_luma_888(pixels, 77, 29));
    } else {
        CC_CONVERT(1, 3, cc_luma_888(pixels, 29, 77));
    }
#undef CC_CONVERT
}

/* What cannot be loaded in place, a row's last few pixels or all of a misaligned row, is staged. */
CC_KERNEL void cc_colour_row(uint8_t *line, const uint8_t *pixels, int32_t width, int format)
{
    const int size = format == CC_RGB888 || format == CC_BGR888 ? 3 : 2;
    int32_t x = size == 3 || cc_can_load(pixels) ? width - width % CC_BLOCK_PIXELS : 0;
    if (x > 0) {
        cc_convert(line, pixels, x, format);
    }
    for (; x < width; x += CC_BLOCK_PIXELS) {
        uint32_t staged[3 * CC_BLOCK_PIXELS / 4];
        const int32_t count = width - x < CC_BLOCK_PIXELS ? width - x : CC_BLOCK_PIXELS;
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
