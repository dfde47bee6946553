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
            nest(box, item, stretch)
        else:
            box.addWidget(item, stretch)


def nest(box: QBoxLayout, layout: QLayout, stretch: int = 0, at: int = -1) -> None:
    """Use it in place of `addLayout`, after which PySide holds on to layout items that Qt may free.

    On Windows it then takes the next object at such an address for the item, and crashes.
    """
    box.insertLayout(at, layout, stretch)
    for inner in (layout, *layout.findChildren(QLayout)) if box.parentWidget() else ():
        for item in map(inner.itemAt, range(inner.count())):
            if item is not None and not isinstance(item, QLayout):
                shiboken6.invalidate(item)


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
    """In a row or a column. Use it in place of `replaceWidget`, for the reason that `nest` gives."""
    parent = old.parentWidget()
    assert parent is not None
    box = next(box for box in parent.findChildren(QBoxLayout) if box.indexOf(old) >= 0)
    box.insertWidget(at := box.indexOf(old), new, box.stretch(at))
    box.removeWidget(old)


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
