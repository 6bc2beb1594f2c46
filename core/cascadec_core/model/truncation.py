"""Truncating a cascade tree to a depth, which saves flash and lets more false windows through."""

from msgspec.structs import replace

from cascadec_core.model.parts import Model
from cascadec_core.steps import Chain, Node


def count_nodes(chain: Chain) -> int:
    return sum(isinstance(step, Node) for step in chain)


def node_depths(model: Model) -> list[int]:
    """For each branch, how many nodes lie between the root and its end."""
    own = [count_nodes(model.chains[branch.chain]) for branch in model.branches]
    return [sum(own[i] for i in model.path(branch)) for branch in range(len(own))]


def depth_of(model: Model) -> int:
    """The nodes from the root to the farthest leaf."""
    return max(node_depths(model), default=0)


def truncate(model: Model, depth: int) -> Model:
    """The model with no more than `depth` nodes from the root to any leaf.

    A leaf's bias changes so that a window which only just passes scores as before. The default
    threshold is left as it is, and should be set again where there is data to do so.
    """
    chains = list(model.chains)
    for branch, end in zip(model.branches, node_depths(model), strict=True):
        chain = model.chains[branch.chain]
        spare = depth - (end - count_nodes(chain))
        if spare < count_nodes(chain):
            places = [i for i, step in enumerate(chain) if isinstance(step, Node)]
            kept = chain[: places[spare - 1] + 1] if spare > 0 else ()
            chains[branch.chain] = min(chains[branch.chain], kept, key=len)
    short = replace(model, chains=tuple(chains))
    branches = list(model.branches)
    for leaf in model.leaves:
        change = last_threshold(model, leaf) - last_threshold(short, leaf)
        # No more than the lost nodes could have added, so that no score can overflow.
        most = _greatest_score(model, leaf) - _greatest_score(short, leaf)
        bias = branches[leaf].bias + min(max(change, -most), most)
        branches[leaf] = replace(branches[leaf], bias=bias)
    return replace(short, branches=tuple(branches))


def last_threshold(model: Model, leaf: int) -> int:
    """The least score, before its bias, with which a leaf accepts a window."""
    return next((node.threshold for node in reversed(_nodes_to(model, leaf))), 0)


def _greatest_score(model: Model, leaf: int) -> int:
    return sum(max(map(abs, tree.leaves)) for node in _nodes_to(model, leaf) for tree in node.trees)


def _nodes_to(model: Model, leaf: int) -> list[Node]:
    steps = (*model.steps_above(leaf), *model.chains[model.branches[leaf].chain])
    return [step for step in steps if isinstance(step, Node)]
