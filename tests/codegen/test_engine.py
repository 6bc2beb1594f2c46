import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cascadec_codegen.engine import Engine
from cascadec_codegen.engine.requests import Flags
from cascadec_core.errors import CascadecError
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.formats import Format, to_grey
from cascadec_core.reference.search import EVERYTHING, Search
from support.models import picture, stock_like, stump

ALL = Search(EVERYTHING)
BOXES = np.array([[10, 12, 20, 20], [-5, 40, 50, 44], [60, 12, 20, 20], [900, -900, 1, 1]])


def test_a_stride_of_419_for_a_width_of_400(engine, reference):
    image = picture(1, 60, 419)[:, 7:407]
    assert image.strides == (419, 1)
    assert engine.detect(image, ALL) == reference.detect(image, ALL) != []


@pytest.mark.parametrize(
    "view",
    [
        np.flipud,
        np.fliplr,
        np.transpose,
        lambda a: a[::2, ::3],
        lambda a: np.broadcast_to(a[0], a.shape),
    ],
)
def test_any_strides(engine, reference, view):
    image = view(picture(2))
    assert engine.detect(image, ALL) == reference.detect(image.copy(), ALL)


@pytest.mark.parametrize("format", list(Format)[1:])
def test_every_format_with_a_region(engine, reference, format):
    image = np.dstack([picture(seed) for seed in range(format.pixel_bytes)])
    search = Search(EVERYTHING, (5, 3, 81, 60))
    assert (
        engine.detect(image, search, format)
        == reference.detect(to_grey(image, format), search)
        != []
    )


@pytest.mark.parametrize(
    ("format", "pixel", "grey"),
    [
        (Format.YUYV, (9, 200), 9),
        (Format.UYVY, (200, 9), 9),
        (Format.RGB565_LE, (0x00, 0xF8), 77),
        (Format.RGB565_BE, (0x00, 0x1F), 29),
        (Format.RGB565_BE, (0xFF, 0xFF), 255),
        (Format.RGB888, (255, 0, 0), 77),
        (Format.BGR888, (255, 0, 0), 29),
    ],
)
def test_what_the_formats_mean(format, pixel, grey):
    assert to_grey(np.array([[pixel]], np.uint8), format).item() == grey


@pytest.mark.parametrize(("least", "most"), [(30, 0), (0, 20), (18, 40), (1 << 40, 0)])
def test_limits_on_size(engine, reference, least, most):
    image, search = picture(3, 150, 200), Search(EVERYTHING, None, least, most)
    limited = engine.scan(image, search)
    assert limited.detections == reference.detect(image, search)
    assert limited.work < engine.scan(image, ALL).work


def test_the_pose_of_supplied_boxes(engine, reference):
    image = picture(6)
    assert (engine.pose(image, BOXES) == reference.pose(image, BOXES)).all()
    assert engine.pose(image, []).shape == (0, 3)


def test_a_work_cap(engine):
    image = picture(7, 150, 200)
    whole = engine.scan(image, ALL, boxes=BOXES)
    assert Flags.CUT_SHORT not in whole.flags
    assert engine.scan(image, ALL, work_cap=whole.work + 1).detections == whole.detections
    cap = whole.work // 3
    cut = engine.scan(image, ALL, work_cap=cap, boxes=BOXES)
    assert Flags.CUT_SHORT in cut.flags and (cut.poses == whole.poses).all()
    assert 0 < len(cut.detections) < len(whole.detections)
    without_pose = Engine.from_model(stock_like(pose=False))
    assert cap <= without_pose.scan(image, ALL, work_cap=cap).work < cap + 96 + 40


def test_too_many_objects_are_reported():
    image, engine = picture(8), Engine.from_model(stump(0))
    result = engine.scan(image, ALL)
    assert result.flags == Flags.HITS_FULL
    assert (result.detections, True) == Reference(stump(0)).find(image, ALL)
    assert engine.scan(image[:6, :6], ALL).flags == 0


def test_threads_share_an_engine(engine):
    images = [picture(seed, 200, 300) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(engine.detect, images)) == [engine.detect(image) for image in images]


def test_the_gil_is_released(engine):
    """With switching all but off, this thread can only run if the other one lets go."""
    image, finished = picture(9, 1000, 1000), []
    worker = threading.Thread(target=lambda: finished.append(engine.detect(image)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        overlapped = not finished
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert overlapped


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.detect(np.zeros((9, 9))), "uint8"),
        (lambda e: e.detect(np.zeros((9, 9, 3), np.uint8)), "height x width"),
        (lambda e: e.detect(np.zeros((0, 9), np.uint8)), "sides"),
        (lambda e: e.detect(np.zeros((1, 16385), np.uint8)), "16384"),
        (lambda e: e.detect(picture(0), Search(region=(90, 0, 7, 9))), "region"),
        (lambda e: e.detect(picture(0), Search(region=(0, 0, 0, 0))), "region"),
        (lambda e: e.detect(picture(0), Search(min_size=-1)), "negative"),
        (lambda e: e.pose(picture(0), [[0.5, 0, 9, 9]]), "four integers"),
        (lambda e: e.pose(picture(0), [[1 << 40, 0, 9, 9]]), "out of range"),
        (lambda e: e.pose(picture(0, 3, 3), BOXES), "hold the model's window"),
        (lambda e: Engine.from_model(stump(0)).pose(picture(0), BOXES), "does not estimate pose"),
        (lambda e: Engine.from_bytes(b"junk", "junk.bin"), "junk.bin is not a cascadec model"),
        (lambda e: Engine.from_model(stump(0), "cortex-m4"), "does not run on this machine"),
    ],
)
def test_bad_input(engine, call, message):
    with pytest.raises(CascadecError, match=message):
        call(engine)
