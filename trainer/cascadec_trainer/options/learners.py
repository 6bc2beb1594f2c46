"""The tables `boosting` and `stages`: how each learner makes a node."""

from typing import Annotated

from msgspec import Meta

from cascadec_trainer.options.fields import Count, Depth, Options, Rate, Share, about

Index = Annotated[int, Meta(ge=0, le=100_000)]


class Boosting(Options, frozen=True):
    depths: Annotated[
        tuple[tuple[Index, Depth], ...] | None,
        about(
            "The depth of the decision trees, as pairs of a first node and a depth. `[[0, 4], "
            "[16, 6]]` gives nodes 0 to 15 a depth of 4, and later ones a depth of 6. One pair "
            "must start at node 0.",
            change="Raise the depths if you have many boxes, and lower them if the model "
            "overfits. Each further level doubles a tree's flash.",
            default="depth 4 throughout for fewer than 1,500 boxes, and `[[0, 4], [4, 5]]` from "
            "there on. From 5,000 boxes with `jet`, it is `[[0, 4], [4, 5], [16, 6]]`",
        ),
    ] = None
    tries: Annotated[
        Count,
        about(
            "How many candidate features are drawn at random for a tree to choose its tests "
            "from. Nearly every window pays for the first trees, so the first 8 get eight times "
            "as many, and the next 24 three times as many.",
            change="Raise it for better trees at the same cost on the device. Training takes "
            "longer.",
        ),
    ] = 128
    drawn: Annotated[
        Count,
        about(
            "How many samples are drawn, by their boosting weights, to choose a tree's tests on. "
            "Half are positives. The leaves' values are then fitted on all the training samples.",
            change="Raise it for deep trees on a large dataset. Training takes longer.",
        ),
    ] = 14_000
    shrinkage: Annotated[
        Rate,
        about(
            "The learning rate: each tree's outputs are multiplied by it.",
            change="Lower it when you allow many nodes, and raise it when you allow few.",
        ),
    ] = 0.6
    haste: Annotated[
        float,
        Meta(ge=0, le=100),
        about(
            "The trade between speed and recall that sets each node's rejection threshold. It is "
            "the share of positives that is worth losing to evaluate one tree fewer on the "
            "average window.",
            change="Raise it for a faster model that finds less, and lower it for the opposite. "
            "`instruction_budget` raises it for you.",
        ),
    ] = 0.02
    cull: Annotated[
        Share | None,
        about(
            "The share of positives that any node may lose, even where `boosting.haste` sees no "
            "gain in speed. Late nodes then still reject windows, so mining goes on finding "
            "harder negatives.",
            change="Lower it if a long cascade loses too many objects. Raise it if the late "
            "nodes reject too little.",
            default="0.00005, or 0.0005 from 5,000 boxes with `jet`",
        ),
    ] = None
    moves: Annotated[
        tuple[tuple[Index, Count], ...],
        about(
            "Where the cascade has a move (box regression), as pairs of a node and a number of "
            "trees. `[[16, 12]]` puts a move of 12 regression trees before node 16.",
            change="Use fewer or smaller moves to save flash. With `[]` there is none, and "
            "`scan.step` must be finer to make up for that.",
        ),
    ] = ((16, 12), (60, 16))
    contrast: Annotated[
        Index | None,
        about(
            "The node from which the window is normalised for contrast: the thresholds of its "
            "tests are scaled by the contrast that is measured in it. It applies only to `jet`. "
            "A number above `nodes` turns it off.",
            change="Lower it if faint objects are missed. The stock face models use 6 to 12.",
        ),
    ] = 150


class Stages(Options, frozen=True):
    detection: Annotated[
        Rate,
        about(
            "The share of positives that each node must keep, among both the training and the "
            "held-out ones.",
            change="Raise it for a long cascade, since the nodes' losses multiply. Nodes then "
            "need more stumps.",
        ),
    ] = 0.995
    false_positives: Annotated[
        Rate,
        about(
            "The share of negatives that each node may keep. A node gains stumps until it keeps "
            "no more than this.",
            change="Lower it for fewer, larger nodes.",
        ),
    ] = 0.5
    most_stumps: Annotated[
        Count,
        about(
            "The most stumps in a node. A node that cannot meet `stages.false_positives` with "
            "this many is cut where it came nearest.",
            change="Raise it if late nodes miss that rate. Lower it to bound a node's cost.",
        ),
    ] = 200
    tries: Annotated[
        Count | None,
        about(
            "How many candidate features a node chooses its stumps from. They are drawn afresh "
            "for each node.",
            change="Lower it to train faster and in less memory.",
            default="as many as fit in 256 MiB",
        ),
    ] = None
