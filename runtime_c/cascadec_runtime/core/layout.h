/* Dividing the workspace: the scan, its levels, lines and bands, and last the hits. */

/* A static assertion, which C99 has no word for. */
typedef char cc_lines_have_room[CC_LINE_BEFORE + CC_LINE_AFTER <= CC_LINE_SPARE ? 1 : -1];

/* Each of these takes memory from `spare`, and returns what is left. */
CC_HELPER uint8_t *cc_lay_ring(cc_ring *ring, int32_t width, uint8_t *spare)
{
    for (int32_t i = 0; i < 3; i++) {
        ring->lines[i] = spare + CC_LINE_BEFORE;
        spare += CC_LINE_BYTES(width);
    }
    return spare;
}

CC_HELPER uint8_t *cc_lay_band(cc_level *level, int32_t index, uint8_t *spare)
{
    const cc_plane *const plane = &cc_planes[index];
    const int32_t element = cc_is_integral(index) ? 4 : 1;
    cc_band *const band = &level->bands[plane->band];
    band->origin = spare + (plane->left * CC_PITCH + plane->top) * element;
    band->left = plane->left;
    band->right = plane->right;
    band->top = plane->top;
    band->bottom = plane->bottom;
    return spare + CC_BAND_BYTES(plane->left + level->width + plane->right,
                                 plane->top + level->height + plane->bottom, element);
}

/* Inlined at -O3, this makes GCC warn of an overflow in its caller that cannot happen. */
CC_COLD CC_OUTLINE uint8_t *cc_lay_level(const cc_scan *scan, int32_t index, uint8_t *spare)
{
    cc_level *const level = &scan->levels[index];
    level->width = CC_SIDE(scan->width, index);
    level->height = CC_SIDE(scan->height, index);
    level->clock = -1;
    for (int32_t sweep = 0; sweep <= CC_POSES; sweep++) {
        level->due[sweep] = CC_NEVER;
    }
    for (int32_t blurs = 0; blurs < CC_RINGS; blurs++) {
        spare = cc_lay_ring(&level->rings[blurs], level->width, spare);
    }
    for (int32_t band = 0; band < CC_BANDS; band++) {
        level->bands[band].origin = NULL;
    }
    for (int32_t plane = 0; plane < CC_PLANES; plane++) {
        const int32_t octave = index - cc_planes[plane].up;
        if (octave >= CC_FIRST_OCTAVE && octave < scan->octaves &&
            level->bands[cc_planes[plane].band].origin == NULL) {
            spare = cc_lay_band(level, plane, spare);
        }
    }
#if CC_HYBRID
    spare = cc_lay_cells(scan, index, spare);
#endif
    return spare;
}

/* The scan's region is set. */
CC_HELPER void cc_lay_out(cc_scan *scan)
{
    scan->octaves = 0;
    while (CC_HAS_OCTAVE(scan->width, scan->height, scan->octaves)) {
        scan->octaves++;
    }
    scan->level_count = scan->octaves > 0 ? scan->octaves + CC_MAX_UP : 0;
    scan->levels = (cc_level *)(void *)(scan + 1);
    uint8_t *spare = (uint8_t *)(scan->levels + scan->level_count);
#if CC_PREFILTER
    for (int32_t pass = 0; pass < CC_PREFILTER; pass++) {
        spare = cc_lay_ring(&scan->prefilter[pass], scan->width, spare);
    }
#endif
    for (int32_t level = 0; level < scan->level_count; level++) {
        spare = cc_lay_level(scan, level, spare);
    }
    scan->hits = (cc_hit *)(void *)spare;
    scan->hit_count = scan->grain = 0;
#if CC_HYBRID
    scan->worst = -1;
#endif
    scan->hit_capacity = CC_HIT_CAPACITY(scan->width, scan->height);
}
