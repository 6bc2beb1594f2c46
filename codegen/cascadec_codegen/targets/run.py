"""Running firmware, natively or under QEMU, and seeing where its instructions go."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cascadec_codegen.targets.build import TIME_SHIFT
from cascadec_codegen.targets.table import Target
from cascadec_codegen.targets.tools import call, find_emulator
from cascadec_core.errors import CascadecError

TIMEOUT_S = 300.0
_IMAGE = "image.elf"  # a path of the user's might hold a comma, which QEMU would split at


def _command(target: Target, elf: Path, options: Sequence[str]) -> list[str | Path]:
    if target.board is None:
        return [*find_emulator(target), elf]
    return [
        *find_emulator(target),
        *target.board.machine,
        *("-display", "none", "-monitor", "none"),
        *("-semihosting-config", "enable=on,target=native"),
        *options,
        *(word.format(_IMAGE) for word in target.board.loading),
    ]


@contextmanager
def _finished_run(
    target: Target, elf: Path, input: bytes, timeout: float, options: Sequence[str]
) -> Iterator[Path]:
    """The folder that the firmware ran in. Every board opens "input" and "output" there."""
    with TemporaryDirectory(prefix="cascadec-") as name:
        folder = Path(name)
        (folder / "input").write_bytes(input)
        (folder / "output").touch()
        if target.board:
            shutil.copyfile(elf, folder / _IMAGE)
        command = _command(target, elf.absolute(), options)
        call(command, f"the firmware for {target.name}", folder, timeout)
        yield folder


def run_firmware(target: Target, elf: Path, input: bytes, timeout: float = TIMEOUT_S) -> bytes:
    """What the firmware writes when given `input`. A fault or a non-zero exit is an error."""
    counting = ("-icount", f"shift={TIME_SHIFT},align=off,sleep=off")
    with _finished_run(target, elf, input, timeout, counting) as folder:
        return (folder / "output").read_bytes()


def profile(target: Target, elf: Path, input: bytes, timeout: float = TIMEOUT_S) -> dict[str, int]:
    """Executed instructions by function, the costliest first, over a whole run.

    Inlined code counts towards its caller. The emulator's log takes about 15 bytes of temporary
    disk an instruction, so profile a few frames at a time.
    """
    if not target.counts_instructions:
        raise CascadecError(f"target {target.name} cannot count instructions")
    logging = ("-d", "op,exec,nochain", "-D", "log")
    with (
        _finished_run(target, elf, input, timeout, logging) as folder,
        (folder / "log").open(errors="replace") as log,
    ):
        return dict(_tally(log).most_common())


def _tally(log: Iterable[str]) -> Counter[str]:
    """Adds up QEMU's log, which lists a block's instructions just before it first enters it.

    The listing is of QEMU's own operations, because its disassembler does not know Helium.
    """
    lengths: dict[str, int] = {}
    totals: Counter[str] = Counter()
    listed = 0
    function, length = "", 0
    for line in log:
        if line.startswith("Trace"):
            block, _, symbol = line.partition("]")
            if listed:
                lengths[block], listed = listed, 0
            function, length = symbol.strip() or "(unnamed)", lengths[block]
            totals[function] += length
        elif line.startswith("OP:"):
            listed = 0
        elif line.startswith(" ----"):
            listed += 1
        elif line.startswith("Stopped execution"):  # the block just entered did not run
            totals[function] -= length
    return totals
