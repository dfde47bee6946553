"""Full screen with large type, and the keys that a lecturer needs."""

from functools import partial

import shiboken6
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QDialog, QMenu, QWidget

from gui.controls.control_chooser import MAIN_SLIDERS, ControlChooser
from gui.presenting.enlarger import Enlarger
from gui.presenting.shortcuts import ShortcutList, shortcuts_of
from gui.state import LessonRunner
from gui.views.frame import WorkspaceFrame
from gui.widgets import Button, Label, Menus, column, figures_in, row

_ROOM = QSize(1180, 640)  # what every tab needs at a scale of 1


def type_scale_for(screen: QSize) -> float:
    """The largest type with which every tab still fits."""
    return max(1.0, round(min(screen.width() / _ROOM.width(), screen.height() / _ROOM.height()), 2))


class Presenter(QObject):
    menu_opening = Signal(QMenu, object)  # a figure's right-click menu, and the figure
    enlarger: Enlarger  # of the present workspace

    def __init__(self, frame: WorkspaceFrame, menus: Menus, lessons: LessonRunner) -> None:
        super().__init__(frame)
        self._frame, self._window, self._session, self._menus = frame, frame.window, frame.session, menus
        self._lessons, self.is_presenting = lessons, False
        self._state_before = Qt.WindowState.WindowNoState
        self._size_before = QSize()
        self._enlarged = ""  # the name of the enlarged figure, which outlasts a rebuild
        self._add_actions()
        frame.rebuilt.connect(self._join_workspace)
        frame.worker.busy_changed.connect(self._enlarge_again)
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
        self._frame.type_scale = type_scale_for(window.screen().size()) if is_on else 1.0
        self._frame.rebuild()
        window.setWindowState(Qt.WindowState.WindowFullScreen if is_on else self._state_before)
        if not is_on and self._state_before == Qt.WindowState.WindowNoState:
            if layout := window.layout():
                layout.activate()  # the larger type's minimum size would hold the window open
            window.resize(self._size_before)

    def turn(self, direction: int) -> None:
        """A clicker's key: a lesson's next step, or else the timeline's."""
        timeline = self._frame.workspace.timeline
        if self._lessons.turn(direction):
            self.enlarger.put_back()
        elif timeline.isEnabled():
            timeline.step(direction)

    def _add_actions(self) -> None:
        menus = self._menus
        self._present = menus.add("present", "Present", lambda: self.set_presenting(not self.is_presenting))
        # A clicker's start button sends either of the first two.
        self._present.setShortcuts([QKeySequence(key) for key in ("F5", "Shift+F5", "F11")])
        self._present.setCheckable(True)
        self._present.setAutoRepeat(False)
        self._turns = [
            menus.add("present", "Next step", partial(self.turn, 1), "PgDown"),
            menus.add("present", "Previous step", partial(self.turn, -1), "PgUp"),
        ]
        menus.add("present", "Enlarge the next plot", lambda: self.enlarger.enlarge_next(), "Ctrl+L")
        self._leave = menus.add("present", "Put back, or stop presenting", self._go_back, "Esc")
        menus.add("show", "Choose controls…", self._choose_controls)
        menus.add("keys", "Keyboard shortcuts", self._list_shortcuts, "?")

    def _join_workspace(self) -> None:
        workspace = self._frame.workspace
        self.enlarger = Enlarger(workspace.stack, self._session)
        self.enlarger.menu_opening.connect(self.menu_opening)
        self.enlarger.changed.connect(self._follow_enlarger)
        if self.is_presenting:
            workspace.panel.width_needed.connect(workspace.fit_side)
            workspace.panel.set_usual(MAIN_SLIDERS)
        self._leave.setEnabled(self.is_presenting)

    def _follow_enlarger(self) -> None:
        figure = self.enlarger.figure
        self._enlarged = figure.name if figure else ""
        self._leave.setEnabled(self.is_presenting or figure is not None)

    def _enlarge_again(self, is_busy: bool) -> None:
        """Only with its result does a rebuilt tab know which figures it shows."""
        if is_busy or not self._enlarged or self.enlarger.figure or self._window.centralWidget() is None:
            return
        name, self._enlarged = self._enlarged, ""
        for figure in figures_in(self._frame.workspace.view):
            if figure.name == name:
                self.enlarger.enlarge(figure)

    def _go_back(self) -> None:
        if self.enlarger.figure:
            self.enlarger.put_back()
        else:
            self.set_presenting(False)

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A long table needs the page keys itself, but in a lecture the clicker comes first."""
        for action in filter(shiboken6.isValid, self._turns):  # focus also moves as a window is destroyed
            action.setEnabled(self.is_presenting or not isinstance(focused, QAbstractItemView))

    def _choose_controls(self) -> None:
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Controls to show")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        note = Label("With every box ticked, presenting shows the five main sliders.", "small")
        done = Button("Done", dialog.close, primary=True)
        done.setDefault(True)
        dialog.setLayout(column(ControlChooser(self._session), row(note, None, done), margin=16))
        dialog.open()

    def _list_shortcuts(self) -> None:
        shortcuts = shortcuts_of(self._menus.menus, self._frame.workspace.timeline.shortcuts)
        ShortcutList(self._window, shortcuts).open()
