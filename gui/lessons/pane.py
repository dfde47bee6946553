"""The lesson's words, in the side column above the controls that it names."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.lessons.lesson import Lesson, StepSetup
from engine.lessons.narration import Narration
from gui.lessons.band import LessonBand
from gui.lessons.spotlight import Spotlight
from gui.state import LessonRunner, Session, Worker, timer
from gui.views.workspace import Workspace
from gui.widgets import GAP, PADDING, PANEL_WIDTH, RADIUS, Button, TextSize, muted_label, prose, theme
from gui.widgets.layouts import column, discard, holding, row, scrolling

_WIDTH, _STALE_MS, _CONTROLS_SHARE = 300, 250, 0.42
_INVITATION = (
    "Guess first: a wrong guess is the one that you will remember.\n\n"
    "Click a guess, or press its letter. Page Down and Page Up turn the pages."
)


class LessonPane(QWidget):
    def __init__(self, runner: LessonRunner, workspace: Workspace, worker: Worker) -> None:
        super().__init__()
        look, self._runner, self._narrator = theme.current(), runner, runner.narrator
        self.workspace, self._worker = workspace, worker
        self.spotlight, self._trail = Spotlight(self.workspace), _Trail()
        self.band, self.place = LessonBand(runner, workspace), muted_label(bold=True)
        self.title = prose("", "title", look.accent, bold=True)
        self.lead, self.heading = (prose("", _text_size(), bold=True) for _ in range(2))
        self.words, self.more = (prose("", _text_size()) for _ in range(2))
        self.finding, self.lost = _Finding(), prose("", "small", look.muted)
        self.back = Button("Back", partial(runner.turn, -1), "Page Up", name="Previous lesson page")
        self.next = Button(
            "Next", partial(runner.turn, 1), "Page Down", name="Next lesson page", primary=True
        )
        tip = "Put the experiment back as this step set it up."
        self.reset = Button("Reset", self._reset, tip, name="Reset this step")
        tip = "Go back to your own work, as you left it."
        leave = Button("Leave", runner.leave, tip, name="Leave the lesson", small=True)
        self._paragraphs = self.lead, self.words, self.heading, self.more
        texts = column(self.title, *self._paragraphs, self.finding, self.lost, None, spacing=PADDING)
        self.text_area = scrolling("The lesson's text", texts, look.card)
        buttons = row(self.back, self.reset, None, self.next, spacing=4, margin=(14, 2, 14, PADDING))
        self._footer = holding(buttons)
        self.setLayout(column(row(self.place, None, leave), self._trail, (self.text_area, 1)))
        self.setContentsMargins(14, 4, 14, PADDING)
        self.setAccessibleName("Lesson")
        self._stale = timer(self, _STALE_MS, self._show_waiting)
        runner.turned.connect(self._show_page)
        runner.session.changed.connect(self._follow_session)
        self._narrator.narrated.connect(self._show_narration)
        self.spotlight.looked.connect(self._show_lost)
        worker.busy_changed.connect(self.spotlight.follow)
        workspace.panel.width_needed.connect(self._show_narration)
        self._insert()
        self._show_page()

    def remove(self) -> None:
        side, panel = self.workspace.side, self.workspace.panel
        panel.width_needed.disconnect(self._show_narration)
        self.band.hold()
        self.workspace.fit_side(0, "lesson")
        panel.setMinimumHeight(0)
        panel.setMaximumHeight(2**24 - 1)
        for widget in (side, self._controls):
            widget.removeEventFilter(self)
        self.spotlight.point_at(())
        discard(self, self._footer, self.spotlight, self.band, self.band.top)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            most = round(_CONTROLS_SHARE * self.workspace.side.height())
            self.workspace.panel.setFixedHeight(min(self._controls.sizeHint().height(), most))
        return False

    def _insert(self) -> None:
        """The controls get the height that they need, up to a share, and the lesson gets the rest."""
        side, panel = self.workspace.side, self.workspace.panel
        layout, controls = side.layout(), panel.widget()
        assert isinstance(layout, QBoxLayout)
        assert controls is not None
        self._controls = controls
        layout.insertWidget(layout.indexOf(panel), self, 1)
        layout.addWidget(self._footer)  # under the controls, so that Next stays where the mouse is
        for widget in (side, controls):
            widget.installEventFilter(self)

    def _take_place(self) -> None:
        """The other pages are about their words, and so keep the column. So does a step that needs the panel."""
        look, runner = theme.current(), self._runner
        is_low = look.is_brief and 0 < runner.page < runner.last_page - 1 and self.workspace.panel.isHidden()
        self.band.hold(*(self.words, self.finding) * is_low)
        self.finding.set_low(is_low)
        self.workspace.fit_side(0 if is_low else max(look.pixels(PANEL_WIDTH), _WIDTH), "lesson")
        for widget in (self, self._footer):
            widget.setHidden(is_low)

    def _show_page(self) -> None:
        runner = self._runner
        if (lesson := runner.lesson) is None:
            return
        steps = len(lesson.steps)
        places = ["Guess", *(f"Step {at + 1} of {steps}" for at in range(steps)), "The answer", "Your turn"]
        self.place.setText(places[runner.page].upper())
        self.title.setText(lesson.title)
        self.band.place.setText(f"{runner.page} / {steps}")
        self.band.lesson_title.setText(lesson.title)
        self._trail.show_place(runner.page, len(places))
        ending = "Next lesson" if runner.neighbour(1) else "Finish"
        self.next.setText({0: "Skip the guess", runner.last_page: ending}.get(runner.page, "Next"))
        self.back.setEnabled(runner.page > 0 or runner.neighbour(-1) is not None)
        self.spotlight.point_at(runner.step.look if runner.step else ())
        self.text_area.verticalScrollBar().setValue(0)
        self._show_narration()
        self._follow_session()

    def _show_narration(self) -> None:
        runner, narration = self._runner, self._narrator.narration
        if (lesson := runner.lesson) is None:
            return
        self._take_place()
        texts, step = ("", _INVITATION, "", ""), runner.step
        is_answer = runner.page == runner.last_page - 1
        if is_answer:
            texts = lesson.question, _answer(lesson, runner.guess), "When it holds", lesson.holds
        elif runner.page == runner.last_page:
            texts = "Try this", lesson.to_try, "", ""
        elif step:
            texts = "", narration.say if narration else step.say.filled({}), "", ""
        for label, text in zip(self._paragraphs, texts, strict=True):
            label.show_text(text if self.band.isHidden() else text.replace("\n\n", " "))
        self.finding.show_narration(narration, runner.page == runner.last_page)
        has_finding = step and (step.claims or (narration and narration.note))
        self.finding.setVisible(bool(has_finding) and not is_answer)
        self.band.share_width()
        self._stale.start()

    def _follow_session(self) -> None:
        step, session = self._runner.step, self._runner.session
        self.reset.setVisible(step is not None)
        if step and not self._stale.isActive():
            self._stale.start()
        self.reset.setEnabled(step is not None and _has_strayed(step.setup, session))

    def _show_waiting(self) -> None:
        """A result from before the last change may no longer be true."""
        if self._narrator.is_running:
            self.finding.show_narration(None)

    def _show_lost(self, names: list[str]) -> None:
        """For a reader who has wandered off, or an author who has mistyped a name."""
        is_settled = self.workspace.isVisible() and not self._worker.is_busy
        self.lost.setText(f"Not on show: {', '.join(names)}." if names and is_settled else "")

    def _reset(self) -> None:
        self._runner.show_page(self._runner.page)


def _text_size() -> TextSize:
    """Lessons are read from further away than labels. Presenting enlarges all type already."""
    return "title" if theme.current().scale == 1 else "body"


def _has_strayed(setup: StepSetup, session: Session) -> bool:
    position = setup.experiment.longest if setup.position is None else setup.position
    return (
        (session.experiment, session.position) != (setup.experiment, position)
        or any(pin not in session.ledger.pins for pin in setup.pins)
        or any(session.options.get(name) != value for name, value in setup.options.items())
    )


def _answer(lesson: Lesson, guess: int | None) -> str:
    right = next(choice for choice in lesson.guesses if choice.is_right)
    chosen = right if guess is None else lesson.guesses[guess]
    if not chosen.is_right:
        opening = f"You guessed “{chosen.text}”. Not quite. {chosen.feedback}"
        return f"{opening}\n\nThe answer is “{right.text}”. {lesson.answer}"
    opening = f"The answer is “{right.text}”." if guess is None else f"You guessed “{right.text}”. Right."
    return f"{opening} {right.feedback}\n\n{lesson.answer}"


class _Finding(QWidget):
    """The result, or else the bare numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.note, self.result = prose("", "small", theme.current().warning, bold=True), prose()
        self._between = "\n"  # numbers
        self.setLayout(column(self.note, self.result, spacing=4))
        self.setAccessibleName("The step's result")

    def set_low(self, is_low: bool) -> None:
        self._between, above = (";  ", 0) if is_low else ("\n", PADDING)
        self.setContentsMargins(PADDING, above, PADDING, above)

    def show_narration(self, narration: Narration | None, is_exploring: bool = False) -> None:
        """Whoever is asked to explore gets no warning for leaving the step's result behind."""
        look = theme.current()
        text = "Running the experiment…"
        if narration:
            numbers = (f"{number.label}: {number.shown}" for number in narration.numbers)
            text = narration.result or self._between.join(numbers)
        is_expected = is_exploring and narration and narration.numbers
        self.note.show_text("The numbers now:" if is_expected else narration.note if narration else "")
        self.note.set_colour(look.muted if is_expected else look.warning)
        self.result.setText(text)
        self.result.setFont(look.font("small" if self.note.text() else _text_size()))
        self.result.set_colour(look.text if narration else look.muted)

    def paintEvent(self, event: QPaintEvent) -> None:
        with theme.smooth_painter(self) as painter:
            _fill(painter, QRectF(self.rect()), theme.current().shade, RADIUS)


class _Trail(QWidget):
    """A dash for each page."""

    def __init__(self) -> None:
        super().__init__()
        self._page, self._count = 0, 1
        self.setFixedHeight(theme.current().pixels(4))

    def show_place(self, page: int, count: int) -> None:
        self._page, self._count = page, count
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, gap = theme.current(), GAP / 2
        width = (self.width() + gap) / self._count
        with theme.smooth_painter(self) as painter:
            for at in range(self._count):
                dash = QRectF(at * width, 0, width - gap, self.height())
                _fill(painter, dash, look.accent if at <= self._page else look.border, 2)


def _fill(painter: QPainter, place: QRectF, colour: str, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(place, radius, radius)
