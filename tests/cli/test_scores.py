"""AP50, mistakes and the diagnosis, in `eval`, in `train` and in their reports."""

import json
import re
import shutil
from html import escape
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

import cascadec
from support.commands import refuse, run, succeed

pytestmark = pytest.mark.usefixtures("here")


def relabelled(dials, change, table="test.csv"):
    """A copy of a table, with each row's cells passed through `change`."""
    header, *rows = (dials / table).read_text().splitlines()
    lines = [",".join(change(n, f"{dials}/{row}".split(","))) for n, row in enumerate(rows)]
    Path("changed.csv").write_text("\n".join([header, *lines]))
    return "changed.csv"


def labelled(label):
    return lambda n, cells: [*cells[:5], label(n), *cells[6:]]


def test_a_good_model_gets_its_scores_and_no_diagnosis(trained, dials):
    model, ran = trained
    result = json.loads(succeed("eval", model, dials / "test.csv", "--json"))
    dial = result["labels"]["dial"]
    assert result["ap50"] == dial["ap50"] > 0.9 and result["diagnosis"] == []
    kept = cascadec.detect(model, dials / "test", threshold=dial["best"]["threshold"])
    assert dial["best"]["precision"] == 20 * dial["best"]["recall"] / sum(map(len, kept.values()))
    text, page = (
        succeed("eval", model, dials / "test.csv"),
        Path(f"{model}.html").read_text("utf-8"),
    )
    assert f"AP50 {result['ap50']:.1%}" in text and "(no object)" in text
    assert re.search(r"<b>(9\d|100)\.\d%</b>AP50", page) and 'id="confusion"' in page
    assert "is weak" not in text + page + ran.out + ran.err


def test_eval_names_the_file_of_each_mistake_and_says_why(trained, dials):
    table = relabelled(dials, lambda n, cells: cells if n % 2 else [cells[0], *[""] * 7])
    shutil.copy("photos/0.png", "<b>.png")
    Path(table).write_text(Path(table).read_text() + "\n<b>.png,5,5,30,30,dial,,")
    result = json.loads(succeed("eval", trained[0], table, "--json", "--report", "page.html"))
    assert "<b>.png" in [Path(miss["file"]).name for miss in result["misses"]]
    unboxed = {Path(hit["file"]).name for hit in result["false_hits"]}
    assert len(unboxed & {f"{n}.png" for n in range(0, 20, 2)}) >= 8
    page, text = Path("page.html").read_text("utf-8"), succeed("eval", trained[0], table)
    assert "Labels may be missing" in text and "Labels may be missing" in page
    assert page.count("&lt;b&gt;.png") >= 2 and "<b>.png" not in page
    assert all(escape(hit["file"]) in page for hit in result["false_hits"])
    assert not re.search(r'<script|<link|(src|href)="(?!data:)', page)


def test_an_object_of_another_label_is_not_taken_for_a_missing_label(trained, dials):
    table = relabelled(dials, labelled(lambda n: "dial" if n % 2 else "knob"))
    result = cascadec.evaluate(trained[0], table)
    assert result.unknown_labels == ["knob"] and result.labels["dial"].objects == 10
    assert [finding.cause for finding in result.diagnosis] == ["labels confused"]
    assert list(cascadec.evaluate(trained[0], table, label="knob").labels) == ["knob"]


@pytest.mark.parametrize(("name", "scored"), [("", "dial"), ("gauge", "gauge")])
def test_the_name_of_a_single_label_is_no_matter(trained, dials, name, scored):
    result = cascadec.evaluate(trained[0], relabelled(dials, labelled(lambda n: name)))
    assert result.labels[scored].ap50 == cascadec.evaluate(trained[0], dials / "test.csv").ap50


def test_unlabelled_data_is_scored_without_the_labels_of_the_model(trained, dials):
    two = cascadec.Detector.from_model(replace(cascadec.load(trained[0]).model, labels=("a", "b")))
    result = cascadec.evaluate(two, relabelled(dials, labelled(lambda n: "")))
    assert list(result.labels) == ["any"] and result.ap50 > 0.9


def test_a_report_replaces_no_input(trained, dials):
    table = relabelled(dials, lambda n, cells: cells)
    assert "one of the inputs" in refuse("eval", trained[0], table, "--report", table, "--force")


def test_training_says_why_it_is_weak_and_lists_mistakes_in_the_photos_own_pixels(dials):
    boxes = {}

    def enlarged(n, cells):
        Image.open(cells[0]).resize((384, 288)).save(f"{n}.png")
        boxes[f"{n}.png"] = [4 * int(cell) for cell in cells[1:5]]
        return [f"{n}.png", *map(str, boxes[f"{n}.png"]), ("dial", "knob")[n % 2], *cells[6:]]

    options = "--config", dials / "quick.toml", "--nodes", 2, "--min-size", 80, "-o", "weak"
    ran = run("train", relabelled(dials, enlarged, "labels.csv"), *options)
    page = Path("weak.html").read_text("utf-8")
    assert "Why the model is weak" in ran.out + ran.err
    assert "Examples are too few" in page
    assert not any("too few" in note for note in cascadec.load("weak").model.notes)
    misses = re.search(r'id="misses">(.*?)</table>', page, re.DOTALL)[1]
    rows = re.findall(r"(\d+\.png)</td>.*?" + r"<td>(\d+)</td>" * 4, misses)
    assert rows and all(list(map(int, box)) == boxes[name] for name, *box in rows)
