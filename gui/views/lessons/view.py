from functools import partial

from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from engine.lessons.course import Chapter, course
from engine.lessons.lesson import Lesson
from gui.state.lesson_runner import runner_of
from gui.state.session import Session
from gui.views.view import LabJob, Needs, View
from gui.widgets import GAP, PADDING, Button, Label, Line, ProseButton, muted_label, prose, theme
from gui.widgets.layouts import column, holding, row, scrolling

_WELCOME = "Is it true? Guess, then watch the experiment."
_PROMISE = "Each lesson takes a few minutes. Your own work is set aside, and comes back when you leave."


class LessonsView(View):
    """The course; or, as a lesson opens, its question, large enough for a class to vote on."""

    needs: Needs = "nothing"
    uses_timeline = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._runner, look = runner_of(session), theme.current()
        self._marks: list[tuple[Lesson, Label]] = []
        chapters = (self._chapter(number, chapter) for number, chapter in enumerate(course(), 1))
        margin = PADDING, 2, PADDING, 2
        contents = column(self._welcome(), *chapters, None, spacing=look.pixels(10), margin=margin)
        self.course = scrolling("The course", contents, look.window)
        self.question: QWidget | None = None
        self._column = column(self.course)
        self.setLayout(self._column)
        self._runner.turned.connect(self._follow)
        self._follow()

    def job(self) -> LabJob:
        return lambda lab: iter([True])

    def show_result(self, result: object) -> None:
        """There is nothing to compute."""

    def _welcome(self) -> QLayout:
        begin = Button("Begin the course", partial(self._runner.start, course()[0].lessons[0]), primary=True)
        welcome, promise = prose(_WELCOME, "figure", bold=True), prose(_PROMISE, colour=theme.current().muted)
        return row((column(welcome, promise, spacing=2), 1), begin)

    def _chapter(self, number: int, chapter: Chapter) -> QLayout:
        look, grid = theme.current(), QGridLayout()
        columns = 4 if look.scale == 1 else 3
        grid.setSpacing(6)
        for at in range(columns):
            grid.setColumnStretch(at, 1)
        for at, lesson in enumerate(chapter.lessons):
            grid.addWidget(self._tile(f"{number}.{at + 1}", lesson), *divmod(at, columns))
        title = Label(f"{number}  {chapter.title}", "title", bold=True)
        return column(row(title, (Line(chapter.summary, colour=look.muted), 1), spacing=12), grid, spacing=5)

    def _tile(self, number: str, lesson: Lesson) -> ProseButton:
        look = theme.current()
        mark = Label("", "small", colour=look.accent, bold=True)
        self._marks.append((lesson, mark))
        heading = row(muted_label(number), (Line(lesson.title, bold=True), 1), mark, spacing=6)
        claim = prose(f"“{lesson.claim}”", "small", look.muted)
        contents = column(heading, claim, None, spacing=1, margin=(PADDING, 6, PADDING, 6))
        tile = ProseButton(f"Lesson {number}: {lesson.title}", partial(self._runner.start, lesson), contents)
        tile.setAccessibleDescription(lesson.claim)
        return tile

    def _follow(self) -> None:
        runner = self._runner
        for lesson, mark in self._marks:
            mark.setText("open" if runner.is_open(lesson) else "✓" * (lesson.title in runner.finished))
        if self.question is not None:
            self.question.hide()
            self.question.deleteLater()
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
