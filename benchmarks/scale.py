"""The time and peak memory of `cascadec train`, of trees on a set of faces several times over."""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RECIPE = Path(__file__).with_name("cascade.toml")


def write_copies(data: Path, folder: Path, copies: int) -> list[str | Path]:
    """The arguments for a dataset whose copies are links, so that each is decoded anew."""
    header, *rows = (data / "faces" / "train.csv").read_text("utf-8").splitlines()
    lines, backgrounds = [header], []
    for copy in range(copies):
        (folder / str(copy)).symlink_to(data.resolve() / "faces")
        lines += (f"{copy}/{row}" for row in rows)
    for name in ("backgrounds", "scenes"):
        for copy in range(copies):
            shutil.copytree(data / name, folder / name / str(copy), copy_function=_link)
        backgrounds += ["--backgrounds", folder / name]
    (folder / "faces.csv").write_text("\n".join(lines), "utf-8")
    return [folder / "faces.csv", *backgrounds]


def _link(source: str, link: str) -> None:
    Path(link).symlink_to(Path(source).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--memory", required=True, help="the cap, such as 1280M")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        command = [sys.executable, "-m", "cascadec", "train", "--config", RECIPE]
        command += [*write_copies(args.data, Path(name), args.copies), "--memory", args.memory]
        start = time.perf_counter()
        if status := subprocess.run([*command, "-o", Path(name, "model")]).returncode:
            sys.exit(status)
        seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{seconds:.0f} s on the clock, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, "
        f"peak {usage.ru_maxrss >> 10:,} MiB"
    )


if __name__ == "__main__":
    main()
