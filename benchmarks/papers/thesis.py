"""The experiments of "Pose Estimation using Cascade Trees"."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from bench import FALSE_POSITIVES, Bench, Stopwatch, score, table, windows
from msgspec import structs

from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import node_depths, truncate
from cascadec_core.steps import Node
from cascadec_trainer.learning.learner import Learner, Stage
from cascadec_trainer.learning.stumps import StumpCascade
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.learners import Boosting, Stages
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.samples import Samples, outputs
from cascadec_trainer.training.branching import train_trees
from cascadec_trainer.training.calibration import calibrate
from cascadec_trainer.training.chains import train_chain
from cascadec_trainer.training.defaults import choose_capacity
from cascadec_trainer.training.methods import choose_learner
from cascadec_trainer.training.nodes import PartialCascade
from cascadec_trainer.training.pipeline import train_best_tree
from cascadec_trainer.training.setup import Setup
from cascadec_trainer.training.usage import measure_usage

TABLE_5_1 = {
    0: (55.2, 183.36),
    0.8: (53.6, 19.72),
    1: (50.5, 17.31),
    1.5: (44.6, 15.66),
    math.inf: (37.9, 15.46),
}
STUMPS_5_9 = (1, 5, 5, 11, 11)


def merging(bench: Bench) -> str:
    """Table 5.1 and Fig. 5-10."""
    recipe = Recipe(
        views=5,
        merging=tuple(TABLE_5_1),
        nodes=96,
        pilot_nodes=24,
        balance=0.5,
        positives=10_000,
        negatives=8000,
        sheets=48,
        boosting=Boosting(tries=64, drawn=5000, moves=((16, 8),)),
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        bench.setup(bench.turned, recipe, Path(folder)) as setup,
    ):
        chosen = train_best_tree(setup).model
        # These come from the checkpoints.
        cascade = zip(TABLE_5_1, train_trees(setup, list(TABLE_5_1)), strict=True)
        trees = {k: calibrate(setup, tree).model for k, tree in cascade}

    def recall(model: Model) -> float:
        return score(model, *bench.mit_cmu).recall_at(FALSE_POSITIVES)

    def cost(model: Model) -> float:
        return measure_usage(model, bench.mit_cmu[0][::5]).features_a_window

    recalls = {k: recall(tree) for k, tree in trees.items()}
    goal, rows, matched = min(recalls.values()), [], []
    for k, tree in trees.items():
        depth = max(node_depths(tree))
        while depth > 16 and recall(truncate(tree, depth - 16)) >= goal:
            depth -= 16
        matched.append(cost(truncate(tree, depth)))
        name = _name(k) + (" (chosen)" if tree.chains == chosen.chains else "")
        forks = sorted({d for i, d in enumerate(node_depths(tree)) if i not in tree.leaves})
        ours = (f"{recalls[k]:.1%}", f"{cost(tree):.1f}", f"{matched[-1]:.1f} ({depth} nodes)")
        theirs = (f"{TABLE_5_1[k][0]}%", f"{TABLE_5_1[k][1]:.1f}")
        rows.append((name, ", ".join(map(str, forks)) or "none", *ours, *theirs))
    with bench.plot("merging", "λ", "features a window") as axes:
        names = list(map(_name, trees))
        axes.plot(names, matched, "o-", label="cascadec, at matched recall")
        axes.plot(names, [row[1] for row in TABLE_5_1.values()], "s--", label="thesis, Table 5.1")
        axes.set_yscale("log")
    heads = (
        "λ",
        "Forks after node",
        "Recall",
        "Features",
        f"Features, cropped to {goal:.1%} recall",
    )
    return table((*heads, "Thesis: recall", "Thesis: features"), rows)


def _name(strength: float) -> str:
    return "∞" if math.isinf(strength) else f"{strength:g}"


def variety(bench: Bench) -> str:
    """Fig. 5-9."""
    lab = bench.faces(
        2400, lambda box: max(abs(box.yaw or 0), abs(box.pitch or 0)) <= 15, "pose/pointing04"
    )
    sets = {"A: people": lab, "B: and lighting": bench.frontal, "C: and pose": bench.turned}
    recipe = Recipe(
        features="haar",
        learner="direct",
        held_out=0,
        positives=2000,
        negatives=3000,
        sheets=16,
        augmentation=Augmentation(roll=2, stretch=0, shear=0, faint=0, lighting=0),
        stages=Stages(detection=0.98, false_positives=1e-9, tries=20_000),
    )
    rows = []
    with bench.plot("variety", "node", "false windows left") as axes:
        for name, faces in sets.items():
            with bench.setup(faces, recipe) as setup:
                cascade, left = PartialCascade(), [1.0]
                assert isinstance(setup.learner, StumpCascade)
                for index, size in enumerate(STUMPS_5_9):
                    sized = replace(setup, learner=replace(setup.learner, most_stumps=size))
                    cascade = train_chain(
                        sized, name, cascade, setup.data.views[0].selection, index + 1
                    )
                    left.append(cascade.pass_rate)
            sizes = [len(step.trees) for step in cascade.steps if isinstance(step, Node)]
            rows.append((name, *(f"{s:.1%}" for s in left[1:]), f"{np.dot(sizes, left[:-1]):.1f}"))
            axes.semilogy(left, "o-", label=name)
    return table(("Faces vary in", "After node 1", "2", "3", "4", "5", "Features a window"), rows)


def learners(bench: Bench) -> str:
    """Direct selection against AdaBoost: one hard node over the whole Haar pool."""
    recipe = Recipe(features="haar", positives=3000, negatives=3000, sheets=16, held_out=0.2)
    lead_in = structs.replace(recipe, learner="direct", stages=Stages(tries=10_000))
    rows = []
    with bench.setup(bench.frontal, lead_in) as setup:
        selection = setup.data.views[0].selection
        cascade = train_chain(setup, "lead-in", PartialCascade(), selection, 5)
        faces, false = windows(setup, cascade.steps, (6000, 5000), False, cascade.pass_rate)
        unseen = windows(setup, cascade.steps, (3000, 5000), True, cascade.pass_rate)
        stage = Stage(faces[:5000], false, cascade.nodes, cascade.pass_rate)
        for name, learner in _whole_pool_learners(setup).items():
            watch = Stopwatch()
            node = learner.learn(setup.space, stage, np.random.default_rng(0)).node
            time = str(watch)
            rates = [f"{_passed(setup.space.skeleton, node, part):.1%}" for part in unseen]
            samples = len(stage.positives) + len(stage.negatives)
            rows.append((f"`{name}`", f"{samples:,}", time, len(node.trees), *rates))
    return table(
        ("Learner", "Samples", "Time", "Stumps", "Unseen faces kept", "Unseen false windows kept"),
        rows,
    )


def _whole_pool_learners(setup: Setup) -> dict[str, Learner]:
    stages = Stages(tries=sum(map(len, setup.space.pools)))
    recipes = [
        structs.replace(setup.recipe, learner=n, stages=stages) for n in ("direct", "adaboost")
    ]
    objects = len(setup.sampler.corpus.objects)
    return {r.learner: choose_learner(r, choose_capacity(r, objects, 0)) for r in recipes}


def _passed(skeleton: Model, node: Node, samples: Samples) -> float:
    return float(np.mean(outputs(skeleton, node.trees, samples)[:, 0] >= node.threshold))
