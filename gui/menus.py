"""The menus. Their actions belong to the window, so shortcuts work wherever the menu bar is."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenuBar

from gui.about import show_about
from gui.opening import recent
from gui.views import TABS
from gui.widgets import literal

if TYPE_CHECKING:
    from gui.window import MainWindow

Shortcut = str | QKeySequence.StandardKey
_THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class Menus(QObject):
    """Other parts of the window add their own entries with `add`."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, session, keys = window, window.session, QKeySequence.StandardKey
        self.bar = QMenuBar(window)
        self.menus = {name: self.bar.addMenu(f"&{name}") for name in ("File", "Edit", "View", "Help")}
        self.actions: dict[str, QAction] = {}
        self._add_files()
        self.add("Edit", "Undo", session.undo, keys.Undo)
        self.add("Edit", "Redo", session.redo, keys.Redo)
        self.add("Edit", "Paste table", window.opener.paste, keys.Paste)
        self.add("Edit", "Reset settings", session.reset, "Ctrl+R")
        for number, (key, (title, _)) in enumerate(TABS.items(), 1):
            self.add("View", title, partial(session.set_option, "tab", key), f"Ctrl+{number}")
        self._add_themes()
        self.menus["File"].addSeparator()
        self.add("File", "Quit", window.close, "Ctrl+Q")
        self.add("Help", "About Ensemble Lab", partial(show_about, window))
        session.experiment_changed.connect(self._follow)
        self._follow()

    def add(self, menu: str, text: str, act: Callable[[], object], shortcut: Shortcut = "") -> QAction:
        action = self.actions[text] = self.menus[menu].addAction(literal(text))
        action.triggered.connect(lambda: act())
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        self._window.addAction(action)
        return action

    def _add_files(self) -> None:
        opener, saver = self._window.opener, self._window.saver
        self.add("File", "Open…", opener.choose_file, QKeySequence.StandardKey.Open)
        self.recent = self.menus["File"].addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._list_recent()
        self.menus["File"].addSeparator()
        self.add("File", "Save validation predictions…", saver.choose_for_validation)
        self.add("File", "Predict a new file…", saver.choose_for_new_file)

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
        self.menus["View"].addSeparator()
        group = QActionGroup(self)
        for key, text in _THEMES.items():
            action = self.add("View", text, partial(self._window.session.set_option, "theme", key))
            action.setCheckable(True)
            action.setChecked(key == "system")
            group.addAction(action)

    def _follow(self) -> None:
        self.actions["Undo"].setEnabled(self._window.session.can_undo)
        self.actions["Redo"].setEnabled(self._window.session.can_redo)
