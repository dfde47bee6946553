"""A few points that show what a data set looks like, for its thumbnail."""

from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Floats
from engine.data.bundled import bundled_source
from engine.data.by_hand import BY_HAND
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source

_POINTS = 130
_SAMPLING = Sampling(_POINTS, 10, noise=0.0, outliers=0.0, seed=0, train_draw=0, validation_draw=0)


@dataclass(frozen=True, eq=False)
class Preview:
    x: Floats  # from 0 to 1
    y: Floats
    outcome: Floats | None  # a class index, or a number from 0 to 1; None if `y` is the outcome
    has_classes: bool


def named_source(name: str) -> Source:
    """A simulated or a bundled data set, a worked example or a blank canvas."""
    if name in BY_HAND:
        return BY_HAND[name]
    return Simulated(name) if name in PROBLEMS else bundled_source(name)


def preview(name: str) -> Preview:
    if name in PROBLEMS:
        noise = 0.05 * (not PROBLEMS[name].classes)
        cases = Simulated(name).another_training_sample(replace(_SAMPLING, noise=noise), 0)
    else:
        cases = bundled_source(name).split(_SAMPLING).train
    features = cases.schema.features
    first, *others = (index for index, feature in enumerate(features) if feature.levels is None)
    cases = cases.take(np.flatnonzero(~np.isnan(cases.columns).any(axis=0))[:: max(1, len(cases) // _POINTS)])
    x, has_classes = _unit(cases.columns[first]), bool(cases.schema.classes)
    if has_classes or (len(features) == 2 and not PROBLEMS[name].skewed):
        colours = cases.outcome if has_classes else _unit(cases.outcome)
        return Preview(x, _unit(cases.columns[others[0]]), colours, has_classes)
    return Preview(x, _unit(cases.outcome), None, False)


def _unit(values: Floats) -> Floats:
    return np.asarray((values - values.min()) / np.ptp(values))
