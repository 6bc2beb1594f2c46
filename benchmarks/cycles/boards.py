"""Estimated frames a second on each board. It needs Node.js, and `npm install rp2040js`."""

import argparse
import json
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cascadec
from cascadec_codegen.exporting import export, fit
from cascadec_codegen.targets import TARGETS, build_firmware
from cascadec_codegen.targets.dev_boards import DEV_BOARDS
from cascadec_codegen.targets.tools import call, find_utility
from cascadec_core.image_files import find_images
from cascadec_core.images import Grey, read_grey

HERE = Path(__file__).parent
M0 = TARGETS["cortex-m0"]
RP2040 = replace(
    M0, board=replace(M0.board, flash_start=0x10000000), ram_bytes=264 << 10, stack_bytes=4096
)


class Assumed(NamedTuple):
    megahertz: int
    cycles_an_instruction: float | None  # None where the cycles are counted
    cache_bytes: int
    line_bytes: int
    cycles_a_miss: int


ASSUMED = {
    "rp2040": Assumed(125, None, 16 << 10, 8, 56),
    "rp2350": Assumed(150, 1.4, 16 << 10, 8, 56),
    "esp32-cam": Assumed(240, 1.4, 32 << 10, 32, 260),
    "esp32-s3": Assumed(240, 1.4, 32 << 10, 32, 260),
}


def on_rp2040js(
    detector: cascadec.Detector, board: str, frames: list[Grey], modules: Path, placed: bool
) -> dict[str, float]:
    """The means for a frame, of a Cortex-M0+'s build with this board's placement and cache."""
    target = replace(RP2040, fast_memory=DEV_BOARDS[board].fast_memory if placed else None)
    with TemporaryDirectory() as name:
        folder = Path(name)
        export(detector.model, folder, target)
        elf = build_firmware(
            target, [HERE / "search.c", folder / "detector.c"], [folder], {}, folder
        )
        call([find_utility(target, "objcopy"), "-O", "binary", elf, folder / "image"], "objcopy")
        listing = map(str.split, call([find_utility(target, "nm"), "-g", elf], "nm").splitlines())
        (folder / "frames").write_bytes(b"".join(frame.tobytes() for frame in frames))
        job = ASSUMED[board]._asdict() | {
            "modules": str(modules.absolute()),
            "image": str(folder / "image"),
            "frames": str(folder / "frames"),
            "symbols": {row[2]: int(row[0], 16) for row in listing if len(row) == 3},
        }
        totals = json.loads(subprocess.check_output(["node", HERE / "rp2040.mjs", json.dumps(job)]))
    if totals["boxes"] != sum(len(detector.detect(frame)[:32]) for frame in frames):
        raise SystemExit(f"{detector.name} finds other boxes in rp2040js than on this machine")
    return {key: total / len(frames) for key, total in totals.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds eval/frames")
    parser.add_argument("--modules", type=Path, required=True, help="npm's node_modules")
    parser.add_argument("--models", nargs="+", default=["face-tiny", "face", "face-max"])
    parser.add_argument("--boards", nargs="+", default=list(ASSUMED), choices=list(ASSUMED))
    parser.add_argument("--frames", type=int, help="only the first so many")
    parser.add_argument("--all-in-flash", action="store_true", help="as without --board")
    args = parser.parse_args()
    frames = [read_grey(f) for f in find_images([args.data / "eval" / "frames"])[: args.frames]]
    print("| Model | Board | RAM | Core cycles | Misses | Waiting adds | ms | Frames a second |")
    print("|---" * 8 + "|")
    for detector in map(cascadec.load, args.models):
        for board in args.boards:
            assumed, target = ASSUMED[board], DEV_BOARDS[board]
            means = on_rp2040js(detector, board, frames, args.modules, not args.all_in_flash)
            chosen = target.name if args.all_in_flash else target
            ram = fit(detector.model, chosen).footprint.ram_bytes
            cycles, waiting = means["cycles"], means["misses"] * assumed.cycles_a_miss
            if assumed.cycles_an_instruction:
                counted = cascadec.bench(detector, frames, target=target.name)
                cycles = assumed.cycles_an_instruction * counted.instructions_per_frame
            ms = (cycles + waiting) / assumed.megahertz / 1000
            print(
                f"| {detector.name} | {board} | {ram / 1024:.0f} KiB | {cycles / 1e6:.2f} M | "
                f"{means['misses']:,.0f} | {waiting / cycles:.0%} | {ms:.0f} | {1000 / ms:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
