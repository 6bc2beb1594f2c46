"""A model depends on the data, the options and the seed, and on nothing else."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import cascadec
from cascadec_trainer.networks.descent import Descent
from support import toys
from support.commands import succeed

ON_ONE_CORE = """
import os, sys
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from cascadec.cli import main
main(sys.argv[1:])
"""


def test_a_run_on_one_core_that_is_killed_resumes_on_more_to_the_same_bytes(
    shapes, tmp_path, monkeypatch
):
    model, steps, step = tmp_path / "model", [], Descent.step
    command = ["train", shapes.data, "--config", shapes.config, "-o", model, "--no-report", "-q"]
    line = [sys.executable, "-c", ON_ONE_CORE, *command, "--workers", "1"]
    # No platform of this name exists, so starting JAX's own backends would fail.
    elsewhere = os.environ | {"JAX_PLATFORMS": "absent", "JAX_ENABLE_X64": "1"}
    with subprocess.Popen(line, stderr=subprocess.PIPE, env=elsewhere) as process:
        while process.poll() is None and not any(tmp_path.glob("model.checkpoint/*.state")):
            time.sleep(0.01)
        process.kill()
        assert process.stderr.read() == b""
    assert not model.exists()

    monkeypatch.setattr(Descent, "step", lambda *given: steps.append(step(*given)))
    succeed(*command, "--workers", 2)
    assert model.read_bytes() == shapes.model.read_bytes()
    assert 0 < len(steps) < 2.5 * toys.QUICK["steps"]
    assert list(tmp_path.iterdir()) == [model]


def test_a_model_of_networks_is_replaced_by_the_next_without_force(shapes, tmp_path):
    model = tmp_path / "model.cascadec"
    model.write_bytes(shapes.model.read_bytes())
    (tmp_path / "brief.toml").write_text("networks.steps = 20")
    succeed("train", shapes.data, "--config", tmp_path / "brief.toml", "-o", model, "--no-report")
    assert model.read_bytes() != shapes.model.read_bytes()
    cascadec.load(shapes.model).save(model)
    assert model.read_bytes() == shapes.model.read_bytes()


def test_training_leaves_jax_as_the_program_set_it(shapes):
    import jax

    assert jax.config.read("jax_cpu_enable_async_dispatch")
    assert "PJRT_NPROC" not in os.environ


def test_ctrl_c_stops_both_networks_within_their_round(shapes, monkeypatch):
    steps, once = [], threading.Lock()

    def step(descent, rate, batch):
        steps.append(descent)
        time.sleep(0.001)
        if len(set(steps)) == 2 and once.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(Descent, "step", step)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            cascadec.train(shapes.data, networks={"steps": 20_000}, workers=2)
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(steps) < 2000  # of the 5,000 in a round
