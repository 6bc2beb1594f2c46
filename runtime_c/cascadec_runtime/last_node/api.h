/* The name of each of cc_box.landmarks in UTF-8, or NULL if there is no such index. */
const char *cc_landmark_name(int32_t landmark);

/* CC_COLOUR, for bindings. */
int32_t cc_uses_colour(void);
