"""Which lesson is open and on which page, and the user's own work while it is set aside."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine.common.user_state import StoredList
from engine.data.editing import unedited
from engine.data.simulated import Simulated
from engine.data.source import Source
from engine.display.options import CONTROLS, PRESENT_DETAILS, TAB
from engine.evidence.choosing.candidates import Ledger, Opening
from engine.lab import Lab
from gui.state.provenance import is_built_in, is_same_data
from gui.state.session import Session
from gui.state.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.lessons.lesson import Lesson, Step
    from gui.state.narrator import Narrator

_FINISHED = StoredList("finished-lessons")  # by title, so that lessons can be renumbered and files moved


class LessonRunner(QObject):
    """A lesson's pages are the guess (0), its steps, the answer, and something to try."""

    turned = Signal()  # to another page or lesson, or out of the lesson
    leaving_page = Signal(object)  # a snapshot of the page, as the user has left it

    def __init__(self, session: Session, lab: Lab) -> None:
        super().__init__(session)
        self.session, self._lab = session, lab
        self.lesson: Lesson | None = None
        self.page = 0
        self.guess: int | None = None
        self.finished: set[str] = set(_FINISHED.read())
        self._set_aside: Snapshot | None = None
        self._given: Source | None = None  # the data that the page on show began with
        self._chapter: Sequence[Lesson] = ()  # of a lecturer's lessons, if the open one is among them

    @cached_property
    def narrator(self) -> "Narrator":
        from gui.state.narrator import Narrator  # here, since the lessons would slow every launch

        narrator = Narrator(self.session, self._lab)
        narrator.tuned.connect(self._show_tuned)
        return narrator

    def users_work(self) -> Snapshot | None:
        """The user's work while a lesson has the window, with any of their test sets that they have opened since."""
        if self._set_aside is None:
            return None
        looks = dict.fromkeys((*self._set_aside.ledger.openings, *self._lasting_looks().openings))
        return replace(self._set_aside, ledger=replace(self._set_aside.ledger, openings=tuple(looks)))

    def is_users_own(self, page: Snapshot) -> bool:
        """Whether a page holds a note, or points on other data. Playing with its own data lasts for that page."""
        if self._given is None:
            return False
        source = page.experiment.source
        return bool(page.note.strip()) or not (is_built_in(source) or is_same_data(source, self._given))

    @property
    def step(self) -> "Step | None":
        """The step whose experiment is on show. The last one stays for the pages after it."""
        if self.lesson is None or self.page == 0:
            return None
        return self.lesson.steps[min(self.page, len(self.lesson.steps)) - 1]

    @property
    def last_page(self) -> int:
        return len(self.lesson.steps) + 2 if self.lesson else 0

    def start(self, lesson: "Lesson", page: int = 0, chapter: Sequence["Lesson"] = ()) -> None:
        self._chapter = chapter
        self._set_aside = self._set_aside or self.session.snapshot()
        self.session.ledger = self._lasting_looks()
        self.lesson, self.guess = lesson.beside(self._set_aside.experiment), None
        self.show_page(page)

    def leave(self) -> None:
        if work := self.users_work():
            self.lesson = self._set_aside = None
            self._load(work, None)
            self.turned.emit()

    def choose(self, guess: int) -> None:
        self.guess = guess
        self.show_page(1)

    def turn(self, by: int) -> bool:
        """A page on (+1) or back (−1), and on through the course. False if no lesson is open."""
        if self.lesson is None:
            return False
        if 0 <= self.page + by <= self.last_page:
            self.show_page(self.page + by)
        elif neighbour := self.neighbour(by):
            self.start(neighbour, 0 if by > 0 else len(neighbour.steps) + 2, self._chapter)
        elif by > 0:
            self.leave()
        return True

    def neighbour(self, by: int) -> "Lesson | None":
        """The next or the previous lesson of the course, or of a lecturer's chapter. A lone file has none."""
        from engine.lessons.course import all_lessons  # likewise

        lessons = self._chapter or all_lessons()
        for at, lesson in enumerate(lessons):
            if self.is_open(lesson) and 0 <= at + by < len(lessons):
                return lessons[at + by]
        return None

    def is_open(self, lesson: "Lesson") -> bool:
        return self.lesson is not None and self.lesson.guesses is lesson.guesses  # whatever its seed

    def show_page(self, page: int) -> None:
        assert self.lesson is not None
        self.page = page
        step = self.step
        setup = (step or self.lesson.steps[0]).setup
        # The answer speaks of the experiment as the lesson set it up, so no control stands beside it.
        controls = step.controls if step and page != self.last_page - 1 else ()
        options = {**(setup.options if step else {TAB.name: "lessons"}), CONTROLS.name: list(controls)}
        options[PRESENT_DETAILS.name] = self.session.option(PRESENT_DETAILS)  # the lecturer's choice lasts
        if page > len(self.lesson.steps) and self.lesson.title not in self.finished:
            self.finished.add(self.lesson.title)
            _FINISHED.add(self.lesson.title)
        ledger = replace(self._lasting_looks(), lesson_seed=self.lesson.seed)
        blank = Snapshot(setup.experiment, ledger=ledger)
        self._load(blank.showing(replace(setup, options=options)), step)
        self.turned.emit()

    def _show_tuned(self, step: "Step") -> None:
        assert self.lesson is not None
        self.lesson = self.lesson.with_step(min(self.page, len(self.lesson.steps)) - 1, step)
        self.show_page(self.page)

    def _load(self, snapshot: Snapshot, step: "Step | None") -> None:
        self.narrator.follow(None)
        if self._given is not None:
            self.leaving_page.emit(self.session.snapshot())
        self._given = snapshot.experiment.source if self.lesson else None
        self.session.ledger = snapshot.ledger  # or loading would carry the lesson's looks over
        self.session.load(snapshot)
        self.narrator.follow(step)

    def _lasting_looks(self) -> Ledger:
        """Every look at a test set, but for those at cases that were only drawn for the lesson."""
        looks = self.session.ledger.openings
        return Ledger(openings=tuple(look for look in looks if not self._is_lessons(look)))

    def _is_lessons(self, look: Opening) -> bool:
        if self.lesson is None or self._set_aside is None or look in self._set_aside.ledger.openings:
            return False
        seen = look.candidate.experiment
        is_apart = seen.seed == self.lesson.seed != self._set_aside.experiment.seed
        return is_apart and isinstance(unedited(seen.source), Simulated)


def runner_of(session: Session) -> LessonRunner:
    runner = session.findChild(LessonRunner)
    assert runner is not None
    return runner
