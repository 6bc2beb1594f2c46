/* What a test or benchmark firmware may ask of any target, the host included.
 * The firmware defines `int main(void)`, whose result is the exit code. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the next bytes of the input. Returns how many: fewer than `size` only at its end. */
size_t board_read(void *data, size_t size);

/* Appends to the output. */
void board_write(const void *data, size_t size);

/* board_count_stop() returns exactly the instructions executed between the two calls, or 0 on a
 * target that cannot count, or cannot count so far. */
void board_count_start(void);
uint64_t board_count_stop(void);

/* Call both from one function. board_stack_used() returns the most bytes of stack that its callees
 * have used since the painting, and at least 32 (256 on a 64-bit core or a hosted target).
 * Do not count instructions meanwhile: a Cortex-M's timer interrupt uses the same stack. */
void board_stack_paint(void);
size_t board_stack_used(void);

/* The RAM that neither statics nor the stack use, aligned to 64 bytes. */
uint8_t *board_free_ram(size_t *size);

void board_exit(int code) __attribute__((noreturn));

#ifdef __cplusplus
}
#endif

#endif
