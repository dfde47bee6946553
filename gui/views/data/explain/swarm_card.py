"""The validation cases' Shapley values: a row of dots for each feature, coloured by the feature's own value."""

from functools import partial
from math import inf

import numpy as np
from PySide6.QtCore import Signal

from engine.common.arrays import Floats, Ints
from engine.display import options
from engine.evidence.explaining.swarm import Swarm, SwarmRow
from gui.plots import Annotation, ChartAxis, ChartSpec, Dots, Hover, Mark, Segments, short_number, span
from gui.plots.colours import ramp_names
from gui.state import Session
from gui.views.case_clicks import explain_case
from gui.views.data.explain.frame import chosen_model
from gui.views.data.explain.wording import scale_name, show_entry
from gui.views.data.feature_rows import FeatureRows
from gui.views.models import model_titles
from gui.widgets import Card, Chip, Picker, leave_out, let_shrink, muted_label, row, theme

_SHADES = 12
_ROW_SHARE = 0.8  # of a row's height that its dots fill


class SwarmChart(FeatureRows):
    case_picked = Signal(int)  # a validation row's number
    swarm: Swarm | None = None
    row_pixels, name_pixels = 27, 120

    def __init__(self) -> None:
        super().__init__("Shapley values")
        self.shown: tuple[SwarmRow, ...] = ()
        self._reach = (0.0, 1.0)
        self.clicked.connect(self._pick)

    def set_swarm(self, swarm: Swarm, hold: bool) -> None:
        """While it is held, the axis only ever widens."""
        if self.swarm is None or swarm.rows is not self.swarm.rows:
            low, high = span(0, *(each.values for each in swarm.rows))
            hold = hold and self.swarm is not None
            self._reach = (min(low, self._reach[0]), max(high, self._reach[1])) if hold else (low, high)
            self.swarm = swarm
            self.arrange()

    def arrange(self) -> None:
        if (swarm := self.swarm) is None:
            return
        look, schema, self.shown = theme.current(), swarm.fit.schema, swarm.rows[: self.room]
        edge = theme.translucent_name(look.muted, 0.45)
        looks = [("o", fill, edge) for fill in ramp_names(theme.VALUE_RAMP, _SHADES)]
        looks.append(("o", "", look.muted))
        dots = [
            Dots(each.values, _heights(each, at), looks, _kinds(each), 4.5)
            for at, each in enumerate(self.shown)
        ]
        key = [
            Annotation(f"● {end}", inf, -inf, colour, 0, (-44, -up))
            for end, colour, up in (("high", look.positive, 26), ("low", look.negative, 10))
        ]
        axis = ChartAxis(scale_name(swarm.fit.explainer().scale, schema, swarm.output), self._reach)
        rows = self.rows_axis([schema.features[each.feature].name for each in self.shown])
        zero = Segments((0, 0), (-inf, inf), look.faint)
        self.set_spec(ChartSpec(axis, rows, [zero, *dots, *key], hover=self._hover))

    def _dot_at(self, x: float, y: float) -> tuple[SwarmRow | None, int | None]:
        if not 0 <= (at := round(-y)) < len(self.shown):
            return None, None
        dots = self.shown[at]
        return dots, self.nearest_point(dots.values, _heights(dots, at), x, y, 7)

    def _hover(self, x: float, y: float) -> Hover:
        dots, at = self._dot_at(x, y)
        if dots is None or self.swarm is None:
            return Hover()
        cases, feature = self.swarm.cases, self.swarm.fit.schema.features[dots.feature]
        if at is None:
            return Hover([feature.name, f"mean absolute value  {short_number(dots.size, 3)}"])
        case, value = dots.cases[at], dots.values[at]
        entry = f"{feature.name} = {show_entry(feature, cases.columns[dots.feature, case])}"
        mark = Mark("", value, _heights(dots, round(-y))[at], theme.current().text, is_hollow=True)
        lines = f"row {cases.row_numbers[case]:,}", entry, f"Shapley value  {short_number(value)}"
        return Hover(lines, [mark])

    def _pick(self, x: float, y: float) -> None:
        dots, at = self._dot_at(x, y)
        if dots and self.swarm and at is not None:
            self.case_picked.emit(int(self.swarm.cases.row_numbers[dots.cases[at]]))


def _heights(dots: SwarmRow, at: int) -> Floats:
    return _ROW_SHARE * dots.offsets - at


def _kinds(dots: SwarmRow) -> Ints:
    return np.nan_to_num(np.round(dots.ranks * (_SHADES - 1)), nan=_SHADES).astype(np.int64)


class SwarmCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Shapley values", name="Shapley values card")
        self._session, choose = session, partial(session.set_option, options.EXPLAIN_MODEL)
        self.chart, self.caption = SwarmChart(), muted_label(wrap=True, name="What the swarm shows")
        self.model = Picker("Model for Shapley values", on_pick=choose, small=True)
        tip = "For a large model that can take hours. Click again to stop."
        self.go_on = Chip("Explain all rows", partial(session.toggle, options.EXPLAIN_ALL), tip)
        self.go_on.hide()
        self.heading.addWidget(self.model)
        self.add(self.caption, row(self.go_on, None))
        self.add_figure(self.chart, 1, self.model.currentText, self.caption)
        leave_out(self.caption)
        let_shrink(self)
        self.chart.case_picked.connect(self._explain)

    def show_swarm(self, swarm: Swarm) -> None:
        """The last dots stay until there are new ones, unless they are of another model or class."""
        titles, earlier = model_titles(self._session.experiment), self.chart.swarm
        self.model.offer(titles, chosen_model(self._session, with_trees=False))
        is_same_kind = earlier is not None and _kind(earlier) == _kind(swarm)
        if not swarm.rows:
            if not is_same_kind:
                self.show_nothing(swarm.reason or "Explaining the validation rows…")
            return
        self.chart.viewport().show()
        self.chart.set_swarm(swarm, is_same_kind and self._session.is_dragging)
        count, is_whole = len(swarm.cases), swarm.explained == len(swarm.cases)
        among = f"all {count:,}" if is_whole else f"a random {swarm.explained:,} of the {count:,}"
        self.go_on.setChecked(self._session.option(options.EXPLAIN_ALL))
        self.go_on.setVisible(not is_whole and (swarm.progress == 1 or self.go_on.isChecked()))
        self.caption.say(
            f"What the leading features add to the prediction in {among} validation rows. "
            "Colour: their own values. Hollow: a level or a gap.",
            hint="Click a dot for its case.",
        )

    def show_nothing(self, reason: str) -> None:
        self.chart.swarm = None
        self.chart.viewport().hide()
        self.go_on.hide()
        self.caption.say(reason)

    def _explain(self, row_number: int) -> None:
        if swarm := self.chart.swarm:
            names = swarm.fit.schema.class_names
            label = names[swarm.output] if len(names) > 2 else ""
            explain_case(self._session, "validation", row_number, swarm.fit.model.key, label)


def _kind(swarm: Swarm) -> tuple[object, ...]:
    return swarm.fit.model.key, swarm.fit.schema, swarm.output
