"""Direct feature selection (Wu, Rehg and Mullin): unit votes, and samples that keep their weight.

Every stump is fitted once, and its answers are kept as bits. A vote is judged by how far apart it
puts the two classes, against their spread. That needs only how often each stump agrees with those
already chosen, so a round costs an AND and a count of bits. Judging a vote by its errors at one
threshold looks at too few samples, and stalls once the false windows are hard.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import inlined, widen
from cascadec_core.kernels import kernel
from cascadec_core.steps import Tree
from cascadec_trainer.learning.binning import BINS
from cascadec_trainer.learning.stumps import StumpProblem

Words = NDArray[np.uint64]
Floats = NDArray[np.float64]

BITS = 1  # hold an answer
FALSE_SPREAD = 0.25  # counts for less than the objects', of which a node must keep nearly all


class _Fitted(NamedTuple):
    cuts: NDArray[np.int64]
    above: NDArray[np.bool_]
    answers: tuple[Words, Words]  # [feature, word], on the positives and on the negatives
    means: Floats  # [class, feature]: of the stump's vote
    products: Floats  # [class, feature]: the mean of its vote times the chosen stumps' votes
    used: NDArray[np.bool_]


def selected_stumps(problem: StumpProblem) -> Iterator[Tree]:
    counts = problem.positives, problem.negatives
    batches, fitted = problem.remember(partial(_fit, split=counts[0]))
    votes = [np.zeros(count, np.int64) for count in counts]
    latest = [vote > 0 for vote in votes]
    for _ in range(sum(len(batch.candidates) for batch in batches)):
        moments = np.array([(len(vote), vote.mean(), vote.var()) for vote in votes])
        search = partial(_best_addition, moments, _words(latest[0]), _words(latest[1]))
        found = problem.space.workers.map(search, fitted)
        index = max(range(len(found)), key=lambda i: found[i][0])
        chosen, feature = fitted[index], found[index][1]
        chosen.used[feature] = True
        yield batches[index].stump(feature, chosen.cuts[feature], chosen.above[feature], 1)
        for side, (vote, words) in enumerate(zip(votes, chosen.answers, strict=True)):
            latest[side] = np.unpackbits(words[feature].view(np.uint8), count=len(vote)) > 0
            vote += latest[side]


@kernel
def _best_addition(
    moments: Floats, true: Words, false: Words, fitted: _Fitted
) -> tuple[float, int]:
    """The best separation that one more stump gives, and its feature.

    `moments` is [class, (samples, the mean of the vote so far, its variance)]. First the latest
    stump's answers, `true` and `false`, are counted into the products.
    """
    best, where = -np.inf, 0
    for feature in range(len(fitted.used)):
        gap, spread = 0.0, 1e-9
        for side in range(2):
            count, mean, variance = moments[side, 0], moments[side, 1], moments[side, 2]
            shared = _overlap(fitted.answers[side][feature], false if side else true)
            fitted.products[side, feature] += shared / count
            own = fitted.means[side, feature]
            variance += 2 * (fitted.products[side, feature] - own * mean) + own * (1 - own)
            gap += -mean - own if side else mean + own
            spread += FALSE_SPREAD * variance if side else variance
        if not fitted.used[feature] and gap / np.sqrt(spread) > best:
            best, where = gap / np.sqrt(spread), feature
    return best, where


def _fit(bins: NDArray[np.uint8], split: int) -> _Fitted:
    """Each feature's stump with the least error, when both classes weigh the same."""
    below = _shares(bins, split).cumsum(axis=2)[:, :, :-1]
    cuts = np.abs(below[0] - below[1]).argmax(axis=1)
    below = below[:, np.arange(len(bins)), cuts]
    above = below[1] >= below[0]
    # The padding is flipped too, but it only ever meets zeros.
    flips = np.where(above, np.uint64(0), ~np.uint64(0))[:, None]
    true, false = (
        _words(part > cuts.astype(np.uint8)[:, None]) ^ flips for part in np.hsplit(bins, [split])
    )
    means = np.ascontiguousarray(np.where(above, 1 - below, below))
    return _Fitted(cuts, above, (true, false), means, 0 * means, np.zeros_like(above))


@kernel
def _shares(bins: NDArray[np.uint8], split: int) -> Floats:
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
                for cut in range(BINS):
                    shares[side, feature, cut] += counts[copy, cut] / len(row)
    return shares


def _words(answers: NDArray[np.bool_]) -> Words:
    """The last axis as bits."""
    words = np.zeros((*answers.shape[:-1], -(-answers.shape[-1] // 64)), np.uint64)
    packed = np.packbits(answers, axis=-1)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


@inlined
def _overlap(first: Words, second: Words) -> int:
    """How many bits they share."""
    total = 0
    for word in range(len(first)):
        total += _count_bits(first[word] & second[word])
    return total


@inlined
def _count_bits(word: np.uint64) -> int:
    """LLVM knows this idiom, and uses the processor's instruction for it."""
    u = np.uint64
    word = word - ((word >> u(1)) & u(0x5555555555555555))
    word = (word & u(0x3333333333333333)) + ((word >> u(2)) & u(0x3333333333333333))
    word = (word + (word >> u(4))) & u(0x0F0F0F0F0F0F0F0F)
    return widen((word * u(0x0101010101010101)) >> u(56))
