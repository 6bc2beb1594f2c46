/* One picture of the pyramid, in blocks of 2x2 pixels. A row of blocks is CC_LINES lines: two of
 * luma and, in colour, one in which Cb and Cr take turns. */
typedef struct cc_level {
    uint8_t *lines;            /* the latest `kept` rows, in a ring */
    uint8_t *rings[CC_STAGES]; /* the latest rows that each of the root's layers has given */
    int16_t width, height, kept, pitch;
    int16_t rows;                /* that have come */
    int16_t done[CC_STAGES + 1]; /* rows of each layer, and then of proposing */
} cc_level;

/* All that a scan keeps between calls. It lies at the start of the workspace. */
struct cc_scan {
    cc_level *levels;
    cc_hit *hits;
    cc_box *supplied;
    cc_focus focus;
    const uint8_t *zeros; /* a line of padding */
    uint32_t phase, flags, work, work_cap;
    int32_t left, top, width, height; /* the region */
    int32_t frame_height, format, threshold, min_size, max_size, supplied_count;
    int32_t pushed, frame_width;
    int32_t rows; /* of the region, that have come */
    int32_t level_count, hit_count, hit_capacity;
    int32_t worst;         /* of the hits, once there is no more room; or -1 if that is not known */
    uint32_t scanned;      /* a bit for each octave that the root is to run on */
    int32_t reached;       /* the levels below it gained a row with the region's last one */
    int32_t octave, stage; /* the root's next piece of work; there is none at `reached` */
    int32_t hits_due, supplied_due;
    int32_t next_supplied, later; /* an index, and when those before it are next due */
    uint32_t taps[CC_TAP_WORDS];  /* the inputs of up to three outputs, as 16-bit numbers */
    uint32_t node[CC_NODE_WORDS]; /* the last node's layers write at each end in turn */
};

/* The parts of CC_WORKSPACE_BYTES. */
#define CC_BLOCKS(side, level) CC_SIDE(side, (level) + 1)
#define CC_AT_MOST(value, most) ((value) < (most) ? (value) : (most))
#define CC_HAS_LEVEL(width, height, level) \
    ((level) <= CC_FIRST_OCTAVE || CC_SIDE(width, level) > CC_TOP_BLOCKS || \
     CC_SIDE(height, level) > CC_TOP_BLOCKS)
#define CC_SCANS_OCTAVE(width, height, level) \
    ((level) == CC_FIRST_OCTAVE || \
     ((level) > CC_FIRST_OCTAVE && (level) <= CC_LAST_OCTAVE && \
      CC_BLOCKS(width, level) >= CC_LEAST_BLOCKS && CC_BLOCKS(height, level) >= CC_LEAST_BLOCKS))
#define CC_KEPT_ROWS(height, level) \
    CC_AT_MOST(CC_BLOCKS(height, level), (level) < CC_NODE_OCTAVE ? 2 : CC_NODE_ROWS)
#define CC_LINE_PITCH(width, level) \
    (4 * CC_BLOCKS(width, (level) + 1) + ((level) == 0 ? CC_LINE_SPARE : 0))
#define CC_HIT_CAPACITY(width, height) \
    CC_AT_MOST(CC_LEAST_HITS + CC_BLOCKS(width, CC_FIRST_OCTAVE) * \
                                   CC_BLOCKS(height, CC_FIRST_OCTAVE) / CC_BLOCKS_A_HIT, \
               CC_MOST_HITS)
#define CC_FIXED_BYTES(width, height) \
    (CC_ALIGN - 1 + sizeof(cc_scan) + (size_t)CC_ZEROS_BYTES(CC_BLOCKS(width, CC_FIRST_OCTAVE)) + \
     sizeof(cc_hit) * (size_t)CC_HIT_CAPACITY(width, height))
#define CC_LEVEL_BYTES(width, height, level) \
    (CC_HAS_LEVEL(width, height, level) \
         ? sizeof(cc_level) + \
               (size_t)(CC_KEPT_ROWS(height, level) * CC_LINES * CC_LINE_PITCH(width, level) + \
                        (CC_SCANS_OCTAVE(width, height, level) \
                             ? CC_RINGS_BYTES(CC_BLOCKS(width, level)) : 0)) \
         : 0)
