/* With AVX2, which multiplies sixteen taps at a time. */

#define CC_GATHERED 16
#define CC_GATHERED_WORDS 8
#define CC_OVERRUN 6

CC_LANE_OP __m256i cc_load_words(const uint32_t *from)
{
    return _mm256_loadu_si256((const __m256i *)(const void *)from);
}

CC_LANE_OP void cc_gather_some(uint32_t *taps, const uint8_t *inputs)
{
    const __m128i order = _mm_setr_epi8(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
    const __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)inputs);
    _mm256_storeu_si256((__m256i *)(void *)taps, _mm256_cvtepu8_epi16(_mm_shuffle_epi8(bytes, order)));
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const uint32_t *weights, const uint32_t *taps, int32_t words, int places)
{
    __m256i lows[3], wholes[3];
    int32_t i = 0;
    CC_FOR_PLACES(lows[place] = wholes[place] = _mm256_setzero_si256());
    do {
        const __m256i whole = cc_load_words(weights + i);
        const __m256i low = _mm256_srai_epi16(_mm256_slli_epi16(whole, 8), 8);
        CC_FOR_PLACES(const __m256i some = cc_load_words(taps + place * CC_TAP_PITCH + i);
                      lows[place] = _mm256_add_epi32(lows[place], _mm256_madd_epi16(low, some));
                      wholes[place] = _mm256_add_epi32(wholes[place], _mm256_madd_epi16(whole, some)));
    } while ((i += 8) < words);
    CC_FOR_PLACES(
        const __m256i eight = _mm256_hadd_epi32(lows[place], wholes[place]);
        const __m128i four =
            _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
        const __m128i two = _mm_add_epi32(four, _mm_srli_epi64(four, 32));
        sums[place][0] += (uint32_t)_mm_cvtsi128_si32(two);
        sums[place][1] += (uint32_t)_mm_extract_epi32(two, 2));
}
