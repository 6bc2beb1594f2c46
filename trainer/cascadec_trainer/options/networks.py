"""The table `networks`: how large the two networks are, and how long they learn."""

from typing import Annotated

from msgspec import Meta

from cascadec_trainer.options.fields import Options, about

Width = Annotated[int, Meta(ge=4, le=64, multiple_of=4)]


class Networks(Options, frozen=True):
    steps: Annotated[
        int,
        Meta(ge=20, le=10_000_000),
        about(
            "The most steps of gradient descent that the root takes. The last node takes a fifth "
            "more. Without pose or landmarks, training ends sooner once every held-out object is "
            "found.",
            change="Raise it for a large or varied dataset. Lower it for a quick trial.",
        ),
    ] = 20_000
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
