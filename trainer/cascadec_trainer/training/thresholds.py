"""Choosing a threshold from the scores of the objects that were found and of the false hits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

USUAL_FALSE_HITS = 0.1  # a photo
_MOST_DOUBT = 4  # objects by which two thresholds may differ by chance


@dataclass(frozen=True)
class Evidence:
    true: Scores
    worth: Scores  # of each true score, in false hits
    false: Scores  # the highest first


def choose_threshold(evidence: Evidence, photos: float, false_hits: float | None) -> int:
    """One that lets through `false_hits` a photo.

    Without that rate it takes the usual one, or a lower threshold if that gains more objects than
    false hits. A rate alone would let a few objects that nobody boxed set the threshold, since they
    count as false hits and score as high as any object. Nor does it suit many objects a photo.
    """
    allowed = int(photos * (USUAL_FALSE_HITS if false_hits is None else false_hits))
    if false_hits is None:
        allowed = max(allowed, _worthwhile(evidence, photos))
    low = evidence.false[allowed] + 1 if allowed < len(evidence.false) else 0
    # Where the objects stand well clear of the false hits, go a third of the way towards them.
    high = np.percentile(evidence.true, 5) if len(evidence.true) else low
    return int(max(low, (2 * low + high) / 3))


def _worthwhile(evidence: Evidence, photos: float) -> int:
    """How many false hits pass where the objects found outnumber them the most.

    On few photos the best count is partly luck, so those that are nearly as good are averaged in.
    """
    order = np.argsort(evidence.true, kind="stable")
    above = np.append(np.cumsum(evidence.worth[order][::-1])[::-1], 0)
    barred = np.append(evidence.false, -np.inf)
    counts = np.arange(len(barred))
    gains = above[np.searchsorted(evidence.true[order], barred, side="right")] - counts
    doubt = np.clip(photos / 8, 0.25, _MOST_DOUBT)
    return round(np.average(counts, weights=np.exp((gains - gains.max()) / doubt)))
