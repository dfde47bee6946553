"""Presenting shows less rather than smaller. What a page leaves out stays live, and can be brought back."""

from PySide6.QtWidgets import QWidget

from gui.widgets import theme
from gui.widgets.layouts import column, replace_in_layout


class Detail(QWidget):
    """A hidden holder, in the place of its widget. So the page may go on showing and hiding that as usual."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__()
        self.hide()
        self.setSizePolicy(widget.sizePolicy())
        replace_in_layout(widget, self)
        self.setLayout(column(widget))


def leave_out(*widgets: QWidget) -> None:
    """When presenting without details. They must be laid out already."""
    for widget in widgets if theme.current().is_brief else ():
        Detail(widget)


def is_on_offer(widget: QWidget, within: QWidget | None = None) -> bool:
    """Whether it is on show, or only left out."""
    part: QWidget | None = widget
    while part is not None and part is not within:
        if part.isHidden() and not isinstance(part, Detail):
            return False
        part = part.parentWidget()
    return True
