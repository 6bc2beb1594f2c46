"""Every kind of step is known wherever steps are taken apart."""

import inspect

import pytest

from cascadec_core.steps import KINDS, Step
from cascadec_core.steps.base import BaseStep
from support.random_models import random_model


def test_every_kind_is_in_the_union():
    assert set(BaseStep.__subclasses__()) == set(KINDS) == set(Step.__args__)


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_has_a_file_of_its_own_and_says_all_that_is_asked(kind):
    assert kind.__module__ == f"cascadec_core.steps.{kind.__struct_config__.tag}"
    asked = inspect.getmembers(BaseStep, lambda member: hasattr(member, "__isabstractmethod__"))
    assert asked and {name for name, _ in asked} | {"Record"} <= set(vars(kind))


def test_random_models_have_every_kind_so_that_the_c_is_checked_on_it():
    assert {type(step) for seed in range(12) for step in random_model(seed).steps} == set(KINDS)
