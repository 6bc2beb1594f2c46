"""Calling programs that may not be installed."""

import shutil

import pytest

from cascadec_codegen.targets import find_target, is_available
from cascadec_codegen.targets.tools import call


def need(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


def needs(target):
    """The target's name, or a skip if its tools are missing."""
    if not is_available(find_target(target)):
        pytest.skip(f"the tools for {target} are not installed")
    return target


def run(program, *arguments, cwd=None):
    """The standard output. A program that is named, and not given as a path, may be missing."""
    if isinstance(program, str):
        need(program)
    return call([program, *arguments], str(program), cwd)
