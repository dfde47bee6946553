"""The loss, its downhill slope, and its fall over the rounds."""

from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats
from engine.ensembles.link import LOG
from engine.rounds.boosting import BoostingRound, Slopes
from gui.plots import ChartAxis, ChartSpec, Dots, LabelsAt, Mark, Stroke, round_up, short_number, span
from gui.plots.formula import Formula
from gui.state import Session
from gui.views.rounds.explanations.gradient import GradientExplanation
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, CaptionedCharts, ChartsPage, round_marks, rounds_axis
from gui.widgets import theme

_VALUE, _SLOPE = range(2)
_ABOUT_SLOPE = "A case's downhill slope is its pseudo-residual."


class LossPage(ChartsPage):
    needs_history = True
    widths: ClassVar = {
        "The loss, with the cases on it": 1,
        "The loss's downhill slope": 1,
        "The training loss over the rounds": 1,
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.formula = Formula("The loss and its slope")
        self.body.insertWidget(0, self.formula)

    def show_frame(self, frame: RoundFrame, gathered: CaptionedCharts) -> Caption:
        explanation = frame.explanation
        self.formula.setVisible(isinstance(explanation, GradientExplanation))
        if isinstance(explanation, GradientExplanation):
            self.formula.set_pieces(explanation.loss_formula(), frame.colour)
        return super().show_frame(frame, gathered)

    @staticmethod
    def gather(frame: RoundFrame) -> CaptionedCharts:
        assert isinstance(frame.round, BoostingRound)
        slopes = frame.round.slopes(np.append(frame.scene.train.rows, frame.case))  # the followed case last
        losses = frame.round.step_losses()
        charts = [_curve(frame, slopes, part) for part in (_VALUE, _SLOPE)]
        charts.append(_fall(frame, slopes, losses[frame.reached - frame.round.earlier]))
        before, after, reverse = (short_number(loss, 5) for loss in losses)
        if frame.reached == frame.round.earlier:
            verb = "stands" if frame.reached else "starts"
            return f"The mean loss {verb} at {before}. {_ABOUT_SLOPE}", charts
        return f"Mean loss {before} → {after}; a step the other way gives {reverse}.", charts


def _curve(frame: RoundFrame, slopes: Slopes, part: int) -> ChartSpec:
    look, classes, chosen = theme.current(), frame.round.classes, slopes.chosen.label
    reach = round_up(max(1.05 * np.abs(slopes.places).max(), 2 if classes else 1e-100))
    lowest = slopes.places.min()
    left = -round_up(max(-1.05 * lowest, 2)) if classes else max(-reach, slopes.chosen.least_residual)
    places = np.linspace(left, reach, 201)
    curves = {label: parts[part] for label, parts in slopes.curves(places).items()}
    curve, heights = curves.pop(chosen), slopes.curves(slopes.places)[chosen][part]
    others = [Stroke(label, places, values, look.faint, 1) for label, values in curves.items()]
    top = 1.3 * float(np.abs(curve).max()) or 1
    x_name = "margin of the true class" if classes else slopes.chosen.residual_name
    y_name = "loss" if part == _VALUE else "pseudo-residual |r|" if classes else "pseudo-residual r"
    if part == _SLOPE and slopes.chosen.link.kind == LOG:
        y_name = "r, if μ were 1"  # a case's own r also grows with its μ
    followed = Mark(f"row {frame.row_number}", slopes.places[-1], heights[-1], look.text, True)
    dots = case_dots(frame, slopes.places[:-1], heights[:-1])
    away_from_followed = 0.3 * (followed.x < 0.7 * left) if classes else followed.x <= 0
    return ChartSpec(
        ChartAxis(f"{x_name}, before the round", (min(left, lowest), reach)),
        ChartAxis(y_name, (-top if part == _SLOPE and not classes else 0, top)),
        [*others, Stroke(chosen, places, curve, frame.colour), dots],
        [followed],
        LabelsAt(away_from_followed),
    )


def case_dots(frame: RoundFrame, places: Floats, heights: Floats) -> Dots:
    look, classes = theme.current(), frame.round.classes
    if not classes:
        return Dots(places, heights, [("o", theme.translucent_name(look.text, 0.35), "#00000000")])
    looks = [(theme.class_symbol(at), look.class_colour(at), "#00000000") for at in range(classes)]
    return Dots(places, heights, looks, frame.scene.train.outcome.astype(np.int64))


def _fall(frame: RoundFrame, slopes: Slopes, current: float) -> ChartSpec:
    assert isinstance(frame.round, BoostingRound)
    varies = slopes.chosen.has_threshold and not frame.round.fixed_threshold
    name = f"mean {slopes.chosen.label} loss" + " (δ varies)" * varies
    stroke = Stroke("training", frame.history.counts.astype(np.float64), frame.history.losses, frame.colour)
    y = ChartAxis(name, (0, span(stroke.y, current, 0)[1]))
    return ChartSpec(rounds_axis(frame), y, [stroke], round_marks(frame, current))
