/* The root, which runs row by row. Each stage keeps only the rows that the next one reads. */

#define CC_CELL_OUTPUTS 6 /* four for the box, the score, and one that completes a pair */

CC_INLINE int32_t cc_ring_pitch(const cc_level *level, int32_t stage)
{
    const cc_stage *const own = &cc_stages[stage];
    return (CC_SIDE(level->width, own->halvings) + own->margins) * own->bytes;
}

/* A row of the input of a stage after the first, with its padding. */
CC_HELPER uint8_t *cc_ring_row(const cc_level *level, int32_t stage, int32_t row)
{
    const int32_t slot = (int32_t)((uint32_t)row % cc_stages[stage].rows);
    return level->rings[stage - 1] + slot * cc_ring_pitch(level, stage);
}

/* Whether a stage has rows left to make, and the input for the next. */
CC_INLINE int cc_can_run(const cc_level *level, int32_t stage)
{
    const cc_stage *const own = &cc_stages[stage];
    const int32_t first = level->done[stage] * own->stride;
    const int32_t come = stage == 0 ? level->rows : level->done[stage - 1];
    return come >= first - own->above + own->rows ||
           (come > first && come == CC_SIDE(level->height, own->halvings));
}

/* Whether a stage's next row has a part in any proposal of a tracked frame's turn. */
CC_INLINE int cc_is_wanted(const cc_scan *scan, const cc_level *level, int32_t stage)
{
    const int32_t halvings = cc_stages[cc_min(stage + 1, CC_STAGES)].halvings;
    const int32_t y = level->done[stage] << (halvings + 1), halo = cc_stages[stage].halo;
    const int32_t last = cc_min(y + halo, CC_SIDE(scan->height, scan->octave) - 1);
    return scan->focus.tracker == NULL || cc_in_turn(scan, scan->octave, cc_max(y - halo, 0), last);
}

CC_INLINE void cc_run_stage(cc_scan *scan, cc_level *level, int32_t stage)
{
    const cc_stage *const own = &cc_stages[stage];
    const int32_t row = level->done[stage], height = CC_SIDE(level->height, own->halvings);
    const uint8_t *lines[CC_MOST_LINES];
    for (int32_t i = 0; i < cc_root_layers[stage].lines; i++) {
        if (stage == 0) {
            const int32_t below = i >= CC_LINES, y = cc_min(2 * row + below, height - 1);
            lines[i] = cc_block_row(level, y) + (i - below * CC_LINES) * level->pitch;
        } else {
            const int32_t y = row * own->stride - own->above + i;
            lines[i] = y < 0 || y >= height ? scan->zeros : cc_ring_row(level, stage, y);
        }
    }
    const int32_t columns = CC_SIDE(level->width, own[1].halvings);
    uint8_t *const out = cc_ring_row(level, stage + 1, row) + own[1].left * own[1].bytes;
    cc_run_layer(scan, &cc_root_layers[stage], lines, 1, columns, 0, out);
    if (stage < CC_STAGES - 1) {
        cc_trace_row(scan->octave, stage + 1, 0, row, 0, columns * own[1].bytes, out);
    }
}

CC_INLINE const int16_t *cc_cell(const cc_level *level, int32_t x, int32_t y)
{
    return (const int16_t *)(const void *)cc_ring_row(level, CC_STAGES, y) + x * CC_CELL_OUTPUTS;
}

CC_OUTLINE void cc_cell_box(const cc_scan *scan, cc_extent *box, int32_t x, int32_t y)
{
    const int32_t shift = scan->octave + 4;
    box->centre[0] = (2 * x + 1) * CC_CELL << shift;
    box->centre[1] = (2 * y + 1) * CC_CELL << shift;
    box->sides[0] = box->sides[1] = cc_min((int32_t)CC_ROOT_SIDE << shift, CC_MOST_SIDE);
    cc_adjust(scan, box, box, cc_cell(&scan->levels[scan->octave], x, y));
}

/* Whether no better neighbour has a box like this cell's. Of two equal ones, the earlier is better. */
CC_INLINE int cc_leads(const cc_scan *scan, const cc_extent *box, int32_t x, int32_t y, int32_t score)
{
    const cc_level *const level = &scan->levels[scan->octave];
    const int32_t halvings = cc_stages[CC_STAGES].halvings;
    for (int32_t v = cc_max(y - 1, 0); v <= y + 1 && v < CC_SIDE(level->height, halvings); v++) {
        for (int32_t u = cc_max(x - 1, 0); u <= x + 1 && u < CC_SIDE(level->width, halvings); u++) {
            if (cc_cell(level, u, v)[CC_BOX_OUTPUTS] + (3 * (v - y) + u - x < 0) > score) {
                cc_extent other;
                cc_cell_box(scan, &other, u, v);
                if (cc_overlap(box, &other, CC_ROOT_OVERLAP)) {
                    return 0;
                }
            }
        }
    }
    return 1;
}

CC_OUTLINE void cc_propose(cc_scan *scan, const cc_level *level, int32_t y)
{
    const int32_t columns = CC_SIDE(level->width, cc_stages[CC_STAGES].halvings);
    const int16_t *cell = cc_cell(level, 0, y);
    for (int32_t x = 0; x < columns; x++, cell += CC_CELL_OUTPUTS) {
        const uint32_t place = (uint32_t)scan->octave << 28 | (uint32_t)(y << 14 | x);
        const int32_t score = cell[CC_BOX_OUTPUTS], stretch = cell[2] + cell[3];
        cc_trace_cell(place, cell);
        if (score < CC_ROOT_THRESHOLD || stretch > CC_MOST_STRETCH ||
            (stretch < CC_LEAST_STRETCH && scan->octave != CC_FIRST_OCTAVE)) {
            continue;
        }
        cc_extent box;
        cc_cell_box(scan, &box, x, y);
        const int proposed = cc_leads(scan, &box, x, y, score) && !cc_is_known(scan, &box);
        cc_hit *const hit = proposed ? cc_room_for(scan, score, place) : NULL;
        if (hit != NULL) {
            cc_copy_extent(&hit->extent, &box);
            cc_start_hit(scan, hit, place, score);
        }
    }
}
