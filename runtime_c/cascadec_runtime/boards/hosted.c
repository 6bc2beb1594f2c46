/* board.h under an operating system, which reports faults itself. */
#define _CRT_SECURE_NO_WARNINGS /* or Windows deprecates fopen */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

static FILE *opened(FILE **file, const char *name, const char *mode)
{
    if (*file == NULL && (*file = fopen(name, mode)) == NULL) {
        perror(name);
        board_exit(1);
    }
    return *file;
}

size_t board_read(void *data, size_t size)
{
    static FILE *input;
    return fread(data, 1, size, opened(&input, "input", "rb"));
}

void board_write(const void *data, size_t size)
{
    static FILE *output;
    if (fwrite(data, 1, size, opened(&output, "output", "wb")) != size || fflush(output) != 0) {
        perror("output");
        board_exit(1);
    }
}

void board_count_start(void)
{
}

uint64_t board_count_stop(void)
{
    return 0;
}

/* From the heap, so that it is not mistaken for the firmware's static RAM. */
uint8_t *board_free_ram(size_t *size)
{
    static uint8_t *block;
    if (block == NULL && (block = (uint8_t *)malloc((size_t)BOARD_RAM_BYTES + 63)) == NULL) {
        perror("free RAM");
        board_exit(1);
    }
    *size = BOARD_RAM_BYTES;
    return block + (0u - (uintptr_t)block) % 64;
}

void board_exit(int code)
{
    exit(code);
}
