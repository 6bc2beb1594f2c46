"""Runs of trees, each stored in the smallest form that holds it: packed pairs or general taps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from cascadec_codegen.plan.bands import Layout
from cascadec_codegen.plan.integers import narrowest
from cascadec_codegen.plan.packing import Shape, pack
from cascadec_codegen.plan.pairs import PairTree, as_pairs, common_depth
from cascadec_core.model.parts import Model
from cascadec_core.steps import Feature, Node, Tree

# "soft" nodes have one tree each and carry the score on, so a tree's record holds its threshold.
Kind = Literal["soft", "nodes", "regress"]

_NEVER = (1 << 31) - 1  # a score


class Form(NamedTuple):
    """What one C loop is specialised for."""

    kind: Kind
    outputs: int
    shape: Shape | None = None  # None is general trees, of any depth
    normed: bool = False
    leaf: str = "int16_t"
    least: str = ""

    @property
    def parallel(self) -> bool:
        """Whether vector lanes can each take a tree."""
        shape = self.shape
        small = (
            shape is not None and shape.direct and shape.cell_bytes == shape.threshold_bytes == 1
        )
        return small and self.kind != "nodes" and self.least == "int16_t"

    @property
    def columns(self) -> tuple[str, ...]:
        """The members of a tree's C struct."""
        if self.shape is None:
            return NodeTree._fields if self.kind == "nodes" else GeneralTree._fields
        least = ("least",) if self.kind == "soft" else ()
        return *least, "plane", "bytes", *(() if self.shape.direct else ("leaves",))


class GeneralTree(NamedTuple):
    first_test: int
    first_leaf: int
    depth: int


class NodeTree(NamedTuple):
    """A general tree, and the scores after it that settle its node whatever the others add."""

    tree: GeneralTree
    cells: int  # how many of `Tables.cells` have been read by the end of its node
    hopeless: int  # a lower score fails
    enough: int  # this one passes, and is not needed any more


@dataclass(frozen=True)
class Run:
    number: int
    form: Form
    trees: Sequence[Sequence[object]]  # the fields of their C structs
    nodes: tuple[tuple[int, int, bool], ...]  # least, trees, fresh

    @property
    def node_trees(self) -> list[NodeTree]:
        return [tree for tree in self.trees if isinstance(tree, NodeTree)]


@dataclass
class Tables:
    """The tables that a model's runs share, filled as the runs are made."""

    model: Model
    layout: Layout
    most_norm: int
    longest_run: int | None = None  # of soft nodes
    runs: list[Run] = field(default_factory=list)
    columns: dict[int, dict[int, int]] = field(default_factory=dict)  # by plane, then by cell
    cells: dict[int, int] = field(default_factory=dict)  # that general taps read
    taps: list[tuple[int, int]] = field(default_factory=list)
    tests: list[tuple[int, int]] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)
    has_tests: bool = False  # some code refers to `tests`, though they may be none

    def plane(self, cell: int) -> int:
        return self.layout.plane_index[self.model.window.cells[cell][0]]

    def column(self, cell: int) -> int:
        """The cell's index among its plane's offsets."""
        columns = self.columns.setdefault(self.plane(cell), {})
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
        first, self.has_tests = len(self.tests), True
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
            general = self._node_trees(nodes) if kind == "nodes" else map(self._general, trees)
            run = Run(len(self.runs), Form(kind, outputs), list(general), table)
        else:
            leasts = [node.threshold for node in nodes] if kind == "soft" else []
            run = Run(len(self.runs), *self._packed(kind, outputs, paired, normed, leasts), table)
        self.runs.append(run)
        return run

    def add_regression(self, trees: Sequence[Tree], normed: bool) -> tuple[Run, ...]:
        """The order of a sum is free, so each depth makes one run."""

        def depth(item: tuple[Tree, list[PairTree] | None]) -> int:
            return common_depth(item[1])

        items = sorted(((tree, self.pairs([tree], normed)) for tree in trees), key=depth)
        runs = []
        for _, group in groupby(items, depth):
            members, paired = zip(*group, strict=True)
            all_pairs = [tree for each in paired for tree in each or ()]
            runs.append(self.add_run("regress", members, all_pairs or None, normed))
        return tuple(runs)

    def _packed(
        self, kind: Kind, outputs: int, trees: Sequence[PairTree], normed: bool, leasts: list[int]
    ) -> tuple[Form, list[list[object]]]:
        tests = [test for tree in trees for test in tree.tests]
        columns = {cell: self.column(cell) for test in tests for cell in test[:2]}
        leaf = narrowest(value for tree in trees for value in tree.leaves)
        shape = Shape(
            trees[0].depth,
            outputs,
            cell_bytes=1 + (max(columns.values()) > 255),
            threshold_bytes=1 + (normed and not all(-128 <= t.threshold < 128 for t in tests)),
            direct=leaf == "int8_t" and outputs <= 3,
        )
        records = []
        for index, packed in enumerate(pack(shape, trees, columns)):
            tree = trees[index]
            leaves = [tree.leaves[i : i + outputs] for i in range(0, len(tree.leaves), outputs)]
            record: list[object] = [*leasts[index : index + 1], self.layout.plane_index[tree.plane]]
            records.append([*record, packed] if shape.direct else [*record, packed, leaves])
        # Room for the sum of a vector of leaves on either side.
        least = narrowest((abs(least) + 2048 for least in leasts), bits=16)
        return Form(kind, outputs, shape, normed, leaf, least), records

    def _general(self, tree: Tree) -> GeneralTree:
        first_test = self.add_tests(zip(tree.features, tree.thresholds, strict=True))
        self.leaves += tree.leaves
        return GeneralTree(first_test, len(self.leaves) - len(tree.leaves), tree.depth)

    def _node_trees(self, nodes: Sequence[Node]) -> Iterator[NodeTree]:
        for node, following in zip_longest(nodes, nodes[1:]):
            records = list(map(self._general, node.trees))
            most, least = (sum(each(tree.leaves) for tree in node.trees) for each in (max, min))
            for tree, record in zip(node.trees, records, strict=True):
                most, least = most - max(tree.leaves), least - min(tree.leaves)
                enough = node.threshold - least if following and following.fresh else _NEVER
                yield NodeTree(record, len(self.cells), node.threshold - most, enough)
