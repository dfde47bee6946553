"""The slides' place in the window. Nothing of it shows until there is a slide."""

from collections.abc import Callable

import shiboken6
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QWidget

from engine.common.wording import counted
from engine.display.options import TAB
from engine.lab import Lab
from gui.slides.clicker import Clicker
from gui.slides.preparer import Preparer
from gui.slides.thumbnails import SlideList
from gui.slides.title import SlideTitle
from gui.state import LessonRunner, Talk, timer
from gui.views.frame import WorkspaceFrame
from gui.widgets import Button, Label, Menus, column, holding, row, theme
from gui.widgets.keys import key_name, new_slide_keys
from gui.widgets.layouts import set_upright

_TOPIC = "slides"
_WIDE_ENOUGH = 1_340  # for the list to stand beside every tab; in a narrower window it lies below
_LONGEST_HOLD_MS = 300


class Deck(QObject):
    def __init__(
        self,
        frame: WorkspaceFrame,
        talk: Talk,
        lessons: LessonRunner,
        lab: Lab,
        menus: Menus,
        present: Callable[[], None],
    ) -> None:
        super().__init__(frame)
        self._frame, self._window, self._session = frame, frame.window, frame.session
        self._talk, self._lessons, self._present = talk, lessons, present
        self.list: SlideList | None = None
        self.title: SlideTitle | None = None
        self._dock = QDockWidget(self._window, features=QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self._dock.setTitleBarWidget(QWidget())
        self._dock.toggleViewAction().setVisible(False)
        self._dock.hide()
        self.preparer = Preparer(frame, talk, lab, self._dock.isVisible)
        self.clicker = Clicker(self._window, talk)
        self._hold = timer(self, _LONGEST_HOLD_MS, self._release)
        menus.add("change", "Add as slide", self.add, new_slide_keys(), repeats=False)
        self._update = menus.add("change", "Update this slide", talk.update_shown, "Ctrl+U")
        self.toggle = menus.add("show", "Show slides", self._follow, checked=True)
        self._window.installEventFilter(self)
        frame.rebuilt.connect(self._rebuild)
        frame.worker.busy_changed.connect(self._release_when_idle)
        self._session.slides_changed.connect(self._follow)
        self._session.loaded.connect(self._hold_screen)
        for signal in (self._session.slides_changed, self._session.experiment_changed):
            signal.connect(self._withdraw_undo)
        talk.added.connect(self._ask_for_title)
        talk.changes_dropped.connect(self._offer_undo)
        self.preparer.drawn.connect(self._dock.update)

    def add(self) -> None:
        """A lesson's view goes into the user's own talk, so the lesson ends."""
        self._window.setFocus()  # a title that is half typed counts
        view = self._session.view if self._lessons.lesson else None
        if view and self._session.option(TAB) != "lessons":  # which is refused
            self._lessons.leave()
        self._talk.add(view)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.list:
            self._place_list()
        return False

    def _rebuild(self) -> None:
        if self.list:
            shiboken6.delete(self._dock.widget())
        self.list = self.title = None  # the old workspace took the title along
        self._follow()

    def _follow(self) -> None:
        count, is_presenting = len(self._talk.slides), theme.current().is_presenting
        self._update.setEnabled(self._talk.place is not None)
        self.toggle.setEnabled(count > 0)
        if count and self.title is None:
            self.title = SlideTitle(self._talk, self._frame.workspace)
        if count and self.list is None and not is_presenting:
            self._build_list()
        if self.list:
            self._heading.setText(counted(count, "slide"))
        self._dock.setVisible(count > 0 and self.toggle.isChecked() and not is_presenting)
        self.preparer.plan()

    def _build_list(self) -> None:
        self.list, self._heading = SlideList(self._talk, self.preparer.thumbnail), Label(bold=True)
        self.list.closes_editor.connect(self._window.setFocus)
        tip = f"Keep the present view as a slide ({key_name(new_slide_keys()[0])})."
        add = Button("Add", self.add, tip, name="Add as slide", small=True)
        tip = "Full screen. Page Down and Page Up turn the slides."
        start = Button("Present", self._start, tip, name="Present the slides", small=True)
        self._buttons = row(add, start, spacing=4)
        top = column(self._heading, self._buttons, spacing=4, margin=6)
        self._box = column(top, (self.list, 1), spacing=0)
        self._dock.setWidget(holding(self._box, theme.current().card))
        self._place_list()

    def _place_list(self) -> None:
        assert self.list is not None
        is_beside = self._window.width() >= _WIDE_ENOUGH
        self.list.stand_upright(is_beside)
        set_upright(self._box, is_beside)
        set_upright(self._buttons, not is_beside)
        area = Qt.DockWidgetArea.RightDockWidgetArea if is_beside else Qt.DockWidgetArea.BottomDockWidgetArea
        if self._window.dockWidgetArea(self._dock) != area:
            self._window.addDockWidget(area, self._dock)
        least, most = self.list.minimumSize(), 2**24 - 1
        self._dock.setMaximumSize(*((least.width(), most) if is_beside else (most, least.height())))

    def _start(self) -> None:
        if self._talk.place is None:
            self._talk.show(0)
        QTimer.singleShot(0, self, self._present)  # presenting deletes the button

    def _ask_for_title(self, at: int) -> None:
        self.toggle.setChecked(True)
        self._follow()
        if self.list:
            self.list.rename(at, is_new=True)
        else:
            self._session.notices.say("opened", f"Added as slide {at + 1}.")

    def _offer_undo(self, place: int) -> None:
        if not theme.current().is_presenting:
            text = f"Slide {place + 1} is as it was, without your changes."
            self._session.notices.say(_TOPIC, text, {"Bring them back": self._session.undo})

    def _withdraw_undo(self) -> None:
        self._session.notices.clear(_TOPIC)

    def _hold_screen(self) -> None:
        """The new title must not be seen over the old plots, so the last picture stays until the first result."""
        if self._talk.slides and self._window.centralWidget():
            self._frame.workspace.setUpdatesEnabled(False)
            self._hold.start()

    def _release_when_idle(self) -> None:
        if self._hold.isActive() and not self._frame.worker.is_busy:
            self._hold.start(0)  # after the others who wait for this, such as the enlarged plot

    def _release(self) -> None:
        self._hold.setInterval(_LONGEST_HOLD_MS)
        self._frame.workspace.setUpdatesEnabled(True)
