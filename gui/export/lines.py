"""The lines that plots are drawing, as a table with a row for each point."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from engine.common.errors import InputError
from gui.plots.chart import Chart
from gui.plots.curve_plot import CurvePlot
from gui.plots.line_chart import LineChart
from gui.plots.lines_plot import LinesPlot
from gui.plots.plot import Plot

_COLUMNS = ("plot", "line", "x_name", "x", "y_name", "y")


def lines_of(figure: QWidget) -> list[tuple[str, Floats, Floats]]:
    """Each line's label, and its points in the axes' units."""
    if isinstance(figure, LineChart):
        return [(line.label, line.x, line.y) for line in figure.plotted_lines()]
    if isinstance(figure, CurvePlot):
        series = (*figure.series, *figure.ghosts)
        return [(own.label, np.arange(1, len(own.values) + 1), own.values) for own in series]  # type: ignore[misc]
    if isinstance(figure, LinesPlot):
        return [(own.label, own.across, own.up) for own in figure.traces]
    if isinstance(figure, Chart) and figure.drawing:
        return [(own.label, own.across, own.up) for own in figure.drawing.strokes]
    return []


def line_columns(figures: Sequence[QWidget]) -> dict[str, Sequence[Any]]:
    rows = [row for figure in figures if isinstance(figure, Plot) for row in _rows(figure)]
    if not rows:
        raise InputError("There are no curves here to write. Export a picture instead.")
    return dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True))


def _rows(plot: Plot) -> Iterator[tuple[Any, ...]]:
    name = plot.accessibleName()
    for label, across, up in lines_of(plot):
        for x, y in zip(across.tolist(), up.tolist(), strict=True):
            yield name, label, plot.across.name, x, plot.up.name, y
