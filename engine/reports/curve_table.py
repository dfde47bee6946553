"""A comparison's curves as columns."""

from collections.abc import Collection
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.comparison import Comparison


def curve_columns(comparison: Comparison) -> dict[str, Collection[Any]]:
    """A row for each count of members, whatever the timeline's position. A shorter curve ends in NaN."""
    curves, metric = dict[str, Floats](), comparison.metric
    for key, result in comparison.models.items():
        for part in ("train", "validation", "out_of_bag"):
            curves[f"{key}_{part}_{metric.name}"] = metric.reading(getattr(result.curve, part))
        curves |= {f"{key}_{name}": result.fit.record(name) for name in result.fit.model.records}
    longest = max(map(len, curves.values()))
    return {"members": range(1, longest + 1)} | {
        name: np.pad(curve, (0, longest - len(curve)), constant_values=np.nan).tolist()
        for name, curve in curves.items()
        if len(curve)
    }
