"""A real Dask scheduler and two worker processes, on loopback."""

import math
import os
import signal
import socket
from collections import Counter
from functools import partial

import pytest
from distributed import Client, LocalCluster
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_trainer.learning.boosting import SoftCascade
from cascadec_trainer.options.pose import ArrayOptions, PoseRecipe
from cascadec_trainer.parallel.workers import Workers, start_workers
from cascadec_trainer.pose.training import train_pose
from cascadec_trainer.training.nodes import NodeJob
from cascadec_trainer.training.pipeline import train
from cascadec_trainer.training.resources import Resources
from support.heads import heads
from support.plates import QUICK, photos, plate

DATA = photos(24, draw=lambda index: plate() if index % 2 else 255 - plate())
SWEEP = replace(QUICK, views=2, pilot_nodes=3, nodes=8, merging=(0, math.inf))
LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2)  # one that was killed is started again
    return client.scheduler.address


@pytest.fixture(scope="module")
def alone():
    return train(DATA, (), SWEEP, Resources(workers=1))


def executed(dask_worker):
    return dask_worker.state.executed_count


def test_views_and_a_sweep_are_learned_on_the_workers(alone, client, address, monkeypatch):
    before = Counter(client.run(executed))
    monkeypatch.setattr(SoftCascade, "learn", None)  # in this process alone
    assert train(DATA, (), SWEEP, Resources(cluster=address)) == alone
    assert len(Counter(client.run(executed)) - before) == 2


@pytest.mark.parametrize("during", ["mine", NodeJob.run_on_cluster.__name__])
def test_a_killed_worker_changes_nothing(alone, address, during, tmp_path, monkeypatch):
    def fatal(function, *arguments):
        """The first worker to finish this job dies before it can answer."""
        result = function(*arguments)
        try:
            (tmp_path / "killed").touch(exist_ok=False)
        except FileExistsError:
            return result
        os.kill(os.getpid(), signal.SIGKILL)

    def jobs(workers, function, arguments, jobs=Workers.jobs):
        chosen = function.__name__ == during
        return jobs(workers, partial(fatal, function) if chosen else function, arguments)

    monkeypatch.setattr(Workers, "jobs", jobs)
    assert train(DATA, (), SWEEP, Resources(cluster=address)) == alone
    assert (tmp_path / "killed").exists()


def test_pose_cells_are_learned_on_the_workers(address, monkeypatch):
    array = ArrayOptions(grid=(3, 3), nodes=3, trees=1, tries=4)
    recipe, data = PoseRecipe("array", samples=600, move=0, array=array), heads(100, 0)
    alone = train_pose(data, recipe, Resources(workers=1))
    monkeypatch.setattr(SoftCascade, "learn", None)
    assert train_pose(data, recipe, Resources(cluster=address)) == alone


def test_a_worker_of_another_version_is_refused(address, monkeypatch):
    monkeypatch.setattr("cascadec_trainer.parallel.cluster.code_digest", lambda: b"other")
    with pytest.raises(CascadecError, match="another version"):
        train(DATA, (), SWEEP, Resources(cluster=address))


def test_a_job_that_kills_every_worker_is_given_up(address):
    with start_workers(1, address) as workers, pytest.raises(CascadecError, match="keep failing"):
        workers.jobs(os._exit, [(1,)])


def test_a_scheduler_with_no_worker_or_that_goes_away_is_named(monkeypatch):
    monkeypatch.setattr("cascadec_trainer.parallel.cluster.IDLE_SECONDS", 0.5)
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster:

        def closing():
            yield (1,)
            cluster.close()

        with start_workers(1, cluster.scheduler_address) as workers:
            with pytest.raises(CascadecError, match="has had no worker"):
                workers.jobs(abs, [(1,)])
            with pytest.raises(CascadecError, match="lost the Dask scheduler"):
                workers.jobs(abs, closing())


def test_a_silent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("cascadec_trainer.parallel.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(CascadecError, match="no Dask scheduler answers"):
            train(photos(3), recipe=QUICK, resources=Resources(cluster=address))
