/* The operations on lanes that only the colour pyramid needs.
 *
 * cc_unzip loads two spans from a word's boundary, as their even lanes and their odd ones.
 * cc_load_alternate loads byte `channel` of every second one of CC_SPAN three-byte pixels. */

CC_LANE_OP cc_lanes cc_low(cc_lanes pairs)
{
    return pairs & CC_EACH(0xFF);
}

#if defined(CC_AVX2)
/* The lanes that two vectors hold in the low halves of their words. */
CC_LANE_OP cc_lanes cc_narrow(__m256i first, __m256i second)
{
    return (cc_lanes)_mm256_permute4x64_epi64(_mm256_packus_epi32(first, second), 0xD8);
}

CC_LANE_OP cc_lanes cc_even_lanes(cc_lanes first, cc_lanes second)
{
    const __m256i low = _mm256_set1_epi32(0xFFFF);
    return cc_narrow((__m256i)first & low, (__m256i)second & low);
}

CC_LANE_OP void cc_unzip(const uint8_t *from, cc_lanes *even, cc_lanes *odd)
{
    const cc_lanes first = cc_load(from), second = cc_load(from + CC_SPAN);
    *even = cc_even_lanes(first, second);
    *odd = cc_narrow(_mm256_srli_epi32((__m256i)first, 16), _mm256_srli_epi32((__m256i)second, 16));
}

CC_LANE_OP cc_lanes cc_load_alternate(const uint8_t *pixels, int channel)
{
    return cc_even_lanes(cc_load_channel(pixels, channel),
                         cc_load_channel(pixels + 3 * CC_LANES, channel));
}
#elif defined(CC_NEON)
CC_LANE_OP void cc_unzip(const uint8_t *from, cc_lanes *even, cc_lanes *odd)
{
    const uint16x8x2_t both = vuzpq_u16(cc_load(from), cc_load(from + CC_SPAN));
    *even = both.val[0];
    *odd = both.val[1];
}

CC_LANE_OP cc_lanes cc_load_alternate(const uint8_t *pixels, int channel)
{
    return cc_low(vreinterpretq_u16_u8(vld3q_u8(pixels).val[channel]));
}
#elif defined(CC_HELIUM)
CC_LANE_OP void cc_unzip(const uint8_t *from, cc_lanes *even, cc_lanes *odd)
{
    const cc_lanes offsets = {0, 4, 8, 12, 16, 20, 24, 28};
    *even = vldrhq_gather_offset_u16((const uint16_t *)(const void *)from, offsets);
    *odd = vldrhq_gather_offset_u16((const uint16_t *)(const void *)(from + 2), offsets);
}

CC_LANE_OP cc_lanes cc_load_alternate(const uint8_t *pixels, int channel)
{
    const cc_lanes offsets = {0, 6, 12, 18, 24, 30, 36, 42};
    return vldrbq_gather_offset_u16(pixels + channel, offsets);
}
#elif defined(CC_LITTLE_ENDIAN)
CC_LANE_OP void cc_unzip_words(cc_lanes first, cc_lanes second, cc_lanes *even, cc_lanes *odd)
{
#if defined(CC_ARM_DSP)
    *even = cc_low_halves(first, second);
    *odd = cc_high_halves(first, second);
#else
    *even = (first & 0xFFFF) | second << 16;
    *odd = first >> 16 | second >> 16 << 16;
#endif
}

CC_LANE_OP void cc_unzip(const uint8_t *from, cc_lanes *even, cc_lanes *odd)
{
    cc_unzip_words(cc_load(from), cc_load(from + CC_SPAN), even, odd);
}

CC_LANE_OP cc_lanes cc_load_alternate(const uint8_t *pixels, int channel)
{
    return pixels[channel] | (cc_lanes)pixels[channel + 6] << 16;
}
#else
CC_LANE_OP void cc_unzip(const uint8_t *from, cc_lanes *even, cc_lanes *odd)
{
    *even = cc_load(from);
    *odd = cc_load(from + CC_SPAN);
}

CC_LANE_OP cc_lanes cc_load_alternate(const uint8_t *pixels, int channel)
{
    return pixels[channel];
}
#endif

CC_LANE_OP cc_lanes cc_add_low(cc_lanes sum, cc_lanes pairs)
{
#if defined(CC_ARM_DSP) && CC_LANES == 2
    return cc_plus_low_bytes(sum, pairs);
#else
    return sum + cc_low(pairs);
#endif
}

/* Pairs of the high bytes of two sets of lanes. */
CC_LANE_OP cc_lanes cc_pair_highs(cc_lanes first, cc_lanes second)
{
    return cc_add_high(second & CC_EACH(0xFF00), first);
}

/* The same in every lane, and held in a register where that saves an instruction at each use. */
CC_LANE_OP cc_lanes cc_held(uint16_t value)
{
    cc_lanes lanes = CC_EACH(value);
#if defined(CC_ARM_DSP) && CC_LANES == 2
    CC_PIN(lanes);
#endif
    return lanes;
}
