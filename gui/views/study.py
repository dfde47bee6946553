"""What the tabs that run many fits share: pages, choices that are kept in options, and Stop and Resume."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from gui.state.session import Session
from gui.views.view import Needs, View
from gui.widgets import theme
from gui.widgets.basic import Button, Card, Label, Line, column, row, set_tip

Value = TypeVar("Value")
MODEL_TITLES = {kind.key: kind.title for kind in (AdaBoost, GradientBoosting, RandomForest)}
_LARGE_TABLE = 250_000  # values


def with_preview(study: Callable[[bool], Iterator[Value]], go_on: bool, train: Dataset) -> Iterator[Value]:
    """On a large table the first fit takes a while, so what is known already is shown first, and with it Stop."""
    if go_on and train.columns.size > _LARGE_TABLE:
        yield from study(False)
    yield from study(go_on)


class CaptionedCard(Card):
    """A card with a line of small text under its title. It takes the width that it is given."""

    def __init__(self, title: str = " ", colour: str = "") -> None:
        super().__init__(title, colour)
        self.caption = Line("", "small", colour=theme.current().muted)
        self.body.addWidget(self.caption)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def say(self, text: str) -> None:
        self.caption.setText(text)
        set_tip(self.caption, text)


class StudyView(View):
    """Once stopped, it shows what is known and starts nothing, until Resume, other data, or another tab."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        look = theme.current()
        self._stopped_on: object = None  # the source that was on show
        self._name, self._share = name, 1.0
        self.pages = QStackedWidget()
        self.status = Label("", "small", colour=look.muted)
        self.status.setAccessibleName(f"{name} status")
        self.stop_button = Button("Stop", self._toggle, "Finished fits are kept.")
        self.stop_button.setFont(look.font("small"))
        self.stop_button.setFixedWidth(look.pixels(72))
        self.note = Label("", "small", colour=look.muted, wrap=True)
        self.note.setAccessibleName(f"{name} note")
        self.note.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.note.setContentsMargins(8, 0, 4, 0)
        self.show_share(1)

    def lay_out(self, *tools: QWidget, key: QWidget) -> None:
        top = row(*tools, None, self.status, self.stop_button)
        top.setContentsMargins(2, 0, 0, 0)
        self.setLayout(column(top, (self.pages, 1), row((self.note, 1), key), spacing=5))

    @property
    def needs(self) -> Needs:
        return "validation"

    @property
    def go_on(self) -> bool:
        if self._stopped_on != self.session.experiment.source:
            self._stopped_on = None
        return self._stopped_on is None

    def show_share(self, share: float) -> None:
        self._share, is_stopped = share, not self.go_on
        text = "Resume" if is_stopped and share < 1 else "Stop"
        self.stop_button.setText(text)
        self.stop_button.setAccessibleName(f"{text} {self._name.lower()}")
        self.stop_button.setEnabled(share < 1)
        self.status.setText(
            "" if share == 1 else f"{'Stopped at' if is_stopped else 'Fitting…'} {int(100 * share)}%"
        )
        self.progressed.emit(1 if is_stopped else share)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stopped_on = None

    def _toggle(self) -> None:
        self._stopped_on = self.session.experiment.source if self.go_on else None
        self.show_share(self._share)
        self.session.changed.emit()
