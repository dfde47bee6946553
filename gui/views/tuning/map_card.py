"""One tuning map, and what picking a cell does."""

from functools import partial

import numpy as np

from engine.common.wording import counted
from engine.evidence.refitting.sweeps import Sweep, Value
from engine.settings import SETTINGS
from gui.plots import Range
from gui.plots.heat_plot import Heat, HeatPlot, cell_ticks
from gui.plots.legend import ScaleKey
from gui.state import Session
from gui.views.score_axis import exact_score
from gui.views.tuning.wording import axis_name, map_title, plot_name, value_text
from gui.widgets import CaptionedCard, theme

_ROUND_LABELS = [
    [f"{factor * 10.0**power:,g}" for power in range(-3, 5) for factor in factors]
    for factors in ((1, 2, 5), (1, 3), (1,))
]


def _place(value: Value, values: tuple[Value, ...]) -> tuple[float, bool]:
    """Where a value lies among the cells, and whether it is beyond them. No limit comes last."""
    if value in values:
        return values.index(value), False
    numbers = [1e3 if number is None else max(number, 1e-9) for number in (value, *values)]
    place = np.interp(np.log(numbers[0]), np.log(numbers[1:]), range(len(values)), -0.5, len(values) - 0.5)
    return float(place), not numbers[1] <= numbers[0] <= numbers[-1]


class MapCard(CaptionedCard):
    def __init__(self, session: Session, key: ScaleKey) -> None:
        super().__init__()
        self._session = session
        self.sweep: Sweep | None = None
        self._members = 0
        self.plot = HeatPlot("Tuning map")
        self.plot.pressed.connect(session.begin_drag)  # all that is picked until the release is one undo step
        self.plot.on_drag(self._slide)
        self.plot.picked.connect(self._pick)
        self.plot.released.connect(session.end_drag)
        self.add_figure(self.plot, 1, self.caption, legend=key)

    def show_sweep(self, sweep: Sweep, scale: Range, members: int | None) -> None:
        """`members` is how many the model is used with. While that is not known, the ring stays in its column."""
        self._members = members or self._members or sweep.model.member_count
        colour = theme.current().models[sweep.model.key]
        if self.sweep is None or _layout(self.sweep) != _layout(sweep):
            self._label(sweep)
        self.sweep = sweep
        x, is_past = _place(self._members, sweep.counts)
        y, is_outside = _place(sweep.current, sweep.values)
        valley = [(_place(best, sweep.counts)[0], row) for row, best in enumerate(sweep.best_rounds) if best]
        marks = sweep.level, sweep.best, valley, (x, y), is_past or is_outside or not members
        self.plot.set_heat(Heat(sweep.scores, scale, colour, *marks, partial(_describe, sweep)))
        self.title.set_colour(colour)
        self.say(_caption(sweep))

    def _label(self, sweep: Sweep) -> None:
        self.set_title(map_title(sweep))
        self.plot.setAccessibleName(f"{plot_name(sweep.setting)} map")
        x_ticks = cell_ticks([f"{count:,}" for count in sweep.counts], _ROUND_LABELS)
        labels = [SETTINGS[sweep.setting].show(value) for value in sweep.values]
        y_ticks = cell_ticks(labels, _ROUND_LABELS if sweep.setting == "learning_rate" else ())
        # Labels side by side need about twice the room of labels one above another.
        name = f"{sweep.model.member_name}s"
        self.plot.set_axes(
            name, axis_name(sweep.setting), lambda low, high, most: x_ticks(low, high, most // 2 + 1), y_ticks
        )

    def _pick(self, row: int, column: int) -> None:
        """A map of other data may still be on show, and its values may not suit this data."""
        sweep, features = self.sweep, self._session.experiment.source.feature_count
        if sweep and (sweep.setting != "features_per_split" or (sweep.values[row] or 0) <= features):
            values = sweep.settings_at(row, column)
            if sweep.round_setting:  # a lower limit would cut the other boosters short
                limit = getattr(self._session.experiment, sweep.count_setting)
                values[sweep.count_setting] = max(limit, sweep.counts[column])
            self._session.pick(sweep.model.key, sweep.scores.size, **values)

    def _slide(self, x: float, y: float) -> None:
        self._pick(*self.plot.cell_at(x, y))


def _layout(sweep: Sweep) -> object:
    return sweep.model.key, sweep.setting, sweep.values, sweep.counts


def _cell_text(sweep: Sweep, row: int, column: int) -> str:
    members = counted(sweep.counts[column], sweep.model.member_name)
    return f"{value_text(sweep.setting, sweep.values[row])} and {members}"


def _caption(sweep: Sweep) -> str:
    if sweep.best is None:
        return ""
    best = f"{sweep.metric.show(sweep.scores[sweep.best])} at {_cell_text(sweep, *sweep.best)}"
    if sweep.progress < 1:
        return f"Best so far: {best}"
    if sweep.level is None:
        return f"Best: {best}. Too few cases to judge the rest."
    others = int(sweep.level.sum()) - 1
    if 2 * others > sweep.level.size:
        return f"Best: {best}. {sweep.judged_cases:,} cases cannot tell most cells from it."
    return f"Best: {best}. {others or 'No'} other cell{' is' if others == 1 else 's are'} tied."


def _describe(sweep: Sweep, row: int, column: int) -> list[str]:
    lines, score = [_cell_text(sweep, row, column)], sweep.scores[row, column]
    if np.isnan(score):
        return [*lines, "not fitted yet"]
    show = exact_score(sweep.metric)
    lines.append(f"validation {sweep.metric.label}  {show(score)}")
    if (row, column) == sweep.best:
        lines.append("the best cell")
    elif sweep.level is not None:
        lines.append("tied with the best" if sweep.level[row, column] else "clearly behind a better cell")
    if best := sweep.best_rounds[row]:
        lines.append(f"this row's best  {show(sweep.curves[row][best - 1])} at round {best:,}")
    if (last := sweep.stopped_at[row]) and last < sweep.counts[column]:
        lines.append(f"it stopped after {counted(last, sweep.model.member_name)}")
    return lines
