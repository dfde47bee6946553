from collections.abc import Callable
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLayout, QWidget

from engine.lessons import LECTURERS_LESSONS
from engine.lessons.course import Chapter, all_lessons, course, lecturers_chapters
from engine.lessons.lesson import Lesson
from gui.state import LessonRunner, Session, call_now_and_on, recent
from gui.state.lesson_runner import runner_of
from gui.views.view import LabJob, Needs, View
from gui.widgets import GAP, PADDING, Button, Label, Line, ProseButton, muted_label, prose, theme
from gui.widgets.layouts import column, discard, holding, replace_in_layout, row, scrolling

_WELCOME = "Is it true? Guess, then watch the experiment."
_PROMISE = "Each lesson takes a few minutes. Your own work is set aside, and comes back when you leave."


class LessonTile(ProseButton):
    """Once it is ticked, what was learned takes the place of the claim, which is usually false."""

    def __init__(self, number: str, lesson: Lesson, start: Callable[[], None]) -> None:
        look = theme.current()
        mark, words = Label("", "small", colour=look.accent, bold=True), prose("", "small", look.muted)
        heading = row(muted_label(number), (Line(lesson.title, bold=True), 1), mark, spacing=6)
        contents = column(heading, words, None, spacing=1, margin=(PADDING, 6, PADDING, 6))
        super().__init__(f"Lesson {number}: {lesson.title}", start, contents)
        self.lesson, self.mark, self.words = lesson, mark, words

    def follow(self, runner: LessonRunner) -> None:
        lesson, is_finished = self.lesson, self.lesson.title in runner.finished
        self.mark.setText("open" if runner.is_open(lesson) else "✓" * is_finished)
        self.words.setText(lesson.takeaway or lesson.question if is_finished else f"“{lesson.claim}”")
        self.setAccessibleDescription(self.words.text())


class LessonsView(View):
    """The course; or, as a lesson opens, its question, large enough for a class to vote on."""

    needs: Needs = "nothing"
    uses_timeline = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._runner, look = runner_of(session), theme.current()
        self._listed: tuple[Chapter, ...] = ()
        self._lecturers = QWidget()
        self._top = column(self._welcome(), self._lecturers, spacing=look.pixels(10))
        self._lecturers.hide()
        chapters = (self._chapter(number, chapter) for number, chapter in enumerate(course(), 1))
        margin = PADDING, 2, PADDING, 2
        contents = column(self._top, *chapters, None, spacing=look.pixels(10), margin=margin)
        self.course = scrolling("The course", contents, look.window)
        self.question: QWidget | None = None
        self._column = column(self.course)
        self.setLayout(self._column)
        call_now_and_on(self._follow, self._runner.turned)

    def event(self, event: QEvent) -> bool:
        """An author edits a file in another window, and comes back."""
        if event.type() in (QEvent.Type.Show, QEvent.Type.WindowActivate):
            self._list_lecturers()
        return super().event(event)

    def job(self) -> LabJob:
        return lambda lab: iter([True])

    def show_result(self, result: object) -> None:
        """There is nothing to compute."""

    def _welcome(self) -> QLayout:
        begin = self.begin = Button("Begin the course", self._go_on, primary=True)
        welcome, promise = prose(_WELCOME, "figure", bold=True), prose(_PROMISE, colour=theme.current().muted)
        add = Button("Add a folder…", self._add_folder, "List a folder of your own lessons with the course.")
        return row((column(welcome, promise, spacing=2), 1), add, begin)

    def _go_on(self) -> None:
        """With the first lesson that has no tick."""
        lessons = all_lessons()
        self._runner.start(min(lessons, key=lambda lesson: lesson.title in self._runner.finished))

    def _add_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "A folder of lessons", str(recent.last_folder())):
            LECTURERS_LESSONS.add(str(Path(name).resolve()))
            self._list_lecturers()

    def _remove(self, chapter: Chapter) -> None:
        paths = ((name, {Path(name), Path(name).parent}) for name in LECTURERS_LESSONS.read())
        LECTURERS_LESSONS.write([name for name, places in paths if places.isdisjoint(chapter.paths)])
        self._list_lecturers()

    def _list_lecturers(self) -> None:
        """They come first, since whoever has any has come for them."""
        if (chapters := lecturers_chapters()) == self._listed:
            return
        self._listed, before = chapters, self._lecturers
        parts = (self._chapter(number, each) for number, each in enumerate(chapters, len(course()) + 1))
        self._lecturers = holding(column(*parts, spacing=self._top.spacing()))
        replace_in_layout(before, self._lecturers)
        self._lecturers.setVisible(bool(chapters))
        discard(before)
        self._follow_tiles()

    def _chapter(self, number: int, chapter: Chapter) -> QLayout:
        is_built_in = number <= len(course())
        look, grid = theme.current(), QGridLayout()
        columns = 4 if look.scale == 1 else 3
        grid.setSpacing(6)
        for at in range(columns):
            grid.setColumnStretch(at, 1)
        for at, lesson in enumerate(chapter.lessons):
            start = partial(self._runner.start, lesson, 0, () if is_built_in else chapter.lessons)
            grid.addWidget(LessonTile(f"{number}.{at + 1}", lesson, start), *divmod(at, columns))
        title = Label(f"{number}  {shorten(chapter.title, 50, placeholder='…')}", "title", bold=True)
        heading = row(title, (Line(chapter.summary, colour=look.muted), 1), spacing=12)
        if not is_built_in:
            remove = Button("Remove from list", partial(self._remove, chapter), "The files stay.", small=True)
            remove.setAccessibleName(f"Remove {chapter.title} from the list")
            heading.addWidget(remove)
        problems = (prose(problem, "small", look.warning) for problem in chapter.problems)
        return column(heading, grid, *problems, spacing=5)

    def _follow_tiles(self) -> None:
        ticks = {lesson.title in self._runner.finished for lesson in all_lessons()}
        self.begin.setText("Go on with the course" if len(ticks) > 1 else "Begin the course")
        for tile in self.findChildren(LessonTile):
            tile.follow(self._runner)

    def _follow(self) -> None:
        runner = self._runner
        self._follow_tiles()
        if self.question is not None:
            discard(self.question)
        self.question = self._question(runner.lesson) if runner.lesson and runner.page == 0 else None
        self.course.setVisible(self.question is None)
        if self.question is not None:
            self._column.addWidget(self.question)

    def _question(self, lesson: Lesson) -> QWidget:
        claim = prose(f"“{lesson.claim}”", "figure", bold=True)
        font = claim.font()
        font.setPixelSize(round(1.4 * font.pixelSize()))
        claim.setFont(font)
        words = column(
            column(muted_label("THE CLAIM", bold=True), claim, spacing=4),
            prose(lesson.question, "figure"),
            column(*(self._choice(at, guess.text) for at, guess in enumerate(lesson.guesses))),
            spacing=3 * GAP,
        )
        centred = column(None, row(None, (holding(words), 8), None), None)
        return scrolling("The question", centred, theme.current().window)

    def _choice(self, at: int, text: str) -> ProseButton:
        look, letter = theme.current(), "ABCDE"[at]
        mark = Label(letter, "figure", colour=look.accent, bold=True)
        words = prose(text, "figure", bold=at == self._runner.guess)
        contents = row(mark, (words, 1), spacing=2 * GAP, margin=look.pixels(14))
        tile = ProseButton(f"Guess {letter}: {text}", partial(self._runner.choose, at), contents)
        tile.setShortcut(letter)
        return tile
