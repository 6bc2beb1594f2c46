"""One of OpenCV's cascades, run by OpenCV and as an imported model."""

from pathlib import Path

import cv2
from bench import FALSE_POSITIVES, Bench, score, table

from cascadec_trainer.evaluation import Found, evaluate
from cascadec_trainer.importing.opencv import import_cascade


def opencv(bench: Bench) -> str:
    path = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
    images, truth = bench.mit_cmu
    cv2.setNumThreads(bench.workers or -1)
    cascade, model = cv2.CascadeClassifier(str(path)), import_cascade(path)
    theirs = [
        [
            Found(box[0], box[1], box[2], box[3], count)
            for box, count in zip(*cascade.detectMultiScale2(image, 1.1, 1), strict=True)
        ]
        for image in images
    ]
    curves = {"OpenCV": evaluate(truth, theirs), "Imported": score(model, images, truth)}
    rows = [
        (
            name,
            *(f"{curve.recall_at(n):.1%}" for n in (FALSE_POSITIVES, 350)),
            "{:.1%} at {}".format(*curve.at_threshold(model.threshold)),
        )
        for name, curve in curves.items()
    ]
    return table(("", f"Recall at {FALSE_POSITIVES}", "at 350", "With 4 hits or more"), rows)
