"""What the experiments share: the data, decoded once, and ways to train and score on it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from msgspec import structs

from cascadec_codegen.engine import Engine
from cascadec_core.images import Grey
from cascadec_core.model.parts import Model
from cascadec_core.reference.search import EVERYTHING, Search
from cascadec_core.steps import Chain
from cascadec_trainer.datasets import Box, Dataset, Item, read_backgrounds, read_dataset
from cascadec_trainer.evaluation import Curve, Found, evaluate
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.sampler import Sampler, Selection
from cascadec_trainer.sampling.samples import Samples
from cascadec_trainer.training.pipeline import open_setup
from cascadec_trainer.training.resources import Resources
from cascadec_trainer.training.setup import Setup

FALSE_POSITIVES = 65  # on MIT+CMU, where the thesis has 62 to 82


@dataclass(frozen=True)
class Bench:
    data: Path
    docs: Path
    model: Path | None  # an upright detector of faces
    workers: int | None
    scenes: int  # background images to train on
    _decoded: dict[Path, Grey] = field(default_factory=dict)

    def faces(
        self, count: int, weight: Callable[[Box], float], source: str = "faces/train.csv"
    ) -> Dataset:
        """A seeded draw, without replacement, of the images whose face has any weight."""
        whole = read_dataset(self.data / source)
        return self._drawn(whole, count, [weight(item.boxes[0]) for item in whole.items])

    @cached_property
    def frontal(self) -> Dataset:
        return self.faces(2400, lambda box: abs(box.yaw or 0) <= 15 and abs(box.pitch or 0) <= 15)

    @cached_property
    def turned(self) -> Dataset:
        """Turned faces are rare, so they are drawn more often."""
        return self.faces(5000, lambda box: np.exp(min(abs(box.yaw or 0), 70) / 20))

    @cached_property
    def backgrounds(self) -> list[Dataset]:
        folders = (read_backgrounds(self.data / name) for name in ("backgrounds", "scenes"))
        return [
            self._drawn(whole, round(share * self.scenes), [1] * len(whole.items))
            for whole, share in zip(folders, (0.75, 0.25), strict=True)
        ]

    @cached_property
    def mit_cmu(self) -> tuple[list[Grey], list[Sequence[Box]]]:
        items = read_dataset(self.data / "eval/mit_cmu").items
        return [item.load() for item in items], [item.boxes for item in items]

    def setup(
        self, faces: Dataset, recipe: Recipe, checkpoints: Path | None = None
    ) -> AbstractContextManager[Setup]:
        recipe = structs.replace(recipe, min_size=24, mirror=True)
        resources = Resources(self.workers, checkpoints=checkpoints, show_progress=True)
        return open_setup(faces, self.backgrounds, recipe, resources)

    @contextmanager
    def plot(self, name: str, x: str, y: str) -> Iterator[Axes]:
        figure = Figure(figsize=(6.4, 3.6), layout="constrained")
        axes = figure.subplots()
        yield axes
        axes.set(xlabel=x, ylabel=y)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
        (self.docs / "images").mkdir(parents=True, exist_ok=True)
        figure.savefig(self.docs / "images" / f"papers-{name}.png", dpi=100)

    def _drawn(self, whole: Dataset, count: int, weights: Sequence[float]) -> Dataset:
        odds = np.array(weights, float)
        count = min(count, int(np.count_nonzero(odds)))
        chosen = np.random.default_rng(0).choice(len(odds), count, False, odds / odds.sum())
        return replace(whole, items=tuple(self._loaded(whole.items[i]) for i in sorted(chosen)))

    def _loaded(self, item: Item) -> Item:
        if item.path not in self._decoded:
            self._decoded[item.path] = item.load()
        return replace(item, pixels=self._decoded[item.path])


def score(model: Model, images: Iterable[Grey], truth: Sequence[Sequence[Box]]) -> Curve:
    """By the generated C."""
    engine = Engine.from_model(model)
    found = [[Found.of(d) for d in engine.detect(image, Search(EVERYTHING))] for image in images]
    return evaluate(truth, found)


def windows(
    setup: Setup, steps: Chain, counts: tuple[int, int], unseen: bool, rate: float = 1
) -> tuple[Samples, Samples]:
    """Faces and false windows that pass `steps`: of the held-out images, or of the others."""
    sampler = _swapped(setup.sampler) if unseen else setup.sampler
    sources = setup.data.views[0].selection.sources
    sources = sources[~sampler.corpus.objects["held"][sources >> 1]]
    faces = sampler.positives(
        steps, Selection(sources, np.ones(len(sources))), counts[0], (unseen,)
    )
    false = sampler.negatives(steps, counts[1] * 6 // 5, 200, rate, (unseen, 1)).samples
    return faces, false[np.random.default_rng(0).permutation(len(false))[: counts[1]]]


def _swapped(sampler: Sampler) -> Sampler:
    objects = sampler.corpus.objects.copy()
    objects["held"] = ~objects["held"]
    scenes = tuple(replace(scene, held=not scene.held) for scene in sampler.corpus.scenes)
    return replace(sampler, corpus=replace(sampler.corpus, objects=objects, scenes=scenes))


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.process_time(), time.perf_counter()

    def __str__(self) -> str:
        cpu, wall = time.process_time() - self._start[0], time.perf_counter() - self._start[1]
        return f"{cpu:.0f} s of CPU ({wall:.0f} s on the clock)"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
