/* board.h with no operating system: files by semihosting, counts from the emulator's clock. */
#include "core.h"

extern uint8_t board_data_image[], board_data_start[], board_data_end[], board_bss_end[];
extern uint8_t board_free_start[], board_free_end[];

int main(void);

static const char input_name[] = "input", output_name[] = "output";
static uintptr_t input, output;
static uint64_t counting_overhead;

static uintptr_t request(uintptr_t operation, uintptr_t a, uintptr_t b, uintptr_t c)
{
    const uintptr_t block[3] = {a, b, c};
    return core_semihost(operation, block);
}

static void print(const char *text)
{
    core_semihost(SYS_WRITE0, text);
}

static void print_hex(uintptr_t value)
{
    char text[2 * sizeof value + 1];
    size_t i = sizeof text - 1;
    for (text[i] = 0; i > 0; value >>= 4) {
        text[--i] = "0123456789abcdef"[value & 15];
    }
    print(text);
}

void board_exit(int code)
{
    for (;;) {
        request(SYS_EXIT_EXTENDED, APPLICATION_EXIT, (uintptr_t)code, 0);
    }
}

void board_fault(uintptr_t cause, uintptr_t address)
{
    print("processor fault 0x");
    print_hex(cause);
    print(" at 0x");
    print_hex(address);
    print("\n");
    board_exit(1);
}

/* A transfer answers with the number of bytes that it did not move. */
size_t board_read(void *data, size_t size)
{
    return size - request(SYS_READ, input, (uintptr_t)data, size);
}

void board_write(const void *data, size_t size)
{
    if (request(SYS_WRITE, output, (uintptr_t)data, size) != 0) {
        print("cannot write the output\n");
        board_exit(1);
    }
}

__attribute__((noinline)) void board_count_start(void)
{
    core_clock_start();
}

/* The emulator advances time by 2^BOARD_TIME_SHIFT ns an instruction. That is ten ticks or more,
 * so rounding gives the exact count. */
__attribute__((noinline)) uint64_t board_count_stop(void)
{
    uint32_t stolen;
    const uint64_t ticks = core_clock_stop(&stolen), ns = ticks * 1000000u / BOARD_CLOCK_KHZ;
    const uint64_t executed = (ns + (1u << (BOARD_TIME_SHIFT - 1))) >> BOARD_TIME_SHIFT;
    return ticks == UINT64_MAX ? 0 : executed - stolen - counting_overhead;
}

uint8_t *board_free_ram(size_t *size)
{
    *size = (uintptr_t)board_free_end - (uintptr_t)board_free_start;
    return board_free_start;
}

/* Compilers may call these three even in freestanding code. The linker drops the unused ones. */
void *memmove(void *to, const void *from, size_t size)
{
    const int forwards = (uintptr_t)to < (uintptr_t)from;
    for (size_t done = 0; done < size; done++) {
        const size_t i = forwards ? done : size - 1 - done;
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *memset(void *to, int value, size_t size)
{
    while (size > 0) {
        ((volatile uint8_t *)to)[--size] = (uint8_t)value;
    }
    return to;
}

void board_boot(void)
{
    const size_t data_size = (uintptr_t)board_data_end - (uintptr_t)board_data_start;
    const size_t static_size = (uintptr_t)board_bss_end - (uintptr_t)board_data_start;
    /* Not through memcpy, which would then be in every image and hide a detector's need of it. */
    for (size_t i = 0; i < static_size; i++) {
        ((volatile uint8_t *)board_data_start)[i] = i < data_size ? board_data_image[i] : 0;
    }
    input = request(SYS_OPEN, (uintptr_t)input_name, MODE_READ_BINARY, sizeof input_name - 1);
    output = request(SYS_OPEN, (uintptr_t)output_name, MODE_WRITE_BINARY, sizeof output_name - 1);
    board_count_start();
    counting_overhead = board_count_stop();
    board_exit(main());
}
