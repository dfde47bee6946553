"""Labels and tips. They show text as it is, never as HTML."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QWidget,
)

from gui.widgets import theme
from gui.widgets.theme import TextSize


def set_tip(widget: QWidget, text: str) -> None:
    if text and text == widget.accessibleDescription():
        return
    widget.setToolTip(f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else "")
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
    ) -> None:
        super().__init__()
        self._hint = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(theme.current().font(size, bold))
        self.setWordWrap(wrap)
        if colour:
            self.set_colour(colour)

    def say(self, text: str, hint: str = "") -> None:
        """The hint tells what to do with the pointer, so an export leaves it out."""
        self._hint = hint
        self.setText(f"{text} {hint}".strip())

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
