"""How surely the training cases are on the right side, now and as the rounds pass."""

from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats
from engine.rounds.history import MARGIN_ROWS, SHARES, margin_summary
from gui.plots import Band, ChartAxis, ChartSpec, LabelsAt, Mark, Stroke, percent_ticks, short_number
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import CaptionedCharts, ChartsPage, round_marks, rounds_axis
from gui.widgets import theme

_RANGE = -1.05, 1.05


class MarginsPage(ChartsPage):
    needs_classes = needs_history = True
    widths: ClassVar = {"The distribution of margins": 1, "The margins over the rounds": 1}

    @staticmethod
    def gather(frame: RoundFrame) -> CaptionedCharts:
        quantiles, wrong = margin_summary(frame.round, frame.reached)
        sample = f"{MARGIN_ROWS:,} sampled" if len(frame.round.train) > MARGIN_ROWS else "the"
        by_weight = ", by weight," * frame.round.train.is_weighted
        lowest = short_number(quantiles[0], 3)
        caption = f"{wrong:.1%} of {sample} training cases{by_weight} have no lead"
        return f"{caption}; the lowest margin is {lowest}.", [_distribution(frame, quantiles), _fan(frame)]


def _distribution(frame: RoundFrame, quantiles: Floats) -> ChartSpec:
    """The ends of the run stand faintly behind, to compare with."""
    look, counts, number = theme.current(), frame.history.counts, frame.reached
    ends = [at for at in (1, -1) if len(counts) > 2 and counts[at] != number]
    strokes = [_steps(counts[at], frame.history.margins[at], look.faint, 1) for at in ends]
    return ChartSpec(
        ChartAxis(f"margin: the true class's lead in {frame.explanation.margin_unit}", _RANGE),
        ChartAxis("cases at or under", (0, 1.02), percent_ticks),
        [*strokes, _steps(number, quantiles, frame.colour, 2)],
        [Mark("", 0, None, look.muted)],
        LabelsAt(0.8),
    )


def _steps(count: int, quantiles: Floats, colour: str, width: float) -> Stroke:
    x = np.concatenate([[-1], np.repeat(quantiles[1:], 2), [1]])
    return Stroke(f"after {count:,}", x, np.repeat(SHARES, 2), colour, width)


def _fan(frame: RoundFrame) -> ChartSpec:
    counts, margins = frame.history.counts.astype(np.float64), frame.history.margins.T
    at = {percent: margins[percent * (len(SHARES) - 1) // 100] for percent in (0, 5, 25, 50, 75, 95)}
    parts = (
        *(Band(counts, at[low], at[100 - low], frame.colour) for low in (5, 25)),
        Stroke("lowest", counts, at[0], theme.current().faint, 1.2),
        Stroke("median", counts, at[50], frame.colour),
    )
    x = rounds_axis(frame, "  (bands: the middle 50% and 90% of cases)")
    return ChartSpec(x, ChartAxis("margin", _RANGE), parts, round_marks(frame))
