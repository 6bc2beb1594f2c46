/* A row of cells is due once every window that could move into the next row has been scanned. Its
 * proposals are judged at once, while their rows are still in the band. */

CC_OUTLINE void cc_judge_cell(cc_scan *scan, const cc_tally *cell, int32_t column, int32_t strength)
{
    const int32_t added = cc_floor_shift(strength * CC_STRENGTH_GAIN, 8);
    cc_window w;
    cc_view view;
    cc_hit hit;
    cc_start(&w, scan, column * CC_CELL + cc_cell_offset(cell, 0), cc_cell_size(cell), 0);
    w.anchor_y = w.y += cc_cell_offset(cell, 1);
    hit.leaf = (uint8_t)cell->best;
    cc_view_window(&view, &w, cc_leaf_turns[hit.leaf]);
    if (cc_is_known(scan, &view.box)) {
        return;
    }
    hit.place = (uint32_t)scan->octave << 28 | (uint32_t)(w.y << 14 | w.x);
    hit.first_score = (int16_t)cc_clamp(added, -CC_MOST_ADDED, CC_MOST_ADDED);
    cc_take_patch(scan, &view, &cc_screen_reader);
    if (!cc_judge_window(&w, &view, &hit)) {
        return;
    }
#ifdef CASCADEC_TRACE
    const int32_t fields[CC_TRACE_FIELDS] = {
        scan->octave, -1, w.y, w.x, hit.leaf, strength, cc_score(&hit), hit.extent.centre[0],
        hit.extent.centre[1], hit.extent.sides[0], hit.extent.sides[1], hit.label};
    cc_trace_exit(fields);
#endif
    cc_keep_judged(scan, &hit);
}

/* Judges the next proposal on the row of cells that is due. Returns whether there was none left. */
CC_OUTLINE int cc_visit_cells(cc_scan *scan)
{
    cc_level *const level = &scan->levels[scan->octave];
    const int32_t row = (int32_t)((uint32_t)scan->y / CC_CELL), columns = CC_CELL_COLUMNS(level->width);
    const cc_tally *const cells = cc_cell_row(level, row);
    for (int32_t column = scan->x; column < columns; column++) {
        if (cells[column].score != CC_EMPTY) {
            const int32_t strength = cc_strength(level, column, row);
            if (strength >= CC_LEAST_STRENGTH && !cc_out_of_work(scan)) {
                cc_judge_cell(scan, &cells[column], column, strength);
                scan->x = column + 1;
                return 0;
            }
        }
    }
    if (row > 0) {
        cc_clear_cells(cc_cell_row(level, row - 1), columns);
    }
    level->due[CC_SWEEPS] = scan->y + CC_CELL < level->height ? level->clock + CC_CELL : CC_NEVER;
    return 1;
}
