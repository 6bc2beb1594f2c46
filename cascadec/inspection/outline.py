"""A cascade tree as the rows that the terminal, the picture and the report all show."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

from cascadec.inspection.description import BranchUse, Description, StepUse

HEADINGS = ("trees", "reached by", "rejects", "features a window")
_ALONE = 4  # nodes from the root that get a row each; after them, each row takes twice as many
_MANY_BRANCHES = 12  # beyond which each gets one row


@dataclass(frozen=True)
class Row:
    """A branch's heading, or a stretch of its steps."""

    lines: str  # the tree's strokes, to the left of the title
    title: str
    trees: int
    reached: float  # share of all windows
    rejects: float | None  # share of those that reach it
    cost: float  # features, as a mean over all windows
    heading: bool

    @property
    def cells(self) -> tuple[str, ...]:
        rejects = "" if self.rejects is None else f"{self.rejects:.1%}"
        reached = f"{self.reached:.1%}" if self.reached >= 0.01 else f"{self.reached:.4%}"
        return str(self.trees), reached, rejects, f"{self.cost:.3f}"


def outline(description: Description) -> list[Row]:
    children: dict[int | None, list[BranchUse]] = {}
    for branch in description.branches:
        children.setdefault(branch.parent, []).append(branch)

    def below(parent: int | None, margin: str) -> list[tuple[BranchUse, str, str]]:
        """Each child with the strokes of its heading and of what follows, the last first."""
        return [
            (child, margin + ("├─ " if n else "└─ "), margin + ("│  " if n else "   "))
            for n, child in enumerate(reversed(children.get(parent, [])))
        ]

    rows, windows = [], max(1, description.windows)
    depths: dict[int | None, int] = {None: 0}
    pending = below(None, "")
    while pending:
        branch, strokes, margin = pending.pop()
        before = depths[branch.parent]
        depths[branch.id] = before + sum(step.kind == "node" for step in branch.steps)
        rows.append(_row(strokes, _title(branch), branch.steps, windows, heading=True))
        if len(description.branches) <= _MANY_BRANCHES:
            inner = margin + ("│  " if branch.id in children else "")
            for title, steps in _stretches(branch.steps, before):
                rows.append(_row(inner, title, steps, windows, heading=False))
        pending += below(branch.id, margin)
    return rows


def _title(branch: BranchUse) -> str:
    if branch.label is None:
        return f"branch {branch.id}" + ", mirrored" * branch.mirror
    view = "" if branch.view == "any" else f", {branch.view}"
    return f"leaf {branch.id}: {branch.label[:40]}{view[:40]}" + ", mirrored" * branch.mirror


def _stretches(steps: list[StepUse], before: int) -> Iterator[tuple[str, list[StepUse]]]:
    def key(numbered: tuple[int, StepUse]) -> tuple[str, int]:
        number, step = numbered
        return step.kind, number if number <= _ALONE else _ALONE + (number - 1).bit_length()

    numbers = list(accumulate((int(step.kind == "node") for step in steps), initial=before))[1:]
    for (kind, _), group in groupby(zip(numbers, steps, strict=True), key):
        some = list(group)
        first, last = some[0][0], some[-1][0]
        nodes = f"node {first}" if first == last else f"nodes {first}-{last}"
        yield nodes if kind == "node" else kind, [step for _, step in some]


def _row(lines: str, title: str, steps: list[StepUse], windows: int, heading: bool) -> Row:
    entering, rejected = steps[0].entering if steps else 0, sum(step.rejected for step in steps)
    judges = entering and (rejected or any(step.kind == "node" for step in steps))
    return Row(
        lines,
        title,
        sum(step.trees for step in steps),
        entering / windows,
        rejected / entering if judges else None,
        sum(step.features * step.entering for step in steps) / windows,
        heading,
    )
