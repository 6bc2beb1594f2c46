/* The chroma of the caller's pixels: Cb and Cr, at JPEG's full range, of every second one. */

#if CC_COLOUR
CC_LANE_OP void cc_store_chroma(uint8_t *pair, int32_t luma, int32_t red, int32_t blue)
{
    pair[0] = (uint8_t)(((blue - luma) * 144 + 0x8080) >> 8);
    pair[1] = (uint8_t)(((red - luma) * 183 + 0x8080) >> 8);
}

/* `pixels` is the region's part of a row, and `luma` its grey. */
CC_KERNEL void cc_chroma_row(
    const cc_scan *scan, uint8_t *line, const uint8_t *luma, const uint8_t *pixels)
{
    const int32_t format = scan->format, width = scan->width;
    const uint8_t *const end = line + width;
    if (format >= CC_RGB888) {
        const uint8_t *red = pixels + (format == CC_RGB888 ? 0 : 2);
        const int32_t to_blue = format == CC_RGB888 ? 2 : -2;
        for (;; red += 6) {
            cc_store_chroma(line, *luma, *red, red[to_blue]);
            luma += 2;
            if ((line += 2) >= end) {
                break;
            }
        }
    } else if (format >= CC_RGB565_LE) {
        const int32_t high = format == CC_RGB565_LE;
        for (int32_t x = 0; x < width; x += 2) {
            const int32_t red = pixels[2 * x + high] >> 3, blue = pixels[2 * x + 1 - high] & 31;
            cc_store_chroma(line + x, luma[x], red * 33 >> 2, blue * 33 >> 2);
        }
    } else if (format == CC_GREY) {
        for (volatile uint8_t *pair = line; pair < end; pair += 2) { /* or it may call memset */
            pair[0] = 128;
            pair[1] = 128;
        }
    } else {
        /* The frame's pixels share U and V in twos. A last one that is alone has no V. */
        const int32_t odd = scan->left & 1, with_v = scan->frame_width - scan->left + odd - 1;
        const uint8_t *const u = pixels - 2 * odd + (format == CC_YUYV);
        for (int32_t x = 0; x < width; x += 2) {
            line[x] = u[2 * x];
            line[x + 1] = x < with_v ? u[2 * x + 2] : 128;
        }
    }
}
#endif
