"""Calling programs that may not be installed."""

import shutil

import pytest

from cascadec_codegen.targets.tools import call


def need(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


def run(program, *arguments, cwd=None):
    """The standard output. A program that is named, and not given as a path, may be missing."""
    if isinstance(program, str):
        need(program)
    return call([program, *arguments], str(program), cwd)
