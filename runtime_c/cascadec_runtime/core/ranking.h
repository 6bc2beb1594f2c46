/* Choosing and sorting the best boxes, in the caller's array. Until they are sorted it is a heap
 * with the worst box first, and each box's label is the index of its leader. */

/* Boxes rank by falling score, then as their leaders do. */
CC_OUTLINE int cc_box_outranks(const cc_scan *scan, const cc_box *a, const cc_box *b)
{
    return a->score != b->score ? a->score > b->score
                                : cc_outranks(&scan->hits[a->label], &scan->hits[b->label]);
}

/* Byte by byte, because assigning a struct may call memcpy. */
CC_OUTLINE void cc_swap_boxes(cc_box *a, cc_box *b)
{
    unsigned char *const left = (unsigned char *)a, *const right = (unsigned char *)b;
    for (size_t i = 0; i < sizeof(cc_box); i++) {
        const unsigned char byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
}

/* Swaps `box` with the worst of a heap of `count` boxes, and mends the heap. */
CC_OUTLINE void cc_replace_worst(const cc_scan *scan, cc_box *box, cc_box *boxes, int32_t count)
{
    for (int32_t slot = 0;;) {
        cc_swap_boxes(box, &boxes[slot]);
        box = &boxes[slot];
        slot = 2 * slot + 1;
        slot += slot + 1 < count && cc_box_outranks(scan, &boxes[slot], &boxes[slot + 1]);
        if (slot >= count || cc_box_outranks(scan, &boxes[slot], box)) {
            return;
        }
    }
}

/* Keeps a box if it is among the best. Returns how many there are then. */
CC_INLINE int32_t cc_offer_box(
    cc_scan *scan, cc_box *box, cc_box *boxes, int32_t count, int32_t capacity)
{
    if (count == capacity) {
        scan->flags |= CC_BOXES_FULL;
        if (count > 0 && cc_box_outranks(scan, box, boxes)) {
            cc_replace_worst(scan, box, boxes, count);
        }
        return count;
    }
    for (int32_t slot = count;;) {
        cc_swap_boxes(box, &boxes[slot]);
        box = &boxes[slot];
        slot = (slot - 1) / 2;
        if (box == boxes || cc_box_outranks(scan, box, &boxes[slot])) {
            return count + 1;
        }
    }
}

CC_INLINE void cc_sort_boxes(const cc_scan *scan, cc_box *boxes, int32_t count)
{
    while (count-- > 0) {
        cc_replace_worst(scan, &boxes[count], boxes, count);
        boxes[count].label = cc_branches[boxes[count].leaf].label;
    }
}
