import struct
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from cascadec_codegen.targets import TARGETS, build_firmware, is_available, profile, run_firmware
from cascadec_codegen.targets.build import TIME_SHIFT
from cascadec_core.errors import CascadecError

ECHO, SPIN, STACK, EXIT, TRAP, HANG, LOAD, STATICS, FREE_RAM, RECURSE = range(10)
COUNTED = [name for name, target in TARGETS.items() if target.counts_instructions]
CORTEX_M = [name for name in TARGETS if name.startswith("cortex-m")]


class Probe:
    def __init__(self, target, folder):
        if not is_available(target):
            pytest.skip(f"no compiler or emulator for {target.name}")
        self.target = target
        self.order = ">" if target.big_endian else "<"
        self.elf = build_firmware(target, [Path(__file__).with_name("probe.c")], [], {}, folder)

    def encode(self, *commands):
        return b"".join(struct.pack(self.order + "II", *command) for command in commands)

    def ask(self, *commands, **options):
        output = run_firmware(self.target, self.elf, self.encode(*commands), **options)
        return np.frombuffer(output, self.order + "u8").tolist()

    def overheads(self, lengths):
        counts = self.ask(*((SPIN, length) for length in lengths))
        return {count - length for count, length in zip(counts, lengths, strict=True)}


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return cache(lambda name: Probe(TARGETS[name], tmp_path_factory.mktemp("a b,c")))


@pytest.mark.parametrize("name", TARGETS)
def test_every_byte_passes_through_and_the_last_read_is_short(probe, name):
    board = probe(name)
    data = bytes(range(256)) * 20
    assert run_firmware(board.target, board.elf, board.encode((ECHO, 6000)) + data) == data


@pytest.mark.parametrize("name", TARGETS)
def test_memory(probe, name):
    answers = probe(name).ask((STATICS, 0), (FREE_RAM, 0), (STACK, 1), (STACK, 0))
    *values, free, deep, shallow = answers
    target = TARGETS[name]
    assert values == [1234, 0, 77, 0]
    assert target.ram_bytes - target.stack_bytes - 256 <= free <= target.ram_bytes
    assert 1000 <= deep <= 1064
    assert shallow <= 256


@pytest.mark.parametrize("name", COUNTED)
def test_counts_are_exact(probe, name):
    (overhead,) = probe(name).overheads([*range(2, 70), 1001, 1_000_000, 20_000_003])
    assert 0 < overhead < 10  # the call of the loop, and nothing of the counter's own


@pytest.mark.parametrize("name", CORTEX_M)
def test_counts_are_exact_wherever_the_timer_wraps(probe, name):
    wrap = (10**6 << 24) // TARGETS[name].board.clock_khz >> TIME_SHIFT
    assert len(probe(name).overheads([2, *range(wrap - 40, wrap + 5)])) == 1


def test_the_risc_v_core_is_one_that_every_qemu_starts():
    """QEMU 10 refuses rv32,a=false: each version gives rv32 more that depends on A or F."""
    machine = TARGETS["rv32imc"].board.machine
    assert "," not in machine[machine.index("-cpu") + 1]


def test_xtensa_gives_no_count_that_its_timer_cannot_hold(probe):
    too_long, after = probe("xtensa").ask((SPIN, 420_000_000), (SPIN, 1000))
    assert too_long == 0 and 1000 < after < 1010


def test_counts_are_exact_past_the_low_word_of_the_risc_v_timer(probe):
    assert len(probe("rv32imc").overheads([2, 420_000_000, 3])) == 1


@pytest.mark.parametrize("name", COUNTED)
def test_profile_attributes_instructions_exactly(probe, name):
    board = probe(name)
    short, long = (profile(board.target, board.elf, board.encode((SPIN, n))) for n in (10, 20_011))
    assert long["spin"] - short["spin"] == 20_001
    assert next(iter(long)) == "spin"


def test_profile_needs_a_target_that_counts(probe):
    with pytest.raises(CascadecError, match="host cannot count"):
        profile(TARGETS["host"], probe("host").elf, b"")


@pytest.mark.parametrize(
    "name", ["host", "big-endian", "cortex-m4", "rv32imc", "xtensa", "aarch64"]
)
def test_exit_code_is_reported(probe, name):
    with pytest.raises(CascadecError, match=rf"{name} failed \(exit code 42\)"):
        probe(name).ask((EXIT, 42))


@pytest.mark.parametrize("name", COUNTED)
def test_fault_is_reported(probe, name):
    with pytest.raises(CascadecError, match=r"processor fault 0x\w+ at 0x0*[1-9a-f]"):
        probe(name).ask((TRAP, 0))


def test_signal_is_named(probe):
    with pytest.raises(CascadecError, match=r"Illegal instruction|trap"):
        probe("host").ask((TRAP, 0))


def test_a_real_m0_faults_on_unaligned_loads_and_on_stack_overflow(probe):
    board = probe("cortex-m0-microbit")
    assert len(board.ask((LOAD, 4), (RECURSE, 10))) == 2
    for command in (LOAD, 1), (RECURSE, 1000):
        with pytest.raises(CascadecError, match="processor fault"):
            board.ask(command)


def test_timeout(probe):
    with pytest.raises(CascadecError, match=r"did not finish in 0\.3 s"):
        probe("cortex-m4").ask((HANG, 0), timeout=0.3)
