"""The menu bar, in sections that features add their entries to."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QMenuBar, QWidget

from gui.state.notices import Action
from gui.widgets.labels import literal

Keys = str | QKeySequence.StandardKey | Sequence[QKeySequence]
# Each menu's sections, from the top. A line parts one from the next.
_SECTIONS = {
    "File": ("open", "save", "export", "copy", "predict", "quit"),
    "Edit": ("history", "change"),
    "View": ("tabs", "focus", "hide", "present", "show"),
    "Help": ("keys", "about"),
}


class Menus(QObject):
    """Their actions belong to the window, so shortcuts work wherever the menu bar is."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self.bar = window, QMenuBar(window)
        self.menus: dict[str, QMenu] = {}
        self.actions: dict[str, QAction] = {}
        self._ends: dict[str, tuple[QMenu, QAction]] = {}  # each section's menu, and the line under it
        # The menus are not the bar's children: PySide ties whatever `findChildren` finds to the widget that
        # was searched, and would take them for deleted once the workspace round the bar is.
        for title, sections in _SECTIONS.items():
            menu = self.menus[title] = QMenu(f"&{title}", window)
            self.bar.addAction(menu.menuAction())
            self._ends |= {section: (menu, menu.addSeparator()) for section in sections}

    def add(
        self,
        section: str,
        text: str,
        act: Action,
        keys: Keys = (),
        checked: bool | None = None,
        repeats: bool = True,
    ) -> QAction:
        """It has a tick if `checked` is given. Unless it `repeats`, a key that is held down counts once."""
        action = self.make_action(text, act, checked)
        action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
        action.setAutoRepeat(repeats)
        menu, end = self._ends[section]
        menu.insertAction(end, action)
        self._window.addAction(action)
        return action

    def add_submenu(self, section: str, title: str) -> QMenu:
        menu, end = self._ends[section]
        menu.insertMenu(end, submenu := QMenu(title, self._window))
        return submenu

    def make_action(self, text: str, act: Action, checked: bool | None = None) -> QAction:
        action = self.actions[text] = QAction(literal(text), self, checkable=checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: self._run(act))
        return action

    def _run(self, act: Action) -> None:
        if isinstance(self._window.focusWidget(), QLineEdit):
            self._window.setFocus()  # a title or a number counts even without Enter
        act()
