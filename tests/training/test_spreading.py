"""Work that runs side by side on one machine, and the memory that it shares."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Dataset, Item
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.parallel.memory import Memory
from cascadec_trainer.parallel.workers import start_workers
from cascadec_trainer.sampling import mining_sheets
from cascadec_trainer.sampling.warping import paint
from cascadec_trainer.training import branching
from cascadec_trainer.training.pipeline import open_setup, train
from cascadec_trainer.training.resources import Resources
from support.heads import heads
from support.plates import QUICK, clutter, photos, pictures

GIB = 1 << 30
PATIENCE = 120  # seconds, which only a failing test waits


def test_the_views_of_a_sweep_grow_at_once_to_the_bytes_of_one_worker(monkeypatch):
    data, backgrounds = heads(100, 0), [pictures([clutter(np.random.default_rng(0))])]
    recipe = replace(QUICK, views=3, pilot_nodes=3, nodes=6, mirror=False, merging=(0, math.inf))
    alone = train(data, backgrounds, recipe, Resources(workers=1))
    # Three pilots meet, and then the three chains of λ = 0 with the one of λ = ∞.
    pilots, chains = (threading.Barrier(count, timeout=PATIENCE) for count in (3, 4))

    def meeting(setup, name, start, selection, nodes, train_chain=branching.train_chain):
        if nodes == (3 if name.startswith("pilot") else 6):
            (pilots if nodes == 3 else chains).wait()
        return train_chain(setup, name, start, selection, nodes)

    monkeypatch.setattr(branching, "train_chain", meeting)
    assert train(data, backgrounds, recipe, Resources(workers=4)) == alone


def test_a_failure_stops_the_other_work_before_it_is_raised():
    running, ended = threading.Event(), []

    def work(fails):
        if fails:
            running.wait(PATIENCE)
            raise CascadecError("the cause")
        try:
            while True:
                running.set()
                workers.map(abs, [1])
        finally:
            ended.append(True)

    with start_workers(2) as workers, pytest.raises(CascadecError, match="the cause"):
        workers.tasks(work, [False, True])
    assert ended


def test_work_waits_for_memory_and_too_much_is_refused():
    memory = Memory(psutil.Process().memory_info().rss + 5 * GIB)
    memory.measure(reserve=GIB)

    def take(size):
        with memory.taken(size, "this"):
            return True

    with ThreadPoolExecutor(2) as pool:
        with memory.taken(2 * GIB, "that"):
            large = pool.submit(take, 3 * GIB)
            assert pool.submit(take, GIB).result(PATIENCE) and not large.done()
        assert large.result(PATIENCE)
    with pytest.raises(CascadecError, match=r"this needs about .* over the cap"):
        take(5 * GIB)


def test_a_large_scene_is_painted_from_only_the_part_that_shows(monkeypatch):
    large = Item(photos(1).items[0].path, pixels=clutter(np.random.default_rng(0), 2100, 2500))
    recipe = replace(QUICK, held_out=0, min_size=19)

    def sheets(pool):
        rngs = map(np.random.default_rng, range(12))
        return [mining_sheets.packed_scenes(rng, pool, Augmentation()).sheet for rng in rngs]

    with open_setup(photos(2), [Dataset((large,), "images")], recipe, Resources()) as setup:
        cut = sheets(setup.sampler.scenes)
        monkeypatch.setattr(mining_sheets, "_LARGEST_WHOLE", math.inf)
        whole = sheets(setup.sampler.scenes)
    for ours, theirs in zip(cut, whole, strict=True):
        assert np.mean(paint(ours) != paint(theirs)) < 1e-4  # by rounding
    largest = [max(p.size for sheet in each for p in sheet.pictures) for each in (cut, whole)]
    assert largest[0] < largest[1] / 3
