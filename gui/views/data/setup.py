"""The cards beside the table: its target, its split and its file."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.common.errors import InputError
from engine.data.source import Split
from engine.tables import TableSource
from engine.tables.options import CODE_PAGES
from engine.tables.overview import Overview
from engine.tables.partition import Method
from engine.tables.weighting import Weighting
from gui.controls.slider import Slider
from gui.state import Session, editor_of
from gui.state.source_editor import Change
from gui.views.data.changes import STALE, change_table, is_present
from gui.widgets import RIGHT, Button, Card, Label, Picker, column, holding, row, set_tip, theme

_METHODS: dict[Method, str] = {
    "random": "at random",
    "stratified": "stratified by class",
    "time": "in time order",
    "group": "by group",
    "flag": "by a flag column",
    "file": "with a validation file…",
}
_NO_COLUMN = {
    "group": "No column has repeated labels or whole numbers to group the rows by.",
    "flag": "No column can be a flag: it must hold two values, or train, validation and test.",
}
_WEIGHTING: dict[Weighting, str] = {
    "exposure": "What the target built up over, such as years insured. The models then predict its rate.",
    "weight": "How much each row counts, in fitting and in every score.",
}
_LARGEST_SHARE = 50  # per cent
_HEADERS = {None: "as guessed", "yes": "column names", "no": "data"}
_ENCODINGS: dict[str | None, str] = {None: "as guessed"} | CODE_PAGES


class _SetupCard(Card):
    def __init__(self, title: str, session: Session) -> None:
        super().__init__(title)
        self._session = session
        self.shown: TableSource | None = None
        self._lines: dict[QWidget, QWidget] = {}

    def _add(self, text: str, control: QWidget, *more: QWidget) -> None:
        label = Label(text)
        label.setFixedWidth(theme.current().pixels(66))
        self._lines[control] = holding(row(label, (control, 1), *more, spacing=4))
        self.body.addWidget(self._lines[control])

    def _add_picker(self, text: str, name: str, on_pick: Callable[[Any], None], tip: str = "") -> Picker:
        picker = Picker(name, on_pick=on_pick)
        set_tip(picker, tip)
        self._add(text, picker)
        return picker

    def _add_words(self, name: str, colour: str) -> Label:
        words = Label("", "small", colour=colour, wrap=True, name=name)
        words.setMinimumWidth(1)  # or one long name would widen the card
        self.body.addWidget(words)
        return words

    def _only_show(self, *controls: QWidget) -> None:
        for control, line in self._lines.items():
            line.setVisible(control in controls)

    def _change(self, change: Change) -> None:
        change_table(self._session, self.shown, change)


class TargetCard(_SetupCard):
    def __init__(self, session: Session) -> None:
        super().__init__("Target", session)
        self.target = self._add_picker("Predict", "Target column", self._pick_target)
        self.task = self._add_picker("Task", "Task", partial(self._pick_for_target, TableSource.with_task))
        tip = "The class whose probability the models report. To overlook a case of it is a miss."
        pick_positive = partial(self._pick_for_target, TableSource.with_positive_class)
        self.positive = self._add_picker("Positive", "Positive class", pick_positive, tip)
        self.columns: list[str] = []  # those that could be the weight or the exposure
        self.weighting: dict[Weighting, Picker] = {}
        for role, tip in _WEIGHTING.items():
            pick = partial(self._pick_column, role)
            self.weighting[role] = self._add_picker(role.title(), f"{role.title()} column", pick, tip)

    def follow(self) -> None:
        self.setVisible(self.shown is not None)
        if source := self.shown:
            self.target.offer_names(source.table.names, source.target)
            self.task.offer_names(("classification", "regression"), source.task)
            if source.class_count == 2:
                self.positive.offer_names(sorted(source.class_names), source.class_names[1])
            for role, picker in self.weighting.items():
                chosen = source.weighting.get(role)
                picker.offer({name: name or "none" for name in (None, *self.columns, chosen)}, chosen)
            roles = [self.weighting["weight"]] if source.class_count else self.weighting.values()
            self._only_show(self.target, self.task, *[self.positive] * (source.class_count == 2), *roles)

    def _pick_column(self, role: Weighting, name: str | None) -> None:
        self._change(lambda source: source.with_weighting(role, name))

    def _pick_target(self, name: str) -> None:
        self._change(lambda source: source.with_target(name))

    def _pick_for_target(self, change: Callable[[TableSource, Any], TableSource], value: str) -> None:
        """Such a choice is only for the target on show."""
        shown = self.shown

        def checked(source: TableSource) -> TableSource:
            if shown and source.target != shown.target:
                raise InputError(STALE)
            return change(source, value)

        self._change(checked)


class SplitCard(_SetupCard):
    def __init__(self, session: Session) -> None:
        super().__init__("Split", session)
        look = theme.current()
        self._is_following = False
        self._columns: dict[Method, list[str | None]] = {}
        self.method = self._add_picker("Rows", "Split method", self._pick_method)
        self.column = self._add_picker("Column", "Split column", self._pick_column)
        self.file = Button("Another file…", self._choose_file)
        self._add("", self.file)
        self.shares = [self._add_share("Validation", 1), self._add_share("Test", 0)]
        self.counts = self._add_words("Rows in each part", look.text)
        self.words = self._add_words("Split", look.muted)

    def show_split(self, overview: Overview, split: Split) -> None:
        self._columns = overview.split_columns
        train, validation, test, _ = overview.counts
        without = "".join(f" {count:,} {reason}." for reason, count in split.why_dropped.items())
        tests = f"{test:,}" if test else "no"
        self.counts.setText(f"{train:,} training, {validation:,} validation and {tests} test rows.{without}")
        self.words.setText(f"{split.method[:1].upper()}{split.method[1:]}.")

    def follow(self) -> None:
        if (source := self.shown) is None:
            self._only_show()
            return
        suitable = {key: text for key, text in _METHODS.items() if key != "stratified" or source.class_count}
        self.method.offer(suitable, source.method)
        names = [*self._columns.get(source.method, []), source.split_column]
        self.column.offer({name: name or "the order of the rows" for name in names}, source.split_column)
        self._is_following = True
        for slider, share in zip(self.shares, (source.validation_share, source.test_share), strict=True):
            if not slider.isSliderDown():
                slider.setMaximum(max(_LARGEST_SHARE, round(100 * share)))
                slider.setValue(round(100 * share))
        self._is_following = False
        shares = [] if source.method in ("flag", "file") else self.shares
        file = [self.file] if source.method == "file" else []
        self._only_show(self.method, *[self.column] * (source.method in self._columns), *file, *shares)

    def _add_share(self, name: str, least: int) -> Slider:
        slider, value = Slider(f"{name} share"), Label(f"{least}%", bold=True, align=RIGHT)
        slider.setRange(least, _LARGEST_SHARE)
        value.setFixedWidth(theme.current().pixels(34))
        slider.valueChanged.connect(lambda percent: value.setText(f"{percent}%"))
        slider.valueChanged.connect(lambda _: self._settle_share(slider))
        slider.sliderReleased.connect(lambda: self._settle_share(slider))
        self._add(name, slider, value)
        return slider

    def _settle_share(self, slider: Slider) -> None:
        """Only once the hand lets go, since every change splits the rows again."""
        if self._is_following or slider.isSliderDown():
            return
        share = slider.value() / 100
        if slider is self.shares[0]:
            self._change(lambda source: source.with_shares(share, source.test_share))
        else:
            self._change(lambda source: source.with_shares(source.validation_share, share))

    def _pick_method(self, method: Method) -> None:
        if method == "file":
            self.follow()
            self._choose_file()
        elif names := self._columns.get(method, [None]):
            self._change(lambda source: source.with_split(method, names[0]))
        else:
            self.follow()
            self._session.problem.emit(_NO_COLUMN[method])

    def _pick_column(self, name: str | None) -> None:
        self._change(lambda source: source.with_split(source.method, name))

    def _choose_file(self) -> None:
        if is_present(self._session, self.shown):
            self._session.requests.choose_validation.emit()


class SourceCard(_SetupCard):
    def __init__(self, session: Session) -> None:
        super().__init__("Source", session)
        look = theme.current()
        tip = "Choose the file's language if accented letters look wrong."
        self.sheet = self._add_picker("Sheet", "Sheet", self._read_again)
        self.header = self._add_picker("First row", "First row", lambda how: self._read_again(header=how))
        self.codes = self._add_picker("Encoding", "Encoding", lambda how: self._read_again(encoding=how), tip)
        self.words = self._add_words("About the data", look.muted)
        self.notes = self._add_words("Notes", look.text)

    def show_notes(self, notes: list[str]) -> None:
        self.notes.setText("\n".join(notes[:50]))
        self.notes.setVisible(bool(notes))

    def follow(self) -> None:
        source = self._session.experiment.source
        origin = source.table.origin if isinstance(source, TableSource) else None
        self.words.setText(f"{source.title}. {source.description}")
        if origin is None:
            self._only_show()
            return
        self.sheet.offer_names(origin.sheets, origin.sheet)
        self.header.offer(_HEADERS, origin.options.header)
        self.codes.offer(_ENCODINGS, origin.options.encoding)
        sheets = len(origin.sheets)
        self._only_show(self.header, *[self.sheet] * (sheets > 1), *[self.codes] * (sheets == 0))

    def _read_again(self, sheet: str | None = None, **answers: str | None) -> None:
        self.follow()  # it shows the new choice only once that has been read
        if is_present(self._session, self.shown):
            self._session.requests.read_again.emit(sheet, answers)


class Setup(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self._shown: Overview | None = None
        self.target, self.split, self.source = TargetCard(session), SplitCard(session), SourceCard(session)
        self.source.body.addStretch(1)
        self._cards = holding(column(self.target, self.split, (self.source, 1)))
        self.setWidget(self._cards)
        self.setFixedWidth(theme.current().pixels(250))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._cards.hide()
        editor_of(session).refused.connect(self._follow)

    def show_setup(self, overview: Overview, split: Split) -> None:
        if overview is not self._shown:
            self._shown = overview
            self.target.columns = overview.weighting_columns
            self.split.show_split(overview, split)
            self.source.show_notes(overview.notes)
            self._follow()
            self._cards.show()

    def _follow(self) -> None:
        for card in (self.target, self.split, self.source):
            card.shown = self._shown.source if self._shown else None
            card.follow()
