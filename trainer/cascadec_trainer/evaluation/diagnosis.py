"""Why a weak model is weak, from its own mistakes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

from cascadec_trainer.evaluation.mistakes import Cause, Mistake
from cascadec_trainer.evaluation.precision import f1
from cascadec_trainer.evaluation.scores import Scores

_GOOD_AP50 = 0.8
_GOOD_LABEL_AP50 = 0.5
_GOOD_F1 = 0.7  # at the threshold
_NOTABLE = 0.15  # the share of the mistakes that a cause must explain
_MOST_FINDINGS = 4
_FEW_LEARNED = 100  # objects of a label
_FEW_MEASURED = 20  # which stand in where those are not known
_THRESHOLD_GAIN = 0.1  # in F1
_FEWEST_HITS = 5  # whose scores show what a real object scores
_MISSHAPEN = 1.25  # times too long or too short

Kind = Literal[
    "too small",
    "too few",
    "labels missing",
    "labels confused",
    "badly placed",
    "duplicates",
    "threshold",
    "background",
    "not recognised",
]


@dataclass(frozen=True, slots=True)
class Finding:
    cause: Kind
    mistakes: int  # the misses and false hits that it explains
    text: str


def diagnose(scores: Scores, learned: Mapping[str, int] | None = None) -> list[Finding]:
    """The main causes, largest first; none for a good model.

    `learned` counts each label's objects in the training data, where that is known.
    """
    if not _is_weak(scores):
        return []
    checks = (_small, _confused, _misplaced, _duplicates, _false_places, _unfound)
    findings = [found for check in checks for found in check(scores) if found.mistakes]
    findings.sort(key=lambda finding: -finding.mistakes)
    notable = _NOTABLE * (len(scores.misses) + len(scores.false_hits))
    main = findings[:1] + [found for found in findings[1:] if found.mistakes >= max(2, notable)]
    # A rare label makes few mistakes, and yet weighs as much in AP50 as any other.
    few = list(_few(scores, learned))
    return sorted(main[: _MOST_FINDINGS - len(few)] + few, key=lambda finding: -finding.mistakes)


def _is_weak(scores: Scores) -> bool:
    labels = scores.labels.values()
    return scores.ap50 is not None and (
        scores.ap50 < _GOOD_AP50
        or any(each.ap50 is not None and each.ap50 < _GOOD_LABEL_AP50 for each in labels)
        or _f1(scores, best=False) < _GOOD_F1
    )


def _f1(scores: Scores, best: bool) -> float:
    """Over all labels, at the threshold or at each label's best."""
    points = [each.best if best else each.default for each in scores.labels.values()]
    hits = sum(point.hits for point in points if point)
    false = sum(point.false_hits for point in points if point)
    return float(f1(hits, hits + false, _objects(scores)))


def _objects(scores: Scores) -> int:
    return sum(each.objects for each in scores.labels.values())


def _with(mistakes: list[Mistake], *causes: Cause) -> list[Mistake]:
    return [mistake for mistake in mistakes if mistake.cause in causes]


def _of_misses(some: list[Mistake], scores: Scores) -> str:
    return f"{len(some):,} of the {len(scores.misses):,} misses"


def _of_false_hits(some: list[Mistake], scores: Scores) -> str:
    return f"{len(some):,} of the {len(scores.false_hits):,} false hits"


def _small(scores: Scores) -> Iterator[Finding]:
    if small := _with(scores.misses, "too small"):
        text = (
            f"Objects are too small: {_of_misses(small, scores)} are under the model's least size "
            f"of {scores.least_size:.0f} px, and typically {median(m.box.size for m in small):.0f} "
            f"px, as in {small[0].file}. Train with a smaller --min-size, or take closer or larger "
            "pictures."
        )
        yield Finding("too small", len(small) + sum(m.partner is not None for m in small), text)


def _few(scores: Scores, learned: Mapping[str, int] | None) -> Iterator[Finding]:
    """Only misses with no plainer cause count against the number of examples."""
    unexplained = _with(scores.misses, "not detected", "low score", "wrong label")
    missed = Counter(miss.box.label for miss in unexplained)
    enough = _FEW_MEASURED if learned is None else _FEW_LEARNED
    rare = sorted(
        (count, label, each.ap50)
        for label, each in scores.labels.items()
        if (count := each.objects if learned is None else learned.get(label, 0)) < enough
        and each.ap50 is not None
        and each.ap50 < _GOOD_AP50
        and missed[label] >= _NOTABLE * each.objects
    )
    if rare:
        listed = ", ".join(f"{count} of {label!r} (AP50 {ap:.1%})" for count, label, ap in rare[:3])
        listed += f", and under {enough} of {len(rare) - 3} more labels" * (len(rare) > 3)
        text = (
            f"Examples may be too few: this data has only {listed}. If they were rare in training "
            "too, label more."
            if learned is None
            else f"Examples are too few: the model learned from only {listed}. Label more."
        )
        yield Finding("too few", sum(missed[label] for _, label, _ in rare), text)


def _confused(scores: Scores) -> Iterator[Finding]:
    if wrong := _with(scores.false_hits, "wrong label", "other object"):
        pairs = [(hit.partner.label, hit.box.label) for hit in wrong if hit.partner]
        (true, said), count = Counter(pairs).most_common(1)[0]
        text = (
            f"Labels are confused: {_of_false_hits(wrong, scores)} are on an object with another "
            f"label. In {count:,} of them {true!r} is taken for {said!r}, as in "
            f"{wrong[pairs.index((true, said))].file}. Check those labels, and add examples of "
            "both or merge them."
        )
        yield Finding("labels confused", len(wrong) + len(_with(wrong, "wrong label")), text)


def _misplaced(scores: Scores) -> Iterator[Finding]:
    if near := _with(scores.misses, "badly placed"):
        pairs = [(miss.partner, miss.box) for miss in near if miss.partner]
        wide = median(found.w / true.w for found, true in pairs)
        high = median(found.h / true.h for found, true in pairs)
        how = (
            f"typically {wide:.1f} times as wide and {high:.1f} times as high as the labelled one"
            if max(wide, high, 1 / wide, 1 / high) >= _MISSHAPEN
            else "off in no steady way"
        )
        text = (
            f"Boxes are badly placed: {_of_misses(near, scores)} have a detection that overlaps "
            f"them too little, as in {near[0].file}. Its box is {how}. Check that all boxes, here "
            "and in the training data, are drawn by one rule."
        )
        yield Finding("badly placed", 2 * len(near), text)


def _duplicates(scores: Scores) -> Iterator[Finding]:
    if extra := _with(scores.false_hits, "duplicate"):
        text = (
            f"Objects get several boxes: {_of_false_hits(extra, scores)} are on an object, or on "
            f"part of one, that already has a detection, as in {extra[0].file}. Check that the "
            "training data boxes whole objects, once each."
        )
        yield Finding("duplicates", len(extra), text)


def _false_places(scores: Scores) -> Iterator[Finding]:
    """A model that finds its objects, and is as sure of other places, has likely found more."""
    away, hits = _with(scores.false_hits, "background"), scores.hit_scores
    sure = []
    if len(hits) >= max(_FEWEST_HITS, _objects(scores) / 2):
        usual = median(hits)
        sure = [hit for hit in away if hit.score is not None and hit.score >= usual]
    if sure:
        text = (
            f"Labels may be missing: {_of_false_hits(sure, scores)} are away from every box, and "
            f"score as high as the typical object ({usual:g}), as in {sure[0].file}. Box those "
            "that are real, and add the rest to the backgrounds."
        )
        yield Finding("labels missing", len(sure), text)
    if rest := away[len(sure) :]:
        file, count = Counter(hit.file for hit in rest).most_common(1)[0]
        text = (
            f"Backgrounds are taken for objects: {_of_false_hits(rest, scores)} are away from "
            f"every box, {count:,} of them in {file}. Train with more --backgrounds of that kind."
        )
        yield Finding("background", len(rest), text)


def _unfound(scores: Scores) -> Iterator[Finding]:
    """Low scores are the threshold's fault only if a lower one would do clearly better."""
    now, best = _f1(scores, best=False), _f1(scores, best=True)
    unknown = _with(scores.misses, "not detected", "low score")
    if best - now >= _THRESHOLD_GAIN:
        own = [(each.best, each.default) for each in scores.labels.values() if each.best]
        regained = sum(max(0, point.hits - default.hits) for point, default in own)
        dropped = sum(max(0, default.false_hits - point.false_hits) for point, default in own)
        low, high = (pick(point.threshold for point, _ in own) for pick in (min, max))
        better = f"{low:g}" if low == high else f"each label's best, from {low:g} to {high:g},"
        fault = "high" if regained > dropped else "low"
        text = (
            f"The threshold of {scores.threshold:g} is too {fault}: "
            f"{better} would raise F1, the balance of precision and recall, from {now:.0%} to "
            f"{best:.0%}. Set another with `cascadec derive --threshold`."
        )
        yield Finding("threshold", regained + dropped, text)
        bests = {label: each.best for label, each in scores.labels.items()}
        unknown = [
            miss
            for miss in unknown
            if miss.score is None
            or not (point := bests[miss.box.label])
            or miss.score < point.threshold
        ]
    if unknown:
        label, count = Counter(miss.box.label for miss in unknown).most_common(1)[0]
        most = f", {count:,} of them {label!r}" * (len(scores.labels) > 1)
        text = (
            f"Objects are not recognised: {_of_misses(unknown, scores)} are large enough, and get "
            f"a low score or no detection{most}, as in {unknown[0].file}. Add examples like them."
        )
        yield Finding("not recognised", len(unknown), text)
