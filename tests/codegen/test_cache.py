import os
import subprocess
import sys

import pytest

from cascadec_codegen.engine import Engine
from cascadec_codegen.targets import find_compiler, find_target
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import save_model
from support.models import stump

SCRIPT = """
import sys, numpy, pathlib
from cascadec_codegen.engine import Engine
engine = Engine.from_bytes(pathlib.Path(sys.argv[1]).read_bytes())
assert len(engine.detect(numpy.zeros((5, 5), numpy.uint8))) == 1
print(*(name for name in ("jinja2", "numba", "cascadec_codegen.plan") if name in sys.modules))
"""


@pytest.fixture
def engines(tmp_path, monkeypatch):
    monkeypatch.setenv("CASCADEC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "engines"


@pytest.fixture
def command(tmp_path):
    save_model(stump(0), tmp_path / "model")
    return [sys.executable, "-c", SCRIPT, tmp_path / "model"]


def test_racing_runs_leave_one_library_and_a_hit_is_light(engines, command):
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert len(list(engines.iterdir())) == 1
    assert engines.stat().st_mode & 0o077 == 0
    assert subprocess.check_output(command).split() == []


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 3], lambda data: data[:4096].ljust(len(data), b"\0")],
    ids=["truncated", "zeroed"],
)
def test_a_damaged_library_is_built_again(engines, command, damage):
    assert subprocess.check_output(command).split() == [b"jinja2", b"cascadec_codegen.plan"]
    (library,) = engines.iterdir()
    library.write_bytes(damage(library.read_bytes()))
    assert subprocess.check_output(command).split() != []
    assert subprocess.check_output(command).split() == []


def test_a_full_cache_loses_the_libraries_that_were_used_longest_ago(engines):
    Engine.from_model(stump(0))
    (used,) = engines.iterdir()
    older, newer, foreign = (engines / name for name in (f"{1:040}.so", f"{2:040}.so", "notes"))
    for age, path in enumerate((newer, older, foreign)):
        path.touch()
        os.truncate(path, 40 << 20)
        os.utime(path, (1000 - age, 1000 - age))
    os.utime(used, (0, 0))
    Engine.from_model(stump(0))
    Engine.from_model(stump(1))
    assert [path.exists() for path in (used, newer, foreign, older)] == [True, True, True, False]


def test_the_key_has_the_model_the_target_and_the_compiler(engines, monkeypatch):
    Engine.from_model(stump(0))
    Engine.from_model(stump(0))
    Engine.from_model(stump(1))
    Engine.from_model(stump(0), "portable")
    monkeypatch.setenv("CC", f"{find_compiler(find_target('host'))[0]} -g")
    Engine.from_model(stump(0))
    assert len(list(engines.iterdir())) == 4


def test_a_cache_that_others_can_write_is_refused(engines):
    engines.mkdir(parents=True)
    engines.chmod(0o777)
    with pytest.raises(CascadecError, match="other users can write"):
        Engine.from_model(stump(0))


def test_it_works_where_the_cache_is_full(engines, monkeypatch):
    def full(path, data):
        raise CascadecError("No space left on device")

    monkeypatch.setattr("cascadec_codegen.engine.cache.write_atomically", full)
    assert Engine.from_model(stump(0)).labels == ("object",)
    assert not list(engines.iterdir())


def test_it_works_where_no_cache_can_be_made(engines):
    engines.parent.write_text("a file")
    assert Engine.from_model(stump(0)).labels == ("object",)
