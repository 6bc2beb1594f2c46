/* What bare_metal.c and the file for each processor family expect of one another. */
#ifndef BOARD_CORE_H
#define BOARD_CORE_H

#include "board.h"

/* Entered with a valid stack pointer, from reset and from any fault. */
void board_boot(void) __attribute__((noreturn));
void board_fault(uintptr_t cause, uintptr_t address) __attribute__((noreturn));

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20 };
enum { MODE_READ_BINARY = 1, MODE_WRITE_BINARY = 5, APPLICATION_EXIT = 0x20026 };

uintptr_t core_semihost(uintptr_t operation, const void *argument);

/* A stopwatch that ticks at BOARD_CLOCK_KHZ. The instructions that follow its start and that
 * precede its reading never vary in number. `stolen` is how many its own interrupts took. A
 * stopwatch that has run over reads UINT64_MAX. */
void core_clock_start(void);
uint64_t core_clock_stop(uint32_t *stolen);

#endif
