/* Pixel formats. Unless CC_COLOUR is 1, only their grey is used. */
enum {
    CC_GREY,
    CC_YUYV,
    CC_UYVY,
    CC_RGB565_LE,
    CC_RGB565_BE,
    CC_RGB888,
    CC_BGR888
};

/* Errors, which calls return in place of a count. */
enum {
    CC_ERROR_NULL = -1,      /* a pointer that is needed is NULL */
    CC_ERROR_SIZE = -2,      /* a side is not 1 to CC_MAX_SIDE, or too small for a box's pose */
    CC_ERROR_STRIDE = -3,    /* rows overlap */
    CC_ERROR_FORMAT = -4,    /* not one of those above */
    CC_ERROR_REGION = -5,    /* empty, or not inside the frame */
    CC_ERROR_OPTION = -6,    /* a size, count, cap or supplied box is out of range */
    CC_ERROR_WORKSPACE = -7, /* too short */
    CC_ERROR_ORDER = -8,     /* streaming calls out of order */
    CC_ERROR_NO_POSE = -9    /* boxes were supplied to a model without pose */
};

/* Bits of cc_report.flags. */
enum {
    CC_BOXES_FULL = 1, /* there were more boxes than room; the best were kept */
    CC_HITS_FULL = 2,  /* the frame was too crowded to keep all its objects apart */
    CC_CUT_SHORT = 4   /* work_cap ended the search early */
};

enum {
    CC_MAX_SIDE = 16384,         /* of a frame, in pixels */
    CC_MAX_COORDINATE = 1048576, /* of a supplied box, either way */
    CC_MAX_SUPPLIED = 4096       /* boxes, in one scan */
};

typedef struct cc_image {
    const void *pixels; /* at any alignment; never written */
    int32_t width, height;
    int32_t stride; /* bytes from one row to the next */
    int32_t format;
} cc_image;

/* All zero, or a NULL pointer, means the defaults. */
typedef struct cc_options {
    int32_t use_threshold; /* not 0: `threshold` replaces CC_DEFAULT_THRESHOLD */
    int32_t threshold;     /* the least score of a box */
    int32_t region_x, region_y, region_width, region_height; /* scanned as if it were the frame */
    int32_t min_size, max_size; /* pixels, of a box's longer side */
    int32_t work_cap;           /* in the units of cc_report.work */
    int32_t pose_only;          /* not 0: do not search */
    int32_t supplied_count;
    cc_box *supplied; /* gain yaw, pitch and roll; must stay valid until the scan ends */
} cc_options;

typedef struct cc_report {
    uint32_t flags;
    uint32_t work; /* windows started and later trees walked; for networks, multiply-adds / 64 */
} cc_report;

/* A scan in progress, which lives in the caller's workspace. */
typedef struct cc_scan cc_scan;

/* CC_WORKSPACE_BYTES at run time, or 0 if a side is out of range. */
size_t cc_workspace_bytes(int32_t width, int32_t height);

/* Returns how many boxes it wrote, the best first, or an error. `report` may be NULL. */
int32_t cc_detect(
    const cc_image *image, const cc_options *options, void *workspace, size_t bytes,
    cc_box *boxes, int32_t capacity, cc_report *report);

/* Sets the yaw, pitch and roll of boxes that were found elsewhere. Returns 0 or an error. */
int32_t cc_pose(const cc_image *image, cc_box *boxes, int32_t count, void *workspace, size_t bytes);

/* Starts a scan of rows that will be pushed. `frame->pixels` and `frame->stride` are not used.
 * Returns 0, or an error and sets *scan to NULL. A scan may be abandoned at any time. */
int32_t cc_begin(
    cc_scan **scan, const cc_image *frame, const cc_options *options, void *workspace,
    size_t bytes);

/* Takes the frame's next row, which is not needed once this returns. First does any work left
 * from the row before. Returns 1 if there is work for cc_drain, 0 if not, or an error. */
int32_t cc_push_row(cc_scan *scan, const void *row);

/* Does one bounded slice of work. Returns 1 if more remains, 0 if not, or an error. */
int32_t cc_drain(cc_scan *scan);

/* After the last row: does any work that remains, and returns as cc_detect does. */
int32_t cc_finish(cc_scan *scan, cc_box *boxes, int32_t capacity, cc_report *report);

/* CC_ANGLES, for bindings. */
int32_t cc_angle_count(void);

/* The names of cc_box.label and cc_box.view in UTF-8, or NULL if there is no such index. */
const char *cc_label_name(int32_t label);
const char *cc_view_name(int32_t view);
