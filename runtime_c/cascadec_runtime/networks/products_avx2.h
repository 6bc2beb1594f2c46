/* With AVX2. One half of a vector has the weights' low bytes, and the other the whole weights. */

#define CC_WORD_LOADS
#define cc_odd_bytes(word) ((word) >> 8 & UINT32_C(0x00FF00FF))

CC_LANE_OP __m256i cc_load_twice(const void *from)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)from));
}

CC_LANE_OP void cc_multiply(
    uint32_t sums[][2], const int16_t *weights, const uint32_t *taps, int32_t count, int places)
{
    __m256i a = _mm256_setzero_si256(), b = a, c = a;
    for (int32_t i = 0; i < count; i += 8, taps += 4) {
        const __m256i whole = cc_load_twice(weights + i);
        const __m256i low = _mm256_srai_epi16(_mm256_slli_epi16(whole, 8), 8);
        const __m256i both = _mm256_blend_epi32(low, whole, 0xF0);
        a = _mm256_add_epi32(a, _mm256_madd_epi16(both, cc_load_twice(taps)));
        if (places > 1) {
            b = _mm256_add_epi32(b, _mm256_madd_epi16(both, cc_load_twice(taps + CC_TAP_PITCH / 2)));
            c = _mm256_add_epi32(c, _mm256_madd_epi16(both, cc_load_twice(taps + CC_TAP_PITCH)));
        }
    }
    uint32_t totals[8];
    a = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, c));
    _mm256_storeu_si256((__m256i *)(void *)totals, a);
    CC_FOR_PLACES(sums[place][0] += totals[place]; sums[place][1] += totals[4 + place]);
}
