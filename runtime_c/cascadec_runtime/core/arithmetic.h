/* Arithmetic that rounds down as the reference does, without relying on the compiler's choice. */

#define CC_NEVER INT32_MAX /* a time at which nothing is due */

CC_INLINE int32_t cc_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

CC_INLINE int32_t cc_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

CC_INLINE int32_t cc_clamp(int32_t value, int32_t least, int32_t most)
{
    return cc_min(cc_max(value, least), most);
}

CC_INLINE int32_t cc_abs(int32_t value)
{
    return value < 0 ? -value : value;
}

CC_INLINE int32_t cc_floor_shift(int32_t value, int32_t bits)
{
    return value < 0 ? ~(~value >> bits) : value >> bits;
}

CC_INLINE int32_t cc_round_shift(int32_t value, int32_t bits)
{
    return cc_floor_shift(value + (INT32_C(1) << bits >> 1), bits);
}

/* The two's complement reading of a sum that has wrapped. */
CC_INLINE int32_t cc_signed(uint32_t value)
{
    return value > INT32_MAX ? ~(int32_t)~value : (int32_t)value;
}
