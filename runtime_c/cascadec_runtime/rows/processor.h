/* Which tuned code a build gets, by the compiler's own macros. All of it gives the same results as
 * the plain C, which is all that is left with CASCADEC_PORTABLE. */
#if defined(__GNUC__) && !defined(CASCADEC_PORTABLE)
#define CC_TUNED
#if defined(__thumb__) && !defined(__thumb2__)
#define CC_THUMB1 /* tested first, since Clang announces an ARMv6's DSP instructions even here */
#elif defined(__ARM_FEATURE_SIMD32)
#define CC_ARM_DSP
#endif
#if defined(__x86_64__) || defined(__aarch64__)
#define CC_OUT_OF_ORDER
#endif
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define CC_LITTLE_ENDIAN
#if defined(__AVX2__)
#define CC_AVX2
#elif defined(__ARM_NEON)
#define CC_NEON
#elif defined(__ARM_FEATURE_MVE)
#define CC_HELIUM
#endif
#if defined(__XTENSA__)
#if defined(__has_include)
#if __has_include(<xtensa/config/core-isa.h>)
#include <xtensa/config/core-isa.h>
#endif
#endif
/* The instructions of an ESP32 and an ESP32-S3. An ESP8266 and an ESP32-S2 lack some, and their SDKs'
 * header says so. Not every assembler knows them, so they are bytes, with these numbers of registers. */
#if defined(XCHAL_HAVE_MAC16) ? XCHAL_HAVE_MAC16 && XCHAL_HAVE_LOOPS && XCHAL_HAVE_MINMAX && XCHAL_HAVE_SEXT : CC_FOR_ESP32
#define CC_ESP32
__asm__(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n .set .Lof_a\\n, \\n\n .endr");
#define CC_RRR(opcode, t) ".byte " t " << 4, .Lof_%0 << 4 | .Lof_%1, " #opcode
#endif
#endif
#endif
#endif
#if defined(CC_HELIUM)
#define CC_BREADTH_FIRST
#elif defined(CC_AVX2) && defined(CC_OUT_OF_ORDER)
#define CC_BREADTH_FIRST
#elif defined(CC_NEON) && defined(CC_OUT_OF_ORDER)
#define CC_BREADTH_FIRST
#endif

/* How functions are declared. Any model leaves some of them unused. */
#if !defined(CC_HOT_CODE)
#define CC_HOT_CODE
#endif
#if defined(__GNUC__)
#define CC_HELPER static __attribute__((unused))
#define CC_KERNEL CC_HOT_CODE static __attribute__((unused, noinline))
#define CC_LANE_OP static inline __attribute__((unused, always_inline))
#define CC_COLD __attribute__((cold)) /* runs seldom in a frame, so is compiled for size */
#else
#define CC_HELPER static inline
#define CC_KERNEL static inline
#define CC_LANE_OP static inline
#define CC_COLD
#endif
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
#define CC_INLINE CC_HELPER
#define CC_OUTLINE CC_HELPER
#else
#define CC_INLINE CC_LANE_OP
#define CC_OUTLINE CC_KERNEL
#endif

#if defined(CC_THUMB1)
#define CC_REGISTER "l"
#else
#define CC_REGISTER "r"
#endif

/* Makes the optimiser hold a variable in a register and forget how it came by its value, which
 * stops it from rewriting a tuned loop into a longer one. It emits no instruction. */
#if defined(CC_TUNED)
#define CC_PIN(variable) __asm__("" : "+" CC_REGISTER(variable))
#define CC_PIN_BOTH(first, second) __asm__("" : "+" CC_REGISTER(first), "+" CC_REGISTER(second))
#else
#define CC_PIN(variable) (void)(variable)
#define CC_PIN_BOTH(first, second) ((void)0)
#endif

/* CC_REPEAT(count, statement) unrolls, whatever the compiler's options. */
#define CC_REPEAT_1(statement) statement
#define CC_REPEAT_2(statement) statement; statement
#define CC_REPEAT_4(statement) CC_REPEAT_2(statement); CC_REPEAT_2(statement)
#define CC_REPEAT_8(statement) CC_REPEAT_4(statement); CC_REPEAT_4(statement)
#define CC_REPEAT_EXPANDED(count, statement) CC_REPEAT_##count(statement)
#define CC_REPEAT(count, statement) CC_REPEAT_EXPANDED(count, statement)
