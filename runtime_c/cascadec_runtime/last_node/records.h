/* The records that a network's tables are made of. */

/* Outputs come in pairs. Each pair's words are its two biases, its weights, and its two shifts as the
 * low bytes of a word. A weight is half a word: the first output's plus 256 times the second one's.
 * So is the second bias. The taps follow the input's lines, with the middle two of every four
 * swapped. */
typedef struct {
    const uint32_t *weights;
    int16_t pairs, words; /* `words` of weights in each pair */
    int16_t lines, run; /* an output reads `run` bytes from each of so many lines */
    int16_t step;       /* bytes from one output's run to the next one's */
    int16_t last;       /* 1 if the outputs are 16-bit; 0 if they are bytes */
} cc_layer;

/* The sizes of a layer that works on a patch. */
typedef struct {
    int16_t rows, columns;   /* of its output */
    int32_t pitch, row_step; /* bytes of its input to the next line, and to the next row's first */
    int32_t start;           /* of its output, in bytes of cc_scan.node */
} cc_node_shape;

/* A network that reads a patch. */
typedef struct {
    const cc_layer *layers;
    const cc_node_shape *shapes;
    int16_t depth;   /* its layers */
    int16_t side;    /* samples on each side of the patch */
    int16_t context; /* 256ths of the box's sides that the patch covers */
    int16_t floor;   /* added to the patch's contrast; 0 if it is not normalised */
} cc_reader;
