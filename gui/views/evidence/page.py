"""What the tab's pages share."""

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from engine.common.errors import InputError
from engine.evidence.choosing.board import Board
from engine.evidence.choosing.candidates import live_candidates
from engine.evidence.choosing.threshold import THRESHOLD
from gui.controls.slider import Slider
from gui.state.session import Session
from gui.views.view import View
from gui.widgets import theme
from gui.widgets.buttons import Picker
from gui.widgets.card import Card
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import row

CHOSEN = "evidence_candidate"
_STEPS = 100


class Page(View):
    """Its job may also yield a float, the share that is done. `tools` stands beside the pages' buttons."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tools = QWidget()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def may_act_on(board: Board, session: Session) -> bool:
    """Whether the board is for the session's experiment and round. If it is not, the user is told."""
    shown = [row.candidate for row in board.rows if row.is_live]
    live = live_candidates(session.experiment, session.position)
    if board.experiment == session.experiment and all(any(map(model.is_same_fit, shown)) for model in live):
        return True
    session.problem.emit("Nothing was done: these results are from before the last change.")
    return False


def card_of(title: str, *widgets: QWidget) -> Card:
    """A card that takes the room it is given. The first widget stretches."""
    card = Card(title)
    for at, widget in enumerate(widgets):
        card.body.addWidget(widget, int(at == 0))
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return card


def note(text: str = "") -> Label:
    return Label(text, "small", colour=theme.current().muted, wrap=True)


class CandidatePicker(Picker):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name)
        self._session = session
        self.picked.connect(self._report_choice)

    def follow(self, board: Board) -> None:
        rows = sorted(board.rows, key=lambda own: own.entry.title)
        chosen = board.row(self._session.option(CHOSEN, ""))
        self.offer({own.entry.key: own.entry.title for own in rows}, chosen.entry.key)

    def _report_choice(self, key: str) -> None:
        self._session.set_option(CHOSEN, key)


class ThresholdControl(QWidget):
    """A slider and a field that are bound to an option."""

    def __init__(self, session: Session, option: str, name: str) -> None:
        super().__init__()
        self._session, self._option, look = session, option, theme.current()
        self.slider, self.field = Slider(name), QLineEdit()
        self.slider.setRange(0, _STEPS)
        self.slider.setMaximumWidth(look.pixels(150))
        self.field.setAccessibleName(f"{name} value")
        self.field.setProperty("inline", True)
        self.field.setFont(look.font(bold=True))
        self.field.setFixedWidth(look.pixels(52))
        set_tip(self.slider, THRESHOLD.help)
        self.setLayout(row(Label("Threshold", colour=look.muted), self.slider, self.field, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._follow()
        self.slider.valueChanged.connect(self._slide)
        self.field.editingFinished.connect(self._read)
        session.option_changed.connect(self._follow)

    @property
    def value(self) -> float:
        value = self._session.option(self._option, None)
        return float(value) if type(value) in (int, float) and 0 <= value <= 1 else 0.5

    def set_value(self, value: float) -> None:
        self._session.set_option(self._option, min(max(float(value), 0.0), 1.0))

    def _slide(self, step: int) -> None:
        if step != round(self.value * _STEPS):
            self.set_value(step / _STEPS)

    def _read(self) -> None:
        try:
            if self.field.text() != THRESHOLD.show(self.value):
                self.set_value(THRESHOLD.parse(self.field.text()) or 0.0)
        except InputError as error:
            self._session.problem.emit(str(error))
        self._follow()

    def _follow(self) -> None:
        self.slider.setValue(round(self.value * _STEPS))
        self.field.setText(THRESHOLD.show(self.value))
