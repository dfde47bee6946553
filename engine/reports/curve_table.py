"""A comparison's curves as columns."""

from collections.abc import Collection
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.comparison import Comparison


def curve_columns(comparison: Comparison) -> dict[str, Collection[Any]]:
    """A row for each count of members, whatever the timeline's position. A shorter curve ends in NaN."""
    curves: dict[str, Floats] = {}
    for key, result in comparison.models.items():
        for part in ("train", "validation", "out_of_bag"):
            curves[f"{key}_{part}_{comparison.metric.name}"] = getattr(result.curve, part)
        if key == "adaboost":
            curves |= {"adaboost_epsilon": result.fit.epsilon, "adaboost_alpha": result.fit.alpha}
    longest = max(map(len, curves.values()))
    return {"members": range(1, longest + 1)} | {
        name: np.pad(own, (0, longest - len(own)), constant_values=np.nan).tolist()
        for name, own in curves.items()
        if len(own)
    }
