"""What a gradient booster's split gains: (Σr)² / (Σh + λ) for each side, less the same for both together.

That is the gain that XGBoost prints. Under Friedman's splits h is 1 and λ is 0, which makes it the fall in the
pseudo-residuals' squared error. In every sum, a case counts by its weight.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.rounds.general import MOST_LISTED
from engine.rounds.gradient import GradientRound, on_paper


class Sums(NamedTuple):
    residual: float  # Σr
    weight: float  # Σh, or the number of cases


class Gain(NamedTuple):
    yes: Sums
    no: Sums
    both: Sums
    l2: float

    @property
    def value(self) -> float:
        sides = self.yes, self.no, self.both
        yes, no, both = (side.residual**2 / max(side.weight + self.l2, 1e-300) for side in sides)
        return float(on_paper(yes + no - both, both))


def gain_at(round_: GradientRound, node: int) -> Gain:
    assert round_.tree is not None
    yes, no = round_.tree.children(node)
    return Gain(_sums_at(round_, yes), _sums_at(round_, no), _sums_at(round_, node), round_.l2)


def first_split_choices(round_: GradientRound) -> dict[float, Gain]:
    """Every threshold that the root could have taken, if the data is a few values of one quantity."""
    x, features = round_.train.columns[0], round_.train.schema.features
    if len(features) > 1 or features[0].levels is not None or len(x) > MOST_LISTED or np.isnan(x).any():
        return {}
    is_seen, choices = round_.weights > 0, {}
    weights = round_.weights * round_.curvatures if round_.is_newton else round_.weights
    residuals, values = round_.weights * round_.residuals, np.unique(x[is_seen])
    for threshold in (values[:-1] / 2 + values[1:] / 2).tolist():
        sides = is_seen & (x <= threshold), is_seen & (x > threshold)
        if min(side.sum() for side in sides) >= round_.min_leaf:
            yes, no = (Sums(_paper_sum(residuals[side]), float(weights[side].sum())) for side in sides)
            choices[threshold] = Gain(yes, no, _sums_at(round_, 0), round_.l2)
    return choices


def _sums_at(round_: GradientRound, node: int) -> Sums:
    weights = round_.node_curvatures if round_.is_newton else round_.node_weights
    return Sums(float(round_.node_residuals[node]), float(weights[node]))


def _paper_sum(values: Floats) -> float:
    return float(on_paper(values.sum(), np.abs(values).sum()))
