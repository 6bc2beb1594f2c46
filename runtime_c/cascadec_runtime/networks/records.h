/* A layer of the root as it runs row by row, or the proposing that follows the last. */
typedef struct {
    uint8_t rows, stride, above; /* of its input: those read, those passed, those of padding */
    uint8_t halvings;            /* from the picture's blocks to its input */
    uint8_t left, margins;       /* columns of padding: on the left, and in all */
    int16_t bytes;               /* of one column of its input */
    int16_t halo;                /* pixels from a row that it gives to the cells that depend on it */
} cc_stage;
