"""The table `networks`: how large the two networks are, and how long they learn."""

from typing import Annotated, Literal

from msgspec import Meta

from cascadec_trainer.options.fields import Options, about

Width = Annotated[int, Meta(ge=4, le=64, multiple_of=4)]


class Networks(Options, frozen=True):
    steps: Annotated[
        int,
        Meta(ge=20, le=10_000_000),
        about(
            "The most steps of gradient descent that the root, or a hybrid's screen, takes. The "
            "last node takes a fifth more. Without pose or landmarks, training ends sooner "
            "once every held-out object is found.",
            change="Raise it for a large or varied dataset. Lower it for a quick trial.",
        ),
    ] = 30_000
    root_width: Annotated[
        Width | None,
        about(
            "The channels in each of the root's middle layers. The root's cost grows with the "
            "square of this.",
            change="Raise it if objects are missed at every threshold. Lower it for speed and RAM.",
            default="the most that [fits the cost](own-object.md#what-is-chosen-for-you), from 12 "
            "to 24. A budget may make it less",
            values="a multiple of 4, from 4 to 64",
        ),
    ] = None
    node_width: Annotated[
        Width | None,
        about(
            "The channels in the last node's second layer. Its other layers are in proportion.",
            change="Raise it if labels are confused. Lower it for less flash, or for speed in "
            "frames with many objects.",
            default="the most that [fits the cost](own-object.md#what-is-chosen-for-you), from 24 "
            "to 36. A budget may make it less",
            values="a multiple of 4, from 4 to 64",
        ),
    ] = None
    screen_width: Annotated[
        Width,
        about(
            "The channels in the second layer of a hybrid's screen. Its other layers are in "
            "proportion.",
            change="Lower it for speed and flash. Raise it if too many false proposals reach the "
            "last node.",
            values="a multiple of 4, from 4 to 64",
        ),
    ] = 20
    screen_patch: Annotated[
        Literal[10, 18],
        about(
            "The samples on each side of the patch that a hybrid's screen reads.",
            change="Lower it for the smallest models.",
        ),
    ] = 18
    patch: Annotated[
        Literal[18, 24, 26],
        about(
            "The samples on each side of the patch that the last node reads. Each size has "
            "layers of its own.",
            change="Choose 26, which has one layer more, if you have thousands of objects.",
        ),
    ] = 24
    contrast_floor: Annotated[
        Annotated[int, Meta(ge=0, le=255)] | None,
        about(
            "Unless it is 0, each patch is given the same mean and contrast. So many grey levels "
            "are added to the contrast that is measured, so that noise in a flat patch stays low.",
            change="Set it to 3 if the light will vary widely. Set it to 0 if brightness tells the "
            "objects apart.",
            default="3 for a hybrid, and 0 for networks",
        ),
    ] = None
    batch: Annotated[
        int,
        Meta(ge=8, le=1024),
        about(
            "The examples in each of the last node's steps.",
            change="Raise it along with `networks.steps` for tens of thousands of objects.",
        ),
    ] = 64
    details: Annotated[
        float,
        Meta(ge=0, le=100),
        about(
            "How much the errors of pose and landmarks count, against those of scores and boxes. "
            "At 0, the model gives neither.",
            change="Raise it if they matter more to you than the last few objects.",
        ),
    ] = 1.0
    hard_examples: Annotated[
        bool,
        about(
            "Whether the last node learns most from the false proposals that it believes most, and "
            "keeps those from round to round.",
            change="Turn it on if you have thousands of backgrounds, and no object lacks a box.",
        ),
    ] = False
    false_proposals: Annotated[
        float,
        Meta(ge=0, le=1000),
        about(
            "How many proposals a hybrid's trees may make in the average frame, beyond those that "
            "the last node accepts. Each costs a pass of the screen.",
            change="Raise it for recall, and lower it for speed. `instruction_budget` lowers it "
            "for you.",
        ),
    ] = 16.0
    false_passes: Annotated[
        float,
        Meta(ge=0, le=1000),
        about(
            "How many of those false proposals a hybrid's screen may let through to the last node.",
            change="As `networks.false_proposals`. A pass of the last node costs several of the "
            "screen.",
        ),
    ] = 2.0
    boxes: Annotated[
        Annotated[int, Meta(ge=20, le=4096)] | None,
        about(
            "How many boxes a hybrid has room for in a frame of the size `frame`. Larger frames "
            "get more. An object may take two or three.",
            change="Lower it to save RAM: each takes from 28 bytes.",
            default="about as many as the smallest objects that would fill the frame",
        ),
    ] = None
    megapixels: Annotated[
        int,
        Meta(ge=1, le=100_000),
        about(
            "How many millions of pixels of the photos are held in memory at a time, at 2 bytes "
            "each. A round of learning sees only those.",
            change="Raise it for a large dataset, as far as your memory allows.",
        ),
    ] = 80
