"""The commands that take a model apart or turn it into C."""

import json
import math
import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

import cascadec
from cascadec.inspection.description import describe
from cascadec.inspection.diagram import draw_model
from cascadec.inspection.outline import outline
from cascadec_trainer.training.usage import measure_usage
from support.commands import refuse, run, succeed
from support.models import picture, stock_like
from support.random_models import random_model

pytestmark = pytest.mark.usefixtures("here")


def test_inspect_counts_data_and_draws_it(dials):
    summary = json.loads(succeed("inspect", dials / "test.csv", "--json", "--draw", "sheet.png"))
    assert (summary["images"], summary["boxes"], summary["labels"]) == (20, 20, {"dial": 20})
    assert Image.open("sheet.png").width > 500


def test_inspect_accounts_for_every_window_and_shortens_the_chain():
    found = json.loads(succeed("inspect", "model.cascadec", "photos", "--json"))
    steps = found["branches"][0]["steps"]
    assert len(steps) == len(stock_like().chains[0]) and steps[0]["entering"] == found["windows"]
    usage = measure_usage(stock_like(), map(picture, range(3)))
    assert found["features_a_window"] == usage.features_a_window
    nodes = re.findall(r"^ +nodes? ([\d-]+)", succeed("inspect", "model.cascadec"), re.MULTILINE)
    assert nodes == ["1", "2", "3", "4", "5", "6-8", "9-16", "17-29"]


@pytest.mark.parametrize("seed", range(6))
def test_any_trees_rows_add_up(seed):
    model = random_model(seed)
    description = describe(model, [picture(seed)])
    rows = outline(description)
    assert sum(row.heading for row in rows) == len(model.branches)
    for heading in (True, False):
        cost = sum(row.cost for row in rows if row.heading == heading)
        assert cost == pytest.approx(description.features_a_window)


def test_a_label_is_not_read_as_mathematics():
    model = replace(stock_like(), labels=(r"$\nothing$ 顔",))
    draw_model(model, outline(describe(model, [picture(0)])), Path("tree.png"))
    assert Image.open("tree.png").width == 1100


def test_a_cropped_model_reports_whatever_passes_its_nodes():
    cropped = cascadec.derive("model.cascadec", crop=6)
    found = cropped.detect(picture(0), engine="reference")
    assert cascadec.inspect(cropped).depth == 6
    assert found and found == cropped.detect(picture(0), threshold=-math.inf, engine="reference")


def test_rolls_become_views():
    succeed("derive", "model.cascadec", "--rolls", "-30,30", "--threshold", 7, "-o", "turned")
    model = cascadec.load("turned", "reference").model
    assert (model.views, model.threshold) == (("any", "roll -30", "roll 30"), 7)


def test_export_says_when_a_budget_changed_the_model(trained):
    command = "export", trained[0], "--target", "portable", "-o", "out"
    least = re.search(r"the least is (\d+)", refuse(*command, "--flash-budget", "1K"))[1]
    ran = run(*command, "--flash-budget", least)
    assert ran.status == 0 and "more false hits" in ran.err
    assert int(re.search(r"flash +([\d,]+)", ran.out)[1].replace(",", "")) <= int(least)


def test_verify_fails_on_an_edited_export():
    succeed("export", "model.cascadec", "-o", "out")
    header = Path("out/detector.h")
    edited, count = re.subn(r"(DEFAULT_THRESHOLD) +\(?20\)?", r"\1 999999", header.read_text())
    assert count == 1
    header.write_text(edited)
    assert "default threshold" in refuse("verify", "model.cascadec", "--folder", "out")


def test_bench_on_the_host_gives_time_and_no_instructions():
    cost = json.loads(succeed("bench", "model.cascadec", "photos", "--json"))
    assert cost["frames"] == 3 and "instructions_per_frame" not in cost
    assert min(cost["ms_per_frame"], cost["flash_bytes"], cost["ram_bytes"]) > 0
