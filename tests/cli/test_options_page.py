"""The reference page of options says what the fields say, and the fields what training does."""

import runpy
from itertools import product
from pathlib import Path
from typing import Annotated

import pytest
from msgspec import defstruct
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Grouping
from cascadec_core.model.validation import validate
from cascadec_trainer.networks import setup as networks_setup
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.fields import about
from cascadec_trainer.options.grouping import GroupingOptions
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.training import defaults
from support.models import stock_like

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_options.py"))


def test_the_page_is_current():
    assert SCRIPT["PAGE"].read_text("utf-8") == SCRIPT["page"](), "run docs/make_options.py"


@pytest.mark.parametrize(
    ("annotation", "complaint"),
    [
        (int | None, "what it means"),
        (Annotated[int | None, about("A size.", change="")], "when to change it"),
        (Annotated[int | None, about("A size.", change="Raise it.")], "how its default is chosen"),
    ],
)
def test_a_field_without_its_text_stops_the_page(annotation, complaint):
    with pytest.raises(ValueError, match=f"size does not say .*{complaint}"):
        list(SCRIPT["entries"](defstruct("Bare", [("size", annotation, None)])))


@pytest.mark.parametrize("kind", [Scan, Augmentation, GroupingOptions])
def test_just_the_keys_that_training_chooses_say_how(kind):
    tables = []
    for learner, count in product(("boost", "direct"), (1, 500)):
        recipe, found = Recipe(learner=learner), defaults.BoxStatistics(("",), count, 1, 30, 99, 0)
        chosen = {
            Scan: defaults.choose_scan(recipe, found),
            Augmentation: defaults.choose_augmentation(recipe, found, False),
            GroupingOptions: defaults.choose_grouping(recipe),
        }
        tables.append(chosen[kind])
    tables += [networks_setup._AUGMENTATION] * (kind is Augmentation)
    assert kind.__struct_fields__ == tables[0].__struct_fields__
    for entry in SCRIPT["entries"](kind):
        taken = {getattr(table, entry.key) for table in tables}
        assert bool(entry.default) == (taken != {entry.field.default}), entry.key


def refuses(call, *arguments, **keywords):
    try:
        call(*arguments, **keywords)
    except CascadecError:
        return True
    return False


@pytest.mark.parametrize("key", ["spread", "support", "voters", "least_members"])
def test_a_recipe_takes_the_groupings_that_a_model_takes(key):
    model = stock_like(pose=False)
    for value in (-1, 0, 1, 64, 65, 256, 257, 4096, 4097):
        invalid = refuses(validate, replace(model, grouping=Grouping(**{key: value})))
        assert refuses(read_options, Recipe, grouping={key: value}) == invalid, value
