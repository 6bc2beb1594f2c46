"""OpenCV's cascades, with OpenCV itself as the judge."""

import re
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from cascadec_codegen.verification.verifying import verify
from cascadec_core.errors import CascadecError
from cascadec_core.model.truncation import truncate
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import flatten
from cascadec_core.reference.scan import exits, start_windows
from cascadec_trainer.importing.opencv import import_cascade
from cascadec_trainer.importing.opencv_xml import MAX_BYTES
from support.programs import needs

FOLDER = Path(cv2.data.haarcascades)
ALT2 = FOLDER / "haarcascade_frontalface_alt2.xml"
PORTRAIT = cv2.resize(cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)[:240, 100:340], (96, 96))
SMALL = """<?xml version="1.0"?>
<opencv_storage><cascade><stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>8</height><width>12</width><featureParams><maxCatCount>0</maxCatCount></featureParams>
<stages><_><stageThreshold>0.75</stageThreshold><weakClassifiers>
  <_><internalNodes>0 1 0 0.02 -1 -2 1 -0.03</internalNodes><leafValues>.1 .5 -.2</leafValues></_>
  <_><internalNodes>0 -1 1 0.01</internalNodes><leafValues>0.25 0.7</leafValues></_>
</weakClassifiers></_></stages>
<features>
  <_><rects><_>0 0 12 8 -1.</_><_>6 0 6 8 2.</_></rects><tilted>0</tilted></_>
  <_><rects><_>2 1 4 6 -1.</_><_>2 3 4 2 3.</_></rects></_>
</features></cascade></opencv_storage>"""


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    def convert(text):
        (path := folder / "cascade.xml").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        return import_cascade(path)

    folder = tmp_path_factory.mktemp("cascades")
    return convert


@pytest.mark.parametrize("path", sorted(FOLDER.glob("haarcascade_*.xml")), ids=lambda p: p.stem)
def test_each_of_opencvs_converts_or_is_refused_by_name(path):
    text = path.read_text("utf-8")
    if "<tilted>1" in text or "opencv-haar-classifier" in text:
        with pytest.raises(CascadecError, match="tilted" if "<tilted>1" in text else "old format"):
            import_cascade(path)
    else:
        nodes = import_cascade(path).chains[0][1:]
        assert len(nodes) == text.count("<stageThreshold>")
        assert sum(len(node.trees) for node in nodes) == text.count("<leafValues>")


def test_windows_pass_as_in_opencv(tmp_path):
    """At the cascade's own size neither side resamples, so only rounding can differ."""
    (path := tmp_path / "small.xml").write_text(SMALL)
    model, judge = import_cascade(path), cv2.CascadeClassifier(str(path))
    program = flatten(model)
    y, x = np.mgrid[4:90:2, 6:90:2].reshape(2, -1)
    states = exits(program, build_planes(program, PORTRAIT), start_windows(model, 0, 0, x, y))
    theirs = [
        len(judge.detectMultiScale(PORTRAIT[b - 4 : b + 4, a - 6 : a + 6].copy(), 2, 0)) > 0
        for a, b in zip(x, y, strict=True)
    ]
    assert 0.1 < np.mean(theirs) < 0.9
    assert np.mean(states["alive"] == theirs) > 0.995


def test_alt2_finds_the_face_that_opencv_finds_and_is_exact():
    model = import_cascade(ALT2)
    (theirs,) = cv2.CascadeClassifier(str(ALT2)).detectMultiScale(PORTRAIT, 1.1, 3)
    (ours,) = Reference(model).detect(PORTRAIT)
    assert np.abs(np.subtract(ours[:4], theirs)).max() <= 3
    assert verify(model, [PORTRAIT], hard=False, flags=["-O0"]).boxes > 0


@pytest.mark.parametrize("target", ["host", "portable", "aarch64", "cortex-m4"])
def test_nodes_that_are_unrolled_or_settled_early_give_the_same_boxes(target):
    """Ten nodes are more than are unrolled, and still accept many windows."""
    model = truncate(import_cascade(ALT2), 10)
    crowd = np.tile(PORTRAIT[::2, ::2], (2, 3))
    assert verify(model, [crowd], needs(target), hard=False, flags=["-O1"]).boxes > 5


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("HAAR", "LBP", "'LBP' features are not supported"),
        ("HAAR", "HOG", "'HOG' features are not supported"),
        ("<tilted>0", "<tilted>1", "tilted"),
        ("opencv_storage", "annotation", "not an OpenCV cascade"),
        ("</opencv_storage>", "", "not valid XML"),
        ('"1.0"', '"1.0" encoding="nothing"', "not valid XML"),
        ("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>', "entities"),
        ("<width>12", "<width>4000", "4000x8"),
        ("<height>8</height>", "", "<height> is missing"),
        ("6 0 6 8", "6 0 7 8", "leaves the window"),
        ("2 3.", "2 2.5", "whole numbers"),
        ("2 3.", "2 30000", "does not fit"),
        ("0.75", "nan", "stageThreshold"),
        ("0 -1 1 0.01", "0 -1 2 0.01", "feature 2"),
        ("0 -1 1 0.01", "0 -2 1 0.01", "child"),
        ("-1 -2 1 -0.03", "1 -2 1 -0.03", "deeper than 8"),
        ("0.25 0.7", "0.25", "leaves"),
        pytest.param("<stages>", "<stages>" + " " * MAX_BYTES, "8 MiB", id="large"),
    ],
)
def test_refusals_name_the_file_and_the_cause(imported, old, new, complaint):
    with pytest.raises(CascadecError, match=f"cascade.xml: .*{complaint}"):
        imported(SMALL.replace(old, new))


def test_small_trees_cannot_swell_without_limit(imported):
    nodes = " ".join(f"{-i} {i + 1 if i < 7 else -8} 0 0" for i in range(8))
    comb = f"<_><internalNodes>{nodes}</internalNodes><leafValues>{'1 ' * 9}</leafValues></_>"
    assert imported(SMALL.replace("</weakC", comb + "</weakC")).chains[0][1].trees[2].depth == 8
    with pytest.raises(CascadecError, match="100,000 tests"):
        imported(SMALL.replace("</weakC", 400 * comb + "</weakC"))


def test_a_missing_file_and_a_folder(tmp_path):
    for path, complaint in ((tmp_path / "none.xml", "No such file"), (tmp_path, "not a file")):
        with pytest.raises(CascadecError, match=complaint):
            import_cascade(path)


TOKENS = re.findall(r"<[^>]*>|[^<\s]+|\s+", SMALL)
ODD = ["", "0", "-1", "1e6", "-1e6", "1e-300", "inf", "128", "3", "<_/>", "\0", "x"]


@settings(max_examples=400)
@given(st.dictionaries(st.integers(0, len(TOKENS) - 1), st.sampled_from(ODD + TOKENS), max_size=3))
def test_damaged_files_are_refused_or_run(imported, changes):
    with suppress(CascadecError):
        model = imported("".join(changes.get(i, token) for i, token in enumerate(TOKENS)))
        assert all(found.score >= 4 for found in Reference(model).detect(PORTRAIT[:24, :24]))
