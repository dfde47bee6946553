"""The weighted median for one case: its trees lined up by their answers, with their α piled up to one half."""

from dataclasses import replace

import numpy as np

from engine.common.wording import counted
from engine.rounds.case import Trace, trace_of
from engine.rounds.general import MOST_LISTED
from engine.rounds.median import Lineup, MedianRound
from gui.plots import ChartAxis, ChartSpec, LineChart, percent_ticks, short_number, span, tint
from gui.plots.chart_parts import DASHED, Annotation, Bars, Dots, Mark, Part, Segments, Stroke
from gui.state import Session
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.case import prediction_chart
from gui.views.rounds.pages.page import Caption, RoundPage, TimelineChart
from gui.views.rounds.wording import case_title
from gui.widgets import row, theme
from gui.widgets.table import Cells, TableView

_MOST_NAMED = 6  # trees on the pile
_HEADINGS = ["tree", "answer", "α", "so far"]


class MedianPage(RoundPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pile, self.trees = LineChart("The weighted median"), TableView("The trees by their answers")
        self.answers = TimelineChart("The trees' answers and their median", session)
        self.figures = self.pile, self.trees, self.answers
        self.setLayout(row((self.pile, 9), (self.trees, 6), (self.answers, 7), spacing=12))

    @staticmethod
    def gather(frame: RoundFrame) -> tuple[Trace, Lineup | None]:
        assert isinstance(frame.round, MedianRound)
        lineup = frame.round.lineup(frame.reached, frame.case) if frame.reached else None
        return trace_of(frame.round, frame.case), lineup

    def show_frame(self, frame: RoundFrame, gathered: tuple[Trace, Lineup | None]) -> Caption:
        (trace, lineup), case = gathered, case_title(frame.round, frame.case)
        self.pile.set_spec(_pile(frame, trace, lineup))
        self.answers.set_spec(_answers(frame, trace))
        if lineup is None:
            self.trees.set_cells(Cells(_HEADINGS, []))
            return "No tree yet.", ""
        cells, middle_row = _listed(lineup)
        self.trees.set_cells(cells, middle_row)
        self.trees.scrollTo(self.trees.model().index(middle_row, 0), TableView.ScrollHint.PositionAtCenter)
        middle = f"of {counted(frame.reached, 'tree')}, tree {lineup.rounds[lineup.middle]:,} reaches half of the α"
        return f"{case}: {middle}.", "" if frame.is_case_chosen else "Click a point for another case."


def _pile(frame: RoundFrame, trace: Trace, lineup: Lineup | None) -> ChartSpec:
    """Each tree is a block at its answer, as tall as its α."""
    look, target = theme.current(), frame.round.fit.schema.predicted_name
    low, high = span(lineup.answers if lineup else trace.predictions[:1])
    spare = 0.08 * (high - low)
    x = ChartAxis(f"each tree's {target}, lowest first", (low - spare, high + spare))
    y = ChartAxis("their α, piled up", (0, 1.04), percent_ticks)
    half: list[Part] = [
        Segments((-np.inf, np.inf), (0.5, 0.5), look.muted, 1, DASHED),
        Annotation("half", np.inf, 0.5, look.muted, 1, (-4, -9)),
    ]
    if lineup is None:
        return ChartSpec(x, y, half)
    answers, tops, median = lineup.answers, lineup.shares, lineup.answers[lineup.middle]
    bottoms, is_few = np.append(0, tops[:-1]), len(answers) <= MOST_LISTED
    steps = np.repeat(answers, 2), np.column_stack([bottoms, tops]).ravel()
    parts = [*half, Stroke("", *steps, look.faint if is_few else frame.colour, 1 if is_few else 2.4)]
    if is_few:
        width, latest = 0.012 * (high - low), lineup.rounds == frame.reached
        even, odd = tint(frame.colour, 0.55), tint(frame.colour, 0.35)
        for chosen, colour in ((np.s_[::2], even), (np.s_[1::2], odd), (latest, frame.colour)):
            sides = answers[chosen] - width, answers[chosen] + width
            parts.append(Bars(sides, (bottoms[chosen], tops[chosen]), colour))
    for at in range(len(answers) * (len(answers) <= _MOST_NAMED)):
        height = (bottoms[at] + 3 * tops[at]) / 4
        parts.append(Annotation(f"tree {lineup.rounds[at]}", answers[at], height, frame.colour, 1, (-8, 0)))
    marks = [
        Segments((median, median), (0, 0.5), look.text, 1.5),
        Mark("", median, 0.5, look.text),
        Annotation(f"median {short_number(median, 6)}", median, 0.5, look.text, 0, (10, 11)),
    ]
    return ChartSpec(x, y, parts, marks)


def _listed(lineup: Lineup) -> tuple[Cells, int]:
    """Those round the median, and its place among them."""
    first = max(lineup.middle - MOST_LISTED, 0)
    shown = slice(first, lineup.middle + MOST_LISTED + 1)
    columns = lineup.rounds[shown], lineup.answers[shown], lineup.alphas[shown], lineup.shares[shown]
    rows = [
        (f"{number:,}", short_number(answer, 6), short_number(alpha), f"{share:.2%}")
        for number, answer, alpha, share in zip(*columns, strict=True)
    ]
    return Cells(_HEADINGS, rows), lineup.middle - first


def _answers(frame: RoundFrame, trace: Trace) -> ChartSpec:
    spec, faint = prediction_chart(frame, trace), tint(frame.colour, 0.4)
    dots = Dots(np.arange(1.0, len(trace.answers) + 1), trace.answers, [("o", faint, faint)], size=3.5)
    outcome = frame.round.train.outcome[frame.case]
    y = ChartAxis("trees and their median", span(trace.answers, trace.predictions, outcome))
    return replace(spec, y=y, parts=[dots, *spec.parts])
