/* Dividing the workspace: the scan, its levels, their lines and rings, the padding and the hits. */

/* A static assertion, which C99 has no word for. */
typedef char cc_lines_have_room[CC_LINE_AFTER <= CC_LINE_SPARE ? 1 : -1];

/* It is volatile, or the loop might become a call to memset. */
CC_OUTLINE void cc_clear(volatile uint8_t *bytes, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        bytes[i] = 0;
    }
}

/* Takes memory from `spare`, and returns what is left. */
CC_COLD CC_OUTLINE uint8_t *cc_lay_level(const cc_scan *scan, int32_t index, uint8_t *spare)
{
    cc_level *const level = &scan->levels[index];
    level->width = (int16_t)CC_BLOCKS(scan->width, index);
    level->height = (int16_t)CC_BLOCKS(scan->height, index);
    level->kept = (int16_t)CC_KEPT_ROWS(scan->height, index);
    level->pitch = (int16_t)CC_LINE_PITCH(scan->width, index);
    level->rows = level->done[0] = 0;
    level->lines = spare;
    spare += level->kept * CC_LINES * level->pitch;
    for (int32_t stage = 1; stage <= CC_STAGES && CC_SCANS_OCTAVE(scan->width, scan->height, index);
         stage++) {
        const cc_stage *const own = &cc_stages[stage];
        const int32_t pitch = cc_ring_pitch(level, stage), left = own->left * own->bytes;
        const int32_t right = own->margins * own->bytes - left;
        level->done[stage] = 0;
        level->rings[stage - 1] = spare;
        for (int32_t row = 0; row < own->rows; row++, spare += pitch) {
            cc_clear(spare, left);
            cc_clear(spare + pitch - right, right);
        }
    }
    return spare;
}

/* The scan's region is set. */
CC_HELPER void cc_lay_out(cc_scan *scan)
{
    scan->level_count = 0;
    while (CC_HAS_LEVEL(scan->width, scan->height, scan->level_count)) {
        scan->level_count++;
    }
    scan->levels = (cc_level *)(void *)(scan + 1);
    uint8_t *spare = (uint8_t *)(scan->levels + scan->level_count);
    for (int32_t level = 0; level < scan->level_count; level++) {
        spare = cc_lay_level(scan, level, spare);
    }
    const int32_t zeros = CC_ZEROS_BYTES(CC_BLOCKS(scan->width, CC_FIRST_OCTAVE));
    cc_clear(spare, zeros);
    scan->zeros = spare;
    scan->hits = (cc_hit *)(void *)(spare + zeros);
    scan->hit_count = 0;
    scan->hit_capacity = CC_HIT_CAPACITY(scan->width, scan->height);
}
