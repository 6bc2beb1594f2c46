/* A tracked frame's part of the search. The rows of all the octaves, end to end, are a ring. */
typedef struct cc_focus {
    cc_tracker *tracker; /* NULL in a full search */
    int32_t start, length, total;
    int32_t threshold; /* that the caller asked for */
    int32_t first_row; /* that is read, if the frame has no windows to scan; or else -1 */
    uint32_t followed, rested; /* a bit for each slot */
} cc_focus;
