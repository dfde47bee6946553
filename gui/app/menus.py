"""The menus. Their actions belong to the window, so shortcuts work wherever the menu bar is."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from gui.app.about import show_about
from gui.files import recent
from gui.views import TABS
from gui.widgets.basic import literal

if TYPE_CHECKING:
    from gui.app.window import MainWindow

Shortcut = str | QKeySequence.StandardKey
# Each menu's sections, from the top. A line parts one from the next.
_SECTIONS = {
    "File": ("open", "save", "export", "copy", "predict", "quit"),
    "Edit": ("history", "change"),
    "View": ("tabs", "present", "show"),
    "Help": ("keys", "about"),
}
_THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class Menus(QObject):
    """Other parts of the window add their own entries to a section."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, session, keys = window, window.session, QKeySequence.StandardKey
        self.bar = QMenuBar(window)
        self.menus: dict[str, QMenu] = {}
        self.actions: dict[str, QAction] = {}
        self._ends: dict[str, tuple[QMenu, QAction]] = {}  # each section's menu, and the line under it
        self._add_menus()
        self._add_files()
        self.add("history", "Undo", session.undo, keys.Undo)
        self.add("history", "Redo", session.redo, keys.Redo)
        self.add("change", "Paste table", window.opener.paste, keys.Paste)
        self.add("change", "Reset settings", session.reset, "Ctrl+R")
        for number, (key, (title, _)) in enumerate(TABS.items(), 1):
            self.add("tabs", title, partial(session.set_option, "tab", key), f"Ctrl+{number}")
        self._add_themes()
        self.add("quit", "Quit", window.close, "Ctrl+Q")
        self.add("about", "About Ensemble Lab", partial(show_about, window))
        session.experiment_changed.connect(self._follow)
        self._follow()

    def add(self, section: str, text: str, act: Callable[[], object], shortcut: Shortcut = "") -> QAction:
        action = self._action(text, act)
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        menu, end = self._ends[section]
        menu.insertAction(end, action)
        self._window.addAction(action)
        return action

    def add_submenu(self, section: str, title: str) -> QMenu:
        menu, end = self._ends[section]
        menu.insertMenu(end, submenu := QMenu(title, self._window))
        return submenu

    def _action(self, text: str, act: Callable[[], object]) -> QAction:
        action = self.actions[text] = QAction(literal(text), self)
        action.triggered.connect(lambda: act())
        return action

    def _add_menus(self) -> None:
        """They are not the bar's children: PySide ties whatever `findChildren` finds to the widget that was
        searched, and would take them for deleted once the workspace round the bar is."""
        for title, sections in _SECTIONS.items():
            menu = self.menus[title] = QMenu(f"&{title}", self._window)
            self.bar.addAction(menu.menuAction())
            self._ends |= {section: (menu, menu.addSeparator()) for section in sections}

    def _add_files(self) -> None:
        opener, saver = self._window.opener, self._window.saver
        self.add("open", "Open…", opener.choose_file, QKeySequence.StandardKey.Open)
        self.recent = self.add_submenu("open", "Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._list_recent()
        self.add("predict", "Save validation predictions…", saver.choose_for_validation)
        self.add("predict", "Predict a new file…", saver.choose_for_new_file)

    def _list_recent(self) -> None:
        """Only names show, since the window may be projected; a folder is added to tell two apart."""
        paths = recent.recent_files()
        names = [path.name for path in paths]
        self.recent.clear()
        for path in paths:
            text = path.name if names.count(path.name) == 1 else f"{path.name} ({path.parent.name})"
            self.recent.addAction(literal(text), partial(self._window.opener.open_path, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear this list", recent.forget_all).setEnabled(bool(paths))

    def _add_themes(self) -> None:
        menu, group = self.add_submenu("show", "Theme"), QActionGroup(self)
        for key, text in _THEMES.items():
            action = self._action(text, partial(self._window.session.set_option, "theme", key))
            action.setCheckable(True)
            action.setChecked(key == "system")
            menu.addAction(group.addAction(action))

    def _follow(self) -> None:
        self.actions["Undo"].setEnabled(self._window.session.can_undo)
        self.actions["Redo"].setEnabled(self._window.session.can_redo)
