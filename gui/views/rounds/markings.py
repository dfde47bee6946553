"""How the points of the three pictures show weights, mistakes, residuals and bags."""

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.rounds.round import AdaBoostRound, GradientRound, Round
from gui.plots.round_map import Marking


def weight_sizes(weights: Floats, rows: Ints) -> Floats:
    """A point's area is its weight."""
    return np.asarray(np.sqrt(weights[rows] * len(weights)) * (1.3 if len(weights) <= 50 else 1))


def markings(round_: Round, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
    if isinstance(round_, AdaBoostRound):
        before, after = (weight_sizes(own, rows) for own in (round_.weights, round_.weights_after))
        return Marking(before), Marking(before, ringed=round_.wrong[rows]), Marking(after)
    weights = round_.weights[rows]
    if not isinstance(round_, GradientRound):
        return Marking(), Marking(np.sqrt(np.maximum(weights, 0.8)), hollow=weights == 0), Marking()
    residuals = round_.residuals[rows]
    pulls = np.abs(residuals)
    usual = max(pulls.sum() / max(len(pulls), 1), pulls.max(initial=0) / 9)
    sizes = None if is_curve else np.sqrt(pulls / (usual or 1))
    return Marking(), Marking(sizes, weights == 0, residuals=residuals), Marking()


def captions(round_: Round, is_curve: bool) -> tuple[str, str, str]:
    if isinstance(round_, AdaBoostRound):
        rings = "ringed: mistakes before flipping" if round_.alpha < 0 else "ringed: mistakes"
        return "area: weight before", rings * bool(round_.number), "area: weight after"
    if isinstance(round_, GradientRound):
        return "", "stems: r" if is_curve else "▲▼ area: r", ""
    return "", "area: draws; hollow: out of bag" * bool(round_.number), ""
