"""A crowd has more hits than the workspace holds, and must keep its objects all the same."""

import itertools
import math

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from skimage import data

import cascadec
from cascadec import CascadecWarning, Detector
from cascadec_codegen.verification.verifying import verify
from cascadec_core.images import as_grey
from cascadec_core.model.parts import Branch, Grouping, Model
from cascadec_core.model.window import Plane, Pyramid, Sweep, Window
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.search import Search
from cascadec_core.steps import Node, Tree
from support.commands import run
from support.models import picture, stock_like, stump
from support.programs import needs

pytestmark = pytest.mark.filterwarnings("error::cascadec.CascadecWarning")
ENGINES = pytest.mark.parametrize("engine", ["c", "reference"])


def spots(side, labels=1):
    """Each bright pixel is a hit, of every label, with a box of this side."""
    tree = Tree((((0, 1), (1, -1)),), (100,), (-1, 1))
    return Model(
        Pyramid((Plane(),)),
        Window(16 * side, 16 * side, (64,), ((0, 0, 0), (0, 80, 0))),
        (Sweep(0, 1, 0, 0),),
        ((Node((tree,), 0),),),
        tuple(Branch(0, label=label) for label in range(labels)),
        Grouping(support=256),
        labels=tuple(f"label {label}" for label in range(labels)),
    )


def spotted(rows, columns, pitch):
    """Spots of 4x4 pixels, each in the middle of a square of side `pitch`."""
    return np.tile(np.pad(np.full((4, 4), 255, np.uint8), pitch // 2 - 2), (rows, columns))


@pytest.mark.parametrize(("name", "side"), list(itertools.product(["face", "face-max"], [40, 64])))
def test_a_crowd_of_faces_is_found_as_on_a_larger_canvas(name, side):
    face = Image.fromarray(as_grey(data.astronaut())[60:180, 165:285]).resize((side, side))
    crowd = np.tile(face, (240 // side, 320 // side))
    detector = cascadec.load(name, "reference")
    alone, roomy = detector.detect(crowd), detector.detect(np.pad(crowd, (0, 700), "edge"))
    assert len(alone) == len(roomy) == crowd.size // side**2
    assert sum(box.score for box in alone) > 0.95 * sum(box.score for box in roomy)


@ENGINES
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (2, 40), (40, 2), (70, 70)])
def test_every_object_keeps_its_box_and_its_support(engine, rows, columns):
    found = (
        Detector.from_model(spots(16))
        .scan(spotted(rows, columns, 32), Search(), engine=engine)
        .detections
    )
    squares = sorted(((box.y + 8) // 32, (box.x + 8) // 32) for box in found)
    assert squares == list(np.ndindex(rows, columns))
    assert {(box.score, box.members) for box in found} == {(16, 16)}


def test_labels_are_pooled_apart():
    model, image = spots(16, labels=2), spotted(3, 5, 32)
    found = Detector.from_model(model).scan(image, Search())
    assert found == Reference(model).find(image)
    assert sorted((box.label, box.members) for box in found.detections) == sorted(
        [(0, 16), (1, 16)] * 15
    )


def test_training_is_given_every_hit():
    reference, image = Reference(spots(16)), spotted(20, 20, 32)
    planes = build_planes(reference.program, image)
    assert len(reference.hits(planes, 640, 640, Search())) == 20 * 20 * 16


@ENGINES
def test_a_limit_that_is_reached_is_told(engine):
    detector, image = Detector.from_model(stump(0)), picture(8)
    with pytest.warns(CascadecWarning, match="too crowded") as caught:
        boxes = detector.detect(image, threshold=-math.inf, engine=engine)
    assert [warning.filename for warning in caught] == [__file__]
    detections, crowded = detector.scan(image, Search(), engine=engine)
    assert crowded and detector.boxes(detections) == boxes != []
    assert not detector.scan(image[:6, :6], Search(), engine=engine).crowded


@pytest.mark.parametrize("command", ["detect", "eval"])
def test_the_commands_name_a_crowded_file(command, tmp_path):
    Detector.from_model(stump(0)).save(tmp_path / "model")
    Image.fromarray(picture(8)).save(tmp_path / "crowd.png")
    ran = run(command, tmp_path / "model", tmp_path / "crowd.png")
    assert ran.status == 0 and f"Warning: {tmp_path / 'crowd.png'} is too crowded" in ran.err


@pytest.mark.parametrize("target", ["host", "cortex-m0"])
def test_the_c_pools_and_poses_a_crowd_as_the_reference_does(target):
    """With no tail, so many windows are accepted that these sizes take fine and coarse bins."""
    model = stock_like()
    model = replace(model, chains=(model.chains[0][:8],))
    images = [picture(side, side, side + 30) for side in range(30, 200, 20)]
    assert verify(model, images, needs(target), flags=("-O0",), hard=False).boxes > 100


@pytest.mark.parametrize("command", ["detect", "eval"])
def test_a_run_gives_one_warning_for_all_its_crowds(command, tmp_path):
    Detector.from_model(stump(0)).save(tmp_path / "model")
    (folder := tmp_path / "crowds").mkdir()
    for index in range(3):
        Image.fromarray(picture(8 + index)).save(folder / f"{index}.png")
    ran = run(command, tmp_path / "model", folder)
    (warning,) = [line for line in ran.err.splitlines() if "crowded" in line]
    assert f"{folder / '0.png'} is too crowded" in warning and "2 more images" in warning
