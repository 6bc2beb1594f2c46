import math
import pickle
import time

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec import CascadecError, Detector
from cascadec.stock import lookup as models
from cascadec.text.quantities import byte_count, pair, plain_count
from cascadec_core.images import as_grey
from cascadec_core.reference.detector import Reference
from cascadec_core.threads import in_order
from support.models import picture, stock_like

GREY = picture(0)
RGB = np.dstack([picture(0), picture(0) // 2 + picture(1) // 2, picture(2)])
ENGINES = pytest.mark.parametrize("engine", ["c", "reference"])


@pytest.fixture(scope="module")
def detector():
    return Detector.from_model(stock_like())


def test_every_public_name_resolves():
    assert all(callable(getattr(cascadec, name)) for name in dir(cascadec))
    assert not hasattr(cascadec, "nothing")


@ENGINES
def test_boxes_are_the_references_in_degrees(detector, engine):
    expected = Reference(stock_like()).detect(GREY)
    assert expected
    assert detector.detect(GREY, engine=engine) == [
        (*d[:5], "object", "any", d.yaw / 100, d.pitch / 100, d.roll / 100, (), None, None)
        for d in expected
    ]


def test_a_model_without_pose_gives_no_angles():
    plain = Detector.from_model(stock_like(pose=False))
    assert plain.detect(GREY, engine="reference")[0][7:10] == (None, None, None)
    with pytest.raises(CascadecError, match="does not estimate pose"):
        plain.pose(GREY, [(0, 0, 20, 20)])


@ENGINES
def test_every_way_to_pass_an_image_agrees(detector, engine, tmp_path):
    grey = as_grey(RGB)
    expected = detector.detect(grey)
    assert expected
    Image.fromarray(RGB).save(tmp_path / "a.png")
    opaque = np.dstack([RGB, np.full_like(grey, 255)])
    strided = np.repeat(grey, 2, axis=1)[:, ::2]
    for image in (RGB, opaque, strided, grey[..., None], Image.fromarray(RGB), tmp_path / "a.png"):
        assert detector.detect(image, engine=engine) == expected
    assert detector.detect(RGB[..., ::-1], format="bgr888", engine=engine) == expected
    assert detector.detect(np.dstack([grey, ~grey]), format="yuyv", engine=engine) == expected


@ENGINES
def test_choices_narrow_the_search(detector, engine):
    def detect(**choices):
        return detector.detect(GREY, engine=engine, **{"threshold": -math.inf} | choices)

    every = detect()
    middle = every[len(every) // 2].score
    assert detect(threshold=middle) == [box for box in every if box.score >= middle]
    assert detect(threshold=middle + 0.5) == [box for box in every if box.score > middle]
    assert detect(threshold=10**400) == []
    assert max(box.w for box in detect(max_size=20)) <= 20 < max(box.w for box in every)
    assert min(box.w for box in detect(min_size=20)) >= 20 > min(box.w for box in every)
    part = detector.detect(GREY[8:68, 30:90], threshold=-math.inf)
    assert detect(region=(30, 8, 60, 60)) == [b._replace(x=b.x + 30, y=b.y + 8) for b in part]


@ENGINES
@pytest.mark.parametrize(
    ("image", "choices", "message"),
    [
        (GREY / 255, {}, "float64"),
        (RGB.transpose(2, 0, 1), {}, "channels first"),
        (GREY[:0], {}, "no pixels"),
        (np.zeros((1, 20_000), np.uint8), {}, "16384"),
        (None, {}, "NoneType"),
        (GREY, {"region": (90, 0, 20, 20)}, "not inside the image of 96x72"),
        (GREY, {"region": (0, 0, 0, 0)}, "empty"),
        (GREY, {"region": (1, 2, 3)}, "four"),
        (GREY, {"threshold": math.nan}, "a threshold is a number"),
        (GREY, {"min_size": 40, "max_size": 30}, "at least 40"),
        (GREY, {"format": "nv12"}, "unknown pixel format"),
        (GREY, {"format": "yuyv"}, "height x width x 2"),
    ],
)
def test_both_engines_refuse_alike(detector, engine, image, choices, message):
    with pytest.raises(CascadecError, match=message):
        detector.detect(image, engine=engine, **choices)


@ENGINES
def test_pose_takes_boxes_of_any_kind(detector, engine):
    boxes = detector.detect(GREY)
    rows = np.array([box[:4] for box in boxes])
    expected = [tuple(row) for row in (Reference(stock_like()).pose(GREY, rows) / 100).tolist()]
    for given in (boxes, rows, rows + 0.2):
        assert detector.pose(GREY, given, engine=engine) == expected
    assert detector.pose(GREY, [], engine=engine) == []
    for bad in ([(0, 0, 0, 5)], [(1, 2, 3)], (1, 2, 3, 4), [(math.nan, 0, 5, 5)]):
        with pytest.raises(CascadecError, match="boxes are rows"):
            detector.pose(GREY, bad, engine=engine)


def test_without_a_compiler_the_reference_runs(detector, tmp_path, monkeypatch):
    expected = detector.detect(GREY)
    detector.save(tmp_path / "saved")
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    loaded = cascadec.load(tmp_path / "saved")
    assert (loaded.engine, loaded.detect(GREY)) == ("reference", expected)
    with pytest.raises(CascadecError, match="apt install"):
        cascadec.load(tmp_path / "saved", engine="c")


def test_a_detector_survives_pickling(detector):
    assert pickle.loads(pickle.dumps(detector)).detect(GREY) == detector.detect(GREY)


def test_a_file_hides_a_stock_name_and_a_folder_does_not(detector, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "face").mkdir()
    assert models.find_model("face").parent == models.STOCK
    (tmp_path / "face").rmdir()
    detector.save("face")
    assert cascadec.load("face").model == stock_like()


def test_threads_keep_order_and_stay_near_the_caller():
    started = []

    def work(number):
        started.append(number)
        return number

    for expected, number in enumerate(in_order(work, range(60), 2)):
        time.sleep(0.001)
        assert number == expected and max(started) <= number + 4


def test_quantities():
    assert [byte_count(text, "") for text in (100, "48K", "48 KiB", "1.5m")] == [
        *(100, 49152, 49152, 3 << 19)
    ]
    assert (plain_count("3.6M", ""), pair("320X240", "")) == (3_600_000, (320, 240))
    for text in ("", "0", "-4K", "4T", "1e999", "K"):
        with pytest.raises(CascadecError):
            byte_count(text, "a size")
