"""The panel that a tab is made of."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.widgets import theme
from gui.widgets.figure import CaptionPart, Figure
from gui.widgets.labels import Line, muted_label, muted_line, set_tip
from gui.widgets.layouts import Margin, Part, add_to, column, let_shrink, row
from gui.widgets.theme import PADDING, RADIUS


class Card(QWidget):
    """A rounded panel with a title. Small controls go in its `heading`."""

    def __init__(self, title: str = "", colour: str = "", margin: Margin = PADDING, name: str = "") -> None:
        super().__init__()
        self.title = Line(title, "title", colour=colour, bold=True)
        self.heading = row((self.title, 1))
        is_brief = theme.current().is_brief  # the plots then get all the room
        self.body = column(
            self.heading, spacing=0 if is_brief else 4, margin=(6, 3, 3, 3) if is_brief else margin
        )
        self.setLayout(self.body)
        self.setAccessibleName(name or title)
        if not title:
            self.title.hide()

    def add(self, *parts: Part) -> None:
        add_to(self.body, *parts)

    def add_figure(
        self, plot: QWidget, stretch: int, *caption: CaptionPart, legend: QWidget | None = None
    ) -> Figure:
        """Add a plot to the body and declare it. Its caption begins with the card's title."""
        self.add((plot, stretch))
        return Figure(plot, self.title, *caption, legend=legend)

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


class CaptionedCard(Card):
    """A card with small text under its title, on one line unless it `wraps`. It takes the room that it is given."""

    def __init__(self, title: str = " ", colour: str = "", name: str = "", wraps: bool = False) -> None:
        super().__init__(title, colour, name=name)
        self.caption = muted_label(wrap=True) if wraps else muted_line()
        self.add(self.caption)
        let_shrink(self)

    def say(self, text: str, hint: str = "") -> None:
        """A caption on one line may be cut short, so its tip has it too."""
        self.caption.say(text, hint)
        set_tip(self.caption, self.caption.text())

    def set_title(self, title: str) -> None:
        self.title.setText(title)
        self.setAccessibleName(title)
