"""A forest tree's sample, and what the trees say about one case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.rounds.case import Spread, Trace, spread_of, trace_of
from engine.rounds.round import ForestRound
from gui.plots.chart import Bars, Chart, Drawing, Mark, Scale
from gui.plots.ticks import percent_ticks, round_up, short_number, whole_ticks
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.pages.case import prediction_drawing
from gui.views.rounds.pages.page import Page
from gui.views.rounds.pages.timeline_chart import TimelineChart
from gui.views.rounds.wording import case_title, prediction_name
from gui.widgets import theme
from gui.widgets.basic import row


@dataclass(frozen=True, eq=False)
class _Gathered:
    shares: Floats
    expected: Floats
    trace: Trace
    spread: Spread


class BagPage(Page):
    title, models = "Bag and spread", ("random_forest",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.draws, self.spread = (
            Chart("How often each case was drawn"),
            Chart("The trees' answers for the case"),
        )
        self.average = TimelineChart("The case's average over the trees", session)
        self.setLayout(row((self.draws, 3), (self.spread, 4), (self.average, 3)))

    def gatherer(self) -> Callable[[Frame], _Gathered]:
        return _gather

    def show_frame(self, frame: Frame, gathered: _Gathered) -> str:
        round_, spread = frame.round, gathered.spread
        self.draws.set_drawing(_draws_drawing(frame, gathered.shares, gathered.expected))
        self.spread.set_drawing(_spread_drawing(frame, gathered.trace, spread))
        self.average.set_drawing(prediction_drawing(frame, gathered.trace))
        if not round_.number:
            return "No tree yet."
        unseen, mean = spread.out_of_bag.sum(), short_number(spread.out_of_bag_mean)
        honest = (
            f"the mean of the {counted(unseen, 'tree')} that never saw it is {mean}"
            if unseen
            else "every tree drew it"
        )
        deviation = short_number(spread.deviation, 3)
        return f"{case_title(round_, frame.case)}: standard deviation {deviation}; {honest}."


def _gather(frame: Frame) -> _Gathered:
    assert isinstance(frame.round, ForestRound)
    trace = trace_of(frame.round, frame.case)
    return _Gathered(*frame.round.draw_shares(), trace, spread_of(frame.round, trace))


def _bag_bars(frame: Frame, edges: Floats, in_bag: Floats, out_of_bag: Floats) -> list[Bars]:
    return [
        Bars("in bag", edges, 0 * in_bag, in_bag, frame.colour),
        Bars("out of bag", edges, in_bag, out_of_bag, theme.current().faint),
    ]


def _draws_drawing(frame: Frame, shares: Floats, expected: Floats) -> Drawing:
    draws, shares = np.arange(len(shares)), shares * bool(frame.round.number)
    edges = np.append(draws, len(draws)) - 0.5

    def readout(x: float) -> list[str]:
        at = min(max(round(x), 0), len(shares) - 1)
        return [
            f"drawn {counted(at, 'time')}",
            f"this tree  {shares[at]:.1%}",
            f"expected  {expected[at]:.1%}",
        ]

    muted = theme.current().muted
    return Drawing(
        Scale("times drawn for this tree", (-0.5, edges[-1]), whole_ticks),
        Scale("share of cases", (0, max(0.5, round_up(1.1 * shares.max() or 0.5))), percent_ticks),
        marks=[
            Mark(f"{expected[0]:.1%} expected" * int(at == 0), at, expected[at], muted)
            for at in range(len(shares))
        ],
        bars=_bag_bars(frame, edges, shares * (draws > 0), shares * (draws == 0)),
        readout=readout,
    )


def _spread_drawing(frame: Frame, trace: Trace, spread: Spread) -> Drawing:
    round_, look, edges = frame.round, theme.current(), spread.edges
    average = "average" + " with the uninformed vote" * bool(round_.classes)
    marks = [Mark(average, trace.predictions[round_.number], None, look.text)]
    marks += [
        Mark("this tree", answer, 0, look.text, True)
        for answer in trace.answers[round_.earlier : round_.number]
    ]
    answer_name = prediction_name(round_, round_.output_for(frame.case))
    name = f"each tree's {answer_name} for row {round_.train.row_numbers[frame.case]}"
    heights = spread.in_bag + spread.out_of_bag
    return Drawing(
        Scale(name, (edges[0], edges[-1])),
        Scale("trees", (0, round_up(max(1.3 * heights.max(), 4))), whole_ticks),
        marks=marks,
        bars=_bag_bars(frame, edges, spread.in_bag, spread.out_of_bag),
        labels_at=int(marks[0].across < edges.mean()),
        readout=partial(_bin_lines, spread),
    )


def _bin_lines(spread: Spread, x: float) -> list[str]:
    at = min(max(int(np.searchsorted(spread.edges, x)) - 1, 0), len(spread.in_bag) - 1)
    low, high = map(short_number, spread.edges[at : at + 2])
    return [
        f"{low} to {high}",
        f"in bag  {spread.in_bag[at]:,.0f}",
        f"out of bag  {spread.out_of_bag[at]:,.0f}",
    ]
