/* The stack's high-water mark: paint what is free, then see how much of the paint is gone. */
#include "board.h"

#define PAINT 0xC5A7E19Bu

/* OWN_FRAME is the most stack that the two functions below use themselves. */
#if BOARD_HOSTED || UINTPTR_MAX > 0xFFFFFFFFu
#define OWN_FRAME 256
#else
#define OWN_FRAME 32
#endif

#if BOARD_HOSTED
#define STACK_BOTTOM (top - BOARD_STACK_BYTES)
#else
extern uint32_t board_stack_bottom[];
#define STACK_BOTTOM ((uintptr_t)board_stack_bottom)
#endif

static uintptr_t top; /* the stack pointer of the function that asked for the painting */

__attribute__((no_sanitize_address)) void board_stack_paint(void)
{
    top = (uintptr_t)__builtin_dwarf_cfa();
    for (uintptr_t at = STACK_BOTTOM; at < top - OWN_FRAME; at += sizeof(uint32_t)) {
        *(volatile uint32_t *)at = PAINT;
    }
}

__attribute__((no_sanitize_address)) size_t board_stack_used(void)
{
    uintptr_t at = STACK_BOTTOM;
    while (at < top - OWN_FRAME && *(volatile uint32_t *)at == PAINT) {
        at += sizeof(uint32_t);
    }
    return top - at;
}
