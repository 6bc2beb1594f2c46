/* One level of a packed tree, whose tests each compare two pixels. The root is node 1. */

CC_INLINE uint32_t cc_pixel(const cc_view *view, uint32_t cell)
{
    return view->centre[view->offsets[cell]];
}

/* To the odd child if a - b >= threshold, which the planner has made 0 or more. */
CC_INLINE uint32_t cc_descend_plain(uint32_t node, uint32_t a, uint32_t b, uint32_t threshold)
{
    return node + node + (a >= b + threshold);
}

/* To the odd child if 256 * (a - b) < threshold * norm. The planner has swapped the children to
 * suit, and shown that nothing overflows. */
CC_INLINE uint32_t cc_descend_normed(uint32_t node, uint32_t a, uint32_t b, int32_t threshold,
                                     int32_t norm)
{
    return node + node + ((((a - b) << 8) - (uint32_t)(threshold * norm)) >> 31);
}

#define CC_TEST_OF(view, tree, node)                                                              \
    node, cc_pixel(view, (tree)->a[(node) - 1]), cc_pixel(view, (tree)->b[(node) - 1]),           \
        (tree)->thresholds[(node) - 1]
#define CC_DESCEND_PLAIN(view, tree, node) cc_descend_plain(CC_TEST_OF(view, tree, node))
#define CC_DESCEND_NORMED(view, tree, node) cc_descend_normed(CC_TEST_OF(view, tree, node), norm)
