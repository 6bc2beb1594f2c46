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

/* One resolution of the pyramid. */
typedef struct cc_level {
    int32_t width, height;
    int32_t clock; /* the newest row of its base; counts on past the last row */
    int32_t due[CC_SWEEPS + 1]; /* the clock of each sweep's next row, then of poses */
    cc_ring rings[CC_RINGS];    /* by the number of blurs */
    cc_band bands[CC_BANDS];
} cc_level;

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

/* All that a scan keeps between calls. It lies at the start of the workspace. */
struct cc_scan {
    cc_level *levels;
    cc_hit *hits; /* from the top of the frame down, by cc_hit_top */
    cc_box *supplied;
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
#define CC_HIT_CAPACITY(width, height) \
    (CC_SWEEPS == 0 ? 1 : CC_LEAST_HITS + (int32_t)(width) * (height) / CC_PIXELS_A_HIT)
#define CC_FIXED_BYTES(width, height) \
    (CC_ALIGN - 1 + sizeof(cc_scan) + 3 * CC_PREFILTER * CC_LINE_BYTES(width) + \
     sizeof(cc_hit) * (size_t)CC_HIT_CAPACITY(width, height))
#define CC_LEVEL_BYTES(width, height, level) \
    (CC_HAS_OCTAVE(width, height, (level) > CC_MAX_UP ? (level) - CC_MAX_UP : 0) \
         ? sizeof(cc_level) + 3 * CC_RINGS * CC_LINE_BYTES(CC_SIDE(width, level)) + \
               CC_BANDS_BYTES(width, height, level) \
         : 0)
