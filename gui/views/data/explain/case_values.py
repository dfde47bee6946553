"""The case's values, each with a control that changes it."""

import math
from collections.abc import Mapping

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.display.options import EXPLAIN_CHANGES
from engine.evidence.explaining.case import Case, entry_of, read_quantity, usual_values
from gui.controls.slider import Slider
from gui.state import Session
from gui.views.data.explain.wording import show_entry
from gui.widgets import RIGHT, Card, Chip, Line, Picker, set_tip, theme
from gui.widgets.labels import ValueField
from gui.widgets.layouts import add_to, column, discard, let_shrink, nest, row, scrolling

_MOST_ROWS = 30  # with more features, a box finds them by name
_FEW_ROWS = 8  # these stay in the table's order
_GAP = -1  # among a picker's levels


def change_values(session: Session, values: Mapping[Feature, float]) -> None:
    entries = {feature.name: entry_of(feature, value) for feature, value in values.items()}
    session.set_option(EXPLAIN_CHANGES, [*(dict(session.option(EXPLAIN_CHANGES)) | entries).items()])


class _ValueRow(QWidget):
    entry: QWidget  # not a focus proxy, with which the Tab key would skip the slider

    def __init__(self, session: Session, train: Dataset, index: int) -> None:
        super().__init__()
        self.session, self.feature = session, train.schema.features[index]
        self.usual = usual_values(train, index)
        self.name = Line(self.feature.name, "small")
        self.parts = row((self.name, 4), spacing=6, margin=(0, 0, 4, 0))
        self.setLayout(self.parts)
        self.setFixedHeight(theme.current().pixels(24))
        self._shown: tuple[str, str] | None = None

    def show_values(self, value: float, original: float) -> None:
        if (shown := (repr(value), repr(original))) != self._shown:  # as text, a gap equals a gap
            self._shown, is_changed = shown, shown[0] != shown[1]
            was = f" (was {show_entry(self.feature, original)})" * is_changed
            self.name.setText(self.feature.name + was)
            self.name.setFont(theme.current().font("small", bold=is_changed))
            set_tip(self.name, self.name.text())
            self.show_value(value, original)

    def show_value(self, value: float, original: float) -> None:
        raise NotImplementedError

    def change(self, value: float) -> None:
        change_values(self.session, {self.feature: value})


class _QuantityRow(_ValueRow):
    def __init__(self, session: Session, train: Dataset, index: int) -> None:
        super().__init__(session, train, index)
        name, self._text = f"This case's {self.feature.name}", ""
        self.slider = Slider(name, self._slide, max(0, len(self.usual) - 1))
        self.slider.setEnabled(len(self.usual) > 1)
        self.field = self.entry = ValueField(name, 82, "small", RIGHT)
        self.field.setPlaceholderText("missing")
        set_tip(self.field, "Type any value, or clear it for a missing one.")
        add_to(self.parts, (self.slider, 3), self.field)
        self.field.editingFinished.connect(self._read)

    def show_value(self, value: float, original: float) -> None:
        self._text = "" if math.isnan(value) else show_entry(self.feature, value)
        self.field.setText(self._text)
        self.slider.colour = theme.current().accent if self._text else theme.current().border
        self.slider.update()
        if not self.slider.isSliderDown():  # a result lags behind the hand
            self.slider.show_value(int(np.searchsorted(self.usual, value)) if self._text else 0)

    def _slide(self, step: int) -> None:
        self.change(self.usual[step])

    def _read(self) -> None:
        text = self.field.text()
        self.field.setText(self._text)  # until the result shows the value as it was understood
        if text != self._text:
            try:
                self.change(read_quantity(self.feature, text))
                self.session.notices.clear("problem")
            except InputError as error:
                self.session.problem.emit(str(error))


class _LevelRow(_ValueRow):
    def __init__(self, session: Session, train: Dataset, index: int) -> None:
        super().__init__(session, train, index)
        self.picker = self.entry = Picker(f"This case's {self.feature.name}", on_pick=self._pick, small=True)
        self.picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        let_shrink(self.picker, upright=False)
        self.parts.addWidget(self.picker, 5)

    def show_value(self, value: float, original: float) -> None:
        """The schema's other levels may be known only from sealed rows."""
        levels = [int(level) for level in np.unique([*self.usual, value, original]) if not math.isnan(level)]
        names = {level: show_entry(self.feature, level) for level in levels}
        self.picker.offer(names | {_GAP: "(missing)"}, _GAP if math.isnan(value) else int(value))

    def _pick(self, level: int) -> None:
        self.change(math.nan if level == _GAP else level)


class CaseValues(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("What if…")
        self._session = session
        self._shown: tuple[Dataset, Case] | None = None
        self._order: list[int] = []
        self.rows: dict[int, _ValueRow] = {}
        self.reset = Chip("Reset values", self._reset, "Give the case its own values again.")
        self.finder = QLineEdit(placeholderText="Find a feature")
        self.finder.setAccessibleName("Find a feature")
        self.finder.setFont(theme.current().font("small"))
        self.finder.setMaximumWidth(theme.current().pixels(130))
        nest(self.heading, row(self.finder, self.reset))
        self._list = column(spacing=1)
        self._area = scrolling("The case's values", column(self._list, None))
        self.body.addWidget(self._area, 1)
        let_shrink(self)
        self.finder.textChanged.connect(self._follow)

    def put_in_order(self, features: list[int]) -> None:
        self._order = features if len(features) > _FEW_ROWS else sorted(features)

    def show_case(self, train: Dataset, case: Case) -> None:
        if self._shown and self._shown[0] is not train:
            self._list_features(train, [])
        self._shown = train, case
        self.reset.setEnabled(bool(case.changed))
        self.setMaximumHeight(theme.current().pixels(52 + 25 * len(case.values)))  # the map gets the rest
        self.finder.setVisible(len(case.values) > _MOST_ROWS)
        self._follow()

    def bring_up(self, index: int) -> None:
        """Put a feature's control in sight."""
        if self._shown and index not in self.rows:
            self.finder.setText(self._shown[0].schema.features[index].name)
        if index in self.rows:
            self._area.ensureWidgetVisible(self.rows[index])
            self.rows[index].entry.setFocus()

    def _follow(self) -> None:
        if self._shown is None:
            return
        (train, case), sought = self._shown, "" if self.finder.isHidden() else self.finder.text().casefold()
        names = [name.casefold() for name in train.schema.feature_names]
        found = [at for at in self._order if sought in names[at]]
        self._list_features(train, sorted(found, key=lambda at: names[at] != sought)[:_MOST_ROWS])
        for index, value_row in self.rows.items():
            value_row.show_values(float(case.values[index]), float(case.original[index]))

    def _list_features(self, train: Dataset, indices: list[int]) -> None:
        if indices == list(self.rows):
            return
        discard(*self.rows.values())
        kinds = [_QuantityRow if train.schema.features[at].levels is None else _LevelRow for at in indices]
        self.rows = {at: kind(self._session, train, at) for at, kind in zip(indices, kinds, strict=True)}
        add_to(self._list, *self.rows.values())

    def _reset(self) -> None:
        self._session.set_option(EXPLAIN_CHANGES, [])
