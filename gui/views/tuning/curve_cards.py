"""The Tuning tab's curves: some rows of a map laid over each other, and scores against training size."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.display import options
from engine.evidence.refitting.learning_curves import LearningCurves
from engine.evidence.refitting.sweeps import Sweep, Value, colour_range
from gui.plots import ChartAxis, ChartSpec, LabelsInMargin, LineChart, Range, Stroke, short_number, tint
from gui.plots.chart_labels import MOST_LABELS
from gui.plots.colours import ramp_names
from gui.plots.ticks import round_step
from gui.state import Session
from gui.views.score_axis import score_axis
from gui.views.study import current_marker
from gui.views.tuning.wording import axis_name, plot_name, value_text
from gui.widgets import CaptionedCard, OptionBox, theme

_SHOWN: dict[str, Sequence[Value]] = {
    "learning_rate": (0.01, 0.03, 0.1, 1.0),
    "forest_depth": (1, 2, 4, None),
}
_REMARKS = {
    "learning_rate": "A smaller rate takes more rounds to reach its best.",
    "forest_depth": "More trees flatten a curve; depth decides where it settles.",
}


def score_range(curves: Sequence[Floats], from_zero: bool = False) -> Range:
    """Round ends that hold every known value."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    if not len(values) or not values.max() > 0:
        return 0.0, 1.0
    low, high = 0.0 if from_zero else float(values.min()), float(values.max())
    step = round_step(max(high - low, 0.01 * high), 8)
    return max(0.0, step * float(np.floor(low / step - 0.1))), step * float(np.ceil(high / step + 0.1))


class RowsCard(CaptionedCard):
    """Some rows of a map as curves: a booster's at several rates, or a forest's at several depths."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.plot = LineChart("Tuning curves")
        self.add_figure(self.plot, 1, self.caption)
        tip = "Plot each curve against its rate times the rounds: the distance that it has travelled."
        self.scaled_box = OptionBox(session, options.TUNING_RATE_TIMES_ROUNDS, "Rate × rounds", tip)
        self.heading.addWidget(self.scaled_box)

    def show_sweep(self, sweep: Sweep, target: str, keep_scale: bool) -> None:
        has_rates, name = sweep.setting == "learning_rate", sweep.model.member_name
        colour = theme.current().models[sweep.model.key]
        is_scaled = has_rates and self.scaled_box.isChecked()
        strokes = _row_strokes(sweep, colour, is_scaled)
        if is_scaled:
            x = ChartAxis("rate × rounds", (0.01, sweep.counts[-1]), spacing="log", show=_travelled)
            self.say("At small rates the curves nearly coincide: the product is what counts.")
        else:
            x = ChartAxis(f"{name}s", (1, sweep.counts[-1]), spacing="log", show=partial(counted, noun=name))
            self.say(_REMARKS.get(sweep.setting, ""))
        scores = self.plot.ranges[1] if keep_scale else _valley_range(sweep, strokes)
        y, labels = score_axis(sweep.metric, target, scores), LabelsInMargin("no limit")
        self.plot.set_spec(ChartSpec(x, y, strokes, labels=labels, hover=self.plot.hover_nearest))
        self.plot.setAccessibleName(f"{plot_name(sweep.setting)} curves")
        self.set_title(f"Curves by {axis_name(sweep.setting)}")
        self.title.set_colour(colour)
        self.scaled_box.setVisible(has_rates)


def _row_strokes(sweep: Sweep, colour: str, is_scaled: bool) -> list[Stroke]:
    values = [value for value in _SHOWN.get(sweep.setting, ()) if value in sweep.values]
    values = values or list(sweep.values[:: -(-len(sweep.values) // MOST_LABELS)])
    shades, strokes = ramp_names((tint(colour, 0.55), colour, theme.current().text), len(values)), []
    for at, (value, shade) in enumerate(zip(values, shades, strict=True)):
        curve = sweep.curve_of(value)
        x = np.arange(1.0, len(curve) + 1) * (value if is_scaled and value else 1)
        label = "no limit" if value is None else value_text(sweep.setting, value).replace("rate", "ν")
        strokes.append(Stroke(label, x, curve, shade, 3 - 0.6 * at))  # the paler, the wider
    return strokes


def _valley_range(sweep: Sweep, strokes: Sequence[Stroke]) -> Range:
    """A little more than the map's colours span. Neither first rounds nor a wild booster may flatten the rest."""
    (low, high), curves = colour_range([sweep]), [stroke.y for stroke in strokes]
    ends = [curve[-1] for curve in curves if len(curve) and curve[-1] < 2 * curve[0]]
    return score_range([np.minimum(curve, low + 1.3 * (max([high, *ends]) - low)) for curve in curves])


def _travelled(distance: float) -> str:
    return f"rate × rounds  {short_number(distance, 3)}"


class SizeCard(CaptionedCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        self._key, self._colour = key, theme.current().models[key]
        super().__init__(title, self._colour)
        self.plot = LineChart(f"{title} learning curves")
        self.plot.pressed.connect(self._pick)
        self._session = session
        self.add_figure(self.plot, 1, self.caption)

    def show_curves(self, curves: LearningCurves, target: str, current: int, scale: Range) -> None:
        sizes = np.array(curves.sizes, np.float64)
        show = partial(_size_text, dict(zip(curves.sizes, curves.repeats, strict=True)))
        x = ChartAxis("training cases", (sizes[0], sizes[-1]), spacing="log", show=show)
        strokes = [
            Stroke("validation", sizes, curves.validation[self._key], self._colour, 2.2, dotted=True),
            Stroke("training", sizes, curves.train[self._key], theme.current().faint, 1.6, dotted=True),
        ]
        y, labels = score_axis(curves.metric, target, scale), LabelsInMargin("validation")
        marker = current_marker(current, f"now {current:,}", x.range)
        self.plot.set_spec(ChartSpec(x, y, strokes, marker, labels, hover=self.plot.hover_nearest))

    def _pick(self, x: float, y: float) -> None:
        if "train_size" not in self._session.experiment.unused_settings:
            for stroke, at in self.plot.nearest_entries(x)[:1]:
                self._session.change(train_size=round(stroke.x[at]))


def _size_text(repeats: dict[int, int], size: float) -> str:
    count = repeats[round(size)]
    return counted(size, "case") + f", mean of {count} samples" * (count > 1)
