"""Builds camera_loop.c round a model, and plays pictures to it as a camera's rows, under QEMU."""

from io import BytesIO
from pathlib import Path
from struct import Struct
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image, ImageOps

from cascadec.stock.lookup import find_model
from cascadec_codegen.exporting import export
from cascadec_codegen.targets import TARGETS, build_firmware, run_firmware
from cascadec_core.errors import CascadecError
from cascadec_core.images import read_rgb
from cascadec_core.model.file import load_model
from cascadec_core.reference.boxes import detections_of, record_type

FRAME = (320, 240)
SUMMARY = Struct("<3I")  # what the loop sends for a frame, before its boxes
BOARDS = [name for name, t in TARGETS.items() if t.board and t.ram_bytes >= 1 << 20]


def camera_bytes(path: Path) -> bytes:
    """The picture, cut to the frame's shape, in big-endian RGB565."""
    fitted = ImageOps.fit(Image.fromarray(read_rgb(path)), FRAME)
    red, green, blue = np.moveaxis(np.asarray(fitted, np.uint16), 2, 0)
    return (red >> 3 << 11 | green >> 2 << 5 | blue >> 3).astype(">u2").tobytes()


def play(pictures: list[Path], name: str, target: str) -> None:
    model, camera = load_model(find_model(name)), b"".join(map(camera_bytes, pictures))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        footprint = export(model, folder, target, FRAME).footprint
        sources = [Path(__file__).with_name("camera_loop.c"), folder / "detector.c"]
        firmware = build_firmware(TARGETS[target], sources, [folder], {}, folder)
        serial = BytesIO(run_firmware(TARGETS[target], firmware, camera))
    assert footprint is not None
    print(f"{target}: the detector takes {footprint.ram_bytes:,} bytes of RAM")
    record = record_type(len(model.landmarks)).newbyteorder("<")
    for picture in pictures:
        count, instructions, wait = SUMMARY.unpack(serial.read(SUMMARY.size))
        print(f"{picture.name}: {instructions:,} instructions, at most {wait:,} between feeds")
        for box in detections_of(np.frombuffer(serial.read(count * record.itemsize), record)):
            print(f"  x={box.x} y={box.y} width={box.width} height={box.height} score={box.score}")


@click.command(help=__doc__)
@click.argument("pictures", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model", default="face", show_default=True, help="A file, or a stock name.")
@click.option("--target", default="cortex-m4", show_default=True, type=click.Choice(BOARDS))
def main(pictures: tuple[Path, ...], model: str, target: str) -> None:
    try:
        play(list(pictures), model, target)
    except CascadecError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
