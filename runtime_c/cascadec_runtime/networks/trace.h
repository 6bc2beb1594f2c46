/* With CASCADEC_TRACE, every line of a picture or a layer, every cell and every hit goes to the
 * hooks. A line's `blurs` is 0 for a picture, and else the number of the layer, from 1. */

#ifdef CASCADEC_TRACE
CC_HELPER void cc_trace_cell(uint32_t place, const int16_t *outputs)
{
    int32_t fields[CC_TRACE_FIELDS];
    for (int32_t i = 2; i < CC_TRACE_FIELDS; i++) {
        fields[i] = i - 2 <= CC_BOX_OUTPUTS ? outputs[i - 2] : 0;
    }
    fields[0] = 0;
    fields[1] = cc_signed(place);
    cc_trace_exit(fields);
}

CC_HELPER void cc_trace_hit(const cc_hit *hit)
{
    const cc_extent *const box = &hit->extent;
    const int32_t fields[CC_TRACE_FIELDS] = {
        1, cc_signed(hit->place), box->centre[0], box->centre[1], box->sides[0], box->sides[1],
        cc_score(hit), (int32_t)hit->label, (int32_t)hit->passes, hit->first_score, 0, 0};
    cc_trace_exit(fields);
}
#else
#define cc_trace_row(level, blurs, kind, y, left, count, column) ((void)0)
#define cc_trace_cell(place, outputs) ((void)0)
#define cc_trace_hit(hit) ((void)0)
#endif
