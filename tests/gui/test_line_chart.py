from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.metrics import METRICS
from gui.plots.chart_labels import LabelsAlong, LabelsAt, LabelsInMargin
from gui.plots.chart_parts import (
    Annotation,
    Band,
    Bars,
    Baseline,
    Dots,
    Mark,
    Part,
    Segments,
    Stack,
    Stroke,
)
from gui.plots.chart_spec import ChartAxis, ChartSpec

RED, COUNTS = "#ff0000", np.arange(1.0, 101)
HALF = np.full(100, 0.5)
LINE = Stroke("line", COUNTS, HALF, RED, 6)


def show(chart, spacing="linear", **fields):
    chart.set_spec(ChartSpec(ChartAxis("x", (1, 100), spacing=spacing), ChartAxis("y", (0, 1)), **fields))
    chart.viewport().grab()


def colour_at(chart, x, y):
    return chart.viewport().grab().toImage().pixelColor(chart.widget_point(x, y).toPoint())


@pytest.mark.parametrize("spacing", ["linear", "log", "log from zero"])
@pytest.mark.parametrize(
    "part",
    [
        LINE,
        Band(COUNTS, HALF - 0.1, HALF + 0.1, RED),
        Stack([replace(LINE, label="", y=HALF + 0.1)], RED),
        Bars((25, 35), (-np.inf, np.array([0.6])), RED),
        Segments((30, 30), (-np.inf, 0.6), RED, 4),
        Dots(np.array([30.0]), np.array([0.5]), [("o", RED, RED)]),
        Mark("here", 30, 0.5, RED),
    ],
    ids=lambda part: type(part).__name__,
)
def test_a_part_is_painted_at_its_place(chart, part, spacing):
    show(chart, spacing, parts=[part])
    assert colour_at(chart, 30, 0.5).saturation() > 30 > colour_at(chart, 30, 0.9).saturation()


def test_a_press_on_a_logarithmic_axis_is_in_the_datas_units(chart):
    show(chart, "log", parts=[LINE])
    places = []
    chart.pressed.connect(lambda x, y: places.append(x))
    middle = chart.box.mapToScene(chart.area.center()).toPoint()
    QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    assert places == [pytest.approx(10, rel=0.03)]
    assert chart.describe(10.2, 0) == ["x  10", "line  0.5"]


@pytest.mark.parametrize(
    "labels", [LabelsAt(), LabelsInMargin("line"), LabelsAlong(callouts=[Mark("stop", 40, 0.5, RED)])]
)
def test_a_line_fades_beyond_a_place(chart, labels):
    others = [Baseline("level", 0.2), Annotation("note", -np.inf, np.inf, RED)]
    show(chart, labels=labels, parts=[LINE, *others], fade_from=40)
    assert colour_at(chart, 30, 0.5).saturation() > 2 * colour_at(chart, 60, 0.5).saturation() > 0


def test_parts_are_painted_again_only_when_their_values_change(chart):
    paints = []

    @dataclass(frozen=True, eq=False)
    class Counted(Part):
        values: np.ndarray = field(default_factory=HALF.copy)

        def paint(self, painter, plot):
            paints.append(self)

    show(chart, parts=[Counted()])
    show(chart, parts=[Counted()])
    paints.clear()
    show(chart, parts=[Counted()], marks=[Mark("", 5, None, RED)])
    assert not paints
    show(chart, parts=[Counted(COUNTS)])
    assert len(paints) == 1


def test_a_method_of_an_equal_value_is_no_change(chart):
    paints = []

    @dataclass(frozen=True, eq=False)
    class Written(Part):
        write: object

        def paint(self, painter, plot):
            paints.append(self)

    for metric in (METRICS["error"], METRICS["error"]):
        show(chart, parts=[Written(metric.show)])
    paints.clear()
    show(chart, parts=[Written(replace(METRICS["error"]).show)])
    assert not paints
    show(chart, parts=[Written(METRICS["rmse"].show)])
    assert len(paints) == 1
