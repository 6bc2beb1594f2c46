"""The whole path in one call, on pictures that scikit-image ships in its wheel."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec.api.firmware import export, verify
from cascadec.api.train import train
from cascadec.detection.detector import load
from cascadec.outputs.checks import Output, check_folder, check_outputs
from cascadec.outputs.drawing import draw_boxes
from cascadec.stock.lookup import SUFFIX
from cascadec.text.terminal import counted, printable
from cascadec_codegen.targets import find_compiler, find_target
from cascadec_codegen.verification.verifying import Verified
from cascadec_core.errors import CascadecError
from cascadec_core.images import read_grey, read_rgb
from cascadec_core.marks import write_png
from cascadec_core.reference.boxes import Box
from cascadec_trainer.parallel.progress import Progress

_FACES = 100  # the first half of lfw_subset
_PHOTO = "astronaut.png"
_BACKGROUNDS = (  # none shows a person
    *("brick.png", "clock_motion.png", "coffee.png", "grass.png", "gravel.png", "ihc.png"),
    *("moon.png", "motorcycle_left.png", "page.png", "rocket.jpg", "text.png", "chelsea.png"),
)
_SMALL = {"nodes": 64, "positives": 8000, "negatives": 8000, "sheets": 40, "min_size": 24}


@dataclass(frozen=True)
class Demo:
    model: Path  # the detector that was trained
    code: Path  # its C
    verified: Verified
    picture: Path  # the photo, with the stock model's boxes
    faces: list[Box]


def demo(
    output: str | Path = "cascadec-demo", *, progress: bool = False, force: bool = False
) -> Demo:
    """Trains, exports and verifies a small face detector, and runs the stock `face` on a photo."""
    folder, shipped = Path(output), _shipped()
    check_folder(folder)
    find_compiler(find_target("host"))
    console = Progress(progress)

    def say(line: str) -> None:
        console.say(printable(line))

    data, model, code = folder / "demo-data", folder / f"demo{SUFFIX}", folder / "demo-c"
    photo, picture = data / _PHOTO, folder / "astronaut-boxes.png"
    pictures = _pictures(shipped, data)
    outputs = [Output(path, "demo picture") for path in pictures]
    outputs += [Output(model, "model"), Output(Path(f"{model}.html"), "report")]
    check_outputs([*outputs, Output(picture, "drawing")], force=force)
    for path, pixels in pictures.items():
        write_png(Image.fromarray(pixels), path, "demo picture")

    say(f"1/4 Running the stock model on {photo}")
    stock = load("face")
    faces = stock.detect(photo)
    draw_boxes(photo, faces, stock.labels, picture)
    say(f"Found {counted(len(faces), 'face')}, drawn in {picture}")
    say(f"2/4 Training on {_FACES} faces (a first run also compiles the trainer)")
    options = {"labels": ["face"], "backgrounds": data / "backgrounds", **_SMALL}
    detector = train(data / "faces", model, progress=progress, force=force, **options)  # type: ignore[arg-type]
    say(detector.model.notes[-1])
    say(f"3/4 Exporting {model} to {code}")
    export(detector, code, force=force)
    say("4/4 Compiling that C, and comparing it with the Python reference")
    return Demo(model, code, verify(detector, photo, folder=code), picture, faces)


def _shipped() -> Path:
    """scikit-image's own folder of pictures. Its loaders are not used, as they may download."""
    spec = find_spec("skimage")
    folder = Path(spec.origin).parent / "data" if spec and spec.origin else None
    names = (*_BACKGROUNDS, _PHOTO, "lfw_subset.npy")
    if folder is None or not all((folder / name).exists() for name in names):
        raise CascadecError(
            'the demo takes its pictures from scikit-image: pip install "scikit-image>=0.24"'
        )
    return folder


def _pictures(shipped: Path, data: Path) -> dict[Path, NDArray[np.uint8]]:
    """The demo's data, by the file that each picture is to be."""
    crops = (np.load(shipped / "lfw_subset.npy")[:_FACES] * 255).round().astype(np.uint8)
    pictures = {data / "faces" / f"{index:03}.png": crop for index, crop in enumerate(crops)}
    for name in _BACKGROUNDS:
        pictures[(data / "backgrounds" / name).with_suffix(".png")] = read_grey(shipped / name)
    return pictures | {data / _PHOTO: read_rgb(shipped / _PHOTO)}
