"""Cropping a cascade tree to a depth, which trades false positives for recall and cost."""

from msgspec.structs import replace

from cascadec_trainer.model.parts import Chain, Model, Node


def count_nodes(chain: Chain) -> int:
    return sum(isinstance(step, Node) for step in chain)


def node_depths(model: Model) -> list[int]:
    """For each branch, how many nodes lie between the root and its end."""
    own = [count_nodes(model.chains[branch.chain]) for branch in model.branches]
    return [sum(own[i] for i in model.path(branch)) for branch in range(len(own))]


def crop(model: Model, depth: int) -> Model:
    """The model with no more than `depth` nodes from the root to any leaf.

    A leaf's bias changes so that a window which only just passes scores as before. Other scores
    shrink, so the default threshold has to be set again.
    """
    chains = list(model.chains)
    for branch, end in zip(model.branches, node_depths(model), strict=True):
        chain = model.chains[branch.chain]
        spare = depth - (end - count_nodes(chain))
        if spare < count_nodes(chain):
            places = [i for i, step in enumerate(chain) if isinstance(step, Node)]
            kept = chain[: places[spare - 1] + 1] if spare > 0 else ()
            chains[branch.chain] = min(chains[branch.chain], kept, key=len)
    cropped = replace(model, chains=tuple(chains))
    branches = list(model.branches)
    for leaf in model.leaves:
        change = last_threshold(model, leaf) - last_threshold(cropped, leaf)
        branches[leaf] = replace(branches[leaf], bias=branches[leaf].bias + change)
    return replace(cropped, branches=tuple(branches))


def last_threshold(model: Model, leaf: int) -> int:
    """The least score, before its bias, with which a leaf accepts a window."""
    steps = (*model.steps_above(leaf), *model.chains[model.branches[leaf].chain])
    return next((step.threshold for step in reversed(steps) if isinstance(step, Node)), 0)
