"""Train an object detector in Python, and get fixed-point, allocation-free C.

Each name is imported when it is first used, so that nobody waits for numba or matplotlib in vain.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cascadec.api.convert import derive as derive
    from cascadec.api.convert import import_opencv as import_opencv
    from cascadec.api.demo import demo as demo
    from cascadec.api.detect import detect as detect
    from cascadec.api.evaluate import evaluate as evaluate
    from cascadec.api.firmware import bench as bench
    from cascadec.api.firmware import export as export
    from cascadec.api.firmware import verify as verify
    from cascadec.api.inspect import inspect as inspect
    from cascadec.api.train import train as train
    from cascadec.api.train import train_pose as train_pose
    from cascadec.detection.detector import Angles as Angles
    from cascadec.detection.detector import Detector as Detector
    from cascadec.detection.detector import load as load
    from cascadec.detection.tracker import Tracker as Tracker
    from cascadec_core.errors import CascadecError as CascadecError
    from cascadec_core.errors import CascadecWarning as CascadecWarning
    from cascadec_core.reference.boxes import Box as Box

_HOMES = {
    "cascadec.api.convert": ("derive", "import_opencv"),
    "cascadec.api.demo": ("demo",),
    "cascadec.api.detect": ("detect",),
    "cascadec.api.evaluate": ("evaluate",),
    "cascadec.api.firmware": ("bench", "export", "verify"),
    "cascadec.api.inspect": ("inspect",),
    "cascadec.api.train": ("train", "train_pose"),
    "cascadec.detection.detector": ("Angles", "Detector", "load"),
    "cascadec.detection.tracker": ("Tracker",),
    "cascadec_core.reference.boxes": ("Box",),
    "cascadec_core.errors": ("CascadecError", "CascadecWarning"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(module), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
