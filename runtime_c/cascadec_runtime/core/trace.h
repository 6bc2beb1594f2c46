/* With CASCADEC_TRACE, every row of a band and every exit from a branch goes to the hooks. */

#ifdef CASCADEC_TRACE
#define CC_TRACING 1

CC_HELPER void cc_trace_window(const cc_window *w, int32_t branch, int32_t depth)
{
    const int32_t fields[CC_TRACE_FIELDS] = {
        w->scan->octave, w->scan->sweep, w->anchor_y, w->anchor_x, branch,  depth,
        w->score,        w->x,           w->y,        w->size,     w->roll, w->norm};
    cc_trace_exit(fields);
}

/* For a window that the first nodes rejected, which has no state of its own. */
CC_HELPER void cc_trace_anchor(
    cc_scan *scan, int32_t x, int32_t score, int32_t norm, int32_t branch, int32_t roll,
    int32_t depth)
{
    cc_window w;
    cc_start(&w, scan, x, cc_sweeps[scan->sweep].size, score);
    w.roll = roll;
    w.norm = norm;
    cc_trace_window(&w, branch, depth);
}
#else
#define CC_TRACING 0
#define cc_trace_row(level, blurs, kind, y, left, count, column) ((void)0)
#define cc_trace_window(w, branch, depth) ((void)0)
#define cc_trace_anchor(scan, x, score, norm, branch, roll, depth) ((void)0)
#endif
