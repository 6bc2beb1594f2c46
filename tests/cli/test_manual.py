"""The demo, and every command and snippet of the manual."""

import re
import shlex
import shutil
from pathlib import Path

import cv2
import pytest
from PIL import Image
from skimage import data

from cascadec.cli import cascadec as commands
from cascadec_trainer.datasets import read_dataset
from support import programs
from support.commands import succeed
from support.programs import needs

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STRICT = ("-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror")


def anchor(title):
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def run_block(language, code, before, names):
    """`before` is the page so far, whose last such name is that of a block which is a file."""
    if language == "sh":
        for program, *arguments in map(shlex.split, code.splitlines()):
            assert program == "cascadec"
            succeed(*arguments)
    elif language == "python":
        exec(code, names)
        for name in re.findall(r"^def (test_\w+)", code, re.MULTILINE):
            names[name]()
    elif language == "c":
        (header,) = Path().rglob(re.search(r'#include "(.*?)"', code)[1])
        Path("snippet.c").write_text(code)
        programs.run("gcc", *STRICT, f"-I{header.parent}", "-fsyntax-only", "snippet.c")
    else:
        file = Path(re.findall(rf"`(\w+\.{language})`", before)[-1])
        file.write_text(code)
        assert language == "toml" or read_dataset(file).items


@pytest.mark.parametrize("page", sorted(name for name, text in PAGES.items() if BLOCK.search(text)))
def test_a_page_runs(page, here, dials):
    needs("cortex-m4")
    for name in ("labels", "test"):
        shutil.copytree(dials / name, name)
        shutil.copy(dials / f"{name}.csv", here)
    shutil.copy(Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml"), here)
    Image.fromarray(data.astronaut()).save("photo.jpg")
    names = {}
    for block in BLOCK.finditer(PAGES[page]):
        run_block(*block.groups(), PAGES[page][: block.start()], names)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_page_names_only_options_and_files_that_exist(page):
    text, folder = PAGES[page], ROOT if page == "README.md" else ROOT / "docs"
    scripts = [ROOT / name for name in re.findall(r"python (\S+\.py)", text)]
    scripts += [ROOT / "tests/fuzz/campaign.py", ROOT / "benchmarks/stock/common.py"]
    options = {flag for path in scripts for flag in re.findall(r'"(--[a-z-]+)"', path.read_text())}
    options |= {
        flag
        for command in commands.commands.values()
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
    }
    assert set(re.findall(r"--[a-z][a-z-]+", text)) - options <= {"--help"}
    for link, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        assert (folder / (link or page)).exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", PAGES[Path(link or page).name], re.MULTILINE)
            assert heading in map(anchor, titles)


def test_the_demo(here):
    assert "0 differences" in succeed("demo")
    folder = here / "cascadec-demo"
    assert (folder / "demo-c" / "detector.c").exists()
    assert (folder / "demo.cascadec.html").exists()
    assert not (folder / "demo-data" / "backgrounds" / "astronaut.png").exists()
    round_the_face = Image.open(folder / "astronaut-boxes.png").crop((150, 40, 300, 200))
    assert (0x30, 0xE0, 0x60) in {colour for _, colour in round_the_face.getcolors(1 << 16)}
