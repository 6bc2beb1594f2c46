/* The records that a model's tables are made of. */

/* Outputs come in pairs. A weight is the first one's plus 256 times the second one's, and so is the
 * second bias. The taps of a pair follow the input's lines, with the middle two of every four
 * swapped, and zeros up to a multiple of 8. */
typedef struct {
    const int16_t *weights;
    const int32_t *biases;
    const uint8_t *shifts;
    int16_t pairs, taps;
    int16_t lines, run; /* an output reads `run` bytes from each of so many lines */
    int16_t step;       /* bytes from one output's run to the next one's */
    int16_t last;       /* 1 if the outputs are 16-bit; 0 if they are bytes */
} cc_layer;

/* A layer of the root as it runs row by row, or the proposing that follows the last. */
typedef struct {
    uint8_t rows, stride, above; /* of its input: those read, those passed, those of padding */
    uint8_t halvings;            /* from the picture's blocks to its input */
    uint8_t left, margins;       /* columns of padding: on the left, and in all */
    int16_t bytes;               /* of one column of its input */
} cc_stage;

/* A layer of the last node. */
typedef struct {
    int16_t rows, columns;   /* of its output */
    int32_t pitch, row_step; /* bytes of its input to the next line, and to the next row's first */
} cc_node_shape;
