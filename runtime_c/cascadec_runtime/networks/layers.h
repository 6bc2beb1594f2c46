/* Running a layer. The model's limits keep every true sum within 24 bits. */

#define CC_MOST_LINES 21 /* that a layer reads */
#define CC_WORK_SHIFT 6  /* so many halvings of the multiply-adds are the work */

/* The inputs of each place, which lie `offsets` into the lines, become the taps. */
CC_LANE_OP void cc_gather(
    uint32_t *taps, const cc_layer *layer, const uint8_t *const *lines, const int32_t *offsets,
    int places)
{
    const uint8_t *const *const last = lines + layer->lines;
    const int32_t run = layer->run, first = offsets[0];
    int32_t apart[3];
    CC_FOR_PLACES(apart[place] = offsets[place] - first);
    do {
        const uint8_t *inputs = *lines++ + first;
        const uint8_t *const end = inputs + run;
        do {
            CC_FOR_PLACES(cc_widen_taps(taps + CC_TAP_WORD(0, place, places),
                                        taps + CC_TAP_WORD(1, place, places),
                                        place == 0 ? inputs : inputs + apart[place]));
            taps += CC_TAP_WORD(2, 0, places);
            inputs += 4;
        } while (inputs != end);
    } while (lines != last);
}

CC_LANE_OP int32_t cc_shifted(uint32_t sum, int32_t shift)
{
    return cc_floor_shift(cc_signed(sum), shift);
}

CC_LANE_OP uint8_t cc_to_byte(int32_t value)
{
#if defined(CC_ARM_DSP)
    __asm__("usat %0, #8, %1" : "=r"(value) : "r"(value) : "cc");
    return (uint8_t)value;
#else
    return (uint8_t)cc_clamp(value, 0, 255);
#endif
}

/* All the outputs of each place, from its taps. `last` is a constant. */
CC_LANE_OP void cc_emit(
    uint8_t *out, const cc_layer *layer, const uint32_t *taps, int places, int last)
{
    const int16_t *weights = layer->weights;
    const int32_t *biases = layer->biases;
    const uint8_t *shifts = layer->shifts;
    const int32_t count = layer->taps, pitch = layer->pairs * (last ? 4 : 2);
    const uint8_t *const end = out + pitch;
    do {
        uint32_t sums[3][2];
        CC_FOR_PLACES(sums[place][0] = (uint32_t)biases[0]; sums[place][1] = (uint32_t)biases[1]);
        cc_multiply(sums, weights, taps, count, places);
        /* The second sum less the first is 256 times the second output's. Its shift has 8 more. */
        const int32_t first_shift = shifts[0], second_shift = shifts[1];
        CC_FOR_PLACES(
            const int32_t first = cc_shifted(sums[place][0], first_shift);
            const int32_t second = cc_shifted(sums[place][1] - sums[place][0], second_shift);
            uint8_t *const to = out + place * pitch;
            if (last) {
                ((int16_t *)(void *)to)[0] = (int16_t)cc_clamp(first, INT16_MIN, INT16_MAX);
                ((int16_t *)(void *)to)[1] = (int16_t)cc_clamp(second, INT16_MIN, INT16_MAX);
            } else {
                to[0] = cc_to_byte(first);
                to[1] = cc_to_byte(second);
            });
        weights += count;
        biases += 2;
        shifts += 2;
        out += last ? 4 : 2;
    } while (out != end);
}

/* Each of these has all the registers to itself. */
CC_KERNEL void cc_gather_three(
    uint32_t *taps, const cc_layer *layer, const uint8_t *const *lines, const int32_t *offsets)
{
    cc_gather(taps, layer, lines, offsets, 3);
}

CC_KERNEL void cc_emit_three(uint8_t *out, const cc_layer *layer, const uint32_t *taps)
{
    cc_emit(out, layer, taps, 3, 0);
}

CC_KERNEL void cc_emit_three_last(uint8_t *out, const cc_layer *layer, const uint32_t *taps)
{
    cc_emit(out, layer, taps, 3, 1);
}

CC_KERNEL void cc_run_one(
    uint8_t *out, const cc_layer *layer, uint32_t *taps, const uint8_t *const *lines, int32_t offset)
{
    cc_gather(taps, layer, lines, &offset, 1);
    if (layer->last) {
        cc_emit(out, layer, taps, 1, 1);
    } else {
        cc_emit(out, layer, taps, 1, 0);
    }
}

/* Writes rows times columns places. The inputs of a row lie `row_step` after the last one's. */
CC_OUTLINE void cc_run_layer(
    cc_scan *scan, const cc_layer *layer, const uint8_t *const *lines, int32_t rows,
    int32_t columns, int32_t row_step, uint8_t *out)
{
    const int32_t bytes = layer->pairs * (layer->last ? 4 : 2);
    int32_t offsets[3], waiting = 0;
    scan->work += (uint32_t)(rows * columns) * (uint32_t)(2 * layer->pairs * layer->taps >> CC_WORK_SHIFT);
    for (int32_t row = 0; row < rows; row++) {
        for (int32_t column = 0; column < columns; column++) {
            offsets[waiting++] = row * row_step + column * layer->step;
            if (waiting == 3) {
                cc_gather_three(scan->taps, layer, lines, offsets);
                if (layer->last) {
                    cc_emit_three_last(out, layer, scan->taps);
                } else {
                    cc_emit_three(out, layer, scan->taps);
                }
                out += 3 * bytes;
                waiting = 0;
            }
        }
    }
    for (int32_t i = 0; i < waiting; i++) {
        cc_run_one(out + i * bytes, layer, scan->taps, lines, offsets[i]);
    }
}
