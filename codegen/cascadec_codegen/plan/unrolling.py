"""How many of a root's trees get constant offsets, unless a budget says otherwise."""

from cascadec_codegen.plan.front import MOST_TREES
from cascadec_codegen.targets import Target
from cascadec_core.model.parts import Hybrid, Model

_MOST_TABLED = 200_000  # tests, in all copies
_FEWEST_UNROLLED, _MOST_UNROLLED = 600, 1700  # tests, in all copies
_FEWEST_IN_HYBRIDS = 330  # whose networks make better use of the flash, unless a board has plenty


def default_unroll(model: Model, target: Target | None) -> int:
    """As many trees as add about a third to the flash that the model's trees take, within limits.

    An unrolled test takes about 20 bytes of Thumb, and a packed one 4.
    """
    tests = [
        [len(tree.features) for step in chain for tree in step.walked_trees()]
        for chain in model.chains
    ]
    sparing = isinstance(model, Hybrid) and not (target and target.fast_memory)
    fewest = _FEWEST_IN_HYBRIDS if sparing else _FEWEST_UNROLLED
    allowed = min(max(sum(map(sum, tests)) // 17, fewest), _MOST_UNROLLED)
    most = 24
    if target is not None and ("-mavx2" in target.flags or target.name == "aarch64"):
        allowed, most = _MOST_TABLED, MOST_TREES  # their first nodes are tables; flash is ample
    roots = [tests[branch.chain] for branch in model.branches if branch.parent < 0]
    copies = len({sweep.size for sweep in model.sweeps})
    totals = {n: copies * sum(sum(root[:n]) for root in roots) for n in range(most + 1)}
    return max(n for n, total in totals.items() if total <= allowed)
