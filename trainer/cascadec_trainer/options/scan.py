"""The table `scan`: which windows of a frame the detector looks at."""

from typing import Annotated

from msgspec import Meta

from cascadec_trainer.options.fields import Options, Rate, about


class Scan(Options, frozen=True):
    resolution: Annotated[
        float,
        Meta(ge=10, le=48),
        about(
            "The size of the smallest window, in pixels of the octave that it reads. Every "
            "object is seen at between this size and twice it. Without coarse sweeps it cannot "
            "be above `min_size`.",
            change="Raise it if the object is told by fine detail. At half of `min_size` or "
            "less, the full-size image is never kept, which about halves the RAM.",
            default="chosen so that the scan starts at `min_size`. It is at least 19 for `jet` and "
            "24 for the other features, unless `min_size` is smaller",
        ),
    ] = 24 / 2 ** (1 / 3)
    coarse_sweeps: Annotated[
        int,
        Meta(ge=0, le=8),
        about(
            "How many more window sizes the first octave has, below `scan.resolution`. They find "
            "small objects in fewer pixels, so that the octave before it need not be scanned.",
            change="Raise it until the smallest window is half of `min_size`, to save the RAM of "
            "the full-size image and still see larger objects in detail.",
        ),
    ] = 0
    sweeps: Annotated[
        int,
        Meta(ge=1, le=8),
        about(
            "How many window sizes are scanned in each octave.",
            change="Raise it if objects of some sizes are missed. Each size adds its own windows "
            "to the work.",
            default="3 for `boost`, and 4 for the other learners",
        ),
    ] = 3
    rungs: Annotated[
        int,
        Meta(ge=2, le=32),
        about(
            "How many window sizes in each octave a move can choose from. It must be a multiple "
            "of twice `scan.sweeps`.",
            change="Raise it for finer steps in the sizes of the boxes.",
            default="twice `scan.sweeps`",
        ),
    ] = 6
    step: Annotated[
        Rate,
        about(
            "The stride between neighbouring windows in the first octave scanned, as a share of "
            "the window's size. It is shortened for long, thin objects.",
            change="Raise it for speed: twice the stride is a quarter of the windows. Lower it "
            "if objects are missed at some positions.",
            default="0.16 for `boost`. It is 0.08 for the other learners, which have no moves",
        ),
    ] = 0.2
    upper_steps: Annotated[
        tuple[Rate, ...],
        about(
            "The strides in the second octave scanned, the third and so on. The last one holds "
            "for all higher octaves. With an empty list, `scan.step` holds everywhere.",
            change="Lower them to find more of the large objects. That is cheap, since each "
            "octave has a quarter of the pixels of the one below.",
            default="`[0.12]` for `boost`, and `[]` for the other learners",
        ),
    ] = ()
    travel: Annotated[
        int,
        Meta(ge=0, le=32),
        about(
            "How far moves may shift a window from where the scan put it, in pixels of its octave.",
            change="Raise it along with a coarse `scan.step`. Lower it to save RAM, since the C "
            "keeps the rows that a shifted window may read.",
            default="4 for `boost`, and 0 for the other learners",
        ),
    ] = 4
    overhang: Annotated[
        float,
        Meta(ge=0, le=0.375),
        about(
            "The share of a box's width or height that may lie outside the frame.",
            change="Raise it to find objects that the frame's edge cuts. Lower it to scan fewer "
            "windows.",
            default="0.28 for `boost`, and 0.15 for the other learners",
        ),
    ] = 0.15
    rolls: Annotated[
        tuple[int, ...],
        about(
            "The in-plane rotations, in degrees, that a move can turn a window to. They must be "
            "evenly spaced and include 0. Haar features cannot be turned.",
            change="For objects that tilt, give a list such as `[-12, 0, 12]`, and raise "
            "`augmentation.roll` to match.",
        ),
    ] = (0,)

    @property
    def least_window(self) -> float:
        return self.resolution / 2 ** (self.coarse_sweeps / self.sweeps)
