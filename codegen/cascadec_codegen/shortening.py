"""A model without the last nodes of its cascades, for when flash is short."""

from itertools import takewhile

from msgspec.structs import replace

from cascadec_trainer.model.parts import Model, Node
from cascadec_trainer.model.validation import validate


def _spare_nodes(model: Model) -> dict[int, int]:
    """By chain that only leaves use: three quarters of the nodes at its end."""
    leaves = model.leaves
    inner = {branch.chain for i, branch in enumerate(model.branches) if i not in leaves}
    spare = {}
    for chain in {model.branches[leaf].chain for leaf in leaves} - inner:
        tail = takewhile(lambda step: isinstance(step, Node), reversed(model.chains[chain]))
        spare[chain] = len(list(tail)) * 3 // 4
    return spare


def most_droppable(model: Model) -> int:
    return max(_spare_nodes(model).values(), default=0)


def shorten(model: Model, nodes: int) -> Model:
    """Drops up to `nodes` nodes from the end of each leaf's chain.

    A leaf's bias takes up the change in its last rejection threshold. So the weakest hit scores
    what it did before, and the default threshold keeps about its meaning.
    """
    if nodes == 0:
        return model
    chains, gains = list(model.chains), {}
    for chain, spare in _spare_nodes(model).items():
        if spare:
            whole = chains[chain]
            chains[chain] = whole[: -min(nodes, spare)]
            old, new = whole[-1], chains[chain][-1]
            assert isinstance(old, Node) and isinstance(new, Node)
            reach = sum(
                max(map(abs, t.leaves))
                for n in whole[len(chains[chain]) :]
                if isinstance(n, Node)
                for t in n.trees
            )
            gains[chain] = min(max(old.threshold - new.threshold, -reach), reach)
    branches = (replace(b, bias=b.bias + gains.get(b.chain, 0)) for b in model.branches)
    shorter = replace(model, chains=tuple(chains), branches=tuple(branches))
    validate(shorter)
    return shorter
