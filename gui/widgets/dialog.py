from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gui.state.notices import Action
from gui.widgets.buttons import Button


class Dialog(QDialog):
    """It is deleted once it is closed."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def default_button(self, text: str, on_click: Action, tip: str = "") -> Button:
        """The one that Enter presses."""
        button = Button(text, on_click, tip, primary=True)
        button.setDefault(True)
        return button
