/* Reset, faults, semihosting and the SysTick stopwatch for every Cortex-M, in ARMv6-M code. */
#include "core.h"

#define SYST_CSR (*(volatile uint32_t *)0xE000E010u)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014u)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018u)
#define ICSR (*(volatile uint32_t *)0xE000ED04u)
#define CPACR (*(volatile uint32_t *)0xE000ED88u)

enum { TICK_PERIOD = 1 << 24, TICK_RUN = 7, TICK_PENDING = 1 << 26, TICK_UNPEND = 1 << 25 };
enum { WRAP_INSTRUCTIONS = 5 };

volatile uint32_t core_wraps;

__asm__("    .syntax unified\n"
        "    .pushsection .start, \"ax\"\n"
        "    .word board_stack_top, board_reset\n"
        "    .rept 13\n"
        "    .word core_fault\n"
        "    .endr\n"
        "    .word core_wrap\n"
        "    .thumb_func\n"
        "core_wrap:\n"
        "    ldr r0, =core_wraps\n"
        "    ldr r1, [r0]\n"
        "    adds r1, #1\n"
        "    str r1, [r0]\n"
        "    bx lr\n"
        "    .size core_wrap, . - core_wrap\n"
        /* An overflowed stack holds no return address, so that fault is reported at 0. */
        "    .thumb_func\n"
        "core_fault:\n"
        "    mrs r0, ipsr\n"
        "    movs r1, #0\n"
        "    ldr r2, =board_stack_bottom\n"
        "    cmp sp, r2\n"
        "    blo 1f\n"
        "    ldr r1, [sp, #24]\n"
        "1:  ldr r2, =board_stack_top\n"
        "    mov sp, r2\n"
        "    bl board_fault\n"
        "    .ltorg\n"
        "    .popsection\n");

void board_reset(void)
{
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
    CPACR |= 0xFu << 20;
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    board_boot();
}

uintptr_t core_semihost(uintptr_t operation, const void *argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void core_clock_start(void)
{
    SYST_CSR = 0;
    core_wraps = 0;
    SYST_RVR = TICK_PERIOD - 1;
    SYST_CVR = 0;
    SYST_CSR = TICK_RUN;
}

uint64_t core_clock_stop(uint32_t *stolen)
{
    __asm__ volatile("cpsid i" ::: "memory");
    const uint32_t ticks = (0u - SYST_CVR) % TICK_PERIOD;
    /* The timer may have wrapped after interrupts were masked, yet before it was read. */
    const uint32_t missed = (ICSR & TICK_PENDING) && ticks < TICK_PERIOD / 2;
    SYST_CSR = 0;
    ICSR = TICK_UNPEND;
    __asm__ volatile("cpsie i" ::: "memory");
    *stolen = core_wraps * WRAP_INSTRUCTIONS;
    return (uint64_t)(core_wraps + missed) * TICK_PERIOD + ticks;
}
