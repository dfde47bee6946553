"""Buttons: plain, low, with a list to pick from, or with contents to unfold."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLayout,
    QPushButton,
    QToolButton,
    QWidget,
)

from gui.widgets import theme
from gui.widgets.labels import literal, set_tip
from gui.widgets.layouts import column, holding, row


class Button(QPushButton):
    """The mouse gives it no focus, so that the arrow keys and space stay with the timeline."""

    def __init__(
        self, text: str, on_click: Callable[[], object], tip: str = "", *, primary: bool = False
    ) -> None:
        super().__init__(literal(text))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("primary", primary)
        self.setAccessibleName(text)
        set_tip(self, tip)
        self.clicked.connect(lambda: on_click())


class Chip(Button):
    """A low button that the session turns on and off. A click only asks for that."""

    def __init__(self, text: str, on_click: Callable[[], object], tip: str = "") -> None:
        super().__init__(text, on_click, tip)
        look = theme.current()
        self.setFont(look.font("small"))
        self.setCheckable(True)
        self.setStyleSheet(f"QPushButton {{ padding: 0 {look.pixels(7)}px; }}")
        self.setFixedHeight(look.pixels(21))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def nextCheckState(self) -> None:
        pass


class Picker(QComboBox):
    """A drop-down of values. `picked` is only emitted for the user's own choice."""

    picked = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self._is_updating = False
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        self.offer(options or {}, None)
        self.currentIndexChanged.connect(self._report)

    def offer(self, options: Mapping[Any, str], chosen: Any) -> None:
        self._is_updating = True
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)
        self._is_updating = False

    def choose(self, value: Any) -> None:
        self.offer(self._options, value)

    def sizeHint(self) -> QSize:
        return super().sizeHint().boundedTo(QSize(theme.current().pixels(200), 100))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(70, 100))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a control must not change it

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        look, tip = theme.current(), QPointF(self.width() - 11, self.height() / 2 + 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(look.pen(look.muted if self.isEnabled() else look.border, 1.4))
            painter.drawPolyline([tip + QPointF(-3.5, -3.5), tip, tip + QPointF(3.5, -3.5)])

    def _report(self, index: int) -> None:
        if not self._is_updating and index >= 0:
            self.picked.emit(list(self._options)[index])


class Fold(QWidget):
    """Contents that stay out of sight until they are asked for."""

    def __init__(self, name: str, contents: QLayout, text: str = "More") -> None:
        super().__init__()
        self._text = text
        self.contents = holding(contents)
        self.button = QToolButton()
        self.button.setCheckable(True)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.setFont(theme.current().font("small"))
        self.button.setAccessibleName(name)
        self.button.toggled.connect(self._open)
        self.heading = row(self.button, None)
        self.setLayout(column(self.heading, self.contents, spacing=2))
        self._open(False)

    def _open(self, is_open: bool) -> None:
        self.button.setText(f"{'−' if is_open else '+'} {literal(self._text)}")
        self.contents.setVisible(is_open)
