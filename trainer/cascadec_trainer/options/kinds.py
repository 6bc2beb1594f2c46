"""The options that only one kind of model has, and the kind that they ask for."""

from collections.abc import Mapping
from typing import Any, Literal

from cascadec_core.errors import CascadecError

Kind = Literal["networks", "trees", "hybrid"]

ONLY_FOR_TREES = (
    *("features", "learner", "nodes", "false_goal", "views", "lambda", "pilot_nodes"),
    *("region", "cells", "normalise", "scan", "grouping", "positives", "negatives", "sheets"),
    *("boosting", "stages"),
    *(f"augmentation.{key}" for key in ("shear", "close_ups")),
)
_ONLY_FOR: dict[Kind, tuple[str, ...]] = {"networks": ("networks",), "trees": ONLY_FOR_TREES}


def kind_asked_for(given: Mapping[str, Any]) -> Kind | None:
    """`given` has the options that the user gave. None leaves the kind to the data."""
    keys = {*given, *(f"augmentation.{key}" for key in given.get("augmentation", ()))}
    asking = {kind: key for kind, own in _ONLY_FOR.items() for key in reversed(own) if key in keys}
    if chosen := given.get("kind"):
        for kind in () if chosen == "hybrid" else asking.keys() - {chosen}:
            raise CascadecError(f"the option {asking[kind]!r} cannot be used with --kind {chosen}")
        return chosen
    if len(asking) > 1:
        raise CascadecError(
            f"the option {asking['trees']!r} is for trees, so it excludes [networks], "
            "unless the --kind is hybrid"
        )
    return next(iter(asking), None)
