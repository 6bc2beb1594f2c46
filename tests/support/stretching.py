"""Models whose numbers are pushed as far as validation lets them go."""

from collections import defaultdict

import msgspec
import numpy as np

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Model
from cascadec_core.model.validation import validate
from support.random_models import random_model

_BEYOND = 1 << 40  # past every limit


def numbers_by_field(tree, path=(), field=""):
    """The paths to the integers of a decoded model, under the field that each belongs to."""
    found = defaultdict(list)
    if type(tree) is int:
        found[field].append(path)
    elif isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            # A tree and a cell are arrays, whose places are their fields.
            named = isinstance(key, str) or field.endswith(("trees[]", "cells[]"))
            inner = f"{field}.{key}" if named else f"{field}[]"
            for name, paths in numbers_by_field(tree[key], (*path, key), inner).items():
                found[name] += paths
    return found


def decoded(model):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(model))


def put(tree, path, value):
    """Returns the value that was there."""
    for key in path[:-1]:
        tree = tree[key]
    old, tree[path[-1]] = tree[path[-1]], value
    return old


def stretched(model, pushes):
    """Each push is any two integers, which pick a field and a number in it, and a direction."""
    tree = decoded(model)
    fields = list(numbers_by_field(tree).values())
    for field, number, upwards in pushes:
        paths = fields[field % len(fields)]
        path, bad = paths[number % len(paths)], _BEYOND if upwards else -_BEYOND
        good = put(tree, path, bad)
        assert not _is_valid(tree), f"{path} has no limit"
        stride = 1 if upwards else -1
        while abs(bad - good) > 1:
            trial = good + stride if 2 * abs(stride) < abs(bad - good) else (good + bad) // 2
            put(tree, path, trial)
            good, bad = (trial, bad) if _is_valid(tree) else (good, trial)
            stride *= 16
        put(tree, path, good)
    return msgspec.convert(tree, Model)


def stretched_model(seed):
    pushes = np.random.default_rng([seed, 1]).integers((1 << 30, 1 << 30, 2), size=(8, 3))
    return stretched(random_model(seed), pushes.tolist())


def _is_valid(tree):
    try:
        validate(msgspec.convert(tree, Model))
    except CascadecError:
        return False
    return True
