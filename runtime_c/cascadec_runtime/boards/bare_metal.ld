/* Every bare-metal board. The BOARD_ symbols come from the linker's command line. */
ENTRY(board_reset)

MEMORY
{
    FLASH (rx) : ORIGIN = BOARD_FLASH_START, LENGTH = BOARD_FLASH_BYTES
    RAM (rw) : ORIGIN = BOARD_RAM_START + BOARD_STACK_BYTES,
               LENGTH = BOARD_RAM_BYTES - BOARD_STACK_BYTES
}

/* The stack lies lowest, so that an overflow runs off the RAM and not over the statics. */
board_stack_bottom = BOARD_RAM_START;
board_stack_top = ORIGIN(RAM);
board_free_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
    .text : {
        KEEP(*(.start))
        board_hot_start = .;
        *(.time_critical.* .iram1.*.literal) *(.iram1.* .dram1.*)
        board_hot_end = .;
        *(.literal .literal.* .text .text.*)
        *(.rodata .rodata.* .srodata .srodata.*)
    } > FLASH
    .data : ALIGN(8) {
        board_data_start = .;
        *(.data .data.* .sdata .sdata.*)
        board_data_end = .;
    } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* COMMON) board_bss_end = .; } > RAM AT > RAM
    board_data_image = LOADADDR(.data);
    board_free_start = ALIGN(board_bss_end, 64);
    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame*) *(.note*) }
}
