#define CC_ALIGN 8 /* of cc_scan, in the workspace */

/* Bytes round each line, which the row kernels may overrun. */
#if defined(__x86_64__) || defined(__i386__)
#define CC_LINE_SPARE 68
#else
#define CC_LINE_SPARE 36
#endif

#define CC_WHOLE_WORDS(bytes) (((size_t)(bytes) + 3) / 4 * 4)
#define CC_SIDE(side, level) ((((int32_t)(side) - 1) >> ((level) & 31)) + 1)
