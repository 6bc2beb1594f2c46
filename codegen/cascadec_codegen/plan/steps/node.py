"""Consecutive nodes whose trees have one form, as one loop."""

from dataclasses import dataclass

from cascadec_codegen.plan.pairs import PairTree, common_depth
from cascadec_codegen.plan.runs import Kind, Run, Tables
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.steps import Chain, Node


@dataclass(frozen=True)
class NodesOperation(Operation):
    template = "node.c.j2"
    title = "add trees to the score, and reject a window that falls short"

    run: Run

    @property
    def steps(self) -> int:
        return len(self.run.nodes)


def plan_nodes(tables: Tables, steps: Chain, normed: bool) -> NodesOperation:
    """Takes as many of the leading steps as suit. The first is a node."""
    nodes: list[Node] = []
    all_pairs: list[PairTree] = []
    forms: set[tuple[Kind, int]] = set()
    for step in steps:
        if not isinstance(step, Node):
            break
        paired = tables.pairs(step.trees, normed) or []
        form: tuple[Kind, int] = (
            "soft" if len(paired) == 1 and not step.fresh else "nodes",
            common_depth(paired),
        )
        if forms - {form} or (form[0] == "soft" and len(nodes) == tables.longest_run):
            break
        forms.add(form)
        nodes.append(step)
        all_pairs += paired
    ((kind, _),) = forms
    trees = [tree for node in nodes for tree in node.trees]
    return NodesOperation(tables.add_run(kind, trees, all_pairs or None, normed, nodes))
