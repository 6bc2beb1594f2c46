"""A trained model of networks in each command, and in Python."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec_core.reference.formats import Format
from cascadec_trainer.datasets import read_dataset
from cascadec_trainer.networks.design import Limits
from cascadec_trainer.networks.pipeline import find_missed_labels
from cascadec_trainer.networks.setup import open_setup
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.training.resources import Resources
from support.commands import refuse, spawn, succeed


def test_training_reports_its_layers_and_how_it_does_in_grey(shapes):
    figures = re.search(r"held-out photos is ([\d.]+)%, and ([\d.]+)% on grey", shapes.ran.out)
    colour, grey = map(float, figures.groups())
    assert grey < colour - 10  # two labels differ only in colour
    page = shapes.model.with_suffix(".cascadec.html").read_text("utf-8")
    assert "last node" in page and f"{colour}%" in page


def test_an_object_without_a_box_is_listed_as_a_missed_label(faces):
    data, model = read_dataset(faces.unseen), cascadec.load(faces.model).model
    first, *rest = data.items
    data = replace(data, items=(replace(first, boxes=first.boxes[:1]), *rest))
    with open_setup(data, (), Recipe(), Resources(1), Limits()) as setup:
        likeliest, *_ = find_missed_labels(setup, model)
    box, lost = likeliest.box, first.boxes[1]
    assert (likeliest.path, box.label) == (first.path, "dial")
    assert (box.x, box.y, box.w) == pytest.approx((lost.x, lost.y, lost.w), abs=4)


def test_the_table_has_landmarks_and_each_engine_replaces_it_with_the_same(faces, tmp_path):
    table, photos, tables = tmp_path / "found.csv", faces.unseen.with_suffix(""), []
    for engine in ("c", "reference"):
        options = ["--csv", table, "--draw", tmp_path / "drawn", "--engine", engine]
        succeed("detect", faces.model, photos, *options)
        tables.append(table.read_text())
    assert tables[0] == tables[1]
    row = next(csv.DictReader(tables[0].splitlines()))
    best = cascadec.load(faces.model).detect(row["image"])[0]
    drawing = Image.open(tmp_path / "drawn" / "0.png")
    for name, x, y in best.landmarks:
        assert (int(row[f"{name}_x"]), int(row[f"{name}_y"])) == (x, y)
        assert drawing.getpixel((x, y)) == (0x30, 0xE0, 0x60)
    assert cascadec.inspect(table).landmarks.keys() == {"left_eye", "right_eye"}


def test_a_file_an_array_and_a_pillow_image_keep_their_colour(shapes):
    file, detector = shapes.unseen.with_suffix("") / "0.png", cascadec.load(shapes.model)
    image, boxes = Image.open(file), detector.detect(file)
    for same in (
        image,
        np.asarray(image),
        image.convert("RGBA"),
        np.asarray(image.convert("RGBA")),
    ):
        assert detector.detect(same) == detector.detect(same, engine="reference") == boxes
    assert detector.detect(image.convert("L")) != boxes != []


@pytest.mark.parametrize("format", [each.name.lower() for each in Format])
def test_both_engines_read_each_pixel_format_alike(shapes, format):
    detector, counted = cascadec.load(shapes.model), []
    rgb = np.asarray(Image.open(shapes.unseen.with_suffix("") / "0.png"))
    for pixels in (rgb[..., 0], rgb[..., :2], rgb, np.dstack([rgb, rgb[..., 0]])):
        options = {"format": format, "threshold": -np.inf}
        try:
            boxes = detector.detect(pixels, **options)
        except cascadec.CascadecError:  # the format has another number of bytes to a pixel
            continue
        assert boxes == detector.detect(pixels, engine="reference", **options)
        counted.append(len(boxes))
    assert any(counted)


def test_only_training_imports_jax_and_the_c_engine_needs_no_numba(shapes, tmp_path):
    def imported(*arguments):
        done = spawn(*arguments, python=["-X", "importtime"])
        assert done.status == 0
        return set(re.findall(r"\| +(numpy|numba|jax|jaxlib|optax)$", done.err, re.MULTILINE))

    cascadec.load(shapes.model)
    assert imported("detect", shapes.model, shapes.unseen.with_suffix("")) == {"numpy"}
    report = ["--report", tmp_path / "page.html"]
    assert imported("eval", shapes.model, shapes.unseen, *report) <= {"numpy", "numba"}
    assert imported("export", shapes.model, "-o", tmp_path / "c") <= {"numpy", "numba"}


def test_it_is_described_verified_and_given_another_threshold(faces, tmp_path):
    photo, strict = faces.unseen.with_suffix("") / "0.png", tmp_path / "strict"
    described = json.loads(succeed("inspect", faces.model, photo, "--json"))
    assert described["colour"] and described["networks"]["proposals"] >= 2
    assert re.search(r"landmarks +left_eye, right_eye", succeed("inspect", faces.model, photo))
    assert cascadec.verify(faces.model, photo).boxes >= 2
    best = cascadec.load(faces.model).detect(photo)[0]
    succeed("derive", faces.model, "--threshold", best.score, "-o", strict)
    assert cascadec.load(strict).detect(photo) == [best]


def test_what_only_trees_allow_is_refused(faces, tmp_path):
    model, out = faces.model, tmp_path / "out.png"
    for command in (
        ("derive", model, "--crop", 1, "-o", out),
        ("derive", model, "--rolls", 90, "-o", out),
        ("derive", model, "--pose", "face", "-o", out),
        ("derive", "face", "--pose", model, "-o", out),
        ("inspect", model, "--draw", out),
        ("eval", model, faces.unseen, "--response-map", out, "--report", tmp_path / "page.html"),
    ):
        assert "needs a model of trees" in refuse(*command)
    assert "`cascadec train`" in refuse("train-pose", faces.data, "--detector", model, "-o", out)
    assert not any(tmp_path.iterdir())
