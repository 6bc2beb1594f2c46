"""A kind of step that the generator does not know is an error, and is not taken for another."""

import pytest
from jinja2 import TemplateNotFound

from cascadec_codegen.plan.steps import plan_operation
from cascadec_codegen.plan.steps.node import NodesOperation
from cascadec_codegen.templates.rendering import render
from cascadec_core.steps.base import BaseStep
from support.models import stump


def test_a_step_with_no_plan():
    class Unknown(BaseStep, frozen=True, tag="unknown"):
        pass

    with pytest.raises(AssertionError, match="Unknown"):
        plan_operation(None, (Unknown(),), normed=False)


def test_an_operation_with_no_template(monkeypatch):
    monkeypatch.setattr(NodesOperation, "template", "unknown.c.j2")
    with pytest.raises(TemplateNotFound, match="steps/unknown"):
        render(stump(0), unroll=0)
