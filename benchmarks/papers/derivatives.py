"""The experiments of the Gaussian-derivative paper, and steering."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from bench import FALSE_POSITIVES, Bench, Stopwatch, score, table, windows
from numpy.typing import NDArray
from PIL import Image

from cascadec_core.images import Grey
from cascadec_core.model.file import load_model
from cascadec_core.steps import Node
from cascadec_trainer.datasets import Box
from cascadec_trainer.learning.adaboost import boosted_stumps
from cascadec_trainer.learning.stumps import prepare
from cascadec_trainer.model.steering import with_rolls
from cascadec_trainer.options.learners import Stages
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.samples import outputs
from cascadec_trainer.training.branching import train_trees

ROUNDS = 400
ROLLS = range(-45, 46, 15)
STEERED_TO = (-30, 30)


def rounds(bench: Bench) -> str:
    """Fig. 3."""
    families = {
        "Gaussian": Recipe(features="full-jet", learner="adaboost", held_out=0.4),
        "Gaussian, normalised": Recipe(
            features="full-jet", learner="adaboost", held_out=0.4, normalise=True
        ),
        "Haar": Recipe(features="haar", learner="adaboost", held_out=0.4),
    }
    marks, rows = (1, 10, 100, ROUNDS), []
    with bench.plot("rounds", "AdaBoost rounds", "mean of misses and false positives") as axes:
        for name, recipe in families.items():
            errors = _errors(bench, recipe)
            axes.loglog(range(1, ROUNDS + 1), errors.mean(axis=0), label=name)
            rows.append(
                (name, *(f"{errors[0, n - 1]:.1%} / {errors[1, n - 1]:.1%}" for n in marks))
            )
    return table(("Misses / false positives after", *map(str, marks)), rows)


def _errors(bench: Bench, recipe: Recipe) -> NDArray[np.float64]:
    """[(misses, false positives), round], when half the votes are needed."""
    with bench.setup(bench.frontal, recipe) as setup:
        opening, space = setup.schedule.normalisers[0], setup.space
        training = windows(setup, opening, (1000, 1000), unseen=False)
        problem = prepare(space, *training, sum(map(len, space.pools)), np.random.default_rng(0))
        stumps = list(islice(boosted_stumps(problem), ROUNDS))
        half = np.cumsum([max(stump.leaves) for stump in stumps])[:, None] / 2
        true, false = (
            np.cumsum([outputs(space.skeleton, [stump], part)[:, 0] for stump in stumps], axis=0)
            for part in windows(setup, opening, (1000, 30_000), unseen=True)
        )
    return np.array([(true < half).mean(axis=1), (false >= half).mean(axis=1)])


def roc(bench: Bench) -> str:
    """Fig. 4."""
    recipe = Recipe(
        features="full-jet",
        learner="adaboost",
        nodes=15,
        positives=2400,
        negatives=4000,
        held_out=1 / 6,
        sheets=100,
        stages=Stages(detection=0.99),
    )
    with bench.setup(bench.frontal, recipe) as setup:
        watch = Stopwatch()
        (model,) = train_trees(setup, [1])
        time = str(watch)
    curve = score(model, *bench.mit_cmu)
    with bench.plot("roc", "false positives", "recall on MIT+CMU") as axes:
        points = curve.table(count / curve.images for count in range(1501))
        false, recall = zip(*((p.false_positives, p.recall) for p in points), strict=True)
        axes.plot(false, recall, ".-", label="cascadec, full-jet and adaboost")
        axes.plot([350], [0.92], "k*", label="the paper")
    sizes = [len(step.trees) for step in model.chains[0] if isinstance(step, Node)]
    recalls = (f"{curve.recall_at(n):.1%}" for n in (FALSE_POSITIVES, 350))
    return table(
        ("", "Layers", "Stumps", "Training", f"Recall at {FALSE_POSITIVES}", "at 350"),
        [
            ("cascadec", len(sizes), f"{sum(sizes):,}", time, *recalls),
            ("The paper", 15, "", "two days", "", "92%"),
        ],
    )


def roll(bench: Bench) -> str:
    """Recall on MIT+CMU's images turned as a whole."""
    upright = load_model(bench.model)
    models = {"Upright": upright, "Steered to 0 and ±30°": with_rolls(upright, STEERED_TO)}
    recalls: dict[str, list[float]] = {name: [] for name in models}
    for degrees in ROLLS:
        images, truth = zip(
            *(_turned(*each, degrees) for each in zip(*bench.mit_cmu, strict=True)), strict=True
        )
        for name, model in models.items():
            recalls[name].append(score(model, images, truth).recall_at(FALSE_POSITIVES))
    with bench.plot("roll", "roll, in degrees clockwise", "recall on MIT+CMU") as axes:
        for name, values in recalls.items():
            axes.plot(ROLLS, values, "o-", label=name)
        axes.set_xticks(ROLLS)
    rows = [(name, *(f"{value:.1%}" for value in values)) for name, values in recalls.items()]
    return table(("Roll", *(f"{degrees}°" for degrees in ROLLS)), rows)


def _turned(image: Grey, boxes: Sequence[Box], degrees: int) -> tuple[Grey, list[Box]]:
    picture = Image.fromarray(image)
    turned = picture.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=128)
    spin = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    moved = []
    for box in boxes:
        half = complex(box.w, box.h) / 2
        centre = complex(box.x, box.y) + half - complex(*picture.size) / 2
        corner = centre * spin + complex(*turned.size) / 2 - half
        moved.append(replace(box, x=corner.real, y=corner.imag))
    return np.asarray(turned), moved
