"""The description of a chart: its axes, and what stands between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from gui.plots.chart_labels import Labels, LabelsAt
from gui.plots.chart_parts import Part, Stack, Stroke
from gui.plots.plot import Range
from gui.plots.ticks import Ticker, Ticks, log_from_zero_ticks, log_ticks, number_ticks, short_number


@dataclass(frozen=True, eq=False)
class ChartAxis:
    name: str
    range: Range
    ticks: Ticker = number_ticks  # while it is linear
    spacing: Literal["linear", "log", "log from zero"] = "linear"  # only x may be other than linear
    show: Callable[[float], str] = short_number  # writes a value for the hover
    is_complement: bool = False  # it reads 1 − each value, and so runs the other way

    @property
    def ticker(self) -> Ticker:
        if self.is_complement:
            return _complement_ticks
        return {"linear": self.ticks, "log": log_ticks, "log from zero": log_from_zero_ticks}[self.spacing]

    def reading(self, values: Floats) -> Floats:
        return 1 - values if self.is_complement else values

    def turned(self, values: Any) -> Any:
        """From a value to its place within the range, and back."""
        return sum(self.range) - values if self.is_complement else values

    def spaced(self, values: Any) -> Any:
        """Numbers or arrays, in units that are evenly spaced on the screen."""
        if self.spacing == "linear":
            return values
        return np.log10(np.maximum(values + (self.spacing == "log from zero"), 1e-300))

    def value_at(self, spaced: float) -> float:
        if self.spacing == "linear":
            return spaced
        return float(10 ** min(spaced, 9)) - (self.spacing == "log from zero")


def _complement_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at + low + high - 1, text) for at, text in number_ticks(1 - high, 1 - low, most)]


class Hover(NamedTuple):
    lines: Sequence[str] = ()  # in a box beside the pointer
    marks: Sequence[Part] = ()


@dataclass(frozen=True, eq=False)
class ChartSpec:
    """Painted in the order: backdrop, parts, fade, labels, marks. All but the fade and the marks are cached."""

    x: ChartAxis
    y: ChartAxis
    parts: Sequence[Part] = ()
    marks: Sequence[Part] = ()  # the few things that move while the parts stay
    labels: Labels = LabelsAt()  # noqa: RUF009
    backdrop: Sequence[Part] = ()  # what stays while the parts change
    fade_from: float | None = None
    hover: Callable[[float, float], Hover] | None = None  # by default, each stroke's value there
    exports_lines: bool = True  # whether its strokes are data, which can be saved as a table

    @property
    def strokes(self) -> list[Stroke]:
        strokes: list[Stroke] = []
        for part in (*self.parts, *self.backdrop):
            strokes += part.strokes if isinstance(part, Stack) else [part] if isinstance(part, Stroke) else []
        return strokes


def span(*values: Floats | float) -> Range:
    """A range with a little room round the finite values."""
    every = np.concatenate([np.ravel(some) for some in values])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 0.0)
    margin = 0.06 * (high - low) if high - low > max(1e-9 * abs(high), 1e-200) else 0.1 * abs(high) + 0.5
    return low - margin, high + margin
