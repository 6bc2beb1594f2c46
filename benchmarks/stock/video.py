"""The tracker against a full search of every frame, on made clips and on real ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import motmetrics
import numpy as np
from clips import Frame, clip, usable
from common import arguments, print_table

import cascadec
from cascadec import Box
from cascadec_trainer.datasets import read_dataset
from cascadec_trainer.evaluation import Found, evaluate

SHOTS, GRACE = 3, 8  # of a clip; and frames in which a new object is to be found
Boxes = list[list[Box]]  # of each frame


def tracked(detector: cascadec.Detector, frames: Sequence[Frame]) -> Boxes:
    tracker = cascadec.Tracker(detector)
    return [tracker.track(frame.pixels) for frame in frames]


def searched(detector: cascadec.Detector, frames: Sequence[Frame]) -> Boxes:
    """A box takes the id of the last frame's that it overlaps most, if by 0.3 or more."""
    found, ids = [[]], 0
    for frame in frames:
        before, now = list(found[-1]), []
        for box in detector.detect(frame.pixels):
            match = max(before, key=lambda other: overlap(box, other), default=None)
            if match and overlap(box, match) >= 0.3:
                before.remove(match)
                now.append(box._replace(id=match.id))
            else:
                now.append(box._replace(id=(ids := ids + 1)))
        found.append(now)
    return found[1:]


def overlap(a, b) -> float:
    width = max(0, min(a.x + a.w, b.x + b.w) - max(a.x, b.x))
    both = width * max(0, min(a.y + a.h, b.y + b.h) - max(a.y, b.y))
    return both / (a.w * a.h + b.w * b.h - both)


def judged(frames: Sequence[Frame], found: Boxes) -> tuple[dict[int, list[bool]], int]:
    """Whether each object is found in each frame that shows it, and the false positives."""
    boxes = [[Found(*box[:5]) for box in some] for some in found]
    curve = evaluate([list(frame.truth.values()) for frame in frames], boxes)
    ids = (id for frame in frames for id, box in frame.truth.items() if not box.ignore)
    hits = defaultdict(list)
    for id, outcome in zip(ids, curve.outcomes, strict=True):
        hits[id].append(outcome.score is not None)
    return hits, len(curve.false_hits)


def identity_counts(frames: Sequence[Frame], found: Boxes) -> Counter[str]:
    """A box on a face that is to be ignored does not count."""
    events = motmetrics.MOTAccumulator(auto_id=True)
    for frame, boxes in zip(frames, found, strict=True):
        truth = {id: box for id, box in frame.truth.items() if not box.ignore}
        ignored = [box for box in frame.truth.values() if box.ignore]
        kept = [box for box in boxes if all(overlap(box, other) < 0.3 for other in ignored)]
        apart = np.array([[1 - overlap(a, b) for b in kept] for a in truth.values()])
        events.update(list(truth), [b.id for b in kept], np.where(apart > 0.6, np.nan, apart))
    counts = motmetrics.metrics.create().compute(events, metrics=["idtp", "idfp", "idfn"])
    return Counter(counts.iloc[0].to_dict())


def jitter(frames: Sequence[Frame], found: Boxes) -> dict[int, np.ndarray]:
    """Of each face that is nearly always found: the mean change of its box and of its angles."""
    paths = defaultdict(list)
    for frame, boxes in zip(frames, found, strict=True):
        for id, face in frame.truth.items():
            for box in [box for box in boxes if overlap(box, face) > 0.4][:1]:
                paths[id].append([*box[:4], box.yaw or 0, box.pitch or 0])
    steps = {id: np.abs(np.diff(p[GRACE:], axis=0)) for id, p in paths.items() if len(p) > 28}
    return {id: np.array([each[:, :4].mean(), each[:, 4:].mean()]) for id, each in steps.items()}


def costs(detector: cascadec.Detector, clips: Sequence[object]) -> list[tuple[str, str]]:
    """The mean and the worst frame, of a full search and then of the tracker."""
    rows = []
    for track in (False, True):
        runs = [cascadec.bench(detector, each, target="cortex-m4", track=track) for each in clips]
        mean = np.mean([run.instructions_per_frame for run in runs])
        rows.append(
            (f"{mean / 1e6:.2f} M", f"{max(r.worst_instructions for r in runs) / 1e6:.2f} M")
        )
    return rows


def made_clips(detector: cascadec.Detector, photos: Sequence, count: int, costed: int) -> None:
    groups = [photos[start : start + SHOTS] for start in range(0, SHOTS * count, SHOTS)]
    clips = [clip(group, seed) for seed, group in enumerate(groups)]
    stills = [clip(group, seed, still=True) for seed, group in enumerate(groups[: count // 2])]
    columns, hits, shakes = [], [], []
    for find in (searched, tracked):
        found = [find(detector, frames) for frames in clips]
        seen, false = zip(*map(judged, clips, found), strict=True)
        hits.append([each for some in seen for each in some.values()])
        ids = sum(map(identity_counts, clips, found), Counter())
        shakes.append(
            {
                (n, id): j
                for n, s in enumerate(stills)
                for id, j in jitter(s, find(detector, s)).items()
            }
        )
        recall = np.mean([hit for each in hits[-1] for hit in each[GRACE:]])
        idf1 = 2 * ids["idtp"] / (2 * ids["idtp"] + ids["idfp"] + ids["idfn"])
        columns.append(
            {
                f"Recall, after an object's first {GRACE} frames": f"{recall:.1%}",
                "False positives": f"{sum(false)}",
                "IDF1": f"{idf1:.1%}",
            }
        )
    clear = [len(each) >= GRACE and all(each[:GRACE]) for each in hits[0]]
    pixels = [[frame.pixels for frame in frames] for frames in clips[:costed]]
    for column, some, shake in zip(columns, hits, shakes, strict=True):
        soon = [any(each[:GRACE]) for each, wanted in zip(some, clear, strict=True) if wanted]
        box, angles = np.mean([shake[key] for key in shakes[0].keys() & shakes[1].keys()], axis=0)
        column[f"Clear objects found within {GRACE} frames"] = f"{sum(soon)} of {len(soon)}"
        column["A still face's jitter: box, and pose"] = f"{box:.2f} px, {angles:.2f}°"
    for column, cost in zip(columns, costs(detector, pixels) if costed else (), strict=False):
        column["Instructions a frame"], column["In the worst frame"] = cost
    rows = ([row, *(column[row] for column in columns)] for row in columns[0])
    print_table([detector.name, "Full search", "Tracker"], rows)


def real_clips(detector: cascadec.Detector, files: Sequence[Path]) -> None:
    rows = []
    for file in files:
        counts = []
        found = cascadec.detect(
            detector, file, track=True, on_image=lambda _, b, c=counts: c.append(b)
        )
        ids = Counter(box.id for box in found[file])
        (full, full_worst), (mean, worst) = costs(detector, [file])
        lengths = ", ".join(map(str, ids.values()))
        rows.append(
            [file.name, str(len(counts)), lengths, f"{full}, {full_worst}", f"{mean}, {worst}"]
        )
    print_table(
        ["Clip", "Frames", "Frames of each id", "Full search: mean, worst", "Tracker"], rows
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.set_defaults(models=["face"])
    parser.add_argument("--photos", type=Path, help="by default DATA/eval/fddb/truth.csv")
    parser.add_argument("--clips", type=int, default=40)
    parser.add_argument("--costed", type=int, default=10, help="clips that are run under QEMU")
    args = parser.parse_args()
    photos = usable(read_dataset(args.photos or args.data / "eval" / "fddb" / "truth.csv").items)
    for name in args.models:
        made_clips(cascadec.load(name), photos, args.clips, args.costed)
        if args.costed:
            real_clips(cascadec.load(name), sorted((args.data / "video").iterdir()))


if __name__ == "__main__":
    main()
