"""Runs of trees, each stored in the smallest form that holds it: packed pairs or general taps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cascadec_codegen.plan.bands import Layout
from cascadec_codegen.plan.integers import narrowest
from cascadec_codegen.plan.pairs import PairTree, as_pairs
from cascadec_trainer.model.parts import Feature, Model, Node, Tree

# "soft" nodes have one tree each and carry the score on, so a tree's record holds its threshold.
Kind = Literal["soft", "nodes", "regress"]


class Form(NamedTuple):
    """What one C loop is specialised for. A depth of 0 is general trees, of any depth."""

    kind: Kind
    outputs: int = 1
    depth: int = 0
    normed: bool = False
    cell: str = ""  # C types
    threshold: str = ""
    leaf: str = ""
    least: str = ""


class Record(NamedTuple):
    """A packed tree, as its C struct."""

    least: int
    view: int
    a: list[int]
    b: list[int]
    thresholds: list[int]
    leaves: tuple[int, ...]


class GeneralTree(NamedTuple):
    first_test: int
    first_leaf: int
    depth: int


@dataclass(frozen=True)
class Run:
    number: int
    form: Form
    trees: Sequence[Record] | Sequence[GeneralTree]
    nodes: tuple[tuple[int, int, bool], ...]  # least, trees, fresh


@dataclass
class Store:
    """The tables that a model's runs share, filled as the runs are made."""

    model: Model
    layout: Layout
    most_norm: int
    runs: list[Run] = field(default_factory=list)
    columns: dict[int, dict[int, int]] = field(default_factory=dict)  # by view, then by cell
    cells: dict[int, int] = field(default_factory=dict)  # that general taps read
    taps: list[tuple[int, int]] = field(default_factory=list)
    tests: list[tuple[int, int]] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)

    def view(self, cell: int) -> int:
        return self.layout.view_of[self.model.window.cells[cell][0]]

    def column(self, cell: int) -> int:
        """The cell's index among its view's offsets."""
        columns = self.columns.setdefault(self.view(cell), {})
        return columns.setdefault(cell, len(columns))

    def pairs(self, trees: Iterable[Tree], normed: bool) -> list[PairTree] | None:
        """None unless all the trees can be packed, at one depth."""
        paired = []
        for tree in trees:
            pairs = as_pairs(self.model, tree, self.most_norm if normed else 0)
            if pairs is None:
                return None
            paired.append(pairs)
        return paired if len({tree.depth for tree in paired}) == 1 else None

    def add_tests(self, tests: Iterable[tuple[Feature, int]]) -> int:
        """Returns the index of the first."""
        first = len(self.tests)
        for feature, threshold in tests:
            self.tests.append((len(self.taps), threshold))
            self.taps += [(self.cells.setdefault(c, len(self.cells)), w) for c, w in feature]
        return first

    def add_run(
        self,
        kind: Kind,
        trees: Sequence[Tree],
        paired: Sequence[PairTree] | None,
        normed: bool,
        nodes: Sequence[Node] = (),
    ) -> Run:
        """`paired` is the same trees as `pairs` gives them."""
        outputs = trees[0].outputs if trees else 1
        table = tuple((node.threshold, len(node.trees), node.fresh) for node in nodes)
        if paired is None:
            general = [self._general(tree) for tree in trees]
            run = Run(len(self.runs), Form(kind, outputs), general, table)
        else:
            leasts = [node.threshold for node in nodes] if kind == "soft" else [0] * len(paired)
            records = [self._record(*both) for both in zip(paired, leasts, strict=True)]
            form = Form(
                kind,
                outputs,
                paired[0].depth,
                normed,
                narrowest((i for r in records for i in (*r.a, *r.b)), signed=False),
                narrowest((t for r in records for t in r.thresholds), signed=normed),
                narrowest(leaf for r in records for leaf in r.leaves),
                narrowest(leasts, bits=16),
            )
            run = Run(len(self.runs), form, records, table)
        self.runs.append(run)
        return run

    def _record(self, tree: PairTree, least: int) -> Record:
        a, b = ([self.column(test[side]) for test in tree.tests] for side in (0, 1))
        thresholds = [test.threshold for test in tree.tests]
        return Record(least, self.layout.view_of[tree.plane], a, b, thresholds, tree.leaves)

    def _general(self, tree: Tree) -> GeneralTree:
        first_test = self.add_tests(zip(tree.features, tree.thresholds, strict=True))
        self.leaves += tree.leaves
        return GeneralTree(first_test, len(self.leaves) - len(tree.leaves), tree.depth)
