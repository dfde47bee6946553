"""The values of a setting that are worth trying."""

import math
from collections.abc import Sequence

from engine.data.dataset import Dataset

RATES = (
    *(0.002, 0.003, 0.004, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.04),
    *(0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0),
)
BOOSTING_VALUES = {"learning_rate": RATES, "depth": tuple(range(1, 11))}
SEARCH_DEPTHS = (1, 2, 4, 6, 8)


def search_features(train: Dataset) -> tuple[int, ...]:
    features = len(train.columns)
    return tuple(sorted({math.ceil(features * share) for share in (1 / 8, 1 / 3, 2 / 3, 1)}))


def log_steps(steps: Sequence[float], top: int) -> tuple[int, ...]:
    """The whole numbers among `steps` times a power of ten that lie below `top`, and then `top`."""
    values = (round(step * 10**power, 6) for power in range(len(str(top))) for step in steps)
    return (*(int(value) for value in values if value < top and value == int(value)), top)


def feature_counts(features: int) -> tuple[int, ...]:
    """Features per split: every number up to ten, and a selection beyond."""
    return tuple(range(1, features + 1)) if features <= 10 else log_steps((1, 2, 3, 5), features)
