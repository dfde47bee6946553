"""The Tuning tab's curves: some rows of a map laid over each other, and scores against training size."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.evidence.refitting.learning_curves import LearningCurves
from engine.evidence.refitting.sweeps import Sweep, Value, colour_range
from engine.metrics import Metric
from gui.plots.colours import ramp, tint
from gui.plots.curve_plot import exact_score
from gui.plots.lines_plot import LinesPlot
from gui.plots.marks import Stroke
from gui.plots.plot import Range
from gui.plots.ticks import log_ticks, number_ticks, percent_ticks, round_step, short_number
from gui.state.session import Session
from gui.views.study import CaptionedCard
from gui.widgets import theme
from gui.widgets.option_widgets import OptionBox

SHOWN_RATES, SHOWN_DEPTHS = (0.01, 0.03, 0.1, 0.3, 1.0), (1, 2, 4, 8, None)


def score_range(curves: Sequence[Floats], from_zero: bool = False) -> Range:
    """Round ends that hold every known value."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    if not len(values) or not values.max() > 0:
        return 0.0, 1.0
    low, high = 0.0 if from_zero else float(values.min()), float(values.max())
    step = round_step(max(high - low, 0.01 * high), 8)
    return max(0.0, step * float(np.floor(low / step - 0.1))), step * float(np.ceil(high / step + 0.1))


def _name_axes(plot: LinesPlot, across: str, metric: Metric, target: str) -> None:
    plot.set_axes(
        across, metric.titled(target), log_ticks, percent_ticks if metric.name == "error" else number_ticks
    )
    plot.show_value = exact_score(metric)


class RowsCard(CaptionedCard):
    """A booster's curves at several rates, or a forest's at several depths."""

    def __init__(self, session: Session, is_boosted: bool) -> None:
        super().__init__("Curves by learning rate" if is_boosted else "Curves by tree depth")
        self._session, self._is_boosted = session, is_boosted
        self._values: Sequence[Value] = SHOWN_RATES if is_boosted else SHOWN_DEPTHS
        self.plot = LinesPlot("Learning rate curves" if is_boosted else "Forest depth curves", "no limit")
        self.body.addWidget(self.plot, 1)
        if is_boosted:
            tip = "Plot each curve against its rate times the rounds: the distance that it has travelled."
            self.heading.addWidget(OptionBox(session, "tuning_rate_times_rounds", "Rate × rounds", tip))

    def show_sweep(self, sweep: Sweep, target: str, keep_scale: bool) -> None:
        look, name, reach = theme.current(), sweep.model.member_name, sweep.counts[-1]
        is_scaled = self._is_boosted and self._session.option("tuning_rate_times_rounds", False)
        colour, traces = look.models[sweep.model.key], []
        colours = ramp((tint(colour, 0.55), colour, look.text), len(self._values)).tolist()
        for value, own in zip(self._values, colours, strict=True):
            curve = sweep.curve_of(value)
            across = np.arange(1.0, len(curve) + 1) * (value if is_scaled and value else 1)
            label = "no limit" if value is None else f"{'ν' if self._is_boosted else 'depth'} {value:g}"
            traces.append(Stroke(label, across, curve, "#{:02x}{:02x}{:02x}".format(*own), 1.6))
        _name_axes(self.plot, "rate × rounds" if is_scaled else f"{name}s", sweep.metric, target)
        self.plot.heading = _travelled if is_scaled else partial(counted, noun=name)
        scale = self.plot.ranges[1] if keep_scale else _valley_range(sweep, traces)
        self.plot.set_scales((SHOWN_RATES[0] if is_scaled else 1, reach), scale)
        self.plot.set_traces(traces)
        self.title.set_colour(colour)
        self.say(
            "At small rates the curves nearly coincide: the product is what counts."
            if is_scaled
            else "A smaller rate takes more rounds to reach its best."
            if self._is_boosted
            else "More trees flatten a curve; depth decides where it settles."
        )


def _valley_range(sweep: Sweep, traces: Sequence[Stroke]) -> Range:
    """A little more than the map's colours span. Neither first rounds nor a wild booster may flatten the rest."""
    low, high = colour_range([sweep])
    ends = [own.up[-1] for own in traces if len(own.up) and own.up[-1] < 2 * own.up[0]]
    return score_range([np.minimum(own.up, low + 1.3 * (max([high, *ends]) - low)) for own in traces])


def _travelled(distance: float) -> str:
    return f"rate × rounds  {short_number(distance, 3)}"


class SizeCard(CaptionedCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        self._key, self._colour = key, theme.current().models[key]
        super().__init__(title, self._colour)
        self.plot = LinesPlot(f"{title} learning curves", "validation")
        self.plot.pressed.connect(self._pick)
        self._session = session
        self.body.addWidget(self.plot, 1)

    def show_curves(self, curves: LearningCurves, target: str, current: int, scale: Range) -> None:
        sizes = np.array(curves.sizes, np.float64)
        _name_axes(self.plot, "training cases", curves.metric, target)
        self.plot.heading = partial(_size_text, dict(zip(curves.sizes, curves.repeats, strict=True)))
        self.plot.set_scales((sizes[0], sizes[-1]), scale)
        self.plot.set_traces(
            [
                Stroke("validation", sizes, curves.validation[self._key], self._colour, 2.2, dotted=True),
                Stroke("training", sizes, curves.train[self._key], theme.current().faint, 1.6, dotted=True),
            ]
        )
        self.plot.set_marker(current, f"now {current:,}")

    def _pick(self, x: float, y: float) -> None:
        if "train_size" not in self._session.experiment.unused_settings:
            for trace, at in self.plot.nearest(x)[:1]:
                self._session.change(train_size=round(trace.across[at]))


def _size_text(repeats: dict[int, int], size: float) -> str:
    count = repeats[round(size)]
    return counted(size, "case") + f", mean of {count} samples" * (count > 1)
