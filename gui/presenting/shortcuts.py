"""The list of shortcuts, read from the menus and the timeline themselves."""

import re
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QLayout, QMenu, QWidget

from gui.widgets import Button, Label, column, muted_label, paint_background, row, theme

Shortcuts = dict[str, dict[str, str]]  # heading: what is done: its keys

# Qt's own keys, and those that act on whatever has the focus.
_FOCUS_KEYS = {
    "Next control or plot": "Tab",
    "Move the slider": "Left  or  Right",
    "Enlarge the plot": "Enter",
    "The plot's menu": "Menu",
}


def shortcuts_of(menus: Mapping[str, QMenu], timeline_keys: dict[str, str]) -> Shortcuts:
    listed: Shortcuts = {}
    for title, menu in menus.items():
        for action in menu.actions():
            keys = [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()]
            keys[1:] = [key for key in keys[1:] if re.fullmatch(r"F(\d|1[0-2])", key)]  # the rest are exotic
            if keys:
                text = action.text().replace("&&", "&").rstrip("…")
                listed.setdefault(title, {})[text] = "  or  ".join(keys)
    return listed | {"Timeline": timeline_keys, "With the focus": _FOCUS_KEYS}


class ShortcutList(QDialog):
    def __init__(self, parent: QWidget, shortcuts: Shortcuts) -> None:
        super().__init__(parent)
        look = theme.current()
        self.setWindowTitle("Keyboard shortcuts")
        self.setAccessibleName("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        paint_background(self, look.card)
        columns: list[Shortcuts] = [{}, {}, {}]
        for title, keys in shortcuts.items():
            min(columns, key=lambda listed: sum(len(part) + 2 for part in listed.values()))[title] = keys
        lists = row(*(column(_grid(listed), None) for listed in columns), spacing=look.pixels(36))
        self.setLayout(column(lists, row(None, Button("Close", self.close)), margin=look.pixels(20)))


def _grid(shortcuts: Shortcuts) -> QLayout:
    look, grid = theme.current(), QGridLayout()
    grid.setHorizontalSpacing(look.pixels(16))
    grid.setVerticalSpacing(look.pixels(4))
    for title, keys in shortcuts.items():
        heading = muted_label(title.upper(), bold=True)
        heading.setContentsMargins(0, look.pixels(14) * bool(grid.count()), 0, 0)
        grid.addWidget(heading, grid.rowCount(), 0)
        for text, key in keys.items():
            at = grid.rowCount()
            grid.addWidget(Label(text), at, 0)
            grid.addWidget(Label(key, colour=look.accent, bold=True), at, 1, Qt.AlignmentFlag.AlignRight)
    return grid
