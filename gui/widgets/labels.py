"""Labels and tips. They show text as it is, never as HTML."""

import html
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QLineEdit, QSizePolicy, QWidget

from gui.widgets import theme
from gui.widgets.theme import TextSize

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE, TOP = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignTop


def literal_tip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def set_tip(widget: QWidget, text: str) -> None:
    if not text or text != widget.accessibleDescription():
        widget.setToolTip(literal_tip(text))
        widget.setAccessibleDescription(text)


def literal(text: str) -> str:
    """Text for a button, tab or menu entry, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(
        self,
        text: str = "",
        size: TextSize = "body",
        *,
        colour: str = "",
        bold: bool = False,
        wrap: bool = False,
        name: str = "",
        align: Qt.AlignmentFlag = LEFT,
    ) -> None:
        super().__init__(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText, text=text, alignment=align)
        self._hint = ""
        self.setFont(theme.current().font(size, bold))
        self.setAccessibleName(name)
        if colour:
            self.set_colour(colour)

    def say(self, text: str, hint: str = "") -> None:
        """The hint tells what to do with the pointer, so an export leaves it out."""
        self._hint = hint
        self.setText(f"{text} {hint}".strip())

    def show_text(self, text: str) -> None:
        """With none, it is hidden."""
        self.setText(text)
        self.setVisible(bool(text))

    def drop_hint(self) -> None:
        if self._hint:
            self.setText(self.text().removesuffix(self._hint).rstrip(" ·"))

    def set_colour(self, colour: str) -> None:
        palette = self.palette()
        for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
            palette.setColor(group, QPalette.ColorRole.WindowText, QColor(colour))
        self.setPalette(palette)


class Line(Label):
    """One line that takes the width it is given, and ends in "…" if it must. New text moves nothing round it."""

    def __init__(self, text: str = "", size: TextSize = "body", **look: Any) -> None:
        super().__init__(text, size, **look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def shortened(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), self.shortened())


def muted_label(text: str = "", **look: Any) -> Label:
    return Label(text, "small", colour=theme.current().muted, **look)


def muted_line(text: str = "", **look: Any) -> Line:
    return Line(text, "small", colour=theme.current().muted, **look)


def prose(text: str = "", size: TextSize = "body", colour: str = "", **look: Any) -> Label:
    """Wrapped text that can never widen its column, however long a word is."""
    label = Label(text, size, colour=colour, wrap=True, **look)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    label.setSizePolicy(policy)
    return label


class ValueField(QLineEdit):
    """A value that reads as a label, and can be typed over."""

    def __init__(
        self, name: str, width: int, size: TextSize = "body", align: Qt.AlignmentFlag = LEFT
    ) -> None:
        super().__init__(alignment=align)
        self.setProperty("inline", True)
        self.setAccessibleName(f"{name} value")
        self.setFont(theme.current().font(size, bold=size == "body"))
        self.setFixedWidth(theme.current().pixels(width))
