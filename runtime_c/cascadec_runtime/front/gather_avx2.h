/* Eight lanes of 32 bits with AVX2's gathers. gather_scalar.h says what each operation does. */

#define CC_GATHER_LANES 8

typedef int32_t cc_entry;
typedef int32_t cc_ints __attribute__((vector_size(32)));

CC_INLINE cc_ints cc_entries(const cc_entry *entries)
{
    return (cc_ints)_mm256_loadu_si256((const __m256i *)(const void *)entries);
}

CC_INLINE void cc_set_entries(cc_entry *entries, cc_ints values)
{
    _mm256_storeu_si256((__m256i *)(void *)entries, (__m256i)values);
}

CC_INLINE int32_t cc_lane(cc_ints values, int32_t lane)
{
    return values[lane];
}

CC_INLINE cc_ints cc_lane_numbers(void)
{
    return (cc_ints)_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

CC_INLINE void cc_enlist(cc_entry *places, cc_entry *scores, int32_t first, int32_t step,
                         int32_t count)
{
    cc_set_entries(places, (cc_lane_numbers() * step + first) & (cc_lane_numbers() < count));
    cc_set_entries(scores, (cc_ints)_mm256_setzero_si256());
}

CC_INLINE cc_ints cc_columns(cc_ints places, int32_t phase, int32_t up)
{
    return (cc_ints)_mm256_madd_epi16((__m256i)((places + phase) >> up), _mm256_set1_epi32(CC_PITCH));
}

CC_INLINE cc_ints cc_root(void)
{
    return (cc_ints)_mm256_set1_epi32(1);
}

/* table[node % 8] */
CC_INLINE __m256i cc_permute(const int16_t *table, cc_ints node)
{
    const __m128i eight = _mm_loadu_si128((const __m128i *)(const void *)table);
    return _mm256_permutevar8x32_epi32(_mm256_cvtepi16_epi32(eight), (__m256i)node);
}

/* Chooses by one bit of the node. */
CC_INLINE __m256i cc_choose(__m256i clear, __m256i set, cc_ints node, int bit)
{
    return (__m256i)_mm256_blendv_ps((__m256)clear, (__m256)set,
                                     (__m256)_mm256_slli_epi32((__m256i)node, 31 - bit));
}

CC_INLINE __m256i cc_permute_16(const int16_t *table, cc_ints node)
{
    return cc_choose(cc_permute(table, node), cc_permute(table + 8, node), node, 3);
}

CC_INLINE cc_ints cc_lookup(const int16_t *table, cc_ints node, int32_t level)
{
    switch (level) {
    case 0:
        return (cc_ints)_mm256_set1_epi32(table[1]);
    case 1:
    case 2:
        return (cc_ints)cc_permute(table, node);
    case 3:
        return (cc_ints)cc_permute(table + 8, node);
    case 4:
        return (cc_ints)cc_permute_16(table + 16, node);
    case 5:
        return (cc_ints)cc_choose(cc_permute_16(table + 32, node), cc_permute_16(table + 48, node),
                                  node, 4);
    default:
        return (cc_ints)_mm256_i32gather_epi32((const int *)(const void *)(table - 1),
                                               (__m256i)node, 2) >> 16;
    }
}

/* Reads three bytes too many, which are at worst the first of the hits. */
CC_INLINE cc_ints cc_pixels(const uint8_t *row, cc_ints columns, cc_ints offsets)
{
    return (cc_ints)_mm256_i32gather_epi32((const int *)(const void *)row,
                                           (__m256i)(columns + offsets), 1) & 255;
}

CC_INLINE cc_ints cc_child(cc_ints node, cc_ints a, cc_ints b, cc_ints threshold)
{
    return node + node + 1 + (threshold > a - b);
}

CC_INLINE int32_t cc_keep(cc_entry *places, cc_entry *scores, cc_ints place, cc_ints score,
                          int32_t least, int32_t count)
{
    const int passes = _mm256_movemask_ps((__m256)((score >= least) & (cc_lane_numbers() < count)));
    const __m256i order = _mm256_cvtepu8_epi32(
        _mm_loadl_epi64((const __m128i *)(const void *)cc_lane_orders[passes]));
    cc_set_entries(places, (cc_ints)_mm256_permutevar8x32_epi32((__m256i)place, order));
    cc_set_entries(scores, (cc_ints)_mm256_permutevar8x32_epi32((__m256i)score, order));
    return __builtin_popcount((unsigned)passes);
}
