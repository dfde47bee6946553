"""Typing or pasting a handful of pairs, to boost them by hand."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.common.errors import InputError
from engine.common.wording import listed
from engine.data.by_hand import example_name
from engine.data.drawing import Drawing
from engine.data.pairs import read_pairs, write_pairs
from engine.display import options
from gui.state import Session
from gui.widgets import GAP, Button, Dialog, Label, Picker, column, key_name, muted_label, prose, row, theme

_BOOST_KEYS = "Ctrl+Return"
_TASKS = {None: "Guess what y is", "regression": "y is a number", "classification": "y is a class"}


class PairsDialog(Dialog):
    """It starts from the points on show, if they are a handful, so that one can be corrected."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Type pairs")
        self._session, look = session, theme.current()
        self._pairs: Drawing | None = None
        self.text = QPlainTextEdit(write_pairs(session.experiment.source), tabChangesFocus=True)
        self.text.setAccessibleName("Pairs")
        self.text.setPlaceholderText("1, 6\n2, 10\n3, 22")
        self.text.selectAll()
        self.task = Picker("What y is", _TASKS, small=True)
        self.reading = prose("", "small", name="How the pairs are read")
        self.reading.setMinimumHeight(2 * self.reading.fontMetrics().height())
        self.boost = self.default_button("Boost by hand", self._boost, key_name(_BOOST_KEYS))
        QShortcut(QKeySequence(_BOOST_KEYS), self, self._boost)
        heading = Label("Your own worked example", "title", bold=True)
        hint = muted_label("One pair on each line: x, then y. You can paste two columns.")
        buttons = row(self.task, None, Button("Cancel", self.reject), self.boost)
        self.setLayout(column(heading, hint, (self.text, 1), self.reading, buttons, margin=2 * GAP))
        self.resize(look.pixels(420), look.pixels(400))
        self.text.textChanged.connect(self._read)
        self.task.picked.connect(self._read)
        self._read()
        if self._pairs and self._pairs.task != session.experiment.source.task:
            self.task.choose(session.experiment.source.task)
            self._read()

    def _read(self) -> None:
        text, look = self.text.toPlainText(), theme.current()
        try:
            self._pairs = read_pairs(text, self.task.chosen)
        except InputError as error:
            self._pairs, reading = None, str(error)
        else:
            schema = self._pairs.schema
            kind = f"has the classes {listed(schema.class_names)}" if schema.classes else "is a number"
            reading = f"{len(self._pairs)} pairs, in which {schema.target} {kind}."
        self.reading.setText(reading)
        self.reading.set_colour(look.warning if text and not self._pairs else look.muted)
        self.boost.setEnabled(self._pairs is not None)

    def _boost(self) -> None:
        if (pairs := self._pairs) is None:
            return
        session = self._session
        is_correction = example_name(session.experiment.source) == pairs.name
        session.set_source(pairs)
        session.set_option(options.TAB, "rounds")
        if not is_correction:
            session.set_option(options.ROUNDS_MODEL, options.ROUNDS_MODEL.default)
            session.set_option(options.ROUNDS_PAGE, "case" if pairs.class_count else "arithmetic")
            session.open_rounds()
        self.accept()
