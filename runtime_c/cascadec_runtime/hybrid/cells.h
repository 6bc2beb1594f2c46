/* Keeping the windows that the trees accept: each cell of an octave holds its best. */

#define CC_EMPTY INT16_MIN

CC_HELPER cc_tally *cc_cell_row(const cc_level *level, int32_t row)
{
    return level->cells + (int32_t)((uint32_t)row % CC_CELL_ROWS) * CC_CELL_COLUMNS(level->width);
}

CC_HELPER void cc_clear_cells(cc_tally *cell, int32_t count)
{
    for (const cc_tally *const end = cell + count; cell != end; cell++) {
        cell->score = CC_EMPTY;
        cell->total = 0;
    }
}

/* Takes memory from `spare`, and returns what is left. */
CC_INLINE uint8_t *cc_lay_cells(const cc_scan *scan, int32_t octave, uint8_t *spare)
{
    cc_level *const level = &scan->levels[octave];
    const int scanned = octave >= CC_FIRST_OCTAVE && octave < scan->octaves;
    const int32_t count = scanned ? CC_CELL_ROWS * CC_CELL_COLUMNS(level->width) : 0;
    level->cells = (cc_tally *)(void *)spare;
    cc_clear_cells(level->cells, count);
    return (uint8_t *)(level->cells + count);
}

CC_OUTLINE void cc_keep_hit(const cc_window *w, int32_t branch)
{
    const uint32_t x = (uint32_t)w->x, y = (uint32_t)w->y;
    const uint32_t best = y % CC_CELL << 24 | x % CC_CELL << 16 | (uint32_t)(w->size << 8 | branch);
    const int32_t score = cc_clamp(w->score + cc_branches[branch].bias, -INT16_MAX, INT16_MAX);
    cc_tally *const cell = cc_cell_row(w->level, (int32_t)(y / CC_CELL)) + x / CC_CELL;
    cell->total = (uint16_t)cc_min(cell->total + cc_max(score, 0), UINT16_MAX);
    if (score > cell->score || (score == cell->score && best < cell->best)) {
        cell->score = (int16_t)score;
        cell->best = best;
    }
}

/* Of the best window in a cell: on axis 0 (x) or 1 (y), pixels from the cell's corner. */
CC_INLINE int32_t cc_cell_offset(const cc_tally *cell, int32_t axis)
{
    return (int32_t)(cell->best >> (16 + 8 * axis) & 255);
}

CC_INLINE int32_t cc_cell_size(const cc_tally *cell)
{
    return (int32_t)(cell->best >> 8 & 255);
}

/* Whether their windows are near and of like size. `other` lies so many cells on, along the axis. */
CC_INLINE int cc_cells_near(const cc_tally *own, const cc_tally *other, int32_t axis, int32_t cells)
{
    const int32_t apart = cells * CC_CELL + cc_cell_offset(other, axis) - cc_cell_offset(own, axis);
    const int32_t a = cc_box_sides[cc_cell_size(own)][axis], b = cc_box_sides[cc_cell_size(other)][axis];
    return 16 * cc_abs(apart) <= cc_max(a, b) * CC_SPREAD >> 8 && 2 * cc_max(a, b) <= 3 * cc_min(a, b);
}

/* Of a cell's best window; or INT32_MIN if a better one is near it. Of two equal ones, the earlier
 * is the better. */
CC_OUTLINE int32_t cc_strength(const cc_level *level, int32_t column, int32_t row)
{
    const cc_tally *const own = cc_cell_row(level, row) + column;
    int32_t support = -cc_max(own->score, 0);
    for (int32_t v = row > 0 ? -1 : 0; v <= 1; v++) {
        const cc_tally *const cells = cc_cell_row(level, row + v) + column;
        for (int32_t u = column > 0 ? -1 : 0; u <= 1 && column + u < CC_CELL_COLUMNS(level->width); u++) {
            const cc_tally *const other = cells + u;
            if (other->score != CC_EMPTY && cc_cells_near(own, other, 0, u) &&
                cc_cells_near(own, other, 1, v)) {
                if (other->score + (3 * v + u < 0) > own->score) {
                    return INT32_MIN;
                }
                support += other->total;
            }
        }
    }
    return own->score + (support * CC_SUPPORT >> 8);
}
