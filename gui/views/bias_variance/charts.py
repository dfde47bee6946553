"""A model's refits round their mean, and the parts of its error against the member count."""

from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.display.maps import Grid
from engine.evidence.refitting.bias_variance import Decomposition
from gui.plots import ChartAxis, ChartSpec, Hover, Labels, Range, tint
from gui.plots.chart_parts import DASHED, Mark, Segments, Stack, Stroke
from gui.plots.map_plot import feature_ticks, place_lines
from gui.plots.ticks import Ticks, number_ticks, percent_ticks, short_number
from gui.widgets import theme

TINTS = {"bias": 0.6, "variance": 0.3}  # of the model's colour


def bias_name(has_truth: bool) -> str:
    return "bias²" if has_truth else "bias² + noise"


def error_name(has_classes: bool) -> str:
    return "Brier score" if has_classes else "squared error"


def show_size(size: float) -> str:
    """An unbiased estimate of a square can fall just below zero."""
    return "≈ 0" if size < 0 else short_number(size, 3)


def refits_spec(
    grid: Grid, values: Range, truth: Floats | None, error: Decomposition | None, stage: int, colour: str
) -> ChartSpec:
    """Over one feature. Until there is an `error`, it shows only the truth."""
    look, schema, axis = theme.current(), grid.train.schema, grid.x_axis
    strokes, readings = [], {}
    if error and error.cells and error.mean_line is not None:
        mean, faint = error.mean_line[stage], theme.translucent(colour, 0.12)
        strokes += [Stroke("one fit", *axis.line(fit[stage]), faint, 1 / look.scale) for fit in error.lines]
        strokes.append(Stroke("", *axis.line(mean), look.card, 5))
        strokes.append(Stroke("mean fit", *axis.line(mean), colour, 2.6))
        readings = {"truth": truth, "mean fit": mean, "variance": error.cells.variance[stage]}
    if truth is not None:
        strokes.append(Stroke("truth", *axis.line(truth), look.text, 1.4, DASHED))

    def hover(x: float, y: float) -> Hover:
        at = np.abs(axis.cells - x).argmin()
        lines = [f"{name}  {short_number(line[at])}" for name, line in readings.items() if line is not None]
        return Hover(place_lines(grid, x) + lines if lines else ())

    name = f"P({schema.class_names[len(schema.classes) == 2]})" if schema.classes else schema.target
    x = ChartAxis(axis.title, (axis.low, axis.high), feature_ticks(axis.feature))
    y = ChartAxis(name, values, percent_ticks if schema.classes else number_ticks)
    return ChartSpec(x, y, strokes, labels=Labels(), hover=hover, exports_lines=False)


def parts_spec(error: Decomposition, stage: int, y: ChartAxis, colour: str, is_single: bool) -> ChartSpec:
    look, counts, name = theme.current(), np.array(error.counts, np.float64), error.model.member_name
    grown = counts > 0
    parts = [] if error.noise is None else [("noise", 0 * counts + error.noise, look.shade)]
    parts.append((bias_name(error.noise is not None), error.bias, tint(colour, TINTS["bias"])))
    parts.append(("variance", error.variance, tint(colour, TINTS["variance"])))
    strokes = [Stroke(label, counts[grown], sizes[grown], shade) for label, sizes, shade in parts]
    show = partial(counted, noun=name)
    if is_single:
        x = ChartAxis("one tree", (1, 1), _blank_ticks, show=show)
    else:
        x = ChartAxis(f"{name}s", (1, counts[-1]), spacing="log", show=show)
    reason = error.ending.reason(error.counts[stage])
    marks = [Mark(reason, max(1, counts[stage]), None, look.muted)] if stage < len(counts) - 1 else []

    def hover(place: float, height: float) -> Hover:
        at = np.abs(x.spaced(counts[grown]) - x.spaced(place)).argmin()
        count, sizes = counts[grown][at], {stroke.label: stroke.y[at] for stroke in strokes[::-1]}
        sizes |= {"sum": sum(sizes.values()), "measured": error.error[grown][at]}
        lines = [x.show(count), *(f"{label}  {show_size(size)}" for label, size in sizes.items())]
        return Hover(lines, [Segments((count, count), (np.inf, -np.inf), look.text)])

    return ChartSpec(x, y, [Stack(strokes, colour)], marks, hover=hover)


def _blank_ticks(low: float, high: float, most: int) -> Ticks:
    """Takes the same room as its neighbours' ticks, so that the bands line up."""
    return [(low, " ")]
