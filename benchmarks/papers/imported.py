"""One of OpenCV's cascades, run by OpenCV and as an imported model."""

import time
from pathlib import Path

import cv2
from bench import FALSE_POSITIVES, Bench, table

from cascadec_codegen.engine import Engine
from cascadec_core.images import Grey
from cascadec_core.reference.search import EVERYTHING, Search
from cascadec_trainer.evaluation import Found, evaluate
from cascadec_trainer.importing.opencv import import_cascade


def opencv(bench: Bench) -> str:
    path = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
    images, truth = bench.mit_cmu
    cv2.setNumThreads(1)
    cascade, model = cv2.CascadeClassifier(str(path)), import_cascade(path)
    engine = Engine.from_model(model)

    def theirs(image: Grey) -> list[Found]:
        found = zip(*cascade.detectMultiScale2(image, 1.1, 1), strict=True)
        return [Found(box[0], box[1], box[2], box[3], count) for box, count in found]

    def ours(image: Grey) -> list[Found]:
        return list(map(Found.of, engine.scan(image, Search(EVERYTHING)).detections))

    curves, times = {}, {}
    for name, find in (("OpenCV", theirs), ("Imported", ours)):
        start = time.process_time()
        found = list(map(find, images))
        times[name], curves[name] = time.process_time() - start, evaluate(truth, found)
    rows = [
        (
            name,
            *(f"{curve.recall_at(n):.1%}" for n in (FALSE_POSITIVES, 350)),
            "{:.1%} at {}".format(*curve.at_threshold(model.threshold)),
            f"{times[name]:.1f} s",
        )
        for name, curve in curves.items()
    ]
    return table(
        ("", f"Recall at {FALSE_POSITIVES}", "at 350", "With 4 hits or more", "One thread"), rows
    )
