"""Full screen with large type, and the keys that a lecturer needs."""

from functools import partial

import shiboken6
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QApplication, QMenu, QWidget

from engine.display.options import ENLARGED, FOCUS, PRESENT_DETAILS
from gui.controls.control_chooser import ControlChooser
from gui.presenting.enlarger import Enlarger
from gui.presenting.shortcuts import ShortcutList, shortcuts_of
from gui.presenting.teaching_keys import TeachingKeys
from gui.state import LessonRunner, Talk, focused_models
from gui.views.frame import WorkspaceFrame, type_scale_for
from gui.widgets import Dialog, Label, Menus, column, row
from gui.widgets.keys import presenting_keys


class Presenter(QObject):
    menu_opening = Signal(QMenu, object)  # a figure's right-click menu, and the figure
    enlarger: Enlarger  # of the present workspace

    def __init__(self, frame: WorkspaceFrame, menus: Menus, lessons: LessonRunner, talk: Talk) -> None:
        super().__init__(frame)
        self._frame, self._window, self._session, self._menus = frame, frame.window, frame.session, menus
        self._lessons, self._talk, self.is_presenting = lessons, talk, False
        self._state_before = Qt.WindowState.WindowNoState
        self._size_before = QSize()
        TeachingKeys(frame.session, menus)
        self._add_actions()
        frame.rebuilt.connect(self._join_workspace)
        frame.session.changed.connect(self._follow)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def set_presenting(self, is_on: bool) -> None:
        window = self._window
        if is_on == self.is_presenting:
            return
        self.is_presenting = is_on
        self._present.setChecked(is_on)
        if is_on:
            self._state_before, self._size_before = window.windowState(), window.size()
            self._session.notices.clear_news()  # what was opened, saved or exported is nothing to the class
        self._frame.type_scale = type_scale_for(window.screen().size()) if is_on else None
        self._frame.rebuild()
        if layout := window.layout():
            layout.activate()  # or the minimum size from before would hold the window open
        window.setWindowState(Qt.WindowState.WindowFullScreen if is_on else self._state_before)
        if not is_on and self._state_before == Qt.WindowState.WindowNoState:
            window.resize(self._size_before)

    def turn(self, direction: int) -> None:
        """A clicker's key: a lesson's next step, the next slide, or else the timeline's step."""
        timeline = self._frame.workspace.timeline
        if not (self._lessons.turn(direction) or self._talk.turn(direction)) and timeline.isEnabled():
            timeline.step(direction)

    def _add_actions(self) -> None:
        menus = self._menus
        self._present = menus.add(
            "present", "Present", self._toggle, presenting_keys(), checked=False, repeats=False
        )
        self._turns = [
            menus.add("present", "Next step", partial(self.turn, 1), "PgDown"),
            menus.add("present", "Previous step", partial(self.turn, -1), "PgUp"),
        ]
        menus.add("present", "Enlarge the next plot", lambda: self.enlarger.enlarge_next(), "Ctrl+L")
        toggle = partial(self._session.toggle, PRESENT_DETAILS)
        self._details = menus.add("present", "Show details when presenting", toggle, "M", checked=False)
        self._leave = menus.add("present", "Put back, or stop presenting", self._go_back, "Esc")
        menus.add("show", "Choose controls…", self._choose_controls)
        menus.add("keys", "Keyboard shortcuts", self._list_shortcuts, "?")

    def _join_workspace(self) -> None:
        workspace = self._frame.workspace
        self.enlarger = Enlarger(workspace.stack, self._session, self._frame.worker)
        self.enlarger.menu_opening.connect(self.menu_opening)
        self._follow()

    def _follow(self) -> None:
        session = self._session
        is_narrowed = session.option(ENLARGED) or focused_models(session)
        self._leave.setEnabled(self.is_presenting or bool(is_narrowed))
        self._details.setEnabled(self.is_presenting)
        self._details.setChecked(session.option(PRESENT_DETAILS))

    def _toggle(self) -> None:
        self.set_presenting(not self.is_presenting)

    def _go_back(self) -> None:
        if self._session.option(ENLARGED):
            self.enlarger.put_back()
        elif focused_models(self._session):
            self._session.set_option(FOCUS, [])
        else:
            self.set_presenting(False)

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A long table needs the page keys itself, but in a lecture the clicker comes first."""
        for action in filter(shiboken6.isValid, self._turns):  # focus also moves as a window is destroyed
            action.setEnabled(self.is_presenting or not isinstance(focused, QAbstractItemView))

    def _choose_controls(self) -> None:
        dialog = Dialog(self._window, "Controls to show")
        note = Label("With every box ticked, presenting shows the five main sliders.", "small")
        done = dialog.default_button("Done", dialog.close)
        dialog.setLayout(column(ControlChooser(self._session), row(note, None, done), margin=16))
        dialog.open()

    def _list_shortcuts(self) -> None:
        shortcuts = shortcuts_of(self._menus.menus, self._frame.workspace.timeline.shortcuts)
        ShortcutList(self._window, shortcuts).open()
