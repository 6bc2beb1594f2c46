/* A box while the networks work on it: its centre and its sides, in 16ths of a pixel. */
typedef struct cc_extent {
    int32_t centre[2], sides[2];
} cc_extent;

/* A box that the root proposed, and what the last node has made of it so far. */
typedef struct cc_hit {
    cc_extent extent;
    uint32_t place; /* 4 bits of octave, 14 of row, 14 of column: the order in which ties are broken */
    int16_t first_score, second_score; /* the root's, and the last node's or else CC_NO_SCORE */
#if CC_HYBRID
    uint8_t label, leaf;
#else
    unsigned int due : 16; /* rows of the region after which its patch is read */
    unsigned int label : 9, level : 4, passes : 3;
#endif
#if CC_ANGLES
    int16_t angles[CC_ANGLES];
#endif
#if CC_LANDMARKS
    int16_t landmarks[CC_LANDMARKS][2];
#endif
} cc_hit;
