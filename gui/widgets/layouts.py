"""Rows, columns, and the plain widgets that hold them."""

from typing import TypeVar

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from gui.widgets import theme
from gui.widgets.theme import GAP

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a tuple gives a stretch; None is a spring
Margin = int | tuple[int, int, int, int]  # all round, or left, top, right and bottom


def row(*parts: Part, spacing: int = GAP, margin: Margin = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = GAP, margin: Margin = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(box: Box, parts: tuple[Part, ...], spacing: int, margin: Margin) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*(margin if isinstance(margin, tuple) else [margin] * 4))
    add_to(box, *parts)
    return box


def add_to(box: QBoxLayout, *parts: Part) -> None:
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)


def set_upright(box: QBoxLayout, is_upright: bool) -> None:
    """Turn it into a column, or else a row."""
    box.setDirection(QBoxLayout.Direction.TopToBottom if is_upright else QBoxLayout.Direction.LeftToRight)


def discard(*widgets: QWidget) -> None:
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


def holding(layout: QLayout, background: str = "") -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    if background:
        paint_background(widget, background)
    return widget


def replace_in_layout(old: QWidget, new: QWidget) -> None:
    """While the old item lives, Qt tells it, and not the widget's next one, that its size has changed."""
    parent = old.parentWidget()
    layout = parent.layout() if parent else None
    assert layout is not None
    if item := layout.replaceWidget(old, new):
        owner = QHBoxLayout()  # deleting the item itself leaves PySide 6.11 with a pointer to it
        owner.addItem(item)
        shiboken6.delete(owner)


def let_shrink(widget: QWidget, upright: bool = True) -> None:
    """It takes the width that it is given, whatever it holds, and unless told otherwise the height too."""
    policy = QSizePolicy.Policy
    widget.setSizePolicy(policy.Ignored, policy.Ignored if upright else policy.Preferred)


def paint_background(widget: QWidget, colour: str) -> None:
    palette = widget.palette()
    palette.setColor(QPalette.ColorRole.Window, QColor(colour))
    widget.setPalette(palette)
    widget.setAutoFillBackground(True)


def scrolling(name: str, layout: QLayout, colour: str = "") -> QScrollArea:
    """Contents that scroll up and down, on a card's colour unless another is given."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(holding(layout, colour or theme.current().card))
    area.setAccessibleName(name)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area
