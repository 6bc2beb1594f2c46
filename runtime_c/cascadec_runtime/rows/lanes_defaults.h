/* Lane operations that most instruction sets spell alike. */

#if !defined(CC_LANES_SHARE_A_WORD)
/* Finishes with a value here, so that its inputs' registers are free for what follows. */
#define CC_SETTLE(lanes) (void)0

/* Whether cc_load_pixels can read the caller's pixels from this address. */
CC_LANE_OP int cc_can_load(const uint8_t *pixels)
{
    (void)pixels;
    return 1;
}

CC_LANE_OP cc_lanes cc_load_pixels(const uint8_t *pixels)
{
    return cc_load(pixels);
}

/* Each lane's high byte. */
CC_LANE_OP cc_lanes cc_high(cc_lanes pairs)
{
    return pairs >> 8;
}

CC_LANE_OP cc_lanes cc_add_high(cc_lanes sum, cc_lanes pairs)
{
    return sum + cc_high(pairs);
}

CC_LANE_OP cc_lanes cc_twice_high(cc_lanes pairs)
{
    return cc_high(pairs) << 1;
}

CC_LANE_OP cc_lanes cc_swap_bytes(cc_lanes pairs)
{
    return (pairs << 8 & CC_EACH(0xFF00)) | cc_high(pairs);
}

CC_LANE_OP cc_lanes cc_add(cc_lanes first, cc_lanes second)
{
    return first + second;
}
#endif

/* A batch is the consecutive spans that one instruction loads or stores. Both functions return
 * the address after it. */
#if !defined(CC_BATCH)
#define CC_BATCH 1

CC_LANE_OP const uint8_t *cc_load_batch(const uint8_t *line, cc_lanes *batch)
{
    batch[0] = cc_load(line);
    return line + CC_SPAN;
}

CC_LANE_OP uint8_t *cc_store_batch(uint8_t *line, const cc_lanes *batch)
{
    cc_store(line, batch[0]);
    return line + CC_SPAN;
}
#endif

/* Runs a statement for each index `i` of a batch. */
#define CC_FOR_BATCH(statement) do { int i = 0; CC_REPEAT(CC_BATCH, statement; i++); } while (0)
