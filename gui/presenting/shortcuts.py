"""The list of shortcuts, read from the menus and the timeline themselves."""

import re
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QMenu, QWidget

from gui.widgets import Button, Dialog, Label, column, muted_label, paint_background, row, theme
from gui.widgets.keys import is_mac, key_name

Shortcuts = dict[str, dict[str, str]]  # heading: what is done: its keys


def shortcuts_of(menus: Mapping[str, QMenu], timeline_keys: dict[str, str]) -> Shortcuts:
    listed: Shortcuts = {}
    for title, menu in menus.items():
        for action in menu.actions():
            keys = [key_name(key) for key in action.shortcuts()]
            keys[1:] = [key for key in keys[1:] if _is_worth_listing(key)]
            if keys:
                text = action.text().replace("&&", "&").rstrip("…")
                listed.setdefault(title, {})[text] = "  or  ".join(keys)
    return listed | {"Timeline": timeline_keys, "With the focus": _focus_keys()}


def _is_worth_listing(second_key: str) -> bool:
    """Function keys are, except on a Mac, where they belong to the system. The rest are exotic."""
    return not is_mac() and bool(re.fullmatch(r"F(\d|1[0-2])", second_key))


def _focus_keys() -> dict[str, str]:
    """Qt's own keys, and those that act on whatever has the focus."""
    keys = {
        "Next control or plot": key_name("Tab"),
        "Move the slider": f"{key_name('Left')}  or  {key_name('Right')}",
        "Enlarge the plot": key_name("Return"),
    }
    return keys if is_mac() else keys | {"The plot's menu": "Menu"}  # a Mac has no such key


class ShortcutList(Dialog):
    def __init__(self, parent: QWidget, shortcuts: Shortcuts) -> None:
        super().__init__(parent, "Keyboard shortcuts")
        look = theme.current()
        self.setAccessibleName("Keyboard shortcuts")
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
