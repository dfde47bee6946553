"""What a plot is called and what goes with it, declared once for the tab, enlarging, export and lessons."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QLabel, QWidget

from engine.common.arrays import Floats
from gui.widgets.details import is_on_offer

# A label on the tab, several that are read as one phrase, or a function that gives the words.
CaptionPart = QLabel | tuple[QLabel, ...] | Callable[[], str]


class PlottedLine(NamedTuple):
    """In the units of its axes."""

    label: str
    x_name: str
    x: Floats
    y_name: str
    y: Floats


@runtime_checkable
class DrawsLines(Protocol):
    def plotted_lines(self) -> Sequence[PlottedLine]: ...


class Figure(QObject):
    """A plot, diagram or table that can be enlarged and exported alone. It lives as long as its widget."""

    def __init__(self, widget: QWidget, *caption: CaptionPart, legend: QWidget | None = None) -> None:
        super().__init__(widget)
        self.widget, self.legend = widget, legend
        self._caption = caption

    @property
    def name(self) -> str:
        """Its title when it stands alone, and what lessons and `--plot` call it."""
        return self.widget.accessibleName()

    @property
    def caption(self) -> list[str]:
        """Phrase by phrase, as the tab now has it."""
        return [words for part in self._caption if (words := _words_of(part).strip())]

    @property
    def lines(self) -> Sequence[PlottedLine]:
        """Its data, for a table of curves."""
        return self.widget.plotted_lines() if isinstance(self.widget, DrawsLines) else ()


def _words_of(part: CaptionPart) -> str:
    if isinstance(part, tuple):
        return "  ".join(map(_words_of, part))
    if isinstance(part, QLabel):
        return "" if part.isHidden() else part.text()
    return part()


def figures_in(view: QWidget) -> list[Figure]:
    """Those in sight, row by row, and then those that presenting leaves out."""

    def place(figure: Figure) -> tuple[bool, int, int]:
        corner = figure.widget.mapTo(view, figure.widget.rect().topLeft())
        return not figure.widget.isVisibleTo(view), corner.y() // 100, corner.x()

    shown = (figure for figure in view.findChildren(Figure) if is_on_offer(figure.widget, view))
    return sorted(shown, key=place)


def figure_around(widget: QWidget | None) -> Figure | None:
    """The figure that a widget is, or is part of."""
    while widget is not None:
        if figure := widget.findChild(Figure, options=Qt.FindChildOption.FindDirectChildrenOnly):
            return figure
        widget = widget.parentWidget()
    return None
