"""The menu entries that belong to no feature."""

from functools import partial

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QWidget

from engine.display.options import TAB, THEME
from gui.app.about import show_about
from gui.state.session import Session
from gui.widgets.menus import Menus


def add_standard_entries(menus: Menus, session: Session, window: QWidget) -> None:
    undo = menus.add("history", "Undo", session.undo, QKeySequence.StandardKey.Undo)
    redo = menus.add("history", "Redo", session.redo, QKeySequence.StandardKey.Redo)

    def follow_history() -> None:
        undo.setEnabled(session.can_undo)
        redo.setEnabled(session.can_redo)

    session.experiment_changed.connect(follow_history)
    follow_history()
    menus.add("change", "Reset settings", session.reset, "Ctrl+R")
    for number, (key, title) in enumerate(TAB.labels.items(), 1):
        menus.add("tabs", title, partial(session.set_option, TAB, key), f"Ctrl+{number}")
    themes, group = menus.add_submenu("show", "Theme"), QActionGroup(menus)
    for key, text in THEME.labels.items():
        action = menus.make_action(text, partial(session.set_option, THEME, key))
        action.setCheckable(True)
        action.setChecked(key == THEME.default)
        themes.addAction(group.addAction(action))
    menus.add("quit", "Quit", window.close, "Ctrl+Q")
    menus.add("about", "About Ensemble Lab", partial(show_about, window))
