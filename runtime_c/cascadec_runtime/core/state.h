/* The three newest rows of one image of the pyramid, the oldest first. */
typedef struct cc_ring {
    uint8_t *lines[3];
} cc_ring;

/* The rows of a plane that windows may still read. (x, y) is element x * CC_PITCH + y from
 * `origin`, so writing a row overwrites the one CC_PITCH above it, and nothing ever moves. */
typedef struct cc_band {
    uint8_t *origin; /* NULL if no octave reads this band */
    int16_t left, right, top, bottom; /* pixels of repeated edge */
} cc_band;

#define CC_POSES (CC_SWEEPS + CC_HYBRID) /* an index of cc_level.due */

/* One resolution of the pyramid. */
typedef struct cc_level {
    int32_t width, height;
    int32_t clock; /* the newest row of its base; counts on past the last row */
    int32_t due[CC_POSES + 1];  /* the clock of each sweep's next row, of a hybrid's cells, of poses */
    cc_ring rings[CC_RINGS];    /* by the number of blurs */
    cc_band bands[CC_BANDS];
#if CC_HYBRID
    cc_tally *cells; /* the latest CC_CELL_ROWS rows, in a ring */
#endif
} cc_level;

/* All that a scan keeps between calls. It lies at the start of the workspace. */
struct cc_scan {
    cc_level *levels;
    cc_hit *hits; /* without a last node, from the top of the frame down, by cc_hit_top */
    cc_box *supplied;
    cc_focus focus;
#if CC_PREFILTER
    cc_ring prefilter[CC_PREFILTER];
#endif
    uint32_t phase, flags, work, work_cap;
    int32_t left, top, width, height; /* the region */
    int32_t frame_height, format, threshold, min_size, max_size, supplied_count;
    int32_t pushed, ticks; /* rows of the frame; rows of the region, repeats included */
    int32_t octaves, level_count, hit_count, hit_capacity;
    int32_t grain;   /* the size of a bin; 0 while hits are not pooled */
    int32_t first;   /* the levels below it have ended */
    int32_t reached; /* the octaves below it advanced in the last tick */
    int32_t octave, sweep, x, y; /* the next anchor; for poses, x is an index */
    int32_t later;               /* when the poses below y are first due */
#if CC_HYBRID
    int32_t worst;                /* of the hits, once there is no more room; or -1 if not known */
    uint32_t taps[CC_TAP_WORDS];  /* the inputs of up to three outputs, as 16-bit numbers */
    uint32_t node[CC_NODE_WORDS]; /* the last node's layers write at each end in turn */
#endif
};

/* The parts of CC_WORKSPACE_BYTES. */
#define CC_HAS_OCTAVE(width, height, octave) \
    ((octave) < CC_OCTAVES && CC_SIDE(width, octave) > 2 * CC_INSET_X && \
     CC_SIDE(height, octave) > 2 * CC_INSET_Y)
#define CC_SCANS_OCTAVE(width, height, octave) \
    ((octave) >= CC_FIRST_OCTAVE && CC_HAS_OCTAVE(width, height, octave))
#define CC_LINE_BYTES(width) (CC_WHOLE_WORDS(width) + CC_LINE_SPARE)
#define CC_BAND_BYTES(columns, rows, element) \
    CC_WHOLE_WORDS((((columns) - 1) * CC_PITCH + (rows)) * (element))
#define CC_FIXED_BYTES(width, height) \
    (CC_ALIGN - 1 + sizeof(cc_scan) + 3 * CC_PREFILTER * CC_LINE_BYTES(width) + \
     sizeof(cc_hit) * (size_t)CC_HIT_CAPACITY(width, height))
#define CC_LEVEL_BYTES(width, height, level) \
    (CC_HAS_OCTAVE(width, height, (level) > CC_MAX_UP ? (level) - CC_MAX_UP : 0) \
         ? sizeof(cc_level) + 3 * CC_RINGS * CC_LINE_BYTES(CC_SIDE(width, level)) + \
               CC_BANDS_BYTES(width, height, level) + CC_CELLS_BYTES(width, height, level) \
         : 0)
