"""The window's documents: the one on show, and unsaved ones that were set aside for it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from engine.evidence.choosing.candidates import Ledger
from engine.saving.document import Document
from gui.files.autosave import Autosaver
from gui.state import LessonRunner, SaveState, Session, Snapshot, is_built_in, is_read_from_file, recent

_KEEP_AFTER_MS = 1_000


class Documents(QObject):
    title_changed = Signal(str)
    switched = Signal()

    def __init__(self, session: Session, lessons: LessonRunner) -> None:
        super().__init__(session)
        self._session, self._lessons, self._notices = session, lessons, session.notices
        self.autosaver = Autosaver(self)
        self.aside: dict[SaveState, Snapshot] = {}  # in memory too, so that a full disk loses none of it
        self._clock = QTimer(self, singleShot=True, interval=_KEEP_AFTER_MS)
        self._clock.timeout.connect(self._keep)
        session.left.connect(self._follow_other_data)
        session.changed.connect(self._follow)
        session.note_changed.connect(self._follow)

    @property
    def is_in_lesson(self) -> bool:
        return self._lessons.users_work() is not None

    @property
    def current(self) -> Snapshot:
        """The user's own, even while a lesson is on show."""
        return self._lessons.users_work() or self._session.snapshot()

    @property
    def title(self) -> str:
        shown = self._session.snapshot()
        state = " (modified)" if shown.file else " (not saved)"
        name = shown.label + state * (shown.is_modified and not self.is_in_lesson)
        return f"{name} – Ensemble Lab".replace("[*]", "[*][*]")

    def show(self, path: Path, document: Document, is_modified: bool = False) -> None:
        """Show a file that has been read, and perhaps changed since by the command line's flags."""
        recent.remember(path := path.absolute())
        before, state = self.current, SaveState(None if is_modified else document, path)
        state.agree_with(path)
        self.switch(Snapshot.of(document, state))
        if before.save_state in self.aside:
            self._offer_way_back(before, f"Opened {path.name}. ")

    def switch(self, snapshot: Snapshot) -> None:
        """Show another document. What was on show is set aside, unless all of it is saved."""
        self._lessons.leave()
        self._set_aside(self._session.snapshot())
        self._notices.clear("unsaved")
        self._session.load(snapshot)
        self.switched.emit()

    def take_back(self, state: SaveState) -> None:
        self._lessons.leave()
        if state in self.aside:
            self.switch(self.aside.pop(state))

    def discard(self, state: SaveState) -> None:
        if self.aside.pop(state, None):
            self.autosaver.discard(state)

    def record_save(self, saved: Snapshot, path: Path) -> None:
        state = saved.save_state
        state.saved, state.file = saved.on_its_own(), path
        latest = self.current if self.current.save_state is state else self.aside.get(state, saved)
        self.autosaver.keep(latest)
        if not latest.is_modified:
            self.aside.pop(state, None)
        self.title_changed.emit(self.title)

    def keep_all(self) -> list[Snapshot]:
        """Bring every copy up to date now. Returns the work that has none."""
        return self.autosaver.keep_now([self.current, *self.aside.values()])

    def close(self) -> None:
        self._clock.stop()
        self.autosaver.finish()

    def _set_aside(self, snapshot: Snapshot) -> None:
        self.autosaver.keep(snapshot)
        if snapshot.is_modified:
            self.aside[snapshot.save_state] = snapshot.on_its_own()

    def _follow_other_data(self, left: Snapshot) -> None:
        """Settings and pins have gone along, so clicking through the thumbnails sets nothing aside."""
        if self.is_in_lesson:
            return
        self.aside.pop(self._session.save_state, None)  # undo has come back to it
        self._notices.clear("unsaved")
        if left.is_modified and _holds_more(left, self._session.ledger):
            self._set_aside(left)
            self._offer_way_back(left)
        else:
            self.autosaver.keep(self.current)  # first, so that what went along is never without a copy
            self.autosaver.discard(left.save_state)
        self.switched.emit()

    def _offer_way_back(self, left: Snapshot, preface: str = "") -> None:
        text = f"{preface}Your work on {left.label} waits under File ▸ Unsaved work."
        self._notices.say("unsaved", text, {"Go back to it": partial(self.take_back, left.save_state)})

    def _follow(self) -> None:
        self.title_changed.emit(self.title)
        if not self._clock.isActive():
            self._clock.start()

    def _keep(self) -> None:
        if self._session.is_dragging or self.autosaver.is_busy:
            self._clock.start()
        else:
            self.autosaver.keep(self.current)


def _holds_more(left: Snapshot, ledger: Ledger) -> bool:
    """Whether it has anything that neither went along with this ledger, nor can be had again."""
    source = left.experiment.source
    is_recoverable = (
        is_built_in(source)
        or (is_read_from_file(source) and source == left.save_state.began_with)
        or any(pin.experiment.source == source for pin in ledger.pins)
    )
    has_other_pins = any(ledger.find(pin) is None for pin in left.ledger.pins)
    return bool(left.file or left.note.strip() or has_other_pins or not is_recoverable)
