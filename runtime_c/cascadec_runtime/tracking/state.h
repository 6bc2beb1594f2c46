#ifndef CC_MAX_TRACKS
#define CC_MAX_TRACKS 16 /* objects that a tracker follows; 1 to 32 */
#endif

/* One object. Its fields are private. */
typedef struct cc_followed {
    int32_t extent[4]; /* x and y of the centre, width and height, in 16ths of a pixel */
    int32_t score;
    int16_t speeds[4], angles[3];
    uint16_t id; /* 0 if the slot is free */
    uint8_t label, leaf;
    uint8_t age;    /* frames in which it was measured, up to 255 */
    uint8_t missed; /* frames since it was last there */
    uint8_t rests;  /* frames since it was measured, in which it looked the same */
    uint8_t sure;   /* 1 once it has scored well above the threshold */
    uint8_t look[9];
#if CC_LANDMARKS
    int8_t points[2 * CC_LANDMARKS]; /* x and y, in 128ths of a side from the centre */
#endif
} cc_followed;

/* What is kept from one frame to the next. Set it all to 0 to start, or to start again. */
typedef struct cc_tracker {
    int32_t budget; /* percent of a full search that a frame may take, up to 100; 0 is no limit */
    int32_t width, height, turn, phase, last_id; /* these and the rest are private */
    cc_followed tracks[CC_MAX_TRACKS];
} cc_tracker;
