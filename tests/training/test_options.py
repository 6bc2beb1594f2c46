import pytest
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.training.pipeline import open_setup
from cascadec_trainer.training.resources import Resources
from support.annotations import put
from support.commands import refuse
from support.plates import photos


def chosen(recipe):
    with open_setup(photos(12), (), recipe, Resources()) as setup:
        return setup.scan, setup.sampler.augmentation, setup.sampler.skeleton.grouping


def test_one_key_of_a_table_leaves_the_others_to_the_data(tmp_path):
    text = "[scan]\ntravel = 2\n[augmentation]\nblurred = 0.5\n[grouping]\nvoters = 3"
    scan, augmentation, grouping = chosen(Recipe())
    assert chosen(read_options(Recipe, put(tmp_path / "recipe.toml", text))) == (
        replace(scan, travel=2),
        replace(augmentation, blurred=0.5),
        replace(grouping, voters=3),
    )


def test_given_options_win_over_the_file_key_by_key(tmp_path):
    text = "\ufeffnodes = 3\r\nseed = 4\r\nlambda = [inf]\r\n[scan]\r\nstep = 0.1\r\ntravel = 1"
    path = put(tmp_path / "recipe.toml", text)
    assert read_options(Recipe, path, nodes=9, seed=None, scan={"travel": 2}) == Recipe(
        nodes=9, seed=4, merging=(float("inf"),), scan={"step": 0.1, "travel": 2}
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("nodez = 3", "recipe.toml: nodez is not an option; did you mean nodes?"),
        ("nodes = 0", "nodes must be a whole number from 1 to 10,000, not 0"),
        ("nodes = ", "recipe.toml"),
        ('features = "hog"', "features must be one of .*haar.*, not 'hog'"),
        ("lambda = [-1]", "lambda must be 0 or more"),
        ("scan = 3", "scan must be a table, not 3"),
        ("[scan]\nstep = 2", "scan.step must be a number above 0 and up to 1, not 2"),
        ("[boosting]\nhast = 2", "did you mean boosting.haste?"),
        ("[scan]\nrungs = 5", "multiple of twice"),
        ("min_size = 16\n[scan]\nresolution = 24", "16 px cannot be found"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, complaint):
    with pytest.raises(CascadecError, match=complaint):
        chosen(read_options(Recipe, put(tmp_path / "recipe.toml", text)))


def test_a_bad_option_on_the_command_line_is_named_by_its_flag(tmp_path):
    said = refuse("train", tmp_path, "-o", tmp_path / "out", "--min-size", 3)
    assert said == "Error: --min-size must be a number from 4 to 16,384, not 3\n"
