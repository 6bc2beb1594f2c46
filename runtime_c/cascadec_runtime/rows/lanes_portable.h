/* One lane, in plain C for any compiler and byte order. It defines what each operation means. */

#define CC_ROWS_PATH "portable"
#define CC_LANES 1
#define CC_LINE_AFTER 16 /* at least two spans, and one turn of halving or of converting */

/* Steps in one turn of a loop. */
#define CC_HALVE_UNROLL 1
#define CC_SCATTER_UNROLL 4
#define CC_YUV_UNROLL 2

typedef uint32_t cc_lanes;

/* A constant in every lane. */
#define CC_EACH(value) ((cc_lanes)(value))

CC_LANE_OP cc_lanes cc_load(const uint8_t *line)
{
    return line[0] | (cc_lanes)line[1] << 8;
}

/* Byte `channel` of CC_LANES three-byte pixels, one in each lane. */
CC_LANE_OP cc_lanes cc_load_channel(const uint8_t *pixels, int channel)
{
    return pixels[channel];
}

CC_LANE_OP void cc_store(uint8_t *line, cc_lanes pairs)
{
    line[0] = (uint8_t)pairs;
    line[1] = (uint8_t)(pairs >> 8);
}

/* Stores each lane's high byte: CC_LANES bytes. */
CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
    line[0] = (uint8_t)(values >> 8);
}

/* Stores the pixels CC_PITCH apart, and returns where the next goes. That is a number, because
 * after a row's last pixel it may lie outside the band. */
CC_LANE_OP uintptr_t cc_store_strided(uintptr_t address, cc_lanes pairs)
{
    uint8_t *const column = (uint8_t *)address;
    column[0] = (uint8_t)pairs;
    column[CC_PITCH] = (uint8_t)(pairs >> 8);
    return address + CC_SPAN * CC_PITCH;
}

CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    return sum + values * (cc_lanes)weight;
}

/* Adds `weight` times each lane and 16 times its left neighbour, which for the first lane is the
 * last of `before`. Both hold values under 4096. */
CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    return cc_add_times(sum, values, weight) + 16 * before;
}

/* Each lane's right neighbour, which for the last lane is the first of `after`. */
CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    (void)values;
    return after;
}
