/* Eight lanes on a 64-bit core. Lists are handled in vectors, but each lane walks its tree in a
 * plain register, which is faster than a vector gather. What pays on these cores is having no
 * branch to mispredict, and eight chains of loads to overlap. */

#define CC_GATHER_LANES 8

typedef int16_t cc_shorts __attribute__((vector_size(16)));
typedef cc_shorts __attribute__((may_alias, aligned(2))) cc_listed_shorts;
typedef struct {
    uintptr_t lane[CC_GATHER_LANES];
} cc_ints;

#define CC_SHORTS(list) (*(cc_listed_shorts *)(void *)(list))
#define CC_EACH_LANE(statement) \
    do { \
        int i = 0; \
        CC_REPEAT(CC_GATHER_LANES, statement; i++); \
    } while (0)

/* Each lane's own index. */
static const cc_shorts cc_lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};

/* Places first, first + step and so on, with scores of 0. Lanes from `count` on repeat one. */
CC_INLINE void cc_start_lanes(
    int16_t *places, int16_t *scores, int32_t first, int32_t step, int32_t count)
{
    const cc_shorts real = cc_lane_numbers < (int16_t)count;
    CC_SHORTS(places) = (cc_lane_numbers & real) * (int16_t)step + (int16_t)first;
    CC_SHORTS(scores) = real ^ real;
}

/* Where the places lie in a band `up` octaves higher, in whatever form cc_descend_lanes takes. */
CC_INLINE void cc_columns(cc_ints *columns, uintptr_t row, int16_t *places, int32_t up)
{
    const cc_shorts offsets = (CC_SHORTS(places) >> up) * CC_PITCH;
#if defined(CC_AVX2)
    const __m256i base = _mm256_set1_epi64x((long long)row);
    const __m128i low = (__m128i)offsets, high = _mm_srli_si128(low, 8);
    __m256i *const halves = (__m256i *)(void *)columns->lane;
    _mm256_storeu_si256(halves, _mm256_add_epi64(_mm256_cvtepu16_epi64(low), base));
    _mm256_storeu_si256(halves + 1, _mm256_add_epi64(_mm256_cvtepu16_epi64(high), base));
    __asm__("" : "+m"(*columns)); /* there are too few registers to hold them */
#else
    CC_EACH_LANE(columns->lane[i] = row + (uint16_t)offsets[i]);
#endif
}

CC_INLINE cc_shorts cc_pixels_at(uintptr_t row, const cc_ints *columns, int32_t offset)
{
    cc_shorts pixels = cc_lane_numbers;
    (void)row;
    CC_EACH_LANE(pixels[i] = ((const uint8_t *)columns->lane[i])[offset]);
    return pixels;
}

CC_INLINE cc_shorts cc_abs_difference(cc_shorts a, cc_shorts b)
{
    return ((a - b) ^ (a < b)) - (a < b);
}

CC_INLINE uintptr_t cc_child(
    const uint8_t *at, uintptr_t node, const int16_t *tree, size_t leaves,
    const int16_t *scale)
{
    const uint32_t a = at[tree[node]];
    uint32_t b = at[tree[leaves + node]];
    if (scale != NULL) {
        const int32_t scaled = cc_floor_shift(tree[2 * leaves + node] * *scale, 16);
        node += node + ((a - b + (uint32_t)scaled) >> 31);
        __asm__ volatile("" : "+r"(node));
        return node;
    }
#if defined(CC_AVX2)
    __asm__ volatile("addw %3, %w1; cmpl %1, %2; adc %0, %0"
                     : "+r"(node), "+&r"(b)
                     : "r"(a), "m"(tree[2 * leaves + node])
                     : "cc");
    return node;
#else
    b += (uint16_t)tree[2 * leaves + node];
    return node + node + (a < b);
#endif
}

/* One level down a tree with so many leaves: from `nodes`, or if `root` is set from node 1.
 * `scales` is NULL while the norm is plain. */
CC_INLINE void cc_descend_lanes(
    cc_ints *nodes, uintptr_t row, const cc_ints *columns, const int16_t *tree,
    size_t leaves, int root, const int16_t *scales)
{
    (void)row;
    CC_EACH_LANE(nodes->lane[i] = cc_child((const uint8_t *)columns->lane[i],
                                           root ? 1 : nodes->lane[i], tree, leaves,
                                           scales ? scales + i : NULL));
}

/* scores[lane] + values[node] */
CC_INLINE cc_shorts cc_add_leaves(int16_t *scores, const int16_t *values, const cc_ints *nodes)
{
    cc_shorts leaves = cc_lane_numbers;
    CC_EACH_LANE(leaves[i] = values[nodes->lane[i]]);
    return CC_SHORTS(scores) + leaves;
}

/* Finds which of the first `count` lanes have a score of at least `least`, and returns how many. */
CC_INLINE size_t cc_choose(cc_shorts *chosen, cc_shorts score, int32_t least, size_t count)
{
    const cc_shorts passes = (score >= (int16_t)least) & (cc_lane_numbers < (int16_t)count);
#if defined(CC_AVX2)
    const int bits = _mm_movemask_epi8(_mm_packs_epi16((__m128i)passes, _mm_setzero_si128()));
    const __m128i lanes = _mm_loadl_epi64((const __m128i *)(const void *)cc_lane_orders[bits]);
    const cc_shorts order = (cc_shorts)_mm_cvtepu8_epi16(lanes);
#define CC_SHUFFLE(values, bytes) (cc_shorts)_mm_shuffle_epi8((__m128i)(values), (__m128i)(bytes))
#elif defined(CC_NEON)
    const int bits = vaddvq_s16((int16x8_t)(-passes << cc_lane_numbers));
    const cc_shorts order = (cc_shorts)vmovl_u8(vld1_u8(cc_lane_orders[bits]));
#define CC_SHUFFLE(values, bytes) (cc_shorts)vqtbl1q_u8((uint8x16_t)(values), (uint8x16_t)(bytes))
#endif
    *chosen = order * 0x202 + 0x100;
    return (size_t)__builtin_popcount((unsigned)bits);
}

/* Stores the chosen lanes first, and others after them. It may overwrite a vector at `spare`. */
CC_INLINE void cc_put_chosen(int16_t *to, cc_shorts values, cc_shorts chosen, int16_t *spare)
{
    (void)spare;
    CC_SHORTS(to) = CC_SHUFFLE(values, chosen);
}

CC_INLINE void cc_move_chosen(int16_t *to, int16_t *from, cc_shorts chosen)
{
    cc_put_chosen(to, CC_SHORTS(from), chosen, from);
}
