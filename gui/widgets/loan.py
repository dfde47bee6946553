"""Showing a widget somewhere else for a while."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from gui.widgets.layouts import discard, replace_in_layout

_UNLIMITED = 2**24 - 1  # Qt's largest widget


class Loan:
    """A stand-in keeps the widget's place in its layout, and in the order of the Tab key."""

    def __init__(self, widget: QWidget, to: QBoxLayout) -> None:
        self.widget, self.stand_in = widget, QWidget()
        self.stand_in.setSizePolicy(widget.sizePolicy())
        self.stand_in.setMinimumSize(widget.minimumSize())
        self.stand_in.setMaximumSize(widget.maximumSize())
        _replace(widget, self.stand_in)
        widget.setMaximumSize(_UNLIMITED, _UNLIMITED)
        to.addWidget(widget, 1)
        widget.show()

    def end(self) -> None:
        self.widget.setMinimumSize(self.stand_in.minimumSize())
        self.widget.setMaximumSize(self.stand_in.maximumSize())
        _replace(self.stand_in, self.widget)
        discard(self.stand_in)


def _replace(old: QWidget, new: QWidget) -> None:
    replace_in_layout(old, new)
    new.setVisible(not old.isHidden())
    policies = {widget: widget.focusPolicy() for widget in (old, new)}
    for widget in policies:
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Qt only orders what can take the focus
    QWidget.setTabOrder(old, new)
    for widget, policy in policies.items():
        widget.setFocusPolicy(policy)
