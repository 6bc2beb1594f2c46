"""Direct feature selection (Wu, Rehg and Mullin): unit votes, and samples that keep their weight.

Every stump is fitted once, and its answers are kept as bits. A vote is judged by how far apart it
puts the two classes, against their spread. That needs only how often each stump agrees with those
already chosen, so a round costs an AND and a count of bits. Judging a vote by its errors at one
threshold looks at too few samples, and stalls once the false windows are hard.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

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


@dataclass(frozen=True)
class _Fitted:
    cuts: NDArray[np.int64]
    above: NDArray[np.bool_]
    answers: tuple[Words, Words]  # [feature, word], on the positives and on the negatives
    means: Floats  # [class, feature]: of the stump's vote
    products: Floats  # [class, feature]: the mean of its vote times the chosen stumps' votes
    used: NDArray[np.bool_]


def selected_stumps(problem: StumpProblem) -> Iterator[Tree]:
    split = problem.positives
    batches, fitted = problem.remember(partial(_fit, split=split))
    votes = latest = np.zeros(len(problem.samples), np.int64)
    for _ in range(sum(len(batch.candidates) for batch in batches)):
        search = partial(
            _best_addition, votes=np.split(votes, [split]), latest=np.split(latest > 0, [split])
        )
        found = problem.space.workers.map(search, fitted)
        index = max(range(len(found)), key=lambda i: found[i][0])
        chosen, feature = fitted[index], found[index][1]
        chosen.used[feature] = True
        stump = batches[index].stump(feature, chosen.cuts[feature], chosen.above[feature], 1)
        yield stump
        latest = problem.votes(stump)
        votes = votes + latest


def _best_addition(
    fitted: _Fitted, votes: list[NDArray[np.int64]], latest: list[NDArray[np.bool_]]
) -> tuple[float, int]:
    """The best separation that one more stump gives, and its feature.

    First counts the answers of the `latest` stump into the products.
    """
    means, variances = [], []
    for side, (vote, own) in enumerate(zip(votes, fitted.means, strict=True)):
        fitted.products[side] += _overlaps(fitted.answers[side], _words(latest[side])) / len(vote)
        covariances = fitted.products[side] - own * vote.mean()
        means.append(vote.mean() + own)
        variances.append(vote.var() + 2 * covariances + own * (1 - own))
    spread = np.sqrt(variances[0] + FALSE_SPREAD * variances[1] + 1e-9)
    separations = np.where(fitted.used, -np.inf, (means[0] - means[1]) / spread)
    return float(separations.max()), int(separations.argmax())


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
    means = np.where(above, 1 - below, below)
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


@kernel
def _overlaps(answers: Words, mask: Words) -> NDArray[np.int64]:
    """How many bits each feature shares with the mask."""
    counts = np.empty(len(answers), np.int64)
    for feature in range(len(answers)):
        row, total = answers[feature], 0
        for word in range(len(row)):
            total += _count_bits(row[word] & mask[word])
        counts[feature] = total
    return counts


@inlined
def _count_bits(word: np.uint64) -> int:
    """LLVM knows this idiom, and uses the processor's instruction for it."""
    u = np.uint64
    word = word - ((word >> u(1)) & u(0x5555555555555555))
    word = (word & u(0x3333333333333333)) + ((word >> u(2)) & u(0x3333333333333333))
    word = (word + (word >> u(4))) & u(0x0F0F0F0F0F0F0F0F)
    return widen((word * u(0x0101010101010101)) >> u(56))
