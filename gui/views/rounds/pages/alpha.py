"""Where α comes from: it is the step that makes the round's exponential loss least."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from engine.display import options
from engine.ensembles.learner_weight import alpha_curve, chance_error, learner_weight
from engine.rounds.reweighting import ReweightingRound, round_loss, round_loss_parts
from gui.controls.slider import ShareSlider
from gui.plots import DASHED, ChartAxis, ChartSpec, LineChart, Mark, Stroke, short_number
from gui.plots.formula import Formula, Piece, typeset
from gui.state import Session
from gui.views.rounds.explanations.general import Stage
from gui.views.rounds.explanations.reweighting import alpha_formula, error_warning
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, RoundPage
from gui.widgets import Chip, Label, column, leave_out, muted_label, row, theme

_REACH = 3.0
_ERRORS = (1 - np.cos(np.linspace(0.01, np.pi - 0.01, 151))) / 2


class AlphaPage(RoundPage):
    stands_alone = True
    reads = (options.ROUNDS_EPSILON,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.loss = LineChart("The round's loss against alpha")
        self.alpha = LineChart("Alpha against a draggable error")
        self.alpha.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.alpha.on_drag(self._drag)
        self.slider = ShareSlider("Error to try", session, options.ROUNDS_EPSILON)
        self.reset = Chip("This round's ε", partial(session.set_option, options.ROUNDS_EPSILON, None))
        self.rule, self.result = Formula("The round's loss"), Formula("Alpha at this error", 1.75)
        top = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        self.note = muted_label(wrap=True, name="What this error means", align=top)
        self.figures, self.notes = (self.loss, self.alpha), [self.note]
        controls = row(Label("ε"), (self.slider, 1), self.reset)
        charts = (self.loss, 1), (self.alpha, 1)
        if theme.current().is_brief:
            under = row((self.rule, 1), (self.result, 1), (controls, 1), self.note)
            self.setLayout(column((row(*charts), 1), under))
        else:
            beside = column(self.rule, self.result, controls, (self.note, 1), spacing=6)
            self.setLayout(row(*charts, (beside, 1)))
        leave_out(self.note)

    def show_frame(self, frame: RoundFrame, gathered: None) -> Caption:
        round_, tried = frame.round, frame.option(options.ROUNDS_EPSILON)
        assert isinstance(round_, ReweightingRound)
        classes, is_known = round_.classes, round_.number > 0 and frame.stage >= Stage.STEP
        is_actual = tried is None and is_known
        epsilon = round_.epsilon if is_actual else chance_error(classes) if tried is None else tried
        alpha = round_.alpha if is_actual else round(learner_weight(epsilon, classes), 12)
        label = "" if is_actual else f"ε = {short_number(epsilon)}"
        marks = [Mark(label, epsilon, alpha, theme.current().text, True)]
        if is_known:
            marks.append(Mark(f"round {round_.number:,}", round_.epsilon, round_.alpha, frame.colour))
        self.loss.set_spec(_loss_chart(frame, epsilon, alpha))
        self.alpha.set_spec(alpha_chart(classes, marks))
        self.rule.set_pieces(_loss_formula(classes), frame.colour)
        self.result.set_pieces(alpha_formula(epsilon, alpha, classes), frame.colour)
        self.note.setText(error_warning(epsilon, alpha, classes) or _usual_note(round_.rate))
        self.reset.setChecked(tried is None)
        self.slider.show_share(epsilon)
        return "α is the step that makes the loss least.", "Drag ε and watch the minimum move."

    def _drag(self, x: float, y: float) -> None:
        self.session.set_option(options.ROUNDS_EPSILON, round(100 * min(max(x, 0), 1)) / 100)


def alpha_chart(classes: int, marks: Sequence[Mark]) -> ChartSpec:
    look, middle = theme.current(), learner_weight(0.5, classes)
    curve = Stroke("", _ERRORS, alpha_curve(_ERRORS, classes), look.accent, 1.6)
    chance = Mark("chance", chance_error(classes), None, look.muted)
    y = ChartAxis("learner weight α", (middle - _REACH, middle + _REACH))
    return ChartSpec(ChartAxis("weighted error ε", (0, 1)), y, [curve], [chance, *marks])


def _loss_chart(frame: RoundFrame, epsilon: float, alpha: float) -> ChartSpec:
    look, classes, rate = theme.current(), frame.round.classes, frame.round.rate
    reach = max(_REACH, float(np.ceil(abs(alpha) + 0.3)))
    steps = np.linspace(-reach, reach, 121)
    right, wrong = round_loss_parts(epsilon, steps, classes)
    strokes = (
        Stroke("right cases", steps, right, look.faint, 1),
        Stroke("mistakes", steps, wrong, look.faint, 1, DASHED),
        Stroke("", steps, right + wrong, frame.colour),
    )
    least, taken = (float(round_loss(epsilon, step, classes)) for step in (alpha, rate * alpha))
    marks = [Mark(f"α = {short_number(alpha)}", alpha, least, frame.colour)]
    if rate < 1:
        marks.append(Mark("να", rate * alpha, taken, look.muted, True))
    x = ChartAxis("step α", (-reach, reach))
    return ChartSpec(x, ChartAxis("their sum: the loss", (0, 2.2)), strokes, marks)


def _loss_formula(classes: int) -> list[Piece]:
    right, wrong = ("−α", "α") if classes == 2 else (f"−{2 * (classes - 1)}α/{classes}", f"2α/{classes}")
    return typeset(f"$L($α) = (1 − $ε) e^({right}) + $ε e^({wrong})")


def _usual_note(rate: float) -> str:
    held = f" The learning rate then takes only {rate:g} of that step, on purpose." * (rate < 1)
    return f"A longer step shrinks the loss of the right cases and swells that of the mistakes; α balances them.{held}"
