"""The development boards that an export can be made for."""

from dataclasses import replace

from cascadec_codegen.targets.table import KIB, TARGETS, FastMemory, Target
from cascadec_core.errors import CascadecError

_PICO_SDK = (".time_critical.cc_code", ".time_critical.cc_tables")
_ESP_IDF = (".iram1.cc_code", ".dram1.cc_tables")
FAST_SECTIONS = (".time_critical.", ".iram1.", ".dram1.")

# Each leaves room for a workspace of 40 KiB, a grey frame of 320x240 unless that lies in PSRAM,
# and an application.
DEV_BOARDS = {
    name: replace(TARGETS[core], fast_memory=FastMemory(*sections, size * KIB))
    for name, core, sections, size in (
        ("rp2040", "cortex-m0", _PICO_SDK, 92),
        ("rp2350", "cortex-m33", _PICO_SDK, 192),
        ("esp32-cam", "xtensa", _ESP_IDF, 64),
        ("esp32-s3", "xtensa", _ESP_IDF, 128),
    )
}


def find_dev_board(name: str) -> Target:
    if name not in DEV_BOARDS:
        raise CascadecError(f"unknown board {name!r}: choose from {', '.join(DEV_BOARDS)}")
    return DEV_BOARDS[name]
