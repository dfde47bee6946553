"""The window's documents: the one on show, and unsaved ones that were set aside for it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.display.options import CONTROLS
from engine.evidence.choosing.candidates import Ledger
from engine.experiment import Experiment
from engine.saving.document import Document
from gui.files.autosave import Autosaver
from gui.state import LessonRunner, SaveState, Session, Snapshot, Talk, recent, timer
from gui.state.provenance import can_be_had_again, is_only_copy
from gui.state.snapshot import Visit
from gui.state.talk import looks_same

_KEEP_AFTER_MS = 1_000


class Documents(QObject):
    title_changed = Signal(str)
    switched = Signal()

    def __init__(self, session: Session, lessons: LessonRunner, talk: Talk) -> None:
        super().__init__(session)
        self._session, self._lessons, self._notices = session, lessons, session.notices
        self._talk = talk
        self._strays: set[SaveState] = set()  # of views that a talk has left behind
        self._on_slide = SaveState()  # of the copy of work that was done on a slide
        self.autosaver = Autosaver(self)
        self.aside: dict[SaveState, Snapshot] = {}  # in memory too, so that a full disk loses none of it
        self._clock = timer(self, _KEEP_AFTER_MS, self._keep)
        session.left.connect(self._follow_other_data)
        lessons.leaving_page.connect(self._follow_lesson_page)
        for signal in (session.changed, session.note_changed, session.slides_changed):
            signal.connect(self._follow)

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
        state.agree_with(path, document)
        snapshot = Snapshot.of(document, state)
        # A talk opens on its first slide, unless its author left it on something that no slide shows.
        if any(looks_same(document.view, slide.view) for slide in document.slides):
            snapshot = replace(snapshot.showing(document.slides[0].view), visit=Visit(0, document.view))
        self.switch(snapshot)
        if before.save_state in self.aside:
            self._offer_way_back(before, f"Opened {path.name}. ")

    def start_afresh(self) -> None:
        before, document = self.current, Document(Experiment())
        self.switch(Snapshot.of(document, SaveState(document)))
        if before.save_state in self.aside:
            self._offer_way_back(before)

    def switch(self, snapshot: Snapshot) -> None:
        """Show another document. What was on show is set aside, unless all of it is saved."""
        self._lessons.leave()
        self._keep_work_on_slide()
        self._set_aside(self._session.snapshot())
        self._notices.clear("unsaved")
        self._session.load(snapshot)
        self.switched.emit()

    def take_back(self, state: SaveState) -> None:
        self._lessons.leave()
        if state in self.aside:
            self._strays.discard(state)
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
        for stray in self._strays & self.aside.keys():
            if not is_only_copy(self.aside[stray].view, saved.views):
                self.discard(stray)
        self.title_changed.emit(self.title)

    def keep_all(self) -> list[Snapshot]:
        """Bring every copy up to date now. Returns the work that has none."""
        self._lessons.leave()
        self._keep_work_on_slide()
        self.autosaver.discard(self._on_slide)
        return self.autosaver.keep_now([self.current, *self.aside.values()])

    def close(self) -> None:
        self._clock.stop()
        self.autosaver.finish()

    def _keep_work_on_slide(self) -> None:
        if self._session.snapshot().shows_only_copy:
            self._talk.keep_view()

    def _set_aside(self, snapshot: Snapshot) -> None:
        self.autosaver.keep(snapshot)
        if snapshot.is_modified:
            self.aside[snapshot.save_state] = snapshot.on_its_own()

    def _follow_other_data(self, left: Snapshot) -> None:
        """Settings and pins have gone along, so clicking through the thumbnails sets nothing aside."""
        if self.is_in_lesson:
            self.aside.pop(self._session.save_state, None)
            self._follow_lesson_page(left)
            return
        if left.save_state is self._session.save_state:
            self._follow_within_talk(left)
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

    def _follow_lesson_page(self, left: Snapshot) -> None:
        if self._lessons.is_users_own(left):
            self._set_aside(_without_lesson(left))
            self._offer_way_back(left)
        else:
            self.autosaver.discard(left.save_state)

    def _follow_within_talk(self, left: Snapshot) -> None:
        """The talk goes on, but work that no slide holds is set aside as a document of its own."""
        view, shown = left.view, self._session.snapshot()
        others = [*shown.views[view == shown.view :], *([shown.visit.waiting] if shown.visit else [])]
        for state in self._strays & self.aside.keys():
            kept = self.aside[state].view
            is_back = kept.experiment in (view.experiment, shown.experiment)  # by undo
            if is_back and not is_only_copy(kept, [view, *shown.views]):
                self.discard(state)
                self._notices.clear("unsaved")
        if is_only_copy(view, others, left.save_state.began_with):
            stray = _alone(left, SaveState())
            self._strays.add(stray.save_state)
            self._set_aside(stray)
            text = f"Your work on {stray.label} is on no slide. It waits under File ▸ Unsaved work."
            self._notices.say("unsaved", text, {"Add it as a slide": partial(self._add_as_slide, stray)})

    def _add_as_slide(self, stray: Snapshot) -> None:
        """It also stays aside until the talk is saved, since undo may take the slide away."""
        self._lessons.leave()
        self._talk.add(stray.view)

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
            return
        self.autosaver.keep(current := self.current)
        if self._lessons.is_users_own(page := self._session.snapshot()):
            self.autosaver.keep(_without_lesson(page))
        if current.shows_only_copy and current.hides_only_copy:  # a file has room for only one of them
            self.autosaver.keep(_alone(current, self._on_slide))
        else:
            self.autosaver.discard(self._on_slide)


def _alone(talk: Snapshot, state: SaveState) -> Snapshot:
    """What a talk has on show, as a document of its own."""
    return Snapshot(talk.experiment, ledger=talk.ledger, save_state=state).showing(talk.view)


def _without_lesson(page: Snapshot) -> Snapshot:
    options = {name: value for name, value in page.options.items() if name != CONTROLS.name}
    return replace(page, options=options, ledger=replace(page.ledger, lesson_seed=None))


def _holds_more(left: Snapshot, ledger: Ledger) -> bool:
    """Whether it has anything that neither went along with this ledger, nor can be had again."""
    pinned = [pin.experiment for pin in ledger.pins]
    is_safe = can_be_had_again(left.experiment.source, pinned, left.save_state.began_with)
    has_other_pins = any(ledger.find(pin) is None for pin in left.ledger.pins)
    return bool(left.file or left.note.strip() or has_other_pins or not is_safe)
