/* Exercises board.h. The input is pairs of 32-bit words, a command and its argument. */
#include "board.h"

enum { ECHO, SPIN, STACK, EXIT, TRAP, HANG, LOAD, STATICS, FREE_RAM, RECURSE };

static volatile uint32_t initialised = 1234, zeroed;

static void answer(uint64_t value)
{
    board_write(&value, sizeof value);
}

/* Executes 2 * turns + odd instructions, plus a constant few. */
__attribute__((noinline)) static void spin(uint32_t turns, uint32_t odd)
{
#if defined(__thumb__)
    __asm__ volatile(".syntax unified\n cmp %1, #0\n beq 1f\n nop\n 1: subs %0, #1\n bne 1b"
                     : "+l"(turns) : "l"(odd) : "cc");
#elif defined(__riscv)
    __asm__ volatile("beqz %1, 1f\n nop\n 1: addi %0, %0, -1\n bnez %0, 1b"
                     : "+r"(turns) : "r"(odd));
#elif defined(__XTENSA__)
    __asm__ volatile("beqz %1, 1f\n nop\n 1: addi %0, %0, -1\n bnez %0, 1b"
                     : "+r"(turns) : "r"(odd));
#elif defined(__aarch64__)
    __asm__ volatile("cbz %w1, 1f\n nop\n 1: subs %w0, %w0, #1\n bne 1b"
                     : "+r"(turns) : "r"(odd) : "cc");
#else
    (void)turns;
    (void)odd;
#endif
}

__attribute__((noinline)) static uint8_t use_stack(void)
{
    volatile uint8_t bytes[1000];
    bytes[0] = 1;
    return bytes[0];
}

__attribute__((noinline)) static uint32_t recurse(uint32_t depth)
{
    volatile uint32_t kept = depth;
    return depth == 0 ? 0 : recurse(depth - 1) ^ kept;
}

int main(void)
{
    size_t size;
    uint8_t *ram = board_free_ram(&size);
    uint32_t words[2];
    while (board_read(words, sizeof words) == sizeof words) {
        const uint32_t argument = words[1];
        switch (words[0]) {
        case ECHO:
            board_write(ram, board_read(ram, argument));
            break;
        case SPIN:
            board_count_start();
            spin(argument / 2, argument % 2);
            answer(board_count_stop());
            break;
        case STACK:
            board_stack_paint();
            if (argument) {
                use_stack();
            }
            answer(board_stack_used());
            break;
        case EXIT:
            return (int)argument;
        case TRAP:
#if defined(__XTENSA__)
            __asm__ volatile("ill"); /* its trap is a breakpoint, which needs a debugger */
#endif
            __builtin_trap();
        case HANG:
            while (initialised) {
            }
            break;
        case LOAD:
            answer(*(volatile uint32_t *)(void *)(ram + argument));
            break;
        case STATICS:
            answer(initialised);
            answer(zeroed);
            break;
        case FREE_RAM:
            *(volatile uint8_t *)(ram + size - 1) = 77;
            answer(*(volatile uint8_t *)(ram + size - 1));
            answer((uintptr_t)ram % 64);
            answer(size);
            break;
        case RECURSE:
            answer(recurse(argument));
            break;
        }
    }
    return 0;
}
