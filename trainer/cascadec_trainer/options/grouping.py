"""The table `grouping`: the keys of the model's `Grouping`, within a valid model's limits."""

from typing import Annotated

from msgspec import Meta

from cascadec_core.model.parts import Grouping
from cascadec_trainer.options.fields import Options, about

_PLAIN = Grouping()


class GroupingOptions(Options, frozen=True):
    spread: Annotated[
        int,
        Meta(ge=1, le=256),
        about(
            "How close two hits must be to count as one object. On each axis, their centres may "
            "differ by this many 256ths of the larger box's side.",
            change="Lower it if neighbouring objects merge into one box. Raise it if one object "
            "gets several boxes.",
        ),
    ] = _PLAIN.spread
    support: Annotated[
        int,
        Meta(ge=0, le=256),
        about(
            "How much the other hits of a group add to the score of its best hit, in 256ths of "
            "their positive scores. It has no effect with `grouping.median`.",
            change="Raise it to favour objects that many windows agree on. Small objects get few "
            "hits, so a high value favours large ones.",
            default="64 for `boost`, and 0 for the other learners",
        ),
    ] = _PLAIN.support
    voters: Annotated[
        int,
        Meta(ge=1, le=64),
        about(
            "How many of a group's best hits are combined into its box and its pose.",
            change="Raise it for steadier boxes. In a model with pose, each voter costs one pose "
            "estimate.",
            default="8 for `boost`, and 64 for the other learners",
        ),
    ] = _PLAIN.voters
    median: Annotated[
        bool,
        about(
            "If true, the box is the median of the voters and not their mean, and the score is "
            "the number of hits in the group.",
            change="Set it for scores that count neighbours, as those of an imported OpenCV "
            "cascade do.",
            default="`false` for `boost`, and `true` for the other learners",
        ),
    ] = _PLAIN.median
    least_members: Annotated[
        int,
        Meta(ge=1, le=4096),
        about(
            "The fewest hits that a group needs to be reported.",
            change="Raise it to drop false hits that stand alone. Objects with few hits are "
            "dropped too.",
        ),
    ] = _PLAIN.least_members
