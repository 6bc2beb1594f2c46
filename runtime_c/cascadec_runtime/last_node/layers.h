/* Running a layer. The model's limits keep every true sum within 24 bits. */

#define CC_MOST_LINES 21 /* that a layer reads */
#define CC_WORK_SHIFT 4  /* so many halvings of the words of weights are a place's work */

CC_LANE_OP int32_t cc_shifted(uint32_t sum, uint32_t shift)
{
    return cc_floor_shift(cc_signed(sum), (int32_t)shift);
}

CC_LANE_OP uint8_t cc_to_byte(int32_t value)
{
#if defined(CC_ARM_DSP)
    __asm__("usat %0, #8, %1" : "=r"(value) : "r"(value) : "cc");
    return (uint8_t)value;
#elif defined(CC_ESP32)
    __asm__(CC_RRR(0x53, ".Lof_%2") : "=r"(value) : "r"(value), "r"(0));   /* max */
    __asm__(CC_RRR(0x43, ".Lof_%2") : "=r"(value) : "r"(value), "r"(255)); /* min */
    return (uint8_t)value;
#else
    return (uint8_t)cc_clamp(value, 0, 255);
#endif
}

/* The second sum less the first is 256 times the second output's. Its shift has 8 more. */
CC_LANE_OP void cc_put_pair(uint8_t *to, const uint32_t sums[2], uint32_t shifts, int last)
{
    const int32_t first = cc_shifted(sums[0], shifts & 255);
    const int32_t second = cc_shifted(sums[1] - sums[0], shifts >> 8);
    if (last) {
        ((int16_t *)(void *)to)[0] = (int16_t)cc_clamp(first, INT16_MIN, INT16_MAX);
        ((int16_t *)(void *)to)[1] = (int16_t)cc_clamp(second, INT16_MIN, INT16_MAX);
    } else {
        to[0] = cc_to_byte(first);
        to[1] = cc_to_byte(second);
    }
}

#if defined(CC_SPARSE)
/* The last pairs of a layer go with some that are done already, or alone if there are none. */
CC_KERNEL void cc_run_one(const cc_places *place)
{
    const uint32_t *const end = cc_gather_sparse(place);
#if defined(CC_OWN_HIDDEN)
    if (!place->layer->last) {
        cc_run_hidden(place, end);
        return;
    }
#endif
    const int32_t stride = place->layer->words + 3, pairs = place->layer->pairs, last = place->layer->last;
    const int32_t together = pairs < CC_PAIRS ? 1 : CC_PAIRS;
    for (int32_t done = 0; done < pairs; done += together) {
        const int32_t first = cc_min(done, pairs - together);
        const uint32_t *weights = place->weights + first * stride;
        uint8_t *out = place->out + (first << (1 + last));
        uint32_t sums[CC_PAIRS][2];
        cc_multiply_sparse(sums, weights, together == 1 ? 0 : stride, place->taps, end);
        if (together == 1 || last) {
            for (int32_t i = 0; i < together; i++) {
                cc_put_pair(out + (i << (1 + last)), sums[i], (weights += stride)[-1], last);
            }
        } else {
            int i = 0;
            CC_FOR_PAIRS(cc_put_pair(out + 2 * i, sums[i], (weights += stride)[-1], 0); i++);
        }
    }
}
#else
CC_LANE_OP void cc_gather(const cc_places *at, int places)
{
    const uint8_t *const *lines = at->lines, *const *const last = lines + at->layer->lines;
    const int32_t run = at->run;
    uint32_t *first = at->taps;
    int32_t offsets[3];
    CC_FOR_PLACES(offsets[place] = at->offsets[place]);
    do {
        const uint8_t *inputs = *lines++, *const end = inputs + run;
        uint32_t *taps = first;
        do {
            CC_FOR_PLACES(cc_gather_some(taps + place * CC_TAP_PITCH, inputs + offsets[place]));
            taps += CC_GATHERED_WORDS;
        } while ((inputs += CC_GATHERED) < end);
        first += (uint32_t)run / (CC_GATHERED / CC_GATHERED_WORDS);
    } while (lines != last);
    for (int i = 0; i != CC_OVERRUN; i++) { /* it is volatile, or this might call memset */
        CC_FOR_PLACES(((volatile uint32_t *)first)[place * CC_TAP_PITCH + i] = 0);
    }
}

/* All the outputs of each place, from its taps. `last` is a constant. */
CC_LANE_OP void cc_emit(const cc_places *at, int places, int last)
{
    const uint32_t *weights = at->weights, *const taps = at->taps;
    const int32_t words = at->layer->words, bytes = at->bytes;
    uint8_t *out = at->out, *const end = out + bytes;
    do {
        uint32_t sums[3][2];
        CC_FOR_PLACES(sums[place][0] = weights[0]; sums[place][1] = weights[1]);
        cc_multiply(sums, weights + 2, taps, words, places);
        weights += 2 + words;
        const uint32_t shifts = *weights++;
        CC_FOR_PLACES(cc_put_pair(out + place * bytes, sums[place], shifts, last));
        out += last ? 4 : 2;
    } while (out != end);
}

#if !defined(CC_OWN_THREES)
#define cc_prepare_threes(places) ((void)0)

/* Each of these has all the registers to itself. */
CC_KERNEL void cc_gather_three(const cc_places *places)
{
    cc_gather(places, 3);
}

CC_KERNEL void cc_run_three(const cc_places *places)
{
    cc_gather_three(places);
    cc_emit(places, 3, 0);
}

CC_KERNEL void cc_run_three_last(const cc_places *places)
{
    cc_gather_three(places);
    cc_emit(places, 3, 1);
}
#endif

CC_KERNEL void cc_run_one(const cc_places *place)
{
    cc_gather(place, 1);
    if (place->layer->last) {
        cc_emit(place, 1, 1);
    } else {
        cc_emit(place, 1, 0);
    }
}
#endif

/* Writes rows times columns places. The inputs of a row lie `row_step` after the last one's. */
CC_OUTLINE void cc_run_layer(
    cc_scan *scan, const cc_layer *layer, const uint8_t *const *lines, int32_t rows,
    int32_t columns, int32_t row_step, uint8_t *out)
{
    const int32_t step = layer->step, gap = row_step - columns * step;
    int32_t left = rows * columns, offset = 0, in_row = columns;
    cc_places at;
    at.out = out;
    at.bytes = layer->pairs * (layer->last ? 4 : 2);
    at.taps = scan->taps;
    at.weights = layer->weights;
    at.lines = lines;
    at.run = layer->run;
    at.layer = layer;
    at.skipped = at.offsets[0] = at.offsets[1] = at.offsets[2] = 0;
    at.taps_end = NULL;
    scan->work += (uint32_t)left * (uint32_t)((layer->pairs * layer->words >> CC_WORK_SHIFT) + 1);
#define CC_TAKE_PLACE(place) \
    at.offsets[place] = offset; \
    offset += step; \
    if (--in_row == 0) { \
        in_row = columns; \
        offset += gap; \
    }
#if !defined(CC_SPARSE)
    cc_prepare_threes(&at);
    for (; left >= 3; left -= 3, at.out += 3 * at.bytes) {
        CC_TAKE_PLACE(0) CC_TAKE_PLACE(1) CC_TAKE_PLACE(2)
        if (layer->last) {
            cc_run_three_last(&at);
        } else {
            cc_run_three(&at);
        }
    }
#endif
    for (; left > 0; left--, at.out += at.bytes) {
        CC_TAKE_PLACE(0)
        cc_run_one(&at);
    }
}
