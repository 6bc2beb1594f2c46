/* A window that a leaf accepted. Once hits are pooled, it stands for the others in its bin too. */
typedef struct cc_hit {
    int32_t score;
    uint32_t place; /* 4 bits of octave, 14 of y, 14 of x: the order in which ties are broken */
    int32_t total;  /* of the positive scores that it stands for, up to CC_MAX_TOTAL */
    uint8_t count;  /* of the windows that it stands for, up to 255 */
    uint8_t size, branch;
    uint8_t better; /* better hits near it, counted up to CC_VOTERS */
#if CC_ANGLES
    int8_t anchor_x, anchor_y; /* from the centre */
    int16_t angles[3];
#endif
} cc_hit;

#define CC_HIT_CAPACITY(width, height) \
    (CC_SWEEPS == 0 ? 1 : CC_LEAST_HITS + (int32_t)(width) * (height) / CC_PIXELS_A_HIT)
#define CC_CELLS_BYTES(width, height, level) 0
