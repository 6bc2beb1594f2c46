"""From one picture of a sign to a firmware project, with no outside data.

python examples/custom_object.py [FOLDER]
"""

import sys
from pathlib import Path

from PIL import Image, ImageDraw
from skimage import data

import cascadec


def draw_sign() -> Image.Image:
    sign = Image.new("L", (96, 96), 235)
    pen = ImageDraw.Draw(sign)
    pen.rectangle((2, 2, 93, 93), outline=30, width=7)
    pen.polygon([(18, 40), (50, 40), (50, 22), (80, 48), (50, 74), (50, 56), (18, 56)], fill=30)
    return sign


def main(folder: Path) -> None:
    (folder / "backgrounds").mkdir(parents=True, exist_ok=True)
    for name in ("brick", "camera", "coffee", "coins", "page", "rocket", "text"):
        Image.fromarray(getattr(data, name)()).save(folder / "backgrounds" / f"{name}.png")
    draw_sign().save(folder / "sign.png")

    detector = cascadec.train(
        folder / "sign.png",
        folder / "sign.cascadec",
        backgrounds=[folder / "backgrounds"],
        labels=["arrow"],
        nodes=48,  # these three only keep the example short
        positives=6000,
        negatives=6000,
        progress=True,
    )

    photo = Image.fromarray(data.astronaut()).convert("L")
    photo.paste(draw_sign().resize((60, 60)).point(lambda grey: 20 + 0.7 * grey), (380, 300))
    for box in detector.detect(photo):
        print(f"{box.label} at {box.x},{box.y}, {box.w}x{box.h}, score {box.score}")
    cascadec.export(detector, folder / "firmware", prefix="sign", project="cmake")
    print(f"See {folder / 'firmware' / 'README.md'}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "sign-example"))
