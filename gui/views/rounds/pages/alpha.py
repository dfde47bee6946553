"""Where α comes from: it is the step that makes the round's exponential loss least."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from engine.ensembles.adaboost import alpha_curve, chance_error, learner_weight
from engine.rounds.alpha import round_loss, round_loss_parts
from engine.rounds.round import AdaBoostRound
from gui.controls.slider import Slider
from gui.editing.buttons import Chip
from gui.plots.chart import Chart, Drawing, Mark, Scale
from gui.plots.formula import Formula, Piece, Text, symbol
from gui.plots.marks import Stroke
from gui.plots.ticks import short_number
from gui.state.session import Session
from gui.views.rounds.formulas import alpha_formula
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import EPSILON, share_option
from gui.views.rounds.pages.page import Page
from gui.views.rounds.wording import error_edge
from gui.widgets import theme
from gui.widgets.basic import Label, column, row

_STEPS, _REACH = 200, 3.0
_ERRORS = (1 - np.cos(np.linspace(0.01, np.pi - 0.01, 151))) / 2


class AlphaPage(Page):
    title, models = "Where α comes from", ("adaboost",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.loss, self.say = (
            Chart("The round's loss against alpha"),
            Chart("Alpha against a draggable error"),
        )
        self.say.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.say.pressed.connect(self._drag)
        self.say.dragged.connect(self._drag)
        self.slider = Slider("Error to try")
        self.slider.setRange(0, _STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.reset = Chip("This round's ε", partial(session.set_option, EPSILON, None))
        self.rule, self.result = Formula("The round's loss"), Formula("Alpha at this error", 1.75)
        self.note = Label("", "small", colour=theme.current().muted, wrap=True)
        self.note.setAccessibleName("What this error means")
        self.note.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        side = column(
            self.rule, self.result, row(Label("ε"), (self.slider, 1), self.reset), (self.note, 1), spacing=6
        )
        self.setLayout(row((self.loss, 1), (self.say, 1), (side, 1)))

    def gatherer(self) -> Callable[[Frame], float | None]:
        tried = share_option(self.session, EPSILON)
        return lambda frame: tried

    def show_frame(self, frame: Frame, gathered: float | None) -> str:
        round_ = frame.round
        assert isinstance(round_, AdaBoostRound)
        classes, is_own = round_.classes, gathered is None and round_.number > 0
        epsilon = round_.epsilon if is_own else chance_error(classes) if gathered is None else gathered
        alpha = round_.alpha if is_own else round(learner_weight(epsilon, classes), 12)
        self.loss.set_drawing(_loss_drawing(frame, round_, epsilon, alpha))
        marks = [Mark(f"round {round_.number:,}", round_.epsilon, round_.alpha, frame.colour)] * bool(
            round_.number
        )
        tried = Mark(
            "" if is_own else f"ε = {short_number(epsilon)}", epsilon, alpha, theme.current().text, True
        )
        self.say.set_drawing(say_drawing(classes, [tried, *marks]))
        self.rule.set_pieces(_loss_formula(classes), frame.colour)
        self.result.set_pieces(alpha_formula(epsilon, alpha, classes), frame.colour)
        self.note.setText(error_edge(epsilon, alpha, classes) or _usual_note(round_))
        self.reset.setChecked(gathered is None)
        self.slider.blockSignals(True)
        self.slider.setValue(round(_STEPS * epsilon))
        self.slider.blockSignals(False)
        return "α is the step that makes the loss least. Drag ε and watch the minimum move."

    def _slide(self, step: int) -> None:
        self.session.set_option(EPSILON, step / _STEPS)

    def _drag(self, x: float, y: float) -> None:
        self._slide(round(100 * min(max(x, 0), 1)) * _STEPS // 100)


def say_drawing(classes: int, marks: Sequence[Mark]) -> Drawing:
    look, middle = theme.current(), learner_weight(0.5, classes)
    curve = Stroke("", _ERRORS, alpha_curve(_ERRORS, classes), look.accent, 1.6)
    chance = Mark("chance", chance_error(classes), None, look.muted)
    return Drawing(
        Scale("weighted error ε", (0, 1)),
        Scale("say α", (middle - _REACH, middle + _REACH)),
        [curve],
        [chance, *marks],
    )


def _loss_drawing(frame: Frame, round_: AdaBoostRound, epsilon: float, alpha: float) -> Drawing:
    look, classes = theme.current(), round_.classes
    reach = max(_REACH, float(np.ceil(abs(alpha) + 0.3)))
    steps = np.linspace(-reach, reach, 121)
    right, wrong = round_loss_parts(epsilon, steps, classes)
    strokes = (
        Stroke("right cases", steps, right, look.faint, 1),
        Stroke("mistakes", steps, wrong, look.faint, 1, Qt.PenStyle.DashLine),
        Stroke("their sum", steps, right + wrong, frame.colour),
    )
    marks = [
        Mark(f"α = {short_number(alpha)}", alpha, float(round_loss(epsilon, alpha, classes)), frame.colour)
    ]
    if round_.rate < 1:
        taken = round_.rate * alpha
        marks.append(Mark("να", taken, float(round_loss(epsilon, taken, classes)), look.muted, True))
    return Drawing(Scale("step α", (-reach, reach)), Scale("loss, as a factor", (0, 2.2)), strokes, marks)


def _loss_formula(classes: int) -> list[Piece]:
    down, up = ("−α", "α") if classes == 2 else (f"−{2 * (classes - 1)}α/{classes}", f"2α/{classes}")
    error = symbol("ε")
    return [
        *symbol("L"),
        "(",
        *symbol("α"),
        ") = (1 − ",
        *error,
        ") e",
        Text(down, "power"),
        " + ",
        *error,
        " e",
        Text(up, "power"),
    ]


def _usual_note(round_: AdaBoostRound) -> str:
    held = f" The learning rate then takes only {round_.rate:g} of that step, on purpose." * (round_.rate < 1)
    return f"A longer step shrinks the loss of the right cases and swells that of the mistakes; α balances them.{held}"
