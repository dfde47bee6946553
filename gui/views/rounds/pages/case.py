"""The cases that the round cared about most, and one of them through the tree and through the rounds."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.rounds.case import Trace, trace_of
from engine.rounds.round import AdaBoostRound, GradientRound, Round
from engine.rounds.rules import rule_of, show_beside
from gui.plots.chart import Drawing, Mark, Scale, span
from gui.plots.marks import Stroke
from gui.plots.text_table import Cells, TextTable
from gui.plots.ticks import short_number
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import CASE
from gui.views.rounds.pages.page import Page, now, rounds_scale
from gui.views.rounds.pages.timeline_chart import TimelineChart
from gui.views.rounds.pages.tree import leaf_answer
from gui.views.rounds.wording import case_title, prediction_name, show_outcome
from gui.widgets import theme
from gui.widgets.basic import row


@dataclass(frozen=True, eq=False)
class _Gathered:
    cases: Cells
    path: Cells
    trace: Trace


class CasePage(Page):
    title = "Cases"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._row_numbers: list[int] = []
        self.cases, self.path = (
            TextTable("The cases that the round cared about most"),
            TextTable("The case's path"),
        )
        self.prediction = TimelineChart("The case's prediction over the rounds", session)
        self.pull = TimelineChart("The case's weight or residual over the rounds", session)
        self.cases.row_picked.connect(self._follow)
        self.setLayout(row((self.cases, 11), (self.path, 10), (self.prediction, 8), (self.pull, 8)))

    def gatherer(self) -> Callable[[Frame], _Gathered]:
        return lambda frame: _Gathered(_listed(frame.round), _path(frame), trace_of(frame.round, frame.case))

    def show_frame(self, frame: Frame, gathered: _Gathered) -> str:
        round_, listed = frame.round, frame.round.top_cases.tolist()
        self._row_numbers = round_.train.row_numbers[listed].tolist()
        self.cases.set_cells(gathered.cases, listed.index(frame.case) if frame.case in listed else None)
        self.path.set_cells(gathered.path, None)
        self.prediction.set_drawing(prediction_drawing(frame, gathered.trace))
        self.pull.set_drawing(_pull_drawing(frame, gathered.trace))
        how = "" if frame.is_case_chosen else ". Click a row or a point to follow another"
        return f"{case_title(round_, frame.case)}{how}."

    def _follow(self, at: int) -> None:
        self.session.set_option(CASE, self._row_numbers[at])


def prediction_drawing(frame: Frame, trace: Trace) -> Drawing:
    round_, values = frame.round, trace.predictions
    outcome, counts = round_.train.outcome[frame.case], np.arange(len(values), dtype=np.float64)
    output = round_.output_for(frame.case)
    goal = float(outcome == output) if round_.classes > 2 else outcome
    strokes = (
        Stroke("observed", counts[[0, -1]], np.full(2, goal), theme.current().faint, 1, Qt.PenStyle.DashLine),
        Stroke("", counts, values, frame.colour),
    )
    up = Scale(prediction_name(round_, output), (-0.05, 1.05) if round_.classes else span(values, goal))
    return Drawing(rounds_scale(frame), up, strokes, [now(frame, values[round_.number])], labels_at=0)


def _pull_drawing(frame: Frame, trace: Trace) -> Drawing:
    round_ = frame.round
    name = {"adaboost": "weight", "gradient_boosting": "pseudo-residual"}.get(
        round_.fit.model.key, "each tree's answer"
    )
    values = trace.pulls if isinstance(round_, AdaBoostRound | GradientRound) else trace.answers
    stroke = Stroke("", np.arange(1.0, len(values) + 1), values, frame.colour, 1.2)
    marks: list[Mark] = [now(frame, values[round_.earlier])] if round_.number else []
    shown = span(values) if values is trace.answers else span(values, 0)
    return Drawing(rounds_scale(frame), Scale(name, shown), [stroke], marks)


def _listed(round_: Round) -> Cells:
    cases = round_.top_cases

    def numbers(values: Floats) -> list[str]:
        return [short_number(value) for value in values[cases].tolist()]

    columns = [
        ("row", [str(number) for number in round_.train.row_numbers[cases]]),
        (round_.fit.schema.target, [show_outcome(round_, case) for case in cases]),
    ]
    if isinstance(round_, AdaBoostRound):
        calls = ["wrong" if wrong else "right" if round_.number else "" for wrong in round_.wrong[cases]]
        columns += [
            ("weight", numbers(round_.weights)),
            ("learner", calls),
            ("after", numbers(round_.weights_after)),
        ]
    elif isinstance(round_, GradientRound):
        before, after = (numbers(own[round_.output]) for own in (round_.before, round_.after))
        columns += [("F before", before), ("r", numbers(round_.residuals)), ("F after", after)]
    elif round_.number:
        answers = [short_number(round_.added(case)) for case in cases]
        columns += [("draws", numbers(round_.weights)), ("this tree", answers)]
    return Cells([name for name, _ in columns], list(zip(*(cells for _, cells in columns), strict=True)))


def _path(frame: Frame) -> Cells:
    round_, headings = frame.round, ["the tree asks", "this row", ""]
    if (tree := round_.tree) is None:
        return Cells(headings, [])
    path, rows = tree.path_to(int(round_.leaves[frame.case])), []
    for node, child in pairwise(path):
        rule = rule_of(round_.fit, tree, node)
        value, feature = (
            round_.train.columns[rule.feature, frame.case],
            round_.fit.schema.features[rule.feature],
        )
        shown = show_beside(feature, value, rule.printed_threshold)
        rows.append((rule.text, shown, "yes" if child == tree.children(node)[0] else "no"))
    leaf = f"→ {leaf_answer(frame, path[-1])[0]}", counted(round_.node_cases[path[-1]], "case"), ""
    return Cells(headings, [*rows, leaf])
