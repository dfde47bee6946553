"""How surely the training cases are on the right side, now and as the rounds pass."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats
from engine.rounds.history import MARGIN_ROWS, SHARES, margin_summary
from gui.plots.chart import Band, Chart, Drawing, Mark, Scale
from gui.plots.marks import Stroke
from gui.plots.ticks import percent_ticks, short_number
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.pages.page import Page, now, rounds_scale
from gui.views.rounds.pages.timeline_chart import TimelineChart
from gui.widgets import theme
from gui.widgets.basic import row

_RANGE = -1.05, 1.05


class MarginsPage(Page):
    title, needs_classes, needs_history = "Margins", True, True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.distribution = Chart("The distribution of margins")
        self.fan = TimelineChart("The margins over the rounds", session)
        self.setLayout(row((self.distribution, 1), (self.fan, 1)))

    def gatherer(self) -> Callable[[Frame], tuple[Floats, float]]:
        return lambda frame: margin_summary(frame.round)

    def show_frame(self, frame: Frame, gathered: tuple[Floats, float]) -> str:
        quantiles, wrong = gathered
        self.distribution.set_drawing(_distribution(frame, quantiles))
        self.fan.set_drawing(_fan(frame))
        sample = f"{MARGIN_ROWS:,} sampled" if len(frame.round.train) > MARGIN_ROWS else "the"
        lowest = short_number(quantiles[0], 3)
        return f"{wrong:.1%} of {sample} training cases have no lead; the lowest margin is {lowest}."


def _distribution(frame: Frame, quantiles: Floats) -> Drawing:
    """The ends of the run stand faintly behind, to compare with."""
    look, history, number = theme.current(), frame.history, frame.round.number
    others = (
        []
        if history is None
        else [at for at in (1, -1) if len(history.counts) > 2 and history.counts[at] != number]
    )
    strokes = [
        _steps(f"after {history.counts[at]:,}", history.margins[at], look.faint, 1)
        for at in others
        if history
    ]
    unit = "say" if frame.round.fit.model.key == "adaboost" else "probability"
    return Drawing(
        Scale(f"margin: the true class's lead in {unit}", _RANGE),
        Scale("cases at or under", (0, 1.02), percent_ticks),
        [*strokes, _steps(f"after {number:,}", quantiles, frame.colour, 2)],
        [Mark("", 0, None, look.muted)],
        labels_at=0.8,
    )


def _steps(label: str, quantiles: Floats, colour: str, width: float) -> Stroke:
    across = np.concatenate([[-1], np.repeat(quantiles[1:], 2), [1]])
    return Stroke(label, across, np.repeat(SHARES, 2), colour, width)


def _fan(frame: Frame) -> Drawing:
    across, up, history = rounds_scale(frame), Scale("margin", _RANGE), frame.history
    if history is None:
        return Drawing(across, up)
    counts, margins = history.counts.astype(np.float64), history.margins.T
    at = {percent: margins[percent * (len(SHARES) - 1) // 100] for percent in (0, 5, 25, 50, 75, 95)}
    strokes = (
        Stroke("lowest", counts, at[0], theme.current().faint, 1.2),
        Stroke("median", counts, at[50], frame.colour),
    )
    bands = [Band(counts, at[low], at[100 - low], frame.colour) for low in (5, 25)]
    across = Scale(f"{across.name}  (bands: the middle 50% and 90% of cases)", across.range, across.ticks)
    return Drawing(across, up, strokes, [now(frame)], bands=bands)
