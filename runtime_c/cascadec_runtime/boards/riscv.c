/* Reset, faults, semihosting and the machine timer for RV32 on QEMU's virt board. */
#include "core.h"

#define MTIME_LOW (*(volatile uint32_t *)0x0200BFF8u)
#define MTIME_HIGH (*(volatile uint32_t *)0x0200BFFCu)

__asm__("    .pushsection .start, \"ax\"\n"
        "    .global board_reset, core_semihost\n"
        "board_reset:\n"
        "    la sp, board_stack_top\n"
        "    la t0, core_fault\n"
        "    csrw mtvec, t0\n"
        "    j board_boot\n"
        "    .balign 4\n"
        "core_fault:\n"
        "    la sp, board_stack_top\n"
        "    csrr a0, mcause\n"
        "    csrr a1, mepc\n"
        "    j board_fault\n"
        /* The host recognises these three instructions, uncompressed and in one page. */
        "    .balign 16\n"
        "    .type core_semihost, @function\n"
        "core_semihost:\n"
        "    .option push\n"
        "    .option norvc\n"
        "    slli zero, zero, 0x1f\n"
        "    ebreak\n"
        "    srai zero, zero, 7\n"
        "    .option pop\n"
        "    ret\n"
        "    .size core_semihost, . - core_semihost\n"
        "    .popsection\n");

void core_clock_start(void)
{
    MTIME_LOW = 0; /* so that nothing carries into the high word */
    MTIME_HIGH = 0;
    MTIME_LOW = 0;
}

uint64_t core_clock_stop(uint32_t *stolen)
{
    const uint32_t first = MTIME_LOW;
    uint32_t high, low;
    do {
        high = MTIME_HIGH;
        low = MTIME_LOW;
    } while (high != MTIME_HIGH);
    *stolen = 0;
    return ((uint64_t)high << 32 | low) - (low - first);
}
