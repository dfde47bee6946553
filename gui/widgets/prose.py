"""Running text, and buttons that hold it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLayout, QSizePolicy

from gui.widgets.buttons import Button
from gui.widgets.labels import Label
from gui.widgets.theme import TextSize


def prose(text: str = "", size: TextSize = "body", colour: str = "", *, bold: bool = False) -> Label:
    """Wrapped text that can never widen its column, however long a word is."""
    label = Label(text, size, colour=colour, bold=bold, wrap=True)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    label.setSizePolicy(policy)
    return label


class ProseButton(Button):
    """A button that holds wrapped labels."""

    def __init__(self, name: str, on_click: Callable[[], object], contents: QLayout) -> None:
        super().__init__("", on_click)
        self._contents = contents
        self.setAccessibleName(name)
        self.setLayout(contents)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._contents.sizeHint()
