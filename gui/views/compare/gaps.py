"""How far each rival is behind the leader, with its 95% interval."""

import math
from collections.abc import Sequence
from functools import partial

from engine.evidence.judging.verdict import Standing
from engine.metrics import Metric
from gui.plots.chart_parts import Annotation, Mark, Part, Segments
from gui.plots.chart_spec import ChartAxis, ChartSpec, Hover
from gui.plots.plot import Range
from gui.plots.ticks import no_ticks, round_up, short_number
from gui.widgets import theme

_Gap = tuple[float, float, float]  # behind, and its interval's ends, which are NaN if there is none


def gaps_spec(rivals: Sequence[Standing], metric: Metric, held: Range | None) -> ChartSpec:
    """A range that is `held` stays as it is."""
    look = theme.current()
    unit, name = (100, "points") if metric.name == "error" else (1, metric.label)
    gaps = [(unit * rival.behind, unit * rival.low, unit * rival.high) for rival in rivals]
    parts: list[Part] = [
        Segments((0, 0), (math.inf, 0), look.faint),
        Segments((-math.inf, math.inf), (0, 0), look.border),
    ]
    for at, (rival, (behind, low, high)) in enumerate(zip(rivals, gaps, strict=True)):
        colour, height = look.models[rival.key], len(rivals) - at - 0.72
        x = behind if math.isfinite(behind) else 0
        if math.isfinite(low):
            parts.append(Segments((low, high), (height, height), colour, 2))
        parts.append(Annotation(rival.title, x, height, colour, shift=(0, -11), bounds=(0, -8, 8, 0)))
        parts.append(Mark("", x, height, colour))
    axes = (
        ChartAxis(f"{name} behind", held or _range(gaps)),
        ChartAxis("", (0, max(1, len(rivals))), no_ticks),
    )
    return ChartSpec(*axes, marks=parts, hover=partial(_hover, gaps))


def _range(gaps: list[_Gap]) -> Range:
    ends = [0, *(end for gap in gaps for end in gap if math.isfinite(end))]
    reach = round_up(max(map(abs, ends)) or 1)
    return -(round_up(-min(ends)) if min(ends) < -0.1 * reach else 0.1 * reach), reach


def _hover(gaps: list[_Gap], x: float, y: float) -> Hover:
    if not gaps:
        return Hover()
    gap = gaps[min(len(gaps) - 1, max(0, int(len(gaps) - y)))]
    behind, low, high = (short_number(value, 3) for value in gap)
    return Hover([f"{behind} behind" + f" ({low} to {high})" * math.isfinite(gap[1])])
