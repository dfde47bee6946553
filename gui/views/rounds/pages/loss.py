"""The loss, its downhill slope, and its fall over the rounds."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QColor

from engine.common.arrays import Floats
from engine.ensembles.losses import HUBER
from engine.rounds.slopes import Slopes, slopes_of, step_losses
from gui.plots.chart import Chart, Dots, Drawing, Mark, Scale, span
from gui.plots.marks import Stroke
from gui.plots.ticks import round_up, short_number
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.pages.page import BOOSTERS, Page, now, rounds_scale
from gui.views.rounds.pages.timeline_chart import TimelineChart
from gui.widgets import theme
from gui.widgets.basic import row

_Gathered = tuple[Slopes, tuple[float, float, float]]
_VALUE, _SLOPE = range(2)


class LossPage(Page):
    title, models, needs_history = "Loss", BOOSTERS, True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.loss, self.slope = Chart("The loss, with the cases on it"), Chart("The loss's downhill slope")
        self.fall = TimelineChart("The training loss over the rounds", session)
        self.setLayout(row((self.loss, 1), (self.slope, 1), (self.fall, 1)))

    def gatherer(self) -> Callable[[Frame], _Gathered]:
        """The followed case comes last."""
        return lambda frame: (
            slopes_of(frame.round, np.append(frame.scene.train.rows, frame.case)),
            step_losses(frame.round),
        )

    def show_frame(self, frame: Frame, gathered: _Gathered) -> str:
        slopes, losses = gathered
        for part, chart in enumerate((self.loss, self.slope)):
            chart.set_drawing(_curve_drawing(frame, slopes, part))
        self.fall.set_drawing(_fall_drawing(frame, slopes, losses[1]))
        before, after, reverse = (short_number(own, 5) for own in losses)
        if not frame.round.number:
            return f"The mean loss starts at {before}. The steeper a case's slope, the harder it pulls."
        return f"Mean loss {before} → {after}; a step the other way gives {reverse}."


def _curve_drawing(frame: Frame, slopes: Slopes, part: int) -> Drawing:
    look, classes, chosen = theme.current(), frame.round.classes, slopes.chosen.label
    reach = round_up(max(1.05 * slopes.reach, 2 if classes else 1e-100))
    left = -round_up(max(-1.05 * slopes.places.min(), 2)) if classes else -reach
    places = np.linspace(left, reach, 201)
    curves = {label: own[part] for label, own in slopes.curves(places).items()}
    strokes = [Stroke(label, places, own, look.faint, 1) for label, own in curves.items() if label != chosen]
    strokes.append(Stroke(chosen, places, curves[chosen], frame.colour))
    heights = slopes.curves(slopes.places)[chosen][part]
    top = 1.3 * float(np.abs(curves[chosen]).max()) or 1
    name = "loss" if part == _VALUE else "pull to its own class" if classes else "downhill slope r"
    across = "residual y − F" if not classes else "margin of the true class"
    followed = Mark(
        f"row {frame.round.train.row_numbers[frame.case]}", slopes.places[-1], heights[-1], look.text, True
    )
    return Drawing(
        Scale(f"{across}, before the round", (left, reach)),
        Scale(name, (-top if part == _SLOPE and not classes else 0, top)),
        strokes,
        [followed],
        _dots(frame, slopes.places[:-1], heights[:-1]),
        labels_at=0 if classes or followed.across > 0 else 1,  # away from the followed case
    )


def _dots(frame: Frame, places: Floats, heights: Floats) -> Dots:
    look, classes = theme.current(), frame.round.classes
    looks = [(theme.class_symbol(at), look.class_colour(at), "#00000000") for at in range(classes)]
    kinds = (frame.scene.train.outcome * bool(classes)).astype(np.int64)
    return Dots(
        places,
        heights,
        kinds,
        looks or [("o", theme.translucent(look.text, 0.35).name(QColor.NameFormat.HexArgb), "#00000000")],
    )


def _fall_drawing(frame: Frame, slopes: Slopes, current: float) -> Drawing:
    counts, losses = (
        (frame.history.counts, frame.history.losses) if frame.history else (np.empty(0), np.empty(0))
    )
    name = f"mean {slopes.chosen.label} loss" + " (δ varies)" * (slopes.chosen.code == HUBER)
    stroke = Stroke("training", counts.astype(np.float64), losses, frame.colour)
    return Drawing(
        rounds_scale(frame), Scale(name, (0, span(losses, current, 0)[1])), [stroke], [now(frame, current)]
    )
