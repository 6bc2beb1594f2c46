"""Image files and arrays as 8-bit grey or RGB, upright as a viewer shows them."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_PIXELS, MAX_SIDE, RAW_SUFFIXES

Grey = NDArray[np.uint8]

_LIMITS = f"the limits are {MAX_SIDE} pixels a side and {MAX_PIXELS // 10**6} million in all"
_CONVERT = "convert it to JPEG or PNG"
_DEPTHS = (8, 10, 12, 14, 16)  # bits that sensors give, and that are saved in 16
_ANIMATED_SUFFIXES = {".apng", ".avif", ".gif", ".png", ".webp"}
_USUAL_DURATION = 100  # milliseconds, of a frame that states none
_BAND = 256  # rows converted at a time, which keeps the 16-bit temporaries small

# Pillow warns of sizes that are within our limits, and of damaged metadata. Images are read on
# several threads, so the filter cannot be set round each call.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin)$", category=UserWarning)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True, slots=True)
class Header:
    """An image's upright size, and the EXIF orientation (1 to 8) that makes it upright."""

    width: int
    height: int
    orientation: int


def luma(r: NDArray[np.integer], g: NDArray[np.integer], b: NDArray[np.integer]) -> Grey:
    """Grey from channels of 0 to 255, rounded as in the C."""
    total = 77 * r.astype(np.uint16) + 150 * g.astype(np.uint16) + 29 * b.astype(np.uint16)
    return ((total + 128) >> 8).astype(np.uint8)


def read_grey(path: str | Path, admit: Callable[[int], None] | None = None) -> Grey:
    """The image as a C-contiguous height x width array.

    `admit` is told the number of pixels before any is decoded, and may wait or refuse.
    """
    return as_grey(read_pixels(path, admit))


def read_pixels(path: str | Path, admit: Callable[[int], None] | None = None) -> NDArray[np.uint8]:
    """As `read_grey`, but a colour image is height x width x RGB."""
    with _opened(path) as image:
        if admit:
            admit(image.width * image.height)
        return as_pixels(image)


def read_rgb(path: str | Path) -> NDArray[np.uint8]:
    """The image as a height x width x 3 array, for drawing on."""
    with _opened(path) as image:
        return np.array(_displayed(image).convert("RGB"))


def is_animated(path: Path) -> bool:
    """A file that cannot be read is not, and reading it then says why."""
    if path.suffix.lower() not in _ANIMATED_SUFFIXES:
        return False
    with suppress(CascadecError), _opened(path) as image:
        return getattr(image, "is_animated", False)
    return False


def read_animation(path: Path) -> Iterator[tuple[NDArray[np.uint8], float]]:
    """Each frame as `read_pixels` would give it, and its time in seconds."""
    seconds = 0.0
    with _opened(path) as image:
        for frame in ImageSequence.Iterator(image):
            yield as_pixels(frame), seconds
            seconds += (frame.info.get("duration") or _USUAL_DURATION) / 1000


def read_header(path: str | Path) -> Header:
    with _opened(path) as image:
        # Pillow turns a TIFF itself, and reports the turned size.
        orientation = 1 if image.format == "TIFF" else _orientation(image)
        width, height = image.size[::-1] if orientation > 4 else image.size
        return Header(width, height, orientation)


def as_pixels(image: NDArray[np.generic] | Image.Image) -> NDArray[np.uint8]:
    """A Pillow image, or a grey, RGB or RGBA uint8 array, as C-contiguous grey or RGB.

    An array that is already so is returned as it is.
    """
    if isinstance(image, Image.Image):
        check_size(*image.size)
        image = np.array(_displayed(image))
    pixels = _checked(image)
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    if pixels.shape[2:] == (4,):
        pixels = np.asarray(_on_white(Image.fromarray(pixels)))
    return np.ascontiguousarray(pixels)


def as_grey(image: NDArray[np.generic] | Image.Image) -> Grey:
    pixels = as_pixels(image)
    if pixels.ndim == 2:
        return pixels
    grey = np.empty(pixels.shape[:2], np.uint8)
    for top in range(0, len(grey), _BAND):
        grey[top : top + _BAND] = luma(*np.moveaxis(pixels[top : top + _BAND], 2, 0))
    return grey


@contextmanager
def _opened(path: str | Path) -> Iterator[Image.Image]:
    """The file with only its header read. Any failure in the block is put down to the file."""
    try:
        # Given a name, Pillow would map the file, which scrambles a rotated TIFF.
        with Path(path).open("rb") as file:
            if Path(path).suffix.lower() in RAW_SUFFIXES:
                raise CascadecError(f"a camera's raw file is not read; {_CONVERT}")
            image = Image.open(file)
            check_size(*image.size)
            yield image
    except CascadecError as error:
        raise CascadecError(f"{path}: {error}") from error
    except Image.DecompressionBombError as error:
        raise CascadecError(f"{path}: the image is too large; {_LIMITS}") from error
    except UnidentifiedImageError as error:
        cause = f"not an image, or not in a form that Pillow reads; {_CONVERT}"
        raise CascadecError(f"{path}: {cause}") from error
    except MemoryError as error:
        raise CascadecError(f"{path}: not enough memory to read the image") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        cause = getattr(error, "strerror", None) or f"the image is damaged ({error})"
        raise CascadecError(f"{path}: {cause}") from error


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise CascadecError(f"an image of {width}x{height} is too large; {_LIMITS}")
    if not width or not height:
        raise CascadecError(f"an image of {width}x{height} has no pixels")


def _orientation(image: Image.Image) -> int:
    # PNG's own getexif decodes every pixel, to look for a tag after them.
    tag = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return int(tag) if tag in range(1, 9) else 1


def _displayed(image: Image.Image) -> Image.Image:
    """The image upright and opaque, in mode L or RGB."""
    sixteen_bit = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    if image.mode in ("I", "F") and not sixteen_bit:
        raise CascadecError("32-bit pixels have no fixed white; convert the image to 8 or 16 bits")
    deep_colour = not sixteen_bit and _has_16_bit_channels(image)
    if _orientation(image) != 1:
        image = ImageOps.exif_transpose(image)
    if sixteen_bit:
        values = np.asarray(image)
        return Image.fromarray((values >> (_depth(values) - 8)).astype(np.uint8))
    if deep_colour:
        image = _brightened(image)
    if image.has_transparency_data:
        return _on_white(image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _depth(values: NDArray[np.integer]) -> int:
    """The bits in use, which files seldom state. Too few only brighten a dark picture."""
    if not (values % 257).any():  # widened from 8 bits by repeating the byte
        return 16
    return next(bits for bits in _DEPTHS if int(values.max()) < 1 << bits)


def _has_16_bit_channels(image: Image.Image) -> bool:
    """Pillow keeps only their high bytes, and says so only in its plan for decoding."""
    plans = (f"{tile[0]} {tile[3]}" for tile in getattr(image, "tile", ()))
    return any(re.search(r";16[BLN]|^ppm.* 65535", plan) for plan in plans)


def _brightened(image: Image.Image) -> Image.Image:
    """The picture in the high bytes of 16-bit colour."""
    pixels = np.array(image)
    colour = pixels[..., :3]
    if (most := int(colour.max())) < 16:
        raise CascadecError(
            "its 16-bit colour stays within 0 to 4095, which is read as black; "
            "scale it to 0 to 65535, or save it as 16-bit grey or with 8 bits"
        )
    colour <<= 2 if most < 64 else 0  # 14 bits
    return Image.frombytes(image.mode, image.size, pixels.tobytes())


def _on_white(rgba: Image.Image) -> Image.Image:
    if rgba.getchannel("A").getbbox() is None:  # all zero: padding, as in RGBX frames
        return rgba.convert("RGB")
    page = Image.new("RGB", rgba.size, "white")
    page.paste(rgba, mask=rgba)
    return page


def _checked(pixels: object) -> NDArray[np.uint8]:
    if not isinstance(pixels, np.ndarray):
        raise CascadecError(
            f"an image must be a numpy array or a Pillow image, not {type(pixels).__name__}"
        )
    if pixels.dtype != np.uint8:
        raise CascadecError(
            f"an array of {pixels.dtype} has no fixed white; "
            "scale it to 0..255 and pass array.astype(numpy.uint8)"
        )
    shape = pixels.shape
    if pixels.ndim == 3 and shape[0] in (1, 3, 4) and shape[2] > 4:
        raise CascadecError(
            f"an array of shape {shape} seems to have its channels first; "
            "pass array.transpose(1, 2, 0)"
        )
    if pixels.ndim < 2 or shape[2:] not in ((), (1,), (3,), (4,)):
        raise CascadecError(
            f"an array of shape {shape} is not one image; "
            "pass height x width, or height x width x 3 (RGB) or 4 (RGBA)"
        )
    check_size(shape[1], shape[0])
    return pixels
