"""The demo, and every command and snippet on the manual's pages about the commands."""

import re
import shlex
import shutil
from pathlib import Path

import cv2
import pytest
from PIL import Image
from skimage import data

from cascadec.cli import cascadec as commands
from cascadec_codegen.targets import find_target, is_available
from support.commands import succeed

DOCS = Path(__file__).parents[2] / "docs"
CASCADE = "haarcascade_frontalface_alt2.xml"


@pytest.mark.skipif(not is_available(find_target("cortex-m4")), reason="needs the Arm tools")
@pytest.mark.parametrize("page", ["commands.md", "python-api.md", "own-object.md", "../README.md"])
def test_a_page_runs(page, here, dials):
    for name in ("labels", "test"):
        shutil.copytree(dials / name, name)
        shutil.copy(dials / f"{name}.csv", here)
    shutil.copy(Path(cv2.data.haarcascades, CASCADE), here)
    Image.fromarray(data.astronaut()).save("photo.jpg")
    text, names = (DOCS / page).read_text("utf-8"), {}
    blocks = list(re.finditer(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    assert blocks
    for block in blocks:
        language, code = block.groups()
        if language == "python":
            exec(code, names)
        elif language == "toml":  # named in the text before it
            Path(re.findall(r"`(\w+\.toml)`", text[: block.start()])[-1]).write_text(code)
        else:
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "cascadec"
                succeed(*arguments)


def test_the_page_names_only_options_that_exist():
    options = {
        flag
        for command in commands.commands.values()
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
    }
    named = set(re.findall(r"--[a-z][a-z-]+", (DOCS / "commands.md").read_text("utf-8")))
    assert named - options == {"--help"}


def test_the_demo(here):
    assert "0 differences" in succeed("demo")
    folder = here / "cascadec-demo"
    assert (folder / "demo-c" / "detector.c").exists()
    assert (folder / "demo.cascadec.html").exists()
    assert not (folder / "demo-data" / "backgrounds" / "astronaut.png").exists()
    round_the_face = Image.open(folder / "astronaut-boxes.png").crop((150, 40, 300, 200))
    assert (0x30, 0xE0, 0x60) in {colour for _, colour in round_the_face.getcolors(1 << 16)}
