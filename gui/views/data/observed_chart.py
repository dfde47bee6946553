"""One model's predictions against what was observed."""

from math import inf

from engine.common.arrays import Floats, Ints
from engine.data.dataset import Dataset
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Range, short_number
from gui.plots.chart_parts import DASHED, Annotation, Dots, Segments
from gui.widgets import theme


class ObservedChart(LineChart):
    def __init__(self, title: str, colour: str) -> None:
        super().__init__(f"{title}: predicted against observed")
        self._title, self._colour = title, colour

    def show_cases(self, cases: Dataset, rows: Ints, predicted: Floats, span: Range) -> None:
        observed, is_sparse = cases.outcome[rows], len(rows) < 300

        def hover(x: float, y: float) -> Hover:
            if (at := self.nearest_point(observed, predicted, x, y)) is None:
                return Hover()
            values = (
                f"observed  {short_number(observed[at], 6)}",
                f"predicted  {short_number(predicted[at], 6)}",
            )
            return Hover([f"row {cases.row_numbers[rows[at]]:,}", *values])

        fill = theme.translucent(self._colour, 0.75 if is_sparse else 0.35)
        looks = [("o", fill.name(fill.NameFormat.HexArgb), "transparent")]
        parts = [
            Dots(observed, predicted, looks, size=6 if is_sparse else 4),
            Segments(span, span, theme.current().muted, 1, DASHED),
            Annotation(self._title, -inf, inf, self._colour, 0),
        ]
        axes = ChartAxis(f"observed {cases.schema.target}", span), ChartAxis("predicted", span)
        self.set_spec(ChartSpec(*axes, parts, hover=hover))
