"""A forest tree's sample, and what the trees say about one case."""

from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.rounds.averaging import AveragingRound, Spread
from engine.rounds.case import Trace, trace_of
from gui.plots import Bars, ChartAxis, ChartSpec, Hover, LabelsAt, Mark
from gui.plots.ticks import percent_ticks, round_up, short_number, whole_ticks
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.case import prediction_chart
from gui.views.rounds.pages.page import CaptionedCharts, ChartsPage
from gui.views.rounds.wording import case_title, prediction_name
from gui.widgets import theme


class BagPage(ChartsPage):
    widths: ClassVar = {
        "How often each case was drawn": 3,
        "The trees' answers for the case": 4,
        "The case's average over the trees": 3,
    }

    @staticmethod
    def gather(frame: RoundFrame) -> CaptionedCharts:
        round_, trace = frame.round, trace_of(frame.round, frame.case)
        assert isinstance(round_, AveragingRound)
        spread = round_.spread(trace, frame.reached)
        charts = [_draws(frame, round_), _answers(frame, trace, spread), prediction_chart(frame, trace)]
        if not frame.reached:
            return "No tree yet.", charts
        unseen, mean = spread.out_of_bag.sum(), short_number(spread.out_of_bag_mean)
        honest = f"the mean of the {counted(unseen, 'tree')} that never saw it is {mean}"
        deviation = f"standard deviation {short_number(spread.deviation, 3)}"
        caption = f"{deviation}; {honest if unseen else 'every tree drew it'}."
        return f"{case_title(round_, frame.case)}: {caption}", charts


def _bag_bars(frame: RoundFrame, edges: Floats, in_bag: Floats, out_of_bag: Floats) -> list[Bars]:
    bins = edges[:-1], edges[1:]
    return [
        Bars(bins, (0, in_bag), frame.colour, "in bag", gap=1),
        Bars(bins, (in_bag, in_bag + out_of_bag), theme.current().faint, "out of bag", gap=1),
    ]


def _draws(frame: RoundFrame, round_: AveragingRound) -> ChartSpec:
    shares, expected = round_.draw_shares()
    draws, shares = np.arange(len(shares)), shares * bool(round_.number)
    edges, muted = np.append(draws, len(draws)) - 0.5, theme.current().muted

    def hover(x: float, y: float) -> Hover:
        at = min(max(round(x), 0), len(shares) - 1)
        counts = f"this tree  {shares[at]:.1%}", f"expected  {expected[at]:.1%}"
        return Hover([f"drawn {counted(at, 'time')}", *counts])

    return ChartSpec(
        ChartAxis("times drawn for this tree", (-0.5, edges[-1]), whole_ticks),
        ChartAxis("share of cases", (0, max(0.5, round_up(1.1 * shares.max() or 0.5))), percent_ticks),
        _bag_bars(frame, edges, shares * (draws > 0), shares * (draws == 0)),
        [Mark("" if at else f"{share:.1%} expected", at, share, muted) for at, share in enumerate(expected)],
        hover=hover,
    )


def _answers(frame: RoundFrame, trace: Trace, spread: Spread) -> ChartSpec:
    round_, ink, edges = frame.round, theme.current().text, spread.edges
    average = Mark("average" if frame.reached else "the start", trace.predictions[frame.reached], None, ink)
    latest = [Mark("this tree", x, 0, ink, True) for x in trace.answers[round_.earlier : frame.reached]]
    tallest = (spread.in_bag + spread.out_of_bag).max()
    answer_name = prediction_name(round_, round_.output_for(frame.case))

    def hover(x: float, y: float) -> Hover:
        at = min(max(int(np.searchsorted(edges, x)) - 1, 0), len(spread.in_bag) - 1)
        counts = f"in bag  {spread.in_bag[at]:,.0f}", f"out of bag  {spread.out_of_bag[at]:,.0f}"
        return Hover([" to ".join(map(short_number, edges[at : at + 2])), *counts])

    return ChartSpec(
        ChartAxis(f"each tree's {answer_name} for row {frame.row_number}", (edges[0], edges[-1])),
        ChartAxis("trees", (0, round_up(max(1.3 * tallest, 4))), whole_ticks),
        _bag_bars(frame, edges, spread.in_bag, spread.out_of_bag),
        [average, *latest],
        LabelsAt(int(average.x < edges.mean())),
        hover=hover,
    )
