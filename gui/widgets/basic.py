"""Small themed widgets that every view uses. All of them show text as it is, never as HTML."""

import html
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.widgets import theme
from gui.widgets.theme import GAP, PADDING, RADIUS, TextSize

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a tuple gives a stretch; None is a spring


def row(*parts: Part, spacing: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(box: Box, parts: tuple[Part, ...], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def set_tip(widget: QWidget, text: str) -> None:
    if text and text == widget.accessibleDescription():
        return
    widget.setToolTip(f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else "")
    widget.setAccessibleDescription(text)


def literal(text: str) -> str:
    """Text for a button, tab or menu entry, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


def paint_background(widget: QWidget, colour: str) -> None:
    palette = widget.palette()
    palette.setColor(QPalette.ColorRole.Window, QColor(colour))
    widget.setPalette(palette)
    widget.setAutoFillBackground(True)


def scrolling(name: str, layout: QLayout, colour: str = "") -> QScrollArea:
    """Contents that scroll up and down, on a card's colour unless another is given."""
    contents, area = holding(layout), QScrollArea()
    paint_background(contents, colour or theme.current().card)
    area.setWidget(contents)
    area.setWidgetResizable(True)
    area.setAccessibleName(name)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class Label(QLabel):
    def __init__(
        self,
        text: str = "",
        size: TextSize = "body",
        *,
        colour: str = "",
        bold: bool = False,
        wrap: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(theme.current().font(size, bold))
        self.setWordWrap(wrap)
        if colour:
            self.set_colour(colour)

    def set_colour(self, colour: str) -> None:
        palette = self.palette()
        for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
            palette.setColor(group, QPalette.ColorRole.WindowText, QColor(colour))
        self.setPalette(palette)


class Line(Label):
    """One line that takes the width it is given, and ends in "…" if it must. New text moves nothing round it."""

    def __init__(
        self, text: str = "", size: TextSize = "body", *, colour: str = "", bold: bool = False
    ) -> None:
        super().__init__(text, size, colour=colour, bold=bold)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def shortened(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), self.shortened())


class Card(QWidget):
    """A rounded panel with a title. Add its contents to `body`, and small controls to `heading`."""

    def __init__(self, title: str = "", colour: str = "") -> None:
        super().__init__()
        self.title = Line(title, "title", colour=colour, bold=True)
        self.heading = row((self.title, 1))
        self.body = column(self.heading, spacing=4, margin=PADDING)
        self.setLayout(self.body)
        self.setAccessibleName(title)
        if not title:
            self.title.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with QPainter(self) as painter:
            if self.rect().adjusted(3, 3, -3, -3).contains(event.rect()):
                painter.fillRect(event.rect(), QColor(look.card))  # the usual case, and much the quicker
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.border))
            painter.setBrush(QColor(look.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)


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
