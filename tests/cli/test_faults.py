"""Real processes that are interrupted, killed, or short of disk or memory."""

import resource
import signal
import struct
import time
import zlib
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace
from PIL import Image

from cascadec_core.model.file import to_bytes
from cascadec_core.steps import Contrast
from support.commands import ended, spawn, start, succeed
from support.models import picture, stump

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(scope="module")
def tree(dials):
    """The command that trains a tree, and the bytes that it gives when nothing goes wrong."""
    command = "train", dials / "labels.csv", "--config", dials / "quick.toml", "--no-report"
    command += "--views", 3, "--nodes", 24, "--workers", 2, "-o"
    succeed(*command, dials / "tree")
    return (*command, "out"), (dials / "tree").read_bytes()


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 1), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_process_resumes_to_the_same_bytes(tree, how, status):
    command, unbroken = tree
    process = start(*command)
    while process.poll() is None and not list(Path("out.checkpoint").glob("*.state")):
        time.sleep(0.005)
    process.send_signal(how)
    ran = ended(process)
    assert ran.status == status and "Traceback" not in ran.err and not Path("out").exists()
    succeed(*command)
    assert Path("out").read_bytes() == unbroken and not Path("out.checkpoint").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("derive model.cascadec --threshold 1 -o out", "cannot write out"),
        ("detect model.cascadec photos --all --csv out", "cannot write out"),
        ("train photos --backgrounds photos -o out", "temporary folder"),
    ],
)
def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(here, command, cause):
    succeed("detect", "model.cascadec", "photos")  # so that its C is compiled
    Path("out").write_text("old")
    before = set(here.iterdir())
    ran = spawn(*command.split(), "--force", limits={resource.RLIMIT_FSIZE: 100})
    assert ran.status == 1 and cause in ran.err and "Traceback" not in ran.err
    assert Path("out").read_text() == "old" and set(here.iterdir()) == before


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


def model_with(**fields):
    return to_bytes(replace(stump(0), **fields))


HUGE = 1 << 32  # bytes, of a file that is all one hole
PAST_A_LIMIT = [
    ("detect face big.png", lambda: png_header(60_000, 60_000), "100 million"),
    ("detect face just.png", lambda: png_header(10_001, 10_000), "100 million"),
    ("detect face wide.png", lambda: png_header(16_385, 1), "16384 pixels a side"),
    ("inspect big.cascadec", lambda: HUGE, "16 MiB"),
    ("inspect chains.cascadec", lambda: model_with(chains=((),) * 16_000_000), "chains"),
    ("inspect notes.cascadec", lambda: model_with(notes=("",) * 16_000_000), "notes"),
    (
        "inspect steps.cascadec",
        lambda: model_with(chains=((Contrast((0, 1), 1, 1),) * 5000,)),
        "not nodes",
    ),
    ("eval face big.csv", lambda: HUGE, "1024 MiB"),
    ("eval face deep.json", lambda: b'{"images":' + b"[" * 10**6, "nested"),
    ("eval face deep.xml", lambda: b"<annotation>" + b"<a>" * 10**6, "64 levels"),
    ("eval face deep.yaml", lambda: b"names: " + b"[" * 10**5, "64 levels"),
    ("eval face big.vec", lambda: struct.pack("<ii4x", 2**31 - 1, 2**31 - 1), "ends after 0"),
    ("import -o out big.xml", lambda: HUGE, "8 MiB"),
    ("train photos -o out --config big.toml", lambda: HUGE, "1 MiB"),
    ("train photos -o out --config deep.toml", lambda: b"a=" + b"[" * 10**5, "nested"),
]


@pytest.mark.parametrize(("command", "make", "cause"), PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(command, make, cause, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each of its threads reserves addresses
    with Path(command.split()[-1]).open("wb") as file:
        (file.truncate if (contents := make()) == HUGE else file.write)(contents)
    ran = spawn(*command.split(), limits={resource.RLIMIT_AS: 1 << 30})
    assert ran.status == 1 and cause in ran.err and len(ran.err) < 300


def peak_mib(*arguments):
    process, peak = start(*arguments), 0
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        peak = max(peak, watched.memory_info().rss)
        time.sleep(0.005)
    ran = ended(process)
    assert ran.status == 0, ran.err
    return peak >> 20


def test_training_keeps_under_a_cap_that_it_would_pass_and_gives_the_same_model(tree, dials):
    Path("large").mkdir()
    Image.fromarray(picture(0)).resize((8000, 6000)).convert("RGB").save("large/0.jpg")
    for index in range(1, 8):
        Path(f"large/{index}.jpg").symlink_to("0.jpg")
    command = "train", dials / "labels.csv", "--config", dials / "quick.toml", "--no-report"
    command += "--backgrounds", "large", "--workers", 5, "-o"
    assert peak_mib(*command, "capped", "--memory", "1G") < 1024 < peak_mib(*command, "free")
    assert Path("capped").read_bytes() == Path("free").read_bytes()
