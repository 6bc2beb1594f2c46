import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_core.image_files import find_images
from cascadec_core.images import as_grey, luma, read_grey, read_header, read_rgb

RAMP = np.arange(0, 240, 5, dtype=np.uint8).reshape(6, 8)
COLOUR = np.random.default_rng(0).integers(0, 256, (300, 7, 3), np.uint8)
COLOUR_AS_GREY = (COLOUR.astype(int) @ [77, 150, 29] + 128) // 256


def saved(image, path, **options):
    image.save(path, **options)
    return path


def test_luma_keeps_greys_and_weighs_primaries():
    levels = np.arange(256, dtype=np.uint8)
    assert (luma(levels, levels, levels) == levels).all()
    assert luma(*np.eye(3, dtype=np.uint8) * 255).tolist() == [77, 149, 29]


@pytest.mark.parametrize("mode", ["L", "P", "LA", "RGB", "RGBA", "CMYK"])
def test_every_mode_gives_the_same_grey(tmp_path, mode):
    path = saved(Image.fromarray(RAMP).convert(mode), tmp_path / "a.tif")
    grey = read_grey(path)
    assert (grey == RAMP).all() and grey.flags.c_contiguous and grey.flags.writeable
    assert (read_rgb(path) == RAMP[..., None]).all()


def test_a_palette_is_looked_up(tmp_path):
    image = Image.frombytes("P", (2, 1), bytes([1, 0]))
    image.putpalette([255, 0, 0, 0, 255, 0])
    assert read_grey(saved(image, tmp_path / "a.gif")).tolist() == [[149, 77]]


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_16_bits_are_scaled_not_clipped(tmp_path, name):
    deep = Image.fromarray(RAMP.astype(np.uint16) * 257)
    assert (read_grey(saved(deep, tmp_path / name)) == RAMP).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_fewer_bits_saved_in_16_give_the_same_picture(tmp_path, name, bits):
    deep = Image.fromarray(RAMP.astype(np.uint16) << (bits - 8))
    assert (read_grey(saved(deep, tmp_path / name)) == RAMP).all()


def test_a_dark_picture_widened_from_8_bits_stays_dark(tmp_path):
    deep = Image.fromarray((RAMP // 8).astype(np.uint16) * 257)
    assert (read_grey(saved(deep, tmp_path / "a.png")) == RAMP // 8).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.ppm"])
def test_16_bit_colour_is_never_read_as_black(tmp_path, name):
    def read(bits):
        cv2.imwrite(str(tmp_path / name), np.dstack([RAMP.astype(np.uint16) << (bits - 8)] * 3))
        return read_grey(tmp_path / name).astype(int)

    assert np.abs(read(16) - RAMP).max() <= 1 and np.abs(read(14) - RAMP).max() <= 3
    with pytest.raises(CascadecError, match="within 0 to 4095"):
        read(12)


def test_pictures_that_cannot_be_read_are_listed_and_named(tmp_path):
    (tmp_path / "a.HEIC").write_text("ftypheic")
    for name in ("b.dng", "c.dng", "c.tif"):
        saved(Image.fromarray(RAMP), tmp_path / name, format="TIFF")
    *unreadable, converted = find_images([tmp_path])
    assert [path.name for path in (*unreadable, converted)] == ["a.HEIC", "b.dng", "c.tif"]
    for path in unreadable:
        with pytest.raises(CascadecError, match=f"{path.name}: .*convert it to JPEG or PNG"):
            read_grey(path)


def test_transparency_shows_white(tmp_path):
    logo = np.array([[[0, 0, 0, 255], [0, 0, 0, 0]]], np.uint8)
    assert read_grey(saved(Image.fromarray(logo), tmp_path / "a.png")).tolist() == [[0, 255]]
    assert as_grey(logo).tolist() == [[0, 255]]


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg"])
def test_exif_rotation_is_applied_once(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = saved(Image.fromarray(RAMP), tmp_path / name, exif=exif, quality=100)
    assert np.abs(read_grey(path) - np.rot90(RAMP, -1).astype(int)).max() <= 2
    assert (read_header(path).width, read_header(path).height) == (6, 8)
    assert read_rgb(path).shape == (8, 6, 3)


def test_the_name_does_not_decide_the_format(tmp_path):
    saved(Image.fromarray(COLOUR), tmp_path / "café au lait.JPG", format="PNG")
    (path,) = find_images([tmp_path])
    assert (read_grey(path) == COLOUR_AS_GREY).all()


def test_unreadable_files_are_named(tmp_path):
    cut = saved(Image.fromarray(COLOUR), tmp_path / "cut.png")
    cut.write_bytes(cut.read_bytes()[:900])
    (tmp_path / "text.png").write_text("hello")
    saved(Image.fromarray(RAMP.astype(np.float32)), tmp_path / "float.tif")
    causes = {"cut.png": "truncated", "text.png": "not an image", "gone.png": "No such file"}
    for name, cause in (causes | {"float.tif": "32-bit"}).items():
        with pytest.raises(CascadecError, match=f"{name}: .*{cause}"):
            read_grey(tmp_path / name)


@given(st.sampled_from(["PNG", "JPEG", "BMP", "GIF", "PPM"]), st.integers(0, 120), st.binary())
def test_a_damaged_file_reads_or_is_refused(tmp_path, kind, start, junk):
    path = saved(Image.fromarray(RAMP), tmp_path / "a", format=kind)
    data = path.read_bytes()
    path.write_bytes(data[:start] + junk + data[start + len(junk) :])
    try:
        assert read_grey(path).ndim == 2
    except CascadecError as error:
        assert str(error).startswith(str(path))


def test_arrays_in_any_layout():
    assert as_grey(RAMP) is RAMP
    for view in (RAMP[::2, ::-1], RAMP.T):
        assert (as_grey(view) == view).all() and as_grey(view).flags.c_contiguous
    assert (as_grey(RAMP[..., None]) == RAMP).all()
    fourth = np.ones(COLOUR.shape[:2], np.uint8)
    opaque, padded = np.dstack([COLOUR, fourth * 255]), np.dstack([COLOUR, fourth * 0])
    for colour in (COLOUR, np.asfortranarray(opaque), padded, Image.fromarray(COLOUR)):
        assert (as_grey(colour) == COLOUR_AS_GREY).all()


@pytest.mark.parametrize(
    ("array", "advice"),
    [
        (RAMP / 255, "scale it to 0..255"),
        (RAMP.astype(np.int64), "int64"),
        (RAMP.astype(np.uint16), "uint16"),
        (COLOUR.transpose(2, 0, 1), "channels first"),
        (COLOUR[None], "not one image"),
        (COLOUR[..., :2], "not one image"),
        (RAMP.ravel(), "not one image"),
        (RAMP[:0], "no pixels"),
        (np.zeros((1, 16385), np.uint8), "too large"),
        (RAMP.tolist(), "not list"),
    ],
)
def test_unclear_arrays_are_refused(array, advice):
    with pytest.raises(CascadecError, match=advice):
        as_grey(array)


def test_folders_are_searched_in_order_without_hidden_files(tmp_path):
    for name in ("b.png", "a/c.JPEG", "._b.png", ".git/d.png", "notes.txt", "e.pdf", "empty/f"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_images([tmp_path, tmp_path / "b.png"]) == [
        tmp_path / "a/c.JPEG",
        tmp_path / "b.png",
    ]
    with pytest.raises(CascadecError, match="empty: the folder holds no images"):
        find_images([tmp_path / "empty"])
    with pytest.raises(CascadecError, match="no such file"):
        find_images([tmp_path / ("x" * 300)])
