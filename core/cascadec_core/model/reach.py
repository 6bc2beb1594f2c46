"""The sizes of object that a model scans for, and refusing what it could never find."""

from cascadec_core.errors import CascadecError
from cascadec_core.model import geometry
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Model
from cascadec_core.model.window import Sweep
from cascadec_core.networks.model import FINEST_SIZE, NetworkModel

_SLACK = 1.5  # objects this many times smaller or larger than a window are sometimes found


def smallest_box(model: AnyModel) -> tuple[int, int] | None:
    """Width and height in pixels, of the finest sweep or octave."""
    if isinstance(model, NetworkModel):
        return FINEST_SIZE << model.root.first_octave, FINEST_SIZE << model.root.first_octave
    return min((_box(model, s.size, s.first_octave) for s in model.sweeps), default=None)


def check_frame(model: AnyModel, frame: tuple[int, int]) -> None:
    """Refuses a frame in which the model has no window."""
    if isinstance(model, NetworkModel):
        if min(frame) >= FINEST_SIZE << model.root.first_octave:
            return
    elif any(_has_window(model, sweep, frame) for sweep in model.sweeps):
        return
    if box := smallest_box(model):
        raise CascadecError(
            f"nothing can be found in a frame of {frame[0]}x{frame[1]}, since the model's least "
            f"object is {box[0]}x{box[1]} px; use a larger --frame, "
            "or train with a smaller --min-size"
        )


def check_sizes(model: AnyModel, min_size: int, max_size: int) -> None:
    """Refuses limits on a box's longer side that the model cannot keep to. 0 is no limit."""
    if isinstance(model, NetworkModel):
        root = model.root
        least, most = FINEST_SIZE << root.first_octave, 2 * root.side << root.last_octave
    elif model.sweeps:
        least = min(max(_box(model, s.size, s.first_octave)) for s in model.sweeps)
        most = max(max(_box(model, s.size, s.last_octave)) for s in model.sweeps)
    else:
        return
    for size in filter(None, (min_size, max_size)):
        if size * _SLACK < least:
            raise CascadecError(
                f"the model cannot find objects of {size} px, since its smallest window is "
                f"{least} px long; enlarge the image, or train with a smaller --min-size"
            )
    if min_size > most * _SLACK:
        raise CascadecError(
            f"the model cannot find objects of {min_size} px, since its largest window is "
            f"{most} px long; shrink the image, or train with a larger --max-size"
        )


def _has_window(model: Model, sweep: Sweep, frame: tuple[int, int]) -> bool:
    insets = geometry.inset(model.window, sweep.size)
    sides = (geometry.octave_side(side, sweep.first_octave) for side in frame)
    return all(i + -i % sweep.step < side - i for i, side in zip(insets, sides, strict=True))


def _box(model: Model, size: int, octave: int) -> tuple[int, int]:
    width, height = geometry.box_sides(model.window, size)
    return round((width << octave) / 16), round((height << octave) / 16)
