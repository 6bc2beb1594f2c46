"""Building, running and measuring C on the host and on emulated processors."""

from cascadec_codegen.targets.binaries import Sizes, section_sizes, undefined_symbols
from cascadec_codegen.targets.build import build_firmware, build_object
from cascadec_codegen.targets.run import profile, run_firmware
from cascadec_codegen.targets.table import DEFAULT_BOARD, TARGETS, Target, find_target
from cascadec_codegen.targets.tools import find_compiler, find_emulator, is_available

__all__ = [
    "DEFAULT_BOARD",
    "TARGETS",
    "Sizes",
    "Target",
    "build_firmware",
    "build_object",
    "find_compiler",
    "find_emulator",
    "find_target",
    "is_available",
    "profile",
    "run_firmware",
    "section_sizes",
    "undefined_symbols",
]
