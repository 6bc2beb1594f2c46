"""Running the command line, and small files to run it on."""

import contextlib
import io
import resource
import signal
import subprocess
import sys
from typing import NamedTuple

import numpy as np
from PIL import Image

from cascadec.cli import main
from cascadec_core.model.file import save_model
from support.models import picture, stock_like

QUICK = "nodes = 8\npositives = 1000\nnegatives = 1000\nsheets = 3\n"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    """In this process, so an exception that a user would see as a traceback fails the test."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main(list(map(str, arguments)))
        except SystemExit as end:
            return Ran(end.code, out.getvalue(), err.getvalue())
    raise AssertionError("main returned without an exit status")


def succeed(*arguments):
    ran = run(*arguments)
    assert ran.status == 0, ran.err
    return ran.out


def refuse(*arguments):
    ran = run(*arguments)
    assert ran.status in (1, 2), ran
    assert "Error: " in ran.err and len(ran.err) < 600
    return ran.err


def start(*arguments, python=(), limits=(), **options):
    """In a process of its own, under `limits` of the `resource` module."""

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # which a background job inherits as ignored
        for kind, most in dict(limits).items():
            resource.setrlimit(kind, (most, most))

    command = [sys.executable, *python, "-m", "cascadec", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(command, text=True, preexec_fn=prepare, **streams)


def spawn(*arguments, **options):
    return ended(start(*arguments, **options))


def ended(process):
    out, err = process.communicate()
    return Ran(process.returncode, out, err)


def write_samples(folder):
    """`model.cascadec`, which has pose and finds boxes in each of `photos/0.png` to `2.png`."""
    save_model(stock_like(), folder / "model.cascadec")
    (folder / "photos").mkdir()
    for seed in range(3):
        Image.fromarray(picture(seed)).save(folder / "photos" / f"{seed}.png")


def write_dials(table, count=40, seed=0):
    """A CSV of pictures that each hold a bright dial, whose dark dot is placed by its pose."""
    random, rows = np.random.default_rng(seed), ["image,x,y,w,h,label,yaw,pitch"]
    (folder := table.with_suffix("")).mkdir()
    for index in range(count):
        image, side = picture(1000 * seed + index) // 2 + 30, int(random.integers(26, 34))
        x, y = random.integers(4, (92 - side, 68 - side))
        yaw, pitch = random.integers(-40, 41, 2)
        down, across = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
        patch, radius = image[y : y + side, x : x + side], np.hypot(across, down)
        patch[radius < 1] = 10
        patch[radius < 0.8] = 240
        patch[np.hypot(across + yaw / 100, down + pitch / 100) < 0.3] = 20
        Image.fromarray(image).save(folder / f"{index}.png")
        rows.append(f"{folder.name}/{index}.png,{x},{y},{side},{side},dial,{yaw},{pitch}")
    table.write_text("\n".join(rows) + "\n")
