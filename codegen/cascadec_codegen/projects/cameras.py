"""The camera boards that a project's example can read, through esp32-camera."""

from typing import NamedTuple

from cascadec_core.errors import CascadecError

_PINS = ("pwdn", "reset", "xclk", "sccb_sda", "sccb_scl", *(f"d{7 - n}" for n in range(8)))
_PINS += ("vsync", "href", "pclk")
_FRAME_SIZES = {
    (96, 96): "96X96",
    (160, 120): "QQVGA",
    (176, 144): "QCIF",
    (240, 176): "HQVGA",
    (240, 240): "240X240",
    (320, 240): "QVGA",
    (400, 296): "CIF",
    (480, 320): "HVGA",
    (640, 480): "VGA",
}


class Camera(NamedTuple):
    title: str
    chip: str  # as ESP-IDF names it
    platformio: str
    arduino: str
    flash_megabytes: int
    upside_down: bool
    wiring: tuple[int, ...]

    @property
    def pins(self) -> dict[str, int]:
        return dict(zip(_PINS, self.wiring, strict=True))


CAMERAS = {
    "esp32-cam": Camera(
        "an AI-Thinker ESP32-CAM",
        "esp32",
        "esp32cam",
        "esp32:esp32:esp32cam",
        flash_megabytes=4,
        upside_down=False,
        wiring=(32, -1, 0, 26, 27, 35, 34, 39, 36, 21, 19, 18, 5, 25, 23, 22),
    ),
    "esp32-s3": Camera(
        "an ESP32-S3-EYE",
        "esp32s3",
        "esp32-s3-devkitc-1",
        "esp32:esp32:esp32s3:PSRAM=opi,FlashSize=8M,CDCOnBoot=cdc",
        flash_megabytes=8,
        upside_down=True,
        wiring=(-1, -1, 15, 4, 5, 16, 17, 18, 12, 10, 8, 9, 11, 6, 7, 13),
    ),
}


def frame_size(frame: tuple[int, int]) -> str:
    """esp32-camera's name for it."""
    if frame not in _FRAME_SIZES:
        sizes = ", ".join(f"{width}x{height}" for width, height in _FRAME_SIZES)
        raise CascadecError(
            f"the camera has no frame of {frame[0]}x{frame[1]}: choose from {sizes}"
        )
    return _FRAME_SIZES[frame]
