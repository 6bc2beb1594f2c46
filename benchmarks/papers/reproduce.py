"""Runs the papers' experiments, and writes their tables and plots into docs/papers.md."""

from pathlib import Path

import click
from bench import Bench, Stopwatch
from derivatives import roc, roll, rounds
from imported import opencv
from thesis import learners, merging, variety

from cascadec_core.errors import CascadecError
from cascadec_core.files import write_atomically

ROOT = Path(__file__).resolve().parents[2]
EXPERIMENTS = {run.__name__: run for run in (merging, variety, learners, rounds, roc, roll, opencv)}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(EXPERIMENTS)))
@click.option("--data", type=FOLDER, required=True, help="Laid out as docs/papers.md says.")
@click.option("--docs", type=FOLDER, default=ROOT / "docs", help="The folder with papers.md.")
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="For `roll`: an upright model of trees, as benchmarks/cascade.toml gives.",
)
@click.option("--workers", type=click.IntRange(1), help="Threads; by default one a core.")
@click.option("--scenes", type=click.IntRange(8), default=600, help="Background images to use.")
def main(
    names: tuple[str, ...],
    data: Path,
    docs: Path,
    model: Path | None,
    workers: int | None,
    scenes: int,
) -> None:
    if model is None and "roll" in (names or EXPERIMENTS):
        raise click.UsageError("the experiment `roll` needs --model")
    bench = Bench(data, docs, model, workers, scenes)
    for name in names or EXPERIMENTS:
        watch = Stopwatch()
        try:
            text = EXPERIMENTS[name](bench)
            click.echo(f"{text}\n{name} took {watch}\n")
            if (docs / (plot := f"images/papers-{name}.png")).exists():
                text += f"\n\n![The plot of {name}]({plot})"
            _insert(docs / "papers.md", name, text)
        except (CascadecError, OSError) as error:
            raise click.ClickException(f"{name}: {error}") from error


def _insert(page: Path, name: str, text: str) -> None:
    before, start, rest = page.read_text("utf-8").partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition(f"<!-- /{name} -->\n")
    if not end:
        raise CascadecError(f"{page} has no place marked <!-- {name} --> ... <!-- /{name} -->")
    write_atomically(page, f"{before}{start}\n{text}\n\n{end}{after}".encode())


if __name__ == "__main__":
    main()
