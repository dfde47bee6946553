"""AdaBoost.R2: a case gains weight by its relative loss, and the model is the weighted median of the trees."""

import numpy as np

from engine.common.arrays import Ints
from engine.common.wording import counted
from engine.rounds.median import MedianRound
from gui.plots import short_number
from gui.plots.formula import GAP, Piece, Span
from gui.plots.round_map import Marking
from gui.views.rounds.explanations.general import Columns, Stage, digits_for, numbers, term
from gui.views.rounds.explanations.reweighting import WeightedExplanation, weight_sizes
from gui.views.rounds.wording import case_title

_LOSS = "$L = [|$y − $h_{new}| / $D]"
_MEDIAN = "$F_{new} = the median of the trees, weighted by $α"


class MedianExplanation(WeightedExplanation):
    round: MedianRound
    pages = ("tree", "case", "losses", "median")
    tree_predicts, prediction_kind = True, "median "
    stage_notes = (
        "The weights sum to 1. The heavier a case, the closer the next tree tries to come to it.",
        "A tree h is fitted to the weighted cases. A case's loss L is its error as a share of the largest, D.",
        "The smaller its error ε, the more the tree counts in the median. It is the same rule as for classes.",
    )

    def model_title(self, count: int) -> str:
        return f"Median of {counted(count, 'tree')}"

    def markings(self, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
        round_ = self.round
        before, after = weight_sizes(round_.weights, rows), weight_sizes(round_.weights_after, rows)
        fitted = Marking(before)
        if self._shows_errors:
            answers = round_.answers[rows] if is_curve else None
            fitted = Marking(before, ringed=rows == round_.worst_case, answers=answers)
        return Marking(before), fitted, Marking(after)

    def captions(self, is_curve: bool) -> tuple[str, str, str]:
        return "area: weight before", "ringed: the largest error" * self._shows_errors, "area: weight after"

    def case_lines(self, case: int) -> list[str]:
        loss = [f"relative loss  {short_number(self.round.losses[case])}"] * self._shows_errors
        return [f"weight  {self._reweighting(case)}", *loss]

    def start_formula(self) -> list[Piece]:
        start = short_number(self.round.fit.members.start[0])
        return self.typeset("$F_0 = the mean = *{start}*" + GAP, start=start) + self._first_weights()

    def round_formula(self) -> list[Piece]:
        return self.typeset(_LOSS + GAP + "Σ $w $L = ") + self._alpha_formula()

    def stage_formula(self) -> list[Piece]:
        round_ = self.round
        if self.stage == Stage.CASES:
            return self.typeset("Σ $w = 1") if round_.earlier else self._first_weights()
        if self.stage == Stage.FIT:
            error = _LOSS + GAP + "$D = {D}" + GAP + "$ε_{new} = Σ $w $L = *{ε}*"
            return self.typeset(error, D=round_.largest_error, ε=round_.epsilon)
        if self.stage == Stage.STEP:
            return self._alpha_formula()
        return self.typeset(_MEDIAN + GAP + "$w × e^(2ναL)<, scaled to sum to 1>")

    def stage_working(self, case: int) -> list[Piece]:
        if self.stage == Stage.CASES:
            return self.typeset("$w = *{weight}*", weight=self.round.weights[case])
        if self.stage == Stage.FIT:
            return self._loss_working(case)
        vote = "the tree answers {answer}, with a vote of *{α}*"
        return self.typeset(vote, answer=self.round.answers[case], α=self.round.alpha)

    def case_formula(self, case: int) -> list[Piece]:
        round_, title = self.round, Span(f"{case_title(self.round, case)}:   ", "aside")
        median = self.typeset("$F_{new} = *{F}*", F=short_number(round_.median_after(round_.number, case)))
        if not round_.number:
            return [title, *median]
        weight = Span(f"{GAP}weight {self._reweighting(case)}{GAP}", "aside")
        return [title, *self._loss_working(case), weight, *median]

    def note(self) -> str:
        if not self.round.number:
            return "No tree yet. The mean only stands in until there is one: it takes no part in the median."
        least, most = numbers(self.round.weight_factors(np.array([0.0, 1.0])))
        return (
            f"Weights are multiplied by {least} for an exact fit, and up to {most} for the largest error. "
            "The model is the median of the trees, weighted by α."
        )

    def leaf_answer(self, node: int) -> tuple[str, None]:
        answer = short_number(self.round.leaf_value(node, 0), 6)
        return f"{self.round.fit.schema.predicted_name} = {answer}", None

    def case_columns(self, cases: Ints) -> Columns:
        round_ = self.round
        columns = {"weight": numbers(round_.weights[cases])}
        later = {
            "loss L": self.from_stage(Stage.FIT, numbers(round_.losses[cases])),
            "after": self.from_stage(Stage.UPDATE, numbers(round_.weights_after[cases])),
        }
        return columns | later if round_.number else columns

    @property
    def _shows_errors(self) -> bool:
        return self.shows_answers and self.round.largest_error > 0

    def _loss_working(self, case: int) -> list[Piece]:
        round_ = self.round
        if not round_.largest_error:
            return self.typeset("$L = *0*")
        outcome, answer = round_.train.outcome[case], round_.answers[case]
        digits = digits_for(outcome, round_.largest_error)
        error = f"|{short_number(outcome, digits)} − {term(answer, digits)}|"
        return self.typeset(f"$L = {error} / {{D}} = *{{L}}*", D=round_.largest_error, L=round_.losses[case])
