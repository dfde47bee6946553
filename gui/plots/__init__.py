"""Widgets that are handed arrays and draw them. The words that describe a chart are gathered here."""

# ruff: noqa: F401
# mypy: implicit-reexport
from gui.plots.chart_labels import Labels, LabelsAlong, LabelsAt, LabelsInMargin
from gui.plots.chart_parts import DASHED, Annotation, Band, Bars, Dots, Mark, Part, Segments, Stroke
from gui.plots.chart_spec import ChartAxis, ChartSpec, Hover, span
from gui.plots.colours import ramp, tint
from gui.plots.legend import Legend
from gui.plots.line_chart import LineChart
from gui.plots.map_plot import MapPlot, MapScene
from gui.plots.plot import Plot, Range
from gui.plots.ticks import no_ticks, number_ticks, percent_ticks, round_up, short_number, whole_ticks
