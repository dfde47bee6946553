"""What the tabs that run many fits share: their layout, and Stop and Resume."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QWidget

from engine.data.dataset import Dataset
from engine.display.options import Option
from gui.plots import Annotation, Mark, Part, Range
from gui.plots.legend import ScaleKey
from gui.state import Secret, Session
from gui.views.view import PagedView
from gui.widgets import Button, Curtain, Pages, column, leave_out, let_shrink, muted_label, row, theme

Value = TypeVar("Value")
_LARGE_TABLE = 250_000  # values


def with_preview(study: Callable[[bool], Iterator[Value]], go_on: bool, train: Dataset) -> Iterator[Value]:
    """On a large table the first fit takes a while, so what is known already is shown first, and with it Stop."""
    if go_on and train.columns.size > _LARGE_TABLE:
        yield from study(False)
    yield from study(go_on)


def current_marker(x: float, label: str, within: Range) -> list[Part]:
    """An upright line at a setting's value, if that lies on the axis."""
    muted = theme.current().muted
    marker = [Mark("", x, None, muted), Annotation(label, x, math.inf, muted)]
    return marker if within[0] <= x <= within[1] else []


class StudyView(PagedView):
    """Once stopped, it shows what is known and starts nothing, until Resume, other data, or another tab."""

    def __init__(self, session: Session, name: str, page_option: Option[str], key_name: str) -> None:
        super().__init__(session)
        self._stopped_on: object = None  # the source that was on show
        self._name, self._share = name, 1.0
        self._scale_kind: object = None
        self.pages = Pages(session, page_option, self.build_page, waits=True)
        self.key = ScaleKey(key_name)
        self.status = muted_label(name=f"{name} status")
        self.stop_button = Button("Stop", self._toggle, "Finished fits are kept.", small=True)
        self.stop_button.setFixedWidth(theme.current().pixels(72))
        self.note = muted_label(wrap=True, name=f"{name} note", align=Qt.AlignmentFlag.AlignVCenter)
        self.note.setContentsMargins(8, 0, 4, 0)
        self.show_share(1)

    def build_page(self, page: str) -> QWidget:
        raise NotImplementedError

    def secrets_of(self, page: str) -> Sequence[Secret]:
        """What it would give away."""
        raise NotImplementedError

    def lay_out(self, *tools: QWidget, last: Sequence[QWidget] = ()) -> None:
        self._pickers = [tool for tool in tools if isinstance(tool, QComboBox)]
        self.pages.show_page(self.pages.key)
        top = row(self.pages.switch, *tools, None, self.status, self.stop_button, *last, margin=(2, 0, 0, 0))
        curtain = Curtain(self.session, self.pages, self.secrets_of, self.note, self.key)
        self.setLayout(column(top, (curtain, 1), row((self.note, 1), self.key), spacing=5))
        leave_out(self.note)
        if theme.current().is_brief:
            let_shrink(self.key, upright=False)
            top.insertWidget(top.indexOf(self.status), self.key, 1000)

    @property
    def choices(self) -> list[str]:
        return [picker.currentText() for picker in self._pickers if not picker.isHidden()]

    @property
    def go_on(self) -> bool:
        if self._stopped_on != self.session.experiment.source:
            self._stopped_on = None
        return self._stopped_on is None

    def holds_scale(self, *kind: object) -> bool:
        """Scales hold still during a drag, for as long as they measure the same `kind` of thing."""
        earlier, self._scale_kind = self._scale_kind, kind
        return self.session.is_dragging and earlier == kind

    def show_share(self, share: float) -> None:
        self._share, is_stopped = share, not self.go_on
        text = "Resume" if is_stopped and share < 1 else "Stop"
        self.stop_button.setText(text)
        self.stop_button.setAccessibleName(f"{text} {self._name.lower()}")
        self.stop_button.setEnabled(share < 1)
        state = "Stopped at" if is_stopped else "Fitting…"
        self.status.setText("" if share == 1 else f"{state} {int(100 * share)}%")
        self.progressed.emit(1 if is_stopped else share)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stopped_on = None

    def _toggle(self) -> None:
        self._stopped_on = self.session.experiment.source if self.go_on else None
        self.show_share(self._share)
        self.session.changed.emit()
