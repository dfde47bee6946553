"""The cases that the round cared about most, and one of them through the tree and through the rounds."""

from itertools import pairwise

import numpy as np

from engine.common.wording import counted
from engine.rounds.case import Trace, trace_of
from engine.rounds.rules import rule_of, show_beside
from gui.plots import DASHED, ChartAxis, ChartSpec, LabelsAt, Stroke, span
from gui.state import Session
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, CaseTable, RoundPage, TimelineChart, round_marks, rounds_axis
from gui.views.rounds.wording import case_title, outcome_heading, prediction_name, show_outcome
from gui.widgets import leave_out, row, theme
from gui.widgets.table import Cells, TableView


class CasePage(RoundPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cases = CaseTable("The cases that the round cared about most", session)
        self.path = TableView("The case's path")
        self.prediction = TimelineChart("The case's prediction over the rounds", session)
        self.influence = TimelineChart("The case's weight or residual over the rounds", session)
        self.figures = self.cases, self.path, self.prediction, self.influence
        self.setLayout(row((self.cases, 11), (self.path, 10), (self.prediction, 8), (self.influence, 8)))
        leave_out(self.path)

    @staticmethod
    def gather(frame: RoundFrame) -> tuple[Cells, Cells, Trace]:
        return _listed(frame), _path(frame), trace_of(frame.round, frame.case)

    def show_frame(self, frame: RoundFrame, gathered: tuple[Cells, Cells, Trace]) -> Caption:
        cases, path, trace = gathered
        self.cases.list_cases(frame, cases, frame.round.top_cases.tolist())
        self.path.set_cells(path)
        self.prediction.set_spec(prediction_chart(frame, trace))
        self.influence.set_spec(_influence_chart(frame, trace))
        hint = "" if frame.is_case_chosen else "Click a row or a point to follow another."
        return f"{case_title(frame.round, frame.case)}.", hint


def prediction_chart(frame: RoundFrame, trace: Trace) -> ChartSpec:
    round_, values = frame.round, trace.predictions
    outcome, counts = round_.train.outcome[frame.case], np.arange(len(values), dtype=np.float64)
    output = round_.output_for(frame.case)
    goal = float(outcome == output) if round_.classes > 2 else outcome
    strokes = (
        Stroke("observed", counts[[0, -1]], np.full(2, goal), theme.current().faint, 1, DASHED),
        Stroke("", counts, values, frame.colour),
    )
    name = frame.explanation.prediction_kind + prediction_name(round_, output)
    y = ChartAxis(name, (-0.05, 1.05) if round_.classes else span(values, goal))
    return ChartSpec(rounds_axis(frame), y, strokes, round_marks(frame, values[frame.reached]), LabelsAt(0))


def _influence_chart(frame: RoundFrame, trace: Trace) -> ChartSpec:
    round_, explanation = frame.round, frame.explanation
    values = trace.answers if explanation.traces_answers else trace.influence
    stroke = Stroke("", np.arange(1.0, len(values) + 1), values, frame.colour, 1.2)
    marks = round_marks(frame, values[round_.earlier] if round_.number else None, round_.number)
    shown = span(values) if explanation.traces_answers else span(values, 0)
    return ChartSpec(rounds_axis(frame), ChartAxis(explanation.influence_name, shown), [stroke], marks)


def _listed(frame: RoundFrame) -> Cells:
    round_, cases = frame.round, frame.round.top_cases
    columns = frame.explanation.case_columns(cases)
    numbers = [str(number) for number in round_.train.row_numbers[cases]]
    outcomes = [show_outcome(round_, case) for case in cases]
    rows = list(zip(numbers, outcomes, *columns.values(), strict=True))
    return Cells(["row", outcome_heading(round_), *columns], rows)


def _path(frame: RoundFrame) -> Cells:
    round_, headings = frame.round, ["the tree asks", "this row", ""]
    if (tree := frame.tree) is None:
        return Cells(headings, [])
    path, rows = tree.path_to(int(round_.leaves[frame.case])), []
    for node, child in pairwise(path):
        rule = rule_of(round_.fit, tree, node)
        value = round_.train.columns[rule.feature, frame.case]
        shown = show_beside(round_.fit.schema.features[rule.feature], value, rule.printed_threshold)
        rows.append((rule.text, shown, "yes" if child == tree.children(node)[0] else "no"))
    answer = frame.explanation.leaf_answer(path[-1])[0] if frame.explanation.shows_answers else "?"
    leaf = f"→ {answer}", counted(round_.node_cases[path[-1]], "case"), ""
    return Cells(headings, [*rows, leaf])
