/* Reset, faults, the simulator's calls and the cycle counter for Xtensa on QEMU's sim board. */
#include "core.h"

enum { SIM_EXIT = 1, SIM_READ = 3, SIM_WRITE, SIM_OPEN };
enum { SIM_ERRORS = 2, SIM_READING = 0, SIM_WRITING = 1 };
enum { TIMER_INTERRUPT = 1 << 6 };

/* The three exception vectors lie 0x300, 0x340 and 0x3C0 bytes into a table that is 1 KiB long. */
__asm__("    .pushsection .start, \"ax\"\n"
        "    .global board_reset\n"
        "    .balign 1024\n"
        "core_vectors:\n"
        "    .word core_vectors, board_stack_top\n"
        "board_reset:\n"
        "    l32r a2, core_vectors\n"
        "    wsr a2, vecbase\n"
        "    movi a2, 15\n" /* no interrupts */
        "    wsr a2, ps\n"
        "    rsync\n"
        "    l32r a1, core_vectors + 4\n"
        "    call0 board_boot\n"
        "core_fault:\n"
        "    l32r a1, core_vectors + 4\n"
        "    rsr a2, exccause\n"
        "    rsr a3, epc1\n"
        "    call0 board_fault\n"
        "    .irp offset, 0x300, 0x340, 0x3C0\n"
        "    .org \\offset\n"
        "    j core_fault\n"
        "    .endr\n"
        "    .popsection\n");

static uintptr_t simulate(uintptr_t call, uintptr_t first, uintptr_t second, uintptr_t third)
{
    register uintptr_t a2 __asm__("a2") = call, a3 __asm__("a3") = first;
    register uintptr_t a4 __asm__("a4") = second, a5 __asm__("a5") = third;
    /* This is simcall, which the ESP8266's assembler may not know. */
    __asm__ volatile(".byte 0x00, 0x51, 0x00" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
    return a2;
}

/* The simulator has Unix's calls in place of Arm's. */
uintptr_t core_semihost(uintptr_t operation, const void *argument)
{
    const uintptr_t *const block = (const uintptr_t *)argument;
    size_t length = 0;
    switch (operation) {
    case SYS_OPEN:
        return simulate(SIM_OPEN, block[0], block[1] == MODE_READ_BINARY ? SIM_READING : SIM_WRITING, 0);
    case SYS_READ:
    case SYS_WRITE:
        return block[2] - simulate(operation == SYS_READ ? SIM_READ : SIM_WRITE, block[0], block[1], block[2]);
    case SYS_WRITE0:
        while (((const volatile char *)argument)[length] != 0) {
            length++;
        }
        return simulate(SIM_WRITE, SIM_ERRORS, (uintptr_t)argument, length);
    default:
        return simulate(SIM_EXIT, block[1], 0, 0);
    }
}

void core_clock_start(void)
{
    __asm__ volatile("wsr %1, ccount\n wsr %0, ccompare0\n wsr %1, ccount" : : "r"(UINT32_MAX), "r"(0));
}

/* The counter has 32 bits, and the timer notes whether it has come to their end. */
uint64_t core_clock_stop(uint32_t *stolen)
{
    uint32_t ticks, pending;
    __asm__ volatile("rsr %0, ccount\n rsr %1, interrupt" : "=r"(ticks), "=r"(pending));
    *stolen = 0;
    return pending & TIMER_INTERRUPT ? UINT64_MAX : ticks;
}
