"""Train an object detector in Python, and get fixed-point, allocation-free C.

Each name is imported when it is first used, so that nobody waits for numba or matplotlib in vain.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cascadec.api.converting import derive as derive
    from cascadec.api.converting import import_opencv as import_opencv
    from cascadec.api.demonstrating import demo as demo
    from cascadec.api.detecting import detect as detect
    from cascadec.api.evaluating import evaluate as evaluate
    from cascadec.api.firmware import bench as bench
    from cascadec.api.firmware import export as export
    from cascadec.api.firmware import verify as verify
    from cascadec.api.inspecting import inspect as inspect
    from cascadec.api.training import train as train
    from cascadec.api.training import train_pose as train_pose
    from cascadec.detector import Angles as Angles
    from cascadec.detector import Box as Box
    from cascadec.detector import Detector as Detector
    from cascadec.detector import load as load
    from cascadec_trainer.errors import CascadecError as CascadecError
    from cascadec_trainer.errors import CascadecWarning as CascadecWarning

_HOMES = {
    "cascadec.api.converting": ("derive", "import_opencv"),
    "cascadec.api.demonstrating": ("demo",),
    "cascadec.api.detecting": ("detect",),
    "cascadec.api.evaluating": ("evaluate",),
    "cascadec.api.firmware": ("bench", "export", "verify"),
    "cascadec.api.inspecting": ("inspect",),
    "cascadec.api.training": ("train", "train_pose"),
    "cascadec.detector": ("Angles", "Box", "Detector", "load"),
    "cascadec_trainer.errors": ("CascadecError", "CascadecWarning"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(module), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
