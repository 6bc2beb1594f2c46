"""Models cost what is recorded. CASCADEC_RECORD_COSTS=1 records it again."""

import json
import os
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from skimage import data

import cascadec
from cascadec.stock.lookup import stock_names
from cascadec_core.model.file import save_model
from support.programs import needs
from support.random_networks import trained_like

RECORDED = Path(__file__).with_name("costs.json")
PICTURES = (data.astronaut, data.camera, data.coffee, data.chelsea)
FIGURES = ("instructions_per_frame", "flash_bytes", "ram_bytes")


@pytest.mark.parametrize("name", [*stock_names(), "networks"])
def test_a_model_costs_what_is_recorded_on_a_cortex_m4(name, tmp_path):
    frames = [ImageOps.fit(Image.fromarray(picture()), (320, 240)) for picture in PICTURES]
    save_model(trained_like(), tmp_path / "networks")
    model = tmp_path / name if name == "networks" else name
    result = cascadec.bench(model, frames, target=needs("cortex-m4"))
    measured = {figure: getattr(result, figure) for figure in FIGURES}
    recorded = json.loads(RECORDED.read_text())
    if os.environ.get("CASCADEC_RECORD_COSTS") == "1":
        RECORDED.write_text(json.dumps(recorded | {name: measured}, indent=2) + "\n")
        pytest.skip("its figures were recorded, and not compared")
    assert measured == pytest.approx(recorded[name], rel=0.02)
