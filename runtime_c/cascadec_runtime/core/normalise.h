/* The norm that scales a window's thresholds: by contrast, or by variance. */

#define CC_ASSUMED_DEVIATION (32 * 16) /* 16ths of a grey level */

/* The summed distance of `count` pixels from one grey level. They come in words, to be aligned. */
CC_INLINE uint32_t cc_distance(const uint32_t *words, int32_t count, uint32_t from)
{
    const uint8_t *pixel = (const uint8_t *)words, *const end = pixel + count;
    uint32_t sum = 0;
#if defined(CC_ARM_DSP)
#define CC_ADD_FOUR \
    __asm__("usada8 %0, %1, %2, %0" : "+r"(sum) : "r"(*words++), "r"(from * 0x01010101u))
    for (; end - pixel >= 16; pixel += 16) {
        CC_REPEAT(4, CC_ADD_FOUR);
    }
    for (; end - pixel >= 4; pixel += 4) {
        CC_ADD_FOUR;
    }
#undef CC_ADD_FOUR
#endif
    while (end - pixel >= 8) {
        CC_REPEAT(8, sum += (uint32_t)cc_abs(*pixel++ - (int32_t)from));
    }
    while (pixel != end) {
        sum += (uint32_t)cc_abs(*pixel++ - (int32_t)from);
    }
    return sum;
}

/* The norm, from pixels that add up to `total`. */
CC_INLINE int32_t cc_contrast(
    const uint32_t *words, int32_t count, uint32_t total, int32_t gain, int32_t least)
{
#if defined(CC_ARM_DSP)
    total = cc_distance(words, count, 0); /* the same sum, four pixels at a time */
#endif
    const uint32_t mean = total / (uint32_t)count;
    return least + ((int32_t)cc_distance(words, count, mean) * gain >> 8);
}

CC_INLINE uint32_t cc_box_sum(const cc_window *w, int32_t plane, int32_t across, int32_t down)
{
    const uint8_t *const centre = w->cursors[plane].centre;
    return cc_fetch(centre, plane, -across, -down) + cc_fetch(centre, plane, across, down) -
           cc_fetch(centre, plane, across, -down) - cc_fetch(centre, plane, -across, down);
}

/* Of the central box, in 16ths of a grey level. Found bit by bit, to need no division. */
CC_INLINE int32_t cc_deviation(
    const cc_window *w, int32_t sums, int32_t squares, const uint8_t halves[2])
{
    const uint32_t area = UINT32_C(4) * halves[0] * halves[1];
    const uint64_t total = cc_box_sum(w, sums, halves[0], halves[1]);
    const uint64_t squared = cc_box_sum(w, squares, halves[0], halves[1]);
    uint64_t rest = 256 * (area * squared - total * total), root = 0, bit = (uint64_t)area * area << 20;
    uint32_t deviation = 0;
    for (int32_t place = 0; place < 11; place++, bit >>= 2) { /* `root` and `bit` are times area squared */
        const uint32_t fits = rest >= root + bit;
        const uint64_t mask = 0 - (uint64_t)fits;
        rest -= (root + bit) & mask;
        root = (root >> 1) + (bit & mask);
        deviation = 2 * deviation + fits;
    }
    return (int32_t)deviation;
}

/* Returns whether the window has enough deviation to go on. */
CC_INLINE int cc_variance(cc_window *w, int32_t deviation, int32_t least)
{
    const int32_t scale = cc_scales[w->size];
    w->norm = scale * scale * cc_max(deviation, 16) >> 10;
    return deviation >= least;
}
