/* One window: where it lies on its octave, and the steps that move it. */

#define CC_PLAIN_NORM 256 /* the norm at which thresholds are in grey levels */
#define CC_MATRIX_BITS 18 /* fraction bits of cc_matrices */
#define CC_MOVE_LIMIT 2047 /* subunits, which are 16ths of a pixel at a scale of 64 */

/* It rounds down, as the reference does. */
CC_INLINE cc_total cc_floor_divide(cc_total value, int32_t positive)
{
    return value < 0 ? ~(~value / positive) : value / positive;
}

#if defined(CC_OUT_OF_ORDER) && defined(CC_LITTLE_ENDIAN) && defined(CC_BLENDS)
#define CC_KEEPS_CELLS
#endif

/* Where a window reads one plane. */
typedef struct {
    const uint8_t *centre;
    const cc_offset *offsets; /* of this plane's cells from the centre */
} cc_cursor;

typedef struct {
    cc_cursor cursors[CC_PLANES];
    cc_scan *scan;
    const cc_level *level;
    int32_t anchor_x, anchor_y, x, y, size, roll, mirror, norm, score;
    int32_t placement; /* the row of cc_offsets and cc_matrices */
#if defined(CC_KEEPS_CELLS)
    uint32_t known, cells[CC_BLENDS]; /* the first `known` are those of this place */
#endif
} cc_window;

/* An upright window on the octave being scanned. It is not placed yet. */
CC_INLINE void cc_start(cc_window *w, cc_scan *scan, int32_t x, int32_t size, int32_t score)
{
    w->scan = scan;
    w->level = &scan->levels[scan->octave];
    w->anchor_x = w->x = x;
    w->anchor_y = w->y = scan->y;
    w->size = size;
    w->roll = CC_UPRIGHT;
    w->mirror = 0;
    w->norm = CC_PLAIN_NORM;
    w->score = score;
}

/* Field by field, because assigning a struct may call memcpy. The copy is not placed yet. */
CC_INLINE void cc_copy_window(cc_window *w, const cc_window *from)
{
    cc_start(w, from->scan, from->anchor_x, from->size, from->score);
    w->anchor_y = from->anchor_y;
    w->x = from->x;
    w->y = from->y;
    w->roll = from->roll;
    w->mirror = from->mirror;
    w->norm = from->norm;
}

/* Pixel (0, 0) of a plane of a level's octave. */
CC_INLINE const uint8_t *cc_origin(const cc_level *level, int32_t plane)
{
    return level[cc_planes[plane].up].bands[cc_planes[plane].band].origin;
}

CC_INLINE int cc_is_integral(int32_t plane)
{
    return CC_ANY_INTEGRAL && cc_band_kinds[cc_planes[plane].band].kind != CC_PIXELS;
}

CC_INLINE void cc_place_cursor(cc_window *w, int32_t index)
{
    const int32_t plane = index % CC_PLANES; /* in range even where it is not used */
    if (index < CC_PLANES) {
        const int32_t up = cc_planes[plane].up, element = cc_is_integral(plane) ? 4 : 1;
        w->cursors[plane].centre =
            cc_origin(w->level, plane) + ((w->x >> up) * CC_PITCH + (w->y >> up)) * element;
        w->cursors[plane].offsets = cc_offsets[w->placement] + cc_first_columns[plane];
    }
}

/* Sets the cursors and the placement from the position, size, roll and mirror. */
CC_HELPER void cc_place(cc_window *w)
{
    int32_t plane = 0;
    w->placement = cc_placements[(w->size * CC_ROLLS + w->roll) * 2 + w->mirror];
    CC_REPEAT(8, cc_place_cursor(w, plane++));
#if defined(CC_KEEPS_CELLS)
    w->known = 0;
#endif
}

CC_INLINE void cc_enter_branch(cc_window *w, int32_t mirror, int32_t turn)
{
    w->mirror ^= mirror;
    w->roll = cc_clamp(w->roll + turn, 0, CC_ROLLS - 1);
    cc_place(w);
}

/* One axis of a point of the window, as pixels from its centre with `bits` fraction bits. */
CC_INLINE int32_t cc_project(const cc_window *w, int32_t axis, int32_t x, int32_t y, int32_t bits)
{
    const int32_t *const row = &cc_matrices[w->placement][2 * axis];
    return cc_round_shift(row[0] * x + row[1] * y, CC_MATRIX_BITS - bits);
}

/* Steps in size and roll, as seen through the window, which may be mirrored. */
CC_HELPER void cc_reshape(cc_window *w, int32_t sizes, int32_t rolls)
{
    w->size = cc_clamp(w->size + sizes, 0, CC_SIZES - 1);
    w->roll = cc_clamp(w->roll + (w->mirror ? -rolls : rolls), 0, CC_ROLLS - 1);
    cc_place(w);
}

CC_INLINE void cc_clear_sums(int32_t sums[4])
{
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
}

/* Box regression. `sums` are x and y in subunits, then size and roll in 32nds of a step, all with
 * `shift` fraction bits. */
CC_HELPER void cc_move_window(cc_window *w, const int32_t sums[4], int32_t shift)
{
    const int32_t right = cc_clamp(cc_round_shift(sums[0], shift), -CC_MOVE_LIMIT, CC_MOVE_LIMIT);
    const int32_t down = cc_clamp(cc_round_shift(sums[1], shift), -CC_MOVE_LIMIT, CC_MOVE_LIMIT);
    const int32_t x = w->x - w->anchor_x + cc_project(w, 0, right, down, 0);
    const int32_t y = w->y - w->anchor_y + cc_project(w, 1, right, down, 0);
    w->x = cc_clamp(w->anchor_x + cc_clamp(x, -CC_TRAVEL, CC_TRAVEL), CC_INSET_X,
                    w->level->width - 1 - CC_INSET_X);
    w->y = cc_clamp(w->anchor_y + cc_clamp(y, -CC_TRAVEL, CC_TRAVEL), CC_INSET_Y,
                    w->level->height - 1 - CC_INSET_Y);
    cc_reshape(w, cc_round_shift(sums[2], shift + 5), cc_round_shift(sums[3], shift + 5));
}

/* Whether the caller's cap on work has been reached, which is then reported. */
CC_INLINE int cc_out_of_work(cc_scan *scan)
{
    if (scan->work <= scan->work_cap) {
        return 0;
    }
    scan->flags |= CC_CUT_SHORT;
    return 1;
}
