/* The records that a model's tables are made of. */

enum { CC_PIXELS, CC_SUMS, CC_SQUARES };

typedef struct {
    uint8_t blurs, kind;
} cc_band_kind;

/* Planes that share a band are listed by rising `up`, and each one's padding covers the later. */
typedef struct {
    uint8_t up; /* octaves above the window's */
    uint8_t band, bilinear;
    int16_t left, right, top, bottom;
} cc_plane;

typedef struct {
    int16_t step, inset_x, inset_y, first_x, first_y;
    int16_t lag;   /* rows from an anchor to the clock at which all that it reads is there */
    int16_t side;  /* the box's longer one, in 16ths of a pixel */
    int16_t slice; /* pixels of an anchor row that one slice of work covers */
    uint8_t size, first_octave, last_octave;
} cc_sweep;

typedef struct {
    int32_t bias;
    uint8_t label, view;
} cc_branch_info;

typedef struct {
    int32_t least;
    cc_count trees;
    uint8_t fresh;
} cc_node;

typedef struct {
    int16_t yaw, pitch;
    uint16_t nodes;
    uint32_t first_node, first_tree;
} cc_pose_cell;

/* General trees: any taps on any planes. A test's taps end where the next test's begin. */
typedef struct {
    int16_t x, y; /* subunits */
    uint8_t plane;
} cc_cell;

/* Two cells that each lie between four pixels, at one placement. */
typedef struct {
    uint32_t left[4], right[4]; /* the shares of each column's upper and lower pixel, in 256ths */
    int32_t offsets[2];         /* of the upper left pixels, from the window's centre */
} cc_between;

typedef struct {
    uint16_t cell;
    int16_t weight;
} cc_tap;

typedef struct {
    cc_count first_tap;
    cc_threshold threshold; /* or the step that a steering choice names */
} cc_test;

typedef struct {
    cc_count first_test, first_leaf;
    uint8_t depth;
} cc_tree;
