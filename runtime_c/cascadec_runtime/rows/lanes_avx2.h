/* Sixteen lanes in an AVX2 vector. */
#include <immintrin.h>

#define CC_ROWS_PATH "avx2"
#define CC_LANES 16
#define CC_LINE_AFTER 64
#define CC_HALVE_UNROLL 1
#define CC_SCATTER_UNROLL 1
#define CC_YUV_UNROLL 1

typedef uint16_t cc_lanes __attribute__((vector_size(32)));

#define CC_EACH(value) ((cc_lanes)_mm256_set1_epi16((short)(value)))

CC_LANE_OP cc_lanes cc_load(const uint8_t *line)
{
    return (cc_lanes)_mm256_loadu_si256((const __m256i *)(const void *)line);
}

/* Sixteen bytes for each half of a vector, whose eight pixels lie 24 bytes apart. */
CC_LANE_OP __m256i cc_load_halves(const uint8_t *pixels)
{
    const __m128i low = _mm_loadu_si128((const __m128i *)(const void *)pixels);
    const __m128i high = _mm_loadu_si128((const __m128i *)(const void *)(pixels + 24));
    return _mm256_inserti128_si256(_mm256_castsi128_si256(low), high, 1);
}

/* Of each half's pixels, four come from its bytes 0 to 15 and four from its bytes 8 to 23. */
CC_LANE_OP cc_lanes cc_load_channel(const uint8_t *pixels, int channel)
{
    const cc_lanes starts = {0, 3, 6, 9, 4, 7, 10, 13, 0, 3, 6, 9, 4, 7, 10, 13};
    const __m256i picks = (__m256i)(starts + CC_EACH(0x8000 + channel)); /* 0x80 picks zero */
    const __m256i early = _mm256_shuffle_epi8(cc_load_halves(pixels), picks);
    const __m256i late = _mm256_shuffle_epi8(cc_load_halves(pixels + 8), picks);
    return (cc_lanes)_mm256_blend_epi32(early, late, 0xCC);
}

CC_LANE_OP void cc_store(uint8_t *line, cc_lanes pairs)
{
    _mm256_storeu_si256((__m256i *)(void *)line, (__m256i)pairs);
}

CC_LANE_OP void cc_store_high(uint8_t *line, cc_lanes values)
{
    const __m256i high = (__m256i)(values >> 8);
    _mm_storeu_si128((__m128i *)(void *)line, _mm_packus_epi16(_mm256_castsi256_si128(high),
                                                               _mm256_extracti128_si256(high, 1)));
}

CC_LANE_OP uintptr_t cc_store_half_strided(uintptr_t address, __m128i half)
{
    typedef uint8_t cc_bytes __attribute__((vector_size(16)));
    uint8_t *const column = (uint8_t *)address;
    cc_bytes bytes = (cc_bytes)half;
    int i = 0;
    __asm__("" : "+x"(bytes)); /* or GCC loads every byte afresh, and spills most of them */
    CC_REPEAT(2, CC_REPEAT_8(column[i * CC_PITCH] = bytes[i]; i++));
    return address + 16 * CC_PITCH;
}

CC_LANE_OP uintptr_t cc_store_strided(uintptr_t address, cc_lanes pairs)
{
    address = cc_store_half_strided(address, _mm256_castsi256_si128((__m256i)pairs));
    return cc_store_half_strided(address, _mm256_extracti128_si256((__m256i)pairs, 1));
}

CC_LANE_OP cc_lanes cc_add_times(cc_lanes sum, cc_lanes values, int weight)
{
    return sum + (cc_lanes)_mm256_mullo_epi16((__m256i)values, (__m256i)CC_EACH(weight));
}

/* The upper half of `first` and the lower half of `second`: byte shifts stay within a half. */
CC_LANE_OP __m256i cc_straddle(cc_lanes first, cc_lanes second)
{
    return _mm256_permute2x128_si256((__m256i)first, (__m256i)second, 0x21);
}

CC_LANE_OP cc_lanes cc_add_with_left(cc_lanes sum, cc_lanes before, cc_lanes values, int weight)
{
    const __m256i left = _mm256_alignr_epi8((__m256i)values, cc_straddle(before, values), 14);
    return cc_add_times(sum, values, weight) + ((cc_lanes)left << 4);
}

CC_LANE_OP cc_lanes cc_right(cc_lanes values, cc_lanes after)
{
    return (cc_lanes)_mm256_alignr_epi8(cc_straddle(values, after), (__m256i)values, 2);
}
