"""A photo with its boxes, labels, landmarks and pose axes drawn on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from cascadec_core.images import read_rgb
from cascadec_core.marks import write_png
from cascadec_core.reference.boxes import Box
from cascadec_trainer.pose.angles import head_axes

_COLOURS = (  # by label
    *("#30e060", "#ffb020", "#40c8ff", "#ff70d0", "#f0f040", "#ffffff"),
    *("#ff6050", "#a890ff", "#20c0b0", "#c09060", "#b0ffb0", "#a0a0a0"),
)
_AXES = ("#ff3030", "#30e060", "#3080ff")  # the head's side, its chin, and its nose
_CAPTION = 40  # characters of a label


def draw_boxes(photo: Path, boxes: Sequence[Box], labels: Sequence[str], output: Path) -> None:
    write_png(drawn(read_rgb(photo), boxes, labels), output, "drawing")


def drawn(pixels: NDArray[np.uint8], boxes: Sequence[Box], labels: Sequence[str]) -> Image.Image:
    """`labels` are all of the model's, so that each has the same colour in every photo."""
    image = Image.fromarray(pixels).convert("RGB")
    pen, stroke = ImageDraw.Draw(image), max(2, round(max(image.size) / 400))
    font = ImageFont.load_default(6 * stroke)
    for box in reversed(boxes):  # the best ends on top
        colour = _COLOURS[labels.index(box.label) % len(_COLOURS)]
        corners = box.x, box.y, box.x + max(box.w - 1, 0), box.y + max(box.h - 1, 0)
        pen.rectangle(corners, outline=colour, width=stroke)
        if box.yaw is not None:
            _draw_axes(pen, box, stroke)
        for _, x, y in box.landmarks:
            pen.circle((x, y), stroke, colour, "black")
        caption = f"{' '.join(box.label[:_CAPTION].split())} "
        caption += str(box.score) if box.id is None else f"#{box.id}"
        width, height = pen.textlength(caption, font) + 2 * stroke, 7 * stroke
        left, top = max(0, min(box.x, image.width - width)), max(0, box.y - height)
        pen.rectangle((left, top, left + width, top + height), colour)
        pen.text((left + stroke, top), caption, "black", font)
    return image


def _draw_axes(pen: ImageDraw.ImageDraw, box: Box, stroke: int) -> None:
    centre = np.array([box.x + box.w / 2, box.y + box.h / 2])
    angles = np.array([[box.yaw or 0, box.pitch or 0, box.roll or 0]])
    side, chin, back = head_axes(angles)[0, :, :2]
    ends = centre + np.array([side, chin, -back]) * min(box.w, box.h) / 2
    for end, colour in zip(ends, _AXES, strict=True):
        pen.line([*centre, *end], colour, stroke)
