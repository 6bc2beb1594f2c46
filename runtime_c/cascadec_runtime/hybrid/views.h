/* A view is where a network is to read: a box and a turn, in the band of a window's own octave. */

typedef struct {
    cc_extent box;
    const cc_level *level;
    int32_t turn;      /* an index of cc_turns */
    int32_t top, last; /* the first row that may be read, and how many more there are */
} cc_view;

/* The most rows from its centre that the patches of a window of this size read. */
CC_INLINE int32_t cc_patch_reach(int32_t size)
{
    return cc_min(cc_max(cc_box_sides[size][0], cc_box_sides[size][1]) >> 4, CC_PATCH_REACH);
}

/* The window lies on the octave that is being scanned. */
CC_OUTLINE void cc_view_window(cc_view *view, const cc_window *w, int32_t turn)
{
    const int32_t octave = w->scan->octave, reach = cc_patch_reach(w->size);
    for (int32_t axis = 0; axis < 2; axis++) {
        /* A pixel's centre lies half a pixel past its index. */
        view->box.centre[axis] = ((axis ? w->y : w->x) << (octave + 4)) + 8;
        view->box.sides[axis] = cc_min((int32_t)cc_box_sides[w->size][axis] << octave, CC_MOST_SIDE);
    }
    view->level = w->level;
    view->turn = turn;
    view->top = cc_max(w->y - reach, 0);
    view->last = cc_min(w->y + reach, w->level->height - 1) - view->top;
}

/* A straight line of samples. Places are in 256ths of a pixel, from `origin`. */
typedef struct {
    const uint8_t *origin;
    int32_t x, y, across, down, count;
    int32_t right, bottom; /* the greatest places */
} cc_stroke;

/* If all its places are `inside`, none is on the right edge. That is a constant. */
CC_LANE_OP void cc_sample_stroke(uint8_t *out, const cc_stroke *stroke, int inside)
{
    const uint8_t *const origin = stroke->origin, *const end = out + stroke->count;
    const int32_t across = stroke->across, down = stroke->down;
    int32_t x = stroke->x, y = stroke->y;
    do {
        const uint32_t u = (uint32_t)(inside ? x : cc_clamp(x, 0, stroke->right));
        const uint32_t v = (uint32_t)(inside ? y : cc_clamp(y, 0, stroke->bottom));
        const uint8_t *const left = origin + (u >> 8) * CC_PITCH + (v >> 8);
        cc_sample(out++, left, left + (inside || (u & 255) ? CC_PITCH : 0), v & 255, u & 255, 0);
        x += across;
        y += down;
    } while (out != end);
}

CC_INLINE int cc_stays_under(int32_t first, int32_t step, int32_t count, int32_t limit)
{
    return (uint32_t)first < (uint32_t)limit && (uint32_t)(first + (count - 1) * step) < (uint32_t)limit;
}

CC_KERNEL void cc_take_stroke(uint8_t *out, const cc_stroke *stroke)
{
    if (cc_stays_under(stroke->x, stroke->across, stroke->count, stroke->right) &&
        cc_stays_under(stroke->y, stroke->down, stroke->count, stroke->bottom)) {
        cc_sample_stroke(out, stroke, 1);
    } else {
        cc_sample_stroke(out, stroke, 0);
    }
}

/* Leaves it, normalised, at the start of scan->node. */
CC_OUTLINE void cc_take_patch(cc_scan *scan, const cc_view *view, const cc_reader *reader)
{
    const cc_turn *const turn = &cc_turns[view->turn];
    const int32_t octave = scan->octave, side = reader->side;
    const int32_t wide = cc_patch_step(reader, view->box.sides[0], octave);
    const int32_t high = cc_patch_step(reader, view->box.sides[1], octave);
    const int32_t aside = cc_floor_shift(-turn->sin * high, 8), below = cc_floor_shift(turn->cos * high, 8);
    cc_stroke stroke;
    stroke.origin = cc_origin(view->level, CC_PATCH_PLANE) + view->top;
    stroke.across = cc_floor_shift(turn->cos * wide, 8);
    stroke.down = cc_floor_shift(turn->sin * wide, 8);
    stroke.count = side;
    stroke.right = 256 * (view->level->width - 1);
    stroke.bottom = 256 * view->last;
    stroke.x = cc_floor_shift(16 * (view->box.centre[0] - 8), octave) +
               cc_floor_shift((1 - side) * (stroke.across + aside), 1);
    stroke.y = cc_floor_shift(16 * (view->box.centre[1] - 8), octave) - 256 * view->top +
               cc_floor_shift((1 - side) * (stroke.down + below), 1);
    for (int32_t row = 0; row < side; row++, stroke.x += aside, stroke.y += below) {
        cc_take_stroke((uint8_t *)scan->node + row * side, &stroke);
    }
    cc_normalise((uint8_t *)scan->node, reader);
}

/* From a view's axes to the frame's. A point is in sides of the box, and a direction is not. */
CC_OUTLINE void cc_turn_back(int16_t *pair, const cc_view *view, int point)
{
    const cc_turn *const turn = &cc_turns[view->turn];
    const int32_t x = cc_clamp(pair[0], -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    const int32_t y = cc_clamp(pair[1], -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    const int32_t right = cc_floor_shift(turn->cos * x - (point ? turn->sin_across : turn->sin) * y, 8);
    const int32_t down = cc_floor_shift((point ? turn->sin_down : turn->sin) * x + turn->cos * y, 8);
    pair[0] = (int16_t)cc_clamp(right, -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
    pair[1] = (int16_t)cc_clamp(down, -CC_MOST_OUTPUT, CC_MOST_OUTPUT);
}
