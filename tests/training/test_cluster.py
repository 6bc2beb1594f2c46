"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import socket

import pytest
from distributed import Client, LocalCluster
from msgspec.structs import replace

from cascadec_trainer.errors import CascadecError
from cascadec_trainer.learning.boosting import SoftCascade
from cascadec_trainer.model.file import to_bytes
from cascadec_trainer.training.pipeline import Resources, train
from cascadec_trainer.workers import Workers
from support.plates import QUICK, photos

RECIPE = replace(QUICK, nodes=8)


def executed(dask_worker):
    return dask_worker.state.executed_count


def test_a_cluster_gives_the_same_bytes_even_when_a_worker_is_killed(monkeypatch):
    alone = to_bytes(train(photos(20), recipe=RECIPE, resources=Resources(workers=1)))
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        resources = Resources(cluster=cluster.scheduler_address)
        assert to_bytes(train(photos(20), recipe=RECIPE, resources=resources)) == alone
        assert all(client.run(executed).values())

        victims, jobs, learn, learned = (
            list(client.run(os.getpid).values())[:1],
            Workers.jobs,
            SoftCascade.learn,
            [],
        )

        def killing(arguments):
            """Kills a worker while a batch of jobs is being handed out."""
            for index, each in enumerate(arguments):
                if index == 3 and learned and victims:
                    os.kill(victims.pop(), signal.SIGKILL)
                yield each

        monkeypatch.setattr(SoftCascade, "learn", lambda *a: learned.append(1) or learn(*a))
        monkeypatch.setattr(Workers, "jobs", lambda self, f, each: jobs(self, f, killing(each)))
        assert to_bytes(train(photos(20), recipe=RECIPE, resources=resources)) == alone
        assert not victims


def test_a_silent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("cascadec_trainer.workers.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(CascadecError, match="no Dask scheduler answers"):
            train(photos(3), recipe=RECIPE, resources=Resources(cluster=address))
