/* The arithmetic that Debian's libgcc for the ESP8266 leaves to that chip's ROM. */
#include <stdint.h>

/* An ESP32 has one instruction for each of these. This assembler lacks them, so they are bytes. */
#define DIVISION(name, opcode) \
    __asm__("    .pushsection .text." #name ", \"ax\"\n" \
            "    .global " #name "\n" \
            "    .type " #name ", @function\n" \
            "    .balign 4\n" #name ":\n" \
            "    .byte 0x30, 0x22, " #opcode "\n" \
            "    ret\n" \
            "    .size " #name ", . - " #name "\n" \
            "    .popsection\n")

DIVISION(__udivsi3, 0xC2);
DIVISION(__divsi3, 0xD2);
DIVISION(__umodsi3, 0xE2);
DIVISION(__modsi3, 0xF2);

uint64_t __umulsidi3(uint32_t a, uint32_t b)
{
    const uint32_t a_low = a & 0xFFFF, b_low = b & 0xFFFF, a_high = a >> 16, b_high = b >> 16;
    const uint64_t middle = (uint64_t)(a_low * b_high) + (uint64_t)(a_high * b_low);
    return ((uint64_t)(a_high * b_high) << 32 | (uint64_t)(a_low * b_low)) + (middle << 16);
}

uint64_t __muldi3(uint64_t a, uint64_t b)
{
    const uint32_t crossed = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    return __umulsidi3((uint32_t)a, (uint32_t)b) + ((uint64_t)crossed << 32);
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor)
{
    uint64_t quotient = 0, bit = 1;
    if ((dividend | divisor) >> 32 == 0) {
        return (uint32_t)dividend / (uint32_t)divisor;
    }
    for (; divisor < dividend && divisor >> 63 == 0; bit <<= 1) {
        divisor <<= 1;
    }
    for (; bit != 0; bit >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= bit;
        }
    }
    return quotient;
}

int64_t __divdi3(int64_t dividend, int64_t divisor)
{
    const uint64_t size = __udivdi3(dividend < 0 ? 0 - (uint64_t)dividend : (uint64_t)dividend,
                                    divisor < 0 ? 0 - (uint64_t)divisor : (uint64_t)divisor);
    return (int64_t)((dividend < 0) != (divisor < 0) ? 0 - size : size);
}
