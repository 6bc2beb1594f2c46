import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from cascadec.report.held_out import held_out_results
from cascadec_codegen.verification.verifying import verify
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import to_bytes
from cascadec_core.model.truncation import node_depths
from cascadec_core.reference.detector import Reference
from cascadec_trainer.datasets import Box, Dataset, Item, read_dataset
from cascadec_trainer.training.budget import Budget, fit
from cascadec_trainer.training.notes import opening_notes
from cascadec_trainer.training.pipeline import open_setup, train, train_best_tree
from cascadec_trainer.training.resources import Resources
from cascadec_trainer.training.usage import measure_usage
from support import annotations
from support.plates import QUICK, at_default_threshold, clutter, photos, pictures, plate


@pytest.fixture(scope="module")
def model():
    return train(photos(50), recipe=QUICK)


def test_fifty_wide_plates_are_learned_with_no_backgrounds(model):
    recall, false_hits = at_default_threshold(model, photos(30, seed=1))
    assert recall >= 0.85
    assert false_hits <= 3
    assert model.window.width / model.window.height == pytest.approx(3, abs=0.05)
    assert model.labels == ("plate",)


def test_the_trained_model_equals_its_c(model):
    assert verify(model, [item.load() for item in photos(3, seed=1).items]).boxes > 0


def test_training_says_why_it_stopped(model):
    assert any("; stopped because " in note for note in model.notes)


def test_the_seed_decides_the_bytes_and_the_workers_do_not(model):
    for workers in (1, 3):
        again = train(photos(50), recipe=QUICK, resources=Resources(workers=workers))
        assert to_bytes(again) == to_bytes(model)
    assert train(photos(50), recipe=replace(QUICK, seed=1)).chains != model.chains


def notes_on(data, backgrounds=(), recipe=QUICK):
    with open_setup(data, backgrounds, recipe, Resources()) as setup:
        return " ".join(opening_notes(setup))


def test_only_objects_that_occur_both_ways_are_mirrored():
    assert "are not learned mirrored" in notes_on(photos(40))
    both_ways = photos(40, draw=lambda index: plate()[:, :: 1 if index % 2 else -1])
    assert "are also learned mirrored" in notes_on(both_ways)


def test_two_unlike_shapes_under_one_label_are_noticed_and_can_branch():
    mixed = photos(40, draw=lambda index: plate() if index % 2 else 255 - plate())
    assert "two unlike kinds" in notes_on(mixed)
    assert "two unlike kinds" not in notes_on(photos(40))
    tree = train(mixed, recipe=replace(QUICK, views=2, pilot_nodes=4))
    assert len(tree.leaves) == 2
    assert at_default_threshold(tree, mixed)[0] >= 0.85


def test_one_small_background_gets_a_count_of_its_windows():
    background = pictures([clutter(np.random.default_rng(0), 28, 66)])
    notes = notes_on(pictures([plate()] * 12, crops=True), [background])
    count = int(notes.split("hold only ")[1].split(" distinct windows")[0].replace(",", ""))
    assert 0 < count < 66 * 28


def test_flat_backgrounds_end_in_a_usable_model_and_a_reason():
    flats = pictures([np.full((80, 80), level, np.uint8) for level in (20, 120, 220)])
    crops = pictures([plate()] * 12, crops=True)
    model = train(crops, [flats], replace(QUICK, nodes=5000))
    assert max(node_depths(model)) < 500
    assert any("no false windows left" in note for note in model.notes)
    scene = np.full((80, 120), 120, np.uint8)
    scene[30:46, 40:88] = plate()
    best = Reference(model).detect(scene)[0]
    assert abs(best.x - 40) <= 8
    assert abs(best.y - 30) <= 4


def test_one_picture_is_found_at_other_sizes():
    rng = np.random.default_rng(3)
    sign = np.asarray(Image.fromarray(plate()).resize((120, 120)))
    model = train(
        pictures([sign], crops=True), [pictures([clutter(rng) for _ in range(20)])], QUICK
    )
    sides = (36, 50, 70, 80)
    smaller = photos(
        12, 5, draw=lambda i: np.asarray(Image.fromarray(sign).resize((sides[i % 4],) * 2))
    )
    assert at_default_threshold(model, smaller)[0] >= 0.75


def test_crops_alone_ask_for_backgrounds():
    with pytest.raises(CascadecError, match="--backgrounds"):
        train(pictures([plate()] * 5, crops=True), recipe=QUICK)


def test_an_unknown_label_is_named_with_those_there_are():
    with pytest.raises(CascadecError, match="no label 'cat'; it has 'plate'"):
        train(photos(3), recipe=replace(QUICK, labels=("cat",)))


def test_a_memory_cap_that_cannot_hold_is_refused():
    with pytest.raises(CascadecError, match="over the cap of 100 MiB"):
        train(photos(3), recipe=QUICK, resources=Resources(memory=100 << 20))


def test_a_memory_cap_counts_the_annotations_before_any_image_is_read():
    missing = Item(Path("missing.png"), (Box(0, 0, 30, 30),))
    with pytest.raises(CascadecError, match=r"over the cap of 800 MiB; raise the cap$"):
        train(Dataset((missing,) * 400_000, "csv"), (), QUICK, Resources(memory=800 << 20))


def mined_cells(data):
    with open_setup(data, (), replace(QUICK, held_out=0), Resources()) as setup:
        samples = setup.sampler.negatives((), 30_000, 8, 1.0, (0,)).samples
    return samples.cells[samples.rows].astype(int)


def test_nothing_is_mined_from_inside_an_ignored_box():
    """The only texture in these photos is a crowd, so a textured window comes from it."""
    flat = np.full((160, 200), 128, np.uint8)
    crowded = flat.copy()
    crowded[30:130, 50:150] = np.kron(
        np.random.default_rng(0).choice([0, 255], (25, 25)), np.ones((4, 4))
    )
    dull = Item(photos(1).items[0].path, (Box(10, 10, 30, 30),), pixels=flat)

    def wholly_textured(*boxes):
        data = Dataset((dull, Item(dull.path, boxes, pixels=crowded)), "csv")
        quarters = mined_cells(data)[:, :256].reshape(-1, 2, 8, 2, 8).std(axis=(2, 4))
        return np.mean((quarters > 50).all(axis=(1, 2)))

    assert wholly_textured(Box(50, 30, 100, 100, ignore=True)) < wholly_textured() / 10


def test_every_annotation_form_gives_the_same_samples(tmp_path):
    rng, cells = np.random.default_rng(0), []
    scenes = {f"{i}.png": [Box(40 + 90 * i, 60, 96, 32, "plate")] for i in range(3)}
    images = {name: clutter(rng, annotations.HEIGHT, annotations.WIDTH) for name in scenes}
    for write in annotations.WRITERS:
        form = write.__name__
        for name, pixels in images.items():
            Image.fromarray(pixels).save(annotations.put(tmp_path / form / "images" / name, b""))
        data = read_dataset(write(tmp_path / form, scenes))
        with open_setup(data, (), QUICK, Resources()) as setup:
            selection = setup.data.views[0].selection
            cells.append(setup.sampler.positives((), selection, 64, (0,)).cells)
    assert all(np.array_equal(each, cells[0]) for each in cells[1:])


def test_budgets_are_met_or_refused_with_the_least():
    def count(model, frames):
        usage = measure_usage(model, frames)
        return usage.windows * usage.features_a_window / len(frames)

    def size(model):
        return 100 * max(node_depths(model))

    with open_setup(photos(30), (), QUICK, Resources()) as setup:
        trained, seen = train_best_tree(setup), []

        def counting(model, frames):
            seen.append(count(model, frames))
            return seen[-1]

        assert fit(setup, trained, Budget(1e12, 10_000, counting, size)) is trained
        limit = 0.6 * seen[0]
        fitted = fit(setup, trained, Budget(limit, 1050, counting, size))
        assert seen[-1] <= limit
        assert size(fitted.model) == 1000
        with pytest.raises(CascadecError, match="the least is 100"):
            fit(setup, trained, Budget(None, 99, count, size))


def test_large_photos_give_a_model_for_them_and_for_the_frame():
    def enlarged(item):
        pixels = np.asarray(Image.fromarray(item.pixels).resize((768, 576)))
        boxes = tuple(Box(6 * b.x, 6 * b.y, 6 * b.w, 6 * b.h, b.label) for b in item.boxes)
        return Item(item.path, boxes, pixels=pixels)

    def large(data):
        return Dataset(tuple(map(enlarged, data.items)), "csv")

    model = train(large(photos(40)), recipe=replace(QUICK, frame=(128, 96)))
    assert "fitted to 128x96" in model.notes[-1]
    for data in (photos(20, seed=1), large(photos(20, seed=1))):
        assert at_default_threshold(model, data)[0] >= 0.85


def test_the_notes_count_the_same_held_out_objects():
    backgrounds = pictures([clutter(np.random.default_rng(seed)) for seed in range(20)])
    notes = train(pictures([plate()] * 20, crops=True), [backgrounds], QUICK).notes
    held = re.search(r"\((\d+) held out", notes[0])[1]
    assert f"of altered copies of the {held} held-out objects" in notes[-1]


def test_a_missed_crop_is_named_by_its_file():
    rng = np.random.default_rng(0)
    crops = pictures([plate()] * 6 + [clutter(rng, 16, 48)] * 6, crops=True)
    backgrounds = pictures([clutter(rng) for _ in range(8)])
    with open_setup(crops, [backgrounds], replace(QUICK, held_out=0), Resources()) as setup:
        trained = train_best_tree(setup)
        strict = replace(trained.model, threshold=1 << 20)
        results = held_out_results(strict, trained.validation, [12])
        spreads = {}
        for miss in results.scores.misses:
            x, y, w, h = map(round, (miss.box.x, miss.box.y, miss.box.w, miss.box.h))
            pixels = results.pictures[miss.image].load()[y : y + h, x : x + w]
            spreads.setdefault(miss.file, []).append(pixels.std())
    by_contrast = sorted(spreads, key=lambda file: -np.mean(spreads[file]))
    assert len(spreads) == 12 and sorted(by_contrast[:6]) == [f"{i}.png" for i in range(6)]
