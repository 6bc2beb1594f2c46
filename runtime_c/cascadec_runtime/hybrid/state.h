/* The hits in one cell of an octave. */
typedef struct cc_tally {
    int16_t score;  /* of the best, or CC_EMPTY */
    uint16_t total; /* of the positive scores, up to 65535 */
    uint32_t best;  /* a byte each for y and x in the cell, size and branch, which break ties */
} cc_tally;

#define CC_CELL_COLUMNS(width) (((int32_t)(width) + CC_CELL - 1) / CC_CELL)
#define CC_CELLS_BYTES(width, height, level) \
    (CC_SCANS_OCTAVE(width, height, level) \
         ? sizeof(cc_tally) * CC_CELL_ROWS * (size_t)CC_CELL_COLUMNS(CC_SIDE(width, level)) : 0)
#define CC_HIT_CAPACITY(width, height) \
    ((int32_t)(width) * (height) / CC_PIXELS_A_HIT < CC_MOST_HITS - CC_LEAST_HITS \
         ? CC_LEAST_HITS + (int32_t)(width) * (height) / CC_PIXELS_A_HIT : CC_MOST_HITS)
