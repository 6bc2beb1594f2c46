"""Fuzzes exports of many kinds of model. From tests/: python -m fuzz.campaign --minutes 30"""

import re
import subprocess
import tempfile
from pathlib import Path

import click
import numpy as np

from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.projects.exporting import self_test_files
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.templates.rendering import DEFAULT_FRAME, render
from cascadec_core.model.file import load_model
from support.models import stock_like
from support.random_models import random_model
from support.random_networks import random_hybrid, random_network
from support.stretching import stretched_model

HARNESS = Path(__file__).with_name("harness.c")
SANITIZERS = ("-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all")
UNROLL = 6  # more trees only repeat the same code, which sanitizers make slow to compile
PATHS = {"vector": tuned_target("host").flags, "word": (), "portable": ("-DCASCADEC_PORTABLE",)}


def build(model, path, folder, level):
    """Builds folder/fuzzer, and gives it a corpus of random inputs to start from."""
    files = render(model, prefix="cc", unroll=UNROLL) | self_test_files(model, DEFAULT_FRAME, "cc")
    write_folder(folder, files, "cc")
    sources = (HARNESS, folder / "cc.c", folder / "cc_self_test.c")
    flags = (level, "-gline-tables-only", *SANITIZERS, *PATHS[path], f"-I{folder}")
    subprocess.run(["clang", *flags, *sources, "-o", folder / "fuzzer"], check=True)
    (folder / "corpus").mkdir()
    random = np.random.default_rng(0)
    for index in range(60):
        sides = random.integers(1, 100, 2, np.uint8).tobytes()
        (folder / "corpus" / str(index)).write_bytes(sides + random.bytes(200))


def fuzz(folder, *options):
    """Returns how many inputs ran. A finding fails an assertion, and is kept in `folder`."""
    fixed = ("-max_len=600", "-len_control=0", "-timeout=120", f"-artifact_prefix={folder}/")
    command = [folder / "fuzzer", *fixed, *options, folder / "corpus"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    report = [line for line in done.stderr.splitlines() if not re.match(r"#\d", line)]
    assert done.returncode == 0, "\n".join(report)
    return int(re.search(r"Done (\d+) runs", done.stderr)[1])


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--minutes", default=30.0, help="Of fuzzing, shared by the builds.")
@click.option("--models", default=12, help="Random models of each kind, besides FILES.")
@click.option("--seed", default=1, help="For libFuzzer, and of the first random model.")
@click.option("--level", default="-O1", help="-O0 builds much sooner, and runs fewer inputs.")
def main(files, minutes, models, seed, level):
    paths = list(PATHS)
    jobs = [("stock-like", stock_like(), path) for path in paths]
    jobs += [(file.stem, load_model(file), path) for file in files for path in paths[:2]]
    for n in range(seed, seed + models):
        kind, draw = ("stretched", stretched_model) if n % 2 else ("random", random_model)
        jobs.append((f"{kind}-{n}", draw(n), paths[n % 3]))
        jobs.append((f"networks-{n}", random_network(n), paths[n // 3 % 3]))
        jobs.append((f"hybrid-{n}", random_hybrid(n), paths[n % 3]))
    seconds, total = max(1, round(60 * minutes / len(jobs))), 0
    root = Path(tempfile.mkdtemp(prefix="cascadec-fuzz-"))
    click.echo(f"{len(jobs)} builds, {seconds} s each. Fuzzers and findings are kept in {root}")
    for index, (name, model, path) in enumerate(jobs):
        folder = root / f"{index}-{name}-{path}"
        build(model, path, folder, level)
        runs = fuzz(folder, f"-seed={seed}", f"-max_total_time={seconds}")
        total += runs
        click.echo(f"{folder.name}: {runs} inputs")
    click.echo(f"no finding in {total} inputs")


if __name__ == "__main__":
    main()
