"""The numbers of tracking that depend on the model, for both the reference and the generator."""

import math
from typing import NamedTuple

from cascadec_core.model.file import AnyModel
from cascadec_core.model.geometry import box_sides
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.layers import ONE, multiply_adds
from cascadec_core.networks.model import NetworkModel

_LEEWAY = 3 * ONE // 2  # of a last node's score
_HYBRID_LEEWAY = ONE // 2  # a known object is already spared the trees and the screen's least score
_MULTIPLY_ADDS_A_PIXEL = 50  # that cost what trees spend on a pixel of an octave


class Rules(NamedTuple):
    first_octave: int  # that is searched
    leeway: int  # by which a sure object's score may fall below the threshold
    first_score: int  # that stands for the root's, when the last node reads a known object
    price: int  # of following one object, in pixels of an octave that could be searched for it


def rules_for(model: AnyModel) -> Rules:
    if isinstance(model, NetworkModel):
        root = model.root
        a_cell = multiply_adds(root.layers, root.cell, root.cell, padded=True)
        price = model.last_node.multiply_adds * (2 * root.cell) ** 2 // a_cell
        return Rules(root.first_octave, _LEEWAY, 0, min(price, 1 << 20))
    first = min((sweep.first_octave for sweep in model.sweeps), default=0)
    if isinstance(model, Hybrid):
        work = model.screen.network.multiply_adds + model.last_node.multiply_adds
        price = work // _MULTIPLY_ADDS_A_PIXEL
        rule = model.proposing  # a known object counts as the weakest that the trees propose
        return Rules(
            first, _HYBRID_LEEWAY, min(max(rule.least * rule.gain >> 8, 0), rule.most), price
        )
    price = math.prod(box_sides(model.window, -1)) >> 8
    return Rules(first, min(max(model.threshold, 0) // 2, 1 << 20), 0, price)
