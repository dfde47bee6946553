"""A round of AdaBoost.R2 as it is done on paper: from each case's error to ε, α and the new weights."""

import numpy as np

from engine.rounds.general import MOST_LISTED
from engine.rounds.median import MedianRound
from gui.plots import ChartAxis, ChartSpec, LineChart, round_up, short_number
from gui.plots.chart_parts import DASHED, Mark, Part, Segments, Stroke
from gui.state import Session
from gui.views.rounds.explanations.general import Stage, numbers
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.alpha import alpha_chart
from gui.views.rounds.pages.loss import case_dots
from gui.views.rounds.pages.page import Caption, CaseTable, RoundPage
from gui.views.rounds.wording import show_outcome
from gui.widgets import row, theme
from gui.widgets.table import Cells


class LossesPage(RoundPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cases = CaseTable("Each case's loss and weight", session)
        self.alpha = LineChart("The round's error and alpha")
        self.growth = LineChart("How the weights change")
        self.figures = self.cases, self.alpha, self.growth
        self.setLayout(row((self.cases, 11), (self.alpha, 5), (self.growth, 5), spacing=12))

    def show_frame(self, frame: RoundFrame, gathered: None) -> Caption:
        round_ = frame.round
        assert isinstance(round_, MedianRound)
        is_few = len(round_.train) <= MOST_LISTED
        cases = list(range(len(round_.train))) if is_few else round_.top_cases.tolist()
        cases = cases if frame.case in cases else [frame.case, *cases]
        self.cases.list_cases(frame, _working(frame, round_, cases), [None, *cases])
        mark = Mark(f"round {round_.number:,}", round_.epsilon, round_.alpha, frame.colour)
        self.alpha.set_spec(alpha_chart(0, [mark] * (round_.number > 0 and frame.stage >= Stage.STEP)))
        self.growth.set_spec(_growth_chart(frame, round_))
        listed = "Every case" if is_few else f"The {MOST_LISTED} heaviest cases"
        return f"{listed}, under the sums over all.", "Click a row to follow it."


def _working(frame: RoundFrame, round_: MedianRound, cases: list[int]) -> Cells:
    weights, answers, losses = round_.weights[cases], round_.answers[cases], round_.losses[cases]
    columns = {
        "row": ["Σ", *map(str, round_.train.row_numbers[cases])],
        "y": ["", *(show_outcome(round_, case) for case in cases)],
        "w": ["1", *numbers(weights)],
    }
    for stage, heading, whole, values in (
        (Stage.FIT, "h", "", answers),
        (Stage.FIT, "|y − h|", "", np.abs(round_.train.outcome[cases] - answers)),
        (Stage.FIT, "L", "", losses),
        (Stage.FIT, "w L", f"ε = {short_number(round_.epsilon)}", weights * losses),
        (Stage.UPDATE, "new w", "1", round_.weights_after[cases]),
    ):
        is_known = round_.number and frame.stage >= stage
        columns[heading] = [whole, *numbers(values)] if is_known else ["", *"?" * len(cases)]
    return Cells(list(columns), list(zip(*columns.values(), strict=True)))


def _growth_chart(frame: RoundFrame, round_: MedianRound) -> ChartSpec:
    look, losses = theme.current(), np.linspace(0, 1, 41)
    factors, shown = round_.weight_factors(losses), round_.losses[frame.scene.train.rows]
    parts: list[Part] = [Segments((0, 1), (1, 1), look.muted, 1, DASHED)]
    marks, top = [], 2.0
    if round_.number and frame.stage >= Stage.UPDATE:
        parts.append(Stroke("", losses, factors, frame.colour))
        parts.append(case_dots(frame, shown, round_.weight_factors(shown)))
        loss, top = round_.losses[[frame.case]], round_up(1.05 * factors[-1])
        marks = [Mark(f"row {frame.row_number}", loss[0], round_.weight_factors(loss)[0], look.text, True)]
    y = ChartAxis("new weight / old", (max(2 - top, 0), top))
    return ChartSpec(ChartAxis("relative loss L", (0, 1)), y, parts, marks)
