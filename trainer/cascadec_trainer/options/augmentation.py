"""The table `augmentation`: the random changes that make samples from the labelled objects."""

from typing import Annotated

from msgspec import Meta

from cascadec_trainer.options.fields import Options, Share, about


class Augmentation(Options, frozen=True):
    roll: Annotated[
        float,
        Meta(ge=0, le=180),
        about(
            "The standard deviation of a copy's in-plane rotation, in degrees.",
            change="Raise it if the camera will see the object more tilted than the photos show "
            "it.",
            default="a few degrees for networks. For trees it is 6 for a square box, and less for "
            "a long one. It is 180 if their objects are mirrored and seem to have no upright, as "
            "cells have none, and 9 with fewer than 10 boxes",
        ),
    ] = 7.0
    tilted: Annotated[
        Share,
        about(
            "The share of copies that are turned by any angle up to `augmentation.most_tilt`, in "
            "place of `augmentation.roll`.",
            change="Raise it if the object is mostly upright, but must be found when it tilts.",
        ),
    ] = 0.0
    most_tilt: Annotated[
        float,
        Meta(ge=0, le=180),
        about(
            "The degrees by which a tilted copy may be turned, either way.",
            change="Set it a little past the tilt that must be found.",
        ),
    ] = 40.0
    stretch: Annotated[
        Share,
        about(
            "The standard deviation of the relative change in a copy's aspect ratio.",
            change="Raise it if a flat object will be seen at a slant.",
            default="a few hundredths for networks. For trees it is 0.06, or 0.14 with fewer than "
            "10 boxes",
        ),
    ] = 0.04
    shear: Annotated[
        Share,
        about(
            "The standard deviation of a copy's shear along each axis.",
            change="Raise it along with `augmentation.stretch`.",
            default="0.02, or 0.08 with fewer than 10 boxes",
        ),
    ] = 0.02
    faint: Annotated[
        Share,
        about(
            "The share of copies whose contrast is cut to between 20% and 60%.",
            change="Raise it for dim or hazy scenes.",
            default="0 for networks. For trees it is 0.04, or 0.15 with fewer than 10 boxes",
        ),
    ] = 0.15
    blurred: Annotated[
        Share,
        about(
            "The share of copies that are blurred, as if out of focus.",
            change="Raise it if the camera is less sharp than the photos.",
            default="0 for networks, and 0.1 for trees",
        ),
    ] = 0.1
    covered: Annotated[
        Share,
        about(
            "The share of a network's copies in which a piece of another picture covers a part of "
            "the object.",
            change="Raise it if objects will be partly hidden more often than in the photos.",
        ),
    ] = 0.0
    cut: Annotated[
        Share,
        about(
            "The share of copies that lie at an edge of the frame. For trees they lie as far out "
            "as `scan.overhang` allows.",
            change="Raise it if objects at the frame's edge are missed.",
            default="0 for networks, and 0.05 for trees",
        ),
    ] = 0.05
    close_ups: Annotated[
        Share,
        about(
            "The share of mining that scans enlarged objects in place of backgrounds. The "
            "windows that cover only a part of an object, or fit it badly, become negatives.",
            change="Raise it if the model puts boxes on parts of the object. Lower it if the "
            "false hits are mostly on the background.",
        ),
    ] = 0.25
    lighting: Annotated[
        float,
        Meta(ge=0, le=4),
        about(
            "The strength of the random changes of lighting. For trees those are of gamma, gain "
            "and noise. For networks they are of gain, brightness, saturation and hue, and some "
            "copies are made grey. 0 turns them all off.",
            change="Raise it if the light will vary more than in the photos. Lower it under "
            "fixed lighting.",
            default="1, or 1.5 for trees with fewer than 10 boxes",
        ),
    ] = 1.0
