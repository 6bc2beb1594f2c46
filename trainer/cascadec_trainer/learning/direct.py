"""Direct feature selection (Wu, Rehg and Mullin): unit votes, and samples that keep their weight.

Every stump is fitted once, and its answers are kept as bits. Adding a stump changes the verdict
only on the samples that are one vote short, so trying it costs an AND and a count of bits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.learning.binning import BINS
from cascadec_trainer.learning.stumps import Audition
from cascadec_trainer.model.parts import Tree
from cascadec_trainer.reference.kernel import inline_kernel, kernel, widen

Words = NDArray[np.uint64]

BITS = 1  # hold an answer
MISS_COST = 3.0  # in the vote's error, a share of objects lost counts as this many of false windows


@dataclass(frozen=True)
class _Fitted:
    rungs: NDArray[np.int64]
    above: NDArray[np.bool_]
    true: Words  # [feature, word]: which positives the stump votes for
    false: Words
    used: NDArray[np.bool_]


def selected_stumps(audition: Audition) -> Iterator[Tree]:
    """Each is the one that most lowers the error of the vote, at the vote's best threshold."""
    split = audition.positives
    batches, fitted = audition.remember(partial(_fit, split=split))
    costs = (MISS_COST / split, 1 / audition.negatives)
    votes = np.zeros(len(audition.samples), np.int64)
    for count in range(sum(len(batch.candidates) for batch in batches)):
        true, false = (
            np.cumsum(np.bincount(part + 1, minlength=count + 2))  # [t]: how many are below t
            for part in (votes[:split], votes[split:])
        )
        errors = costs[0] * true + costs[1] * (audition.negatives - false)
        # One more vote leaves the best threshold where it is, or raises it by one.
        best = int(np.argmin(errors[: count + 1]))
        thresholds = np.array([max(best, 1), best + 1])
        short = votes == thresholds[:, None] - 1
        masks = _words(short[:, :split]), _words(short[:, split:])
        search = partial(_best_addition, masks=masks, errors=errors[thresholds], costs=costs)
        found = audition.shop.workers.threads(search, fitted)
        index = min(range(len(found)), key=lambda i: found[i][0])
        chosen, feature = fitted[index], found[index][1]
        chosen.used[feature] = True
        stump = batches[index].stump(feature, chosen.rungs[feature], chosen.above[feature], 1)
        yield stump
        votes += audition.votes(stump)


def _fit(bins: NDArray[np.uint8], split: int) -> _Fitted:
    """Each feature's stump with the least error, when both classes weigh the same."""
    parts = bins[:, :split], bins[:, split:]
    true, false = (shares.cumsum(axis=1)[:, :-1] for shares in _shares(bins, split))
    rungs = np.abs(false - true).argmax(axis=1)
    above = (false >= true)[np.arange(len(bins)), rungs]
    # The padding is flipped too, but no mask has bits there.
    flips = np.where(above, np.uint64(0), ~np.uint64(0))[:, None]
    answers = [_words(part > rungs.astype(np.uint8)[:, None]) ^ flips for part in parts]
    return _Fitted(rungs, above, answers[0], answers[1], np.zeros(len(bins), np.bool_))


@kernel
def _shares(bins: NDArray[np.uint8], split: int) -> NDArray[np.float64]:
    """[class, feature, bin]: the share of the class's samples there."""
    shares = np.zeros((2, len(bins), BINS))
    counts = np.empty((4, BINS), np.int32)
    for feature in range(len(bins)):
        for side in range(2):
            row = bins[feature, split:] if side else bins[feature, :split]
            counts[:] = 0
            for i in range(len(row)):
                counts[i & 3, row[i]] += 1
            for copy in range(4):
                for rung in range(BINS):
                    shares[side, feature, rung] += counts[copy, rung] / len(row)
    return shares


def _words(answers: NDArray[np.bool_]) -> Words:
    packed = np.packbits(answers, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


def _best_addition(
    fitted: _Fitted,
    masks: tuple[Words, Words],
    errors: NDArray[np.float64],
    costs: tuple[float, float],
) -> tuple[float, int]:
    """The least error, over the thresholds that `errors` are of, and the feature that gives it."""
    saved, admitted = _overlaps(fitted.true, masks[0]), _overlaps(fitted.false, masks[1])
    after = errors[:, None] - costs[0] * saved + costs[1] * admitted
    least = np.where(fitted.used, np.inf, after.min(axis=0))
    return float(least.min()), int(least.argmin())


@kernel
def _overlaps(answers: Words, masks: Words) -> NDArray[np.int64]:
    """[mask, feature]: how many bits they share."""
    counts = np.empty((len(masks), len(answers)), np.int64)
    for feature in range(len(answers)):
        for index in range(len(masks)):
            row, mask, total = answers[feature], masks[index], 0
            for word in range(len(row)):
                total += _count_bits(row[word] & mask[word])
            counts[index, feature] = total
    return counts


@inline_kernel
def _count_bits(word: np.uint64) -> int:
    """LLVM knows this idiom, and uses the processor's instruction for it."""
    u = np.uint64
    word = word - ((word >> u(1)) & u(0x5555555555555555))
    word = (word & u(0x3333333333333333)) + ((word >> u(2)) & u(0x3333333333333333))
    word = (word + (word >> u(4))) & u(0x0F0F0F0F0F0F0F0F)
    return widen((word * u(0x0101010101010101)) >> u(56))
