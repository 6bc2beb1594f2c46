import os
import subprocess
import sys
from pathlib import Path

from PIL import Image
from skimage import data

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_all_that_works_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, ROOT], check=True)
    for package in ROOT.glob("*/cascadec_*"):
        wanted = {p.relative_to(package.parent) for p in package.rglob("*.*") if p.suffix != ".pyc"}
        assert not [p for p in wanted if "__pycache__" not in p.parts and not (site / p).exists()]
    assert (site / "cascadec" / "stock" / "face.md").exists()

    Image.fromarray(data.astronaut()).save(tmp_path / "photo.png")
    script = (
        "import cascadec, cascadec_runtime;"
        "print(cascadec_runtime.__file__, len(cascadec.load('face-tiny').detect('photo.png')))"
    )
    settings = os.environ | {"PYTHONPATH": str(site), "CASCADEC_CACHE": str(tmp_path / "cache")}
    where, count = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=settings, text=True
    ).rsplit(maxsplit=1)
    assert Path(where).is_relative_to(site)
    assert int(count) >= 1
