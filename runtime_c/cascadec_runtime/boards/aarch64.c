/* Reset, faults, semihosting and the generic timer for AArch64 at EL1. */
#include "core.h"

__asm__("    .pushsection .start, \"ax\"\n"
        "    .global board_reset\n"
        "board_reset:\n"
        "    ldr x0, =board_stack_top\n"
        "    mov sp, x0\n"
        "    adr x0, core_vectors\n"
        "    msr vbar_el1, x0\n"
        "    mov x0, #(3 << 20)\n" /* lets NEON run */
        "    msr cpacr_el1, x0\n"
        /* Unaligned accesses need normal memory, and only the MMU can declare any. */
        "    mov x0, #0xFF\n"
        "    msr mair_el1, x0\n"
        "    ldr x0, =(1 << 23 | 33)\n" /* one table, for 2 GiB of addresses */
        "    msr tcr_el1, x0\n"
        "    adr x0, core_pages\n"
        "    msr ttbr0_el1, x0\n"
        "    isb\n"
        "    mrs x0, sctlr_el1\n"
        "    orr x0, x0, #1\n"
        "    msr sctlr_el1, x0\n"
        "    isb\n"
        "    b board_boot\n"
        "    .balign 64\n"
        "core_pages:\n"
        "    .quad 0, 0x40000401\n" /* the second GiB, which is RAM, maps to itself */
        "    .balign 2048\n"
        "core_vectors:\n"
        "    .skip 0x200\n" /* to the entry for synchronous exceptions at this level */
        "    ldr x0, =board_stack_top\n"
        "    mov sp, x0\n"
        "    mrs x0, esr_el1\n"
        "    mrs x1, elr_el1\n"
        "    b board_fault\n"
        "    .ltorg\n"
        "    .popsection\n");

static uint64_t started;

static uint64_t now(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

uintptr_t core_semihost(uintptr_t operation, const void *argument)
{
    register uintptr_t x0 __asm__("x0") = operation;
    register const void *x1 __asm__("x1") = argument;
    __asm__ volatile("hlt 0xF000" : "+r"(x0) : "r"(x1) : "memory");
    return x0;
}

void core_clock_start(void)
{
    started = now();
}

uint64_t core_clock_stop(uint32_t *stolen)
{
    *stolen = 0;
    return now() - started;
}
