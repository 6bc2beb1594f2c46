/* Keeping hits. When they do not fit, those of one label in one bin of an octave are pooled: the
 * best stands for them all. Each step of the grain doubles the bins, whose edges stay edges of the
 * finer ones, so the hits that are left do not depend on the order in which they came. */

#define CC_MAX_TOTAL 8388607 /* 2 ** 23 - 1 */
#define CC_FINEST_GRAIN 16 /* a bin is a sixteenth of the smallest box on each side */
#define CC_BOX_GRAIN 24 /* a bin is the smallest box, so larger ones may hold two objects */

CC_INLINE int32_t cc_bin_column(const cc_hit *hit, int32_t grain)
{
    return cc_hit_position(hit, 0) * CC_BIN_SCALE_X >> (grain >> 1);
}

/* Where the bin of an octave's row `y` begins, in a unit that all octaves share. */
CC_INLINE int32_t cc_bin_top(int32_t octave, int32_t y, int32_t grain)
{
    const int32_t bits = (grain + 1) >> 1;
    return y * CC_BIN_SCALE_Y >> bits << bits << octave;
}

CC_INLINE int32_t cc_hit_top(const cc_hit *hit, int32_t grain)
{
    return cc_bin_top(cc_hit_octave(hit), cc_hit_position(hit, 1), grain);
}

/* For hits whose bins have the same top. */
CC_INLINE int cc_same_bin(const cc_hit *a, const cc_hit *b, int32_t grain)
{
    return cc_bin_column(a, grain) == cc_bin_column(b, grain) &&
           cc_hit_octave(a) == cc_hit_octave(b) && cc_same_label(a, b);
}

/* The first of the hits whose bins begin at `top` or below. Few lie below a row being scanned. */
CC_OUTLINE cc_hit *cc_hits_from(const cc_scan *scan, int32_t top)
{
    cc_hit *hit = scan->hits + scan->hit_count;
    while (hit != scan->hits && cc_hit_top(hit - 1, scan->grain) >= top) {
        hit--;
    }
    return hit;
}

CC_INLINE void cc_pool(cc_hit *kept, const cc_hit *hit)
{
    const int32_t total = kept->total + hit->total, count = kept->count + hit->count;
    if (cc_outranks(hit, kept)) {
        cc_copy_hit(kept, hit);
    }
    kept->total = cc_min(total, CC_MAX_TOTAL);
    kept->count = (uint8_t)cc_min(count, 255);
}

/* Returns whether there was room. */
CC_OUTLINE int cc_add_hit(cc_scan *scan, const cc_hit *hit)
{
    const int32_t top = cc_hit_top(hit, scan->grain);
    cc_hit *const slot = cc_hits_from(scan, top + 1);
    for (cc_hit *kept = scan->grain != 0 ? cc_hits_from(scan, top) : slot; kept != slot; kept++) {
        if (cc_same_bin(kept, hit, scan->grain)) {
            cc_pool(kept, hit);
            return 1;
        }
    }
    if (scan->hit_count == scan->hit_capacity) {
        return 0;
    }
    for (cc_hit *later = scan->hits + scan->hit_count++; later != slot; later--) {
        cc_copy_hit(later, later - 1);
    }
    cc_copy_hit(slot, hit);
    return 1;
}

/* Adds every hit again. A grain of 0 pools no more, and only orders them by their own rows. */
CC_OUTLINE void cc_set_grain(cc_scan *scan, int32_t grain)
{
    const cc_hit *const end = scan->hits + scan->hit_count;
    scan->grain = grain;
    scan->hit_count = 0;
    for (const cc_hit *old = scan->hits; old != end; old++) {
        cc_hit hit;
        cc_copy_hit(&hit, old);
        (void)cc_add_hit(scan, &hit);
    }
}

/* Keeps a window that a leaf accepted. There is always room for a hit of each label and octave. */
CC_OUTLINE void cc_keep_hit(const cc_window *w, int32_t branch)
{
    cc_scan *const scan = w->scan;
    cc_hit hit;
    cc_describe_hit(&hit, w, branch);
    while (!cc_add_hit(scan, &hit)) {
        if (scan->grain == CC_BOX_GRAIN) {
            scan->flags |= CC_HITS_FULL;
        }
        cc_set_grain(scan, cc_max(scan->grain + 1, CC_FINEST_GRAIN));
    }
#if CC_ANGLES
    int32_t *const due = &scan->levels[scan->octave].due[CC_POSES];
    *due = cc_min(*due, w->y + CC_POSE_LAG);
#endif
}
