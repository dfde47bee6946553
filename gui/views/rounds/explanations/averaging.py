"""Averaging: each tree is grown on its own bootstrap sample, and the model is the mean of their answers."""

import numpy as np

from engine.common.arrays import Ints
from engine.common.wording import counted
from engine.rounds.averaging import AveragingRound
from gui.plots import short_number
from gui.plots.formula import GAP, Piece
from gui.plots.round_map import Marking
from gui.views.rounds.explanations.general import Columns, Explanation, numbers, term
from gui.views.rounds.wording import prediction_name
from gui.widgets import theme


class AveragingExplanation(Explanation):
    round: AveragingRound
    pages = ("tree", "case", "bag", "margins")
    tree_predicts = True
    influence_name = "each tree's answer"

    def model_title(self, count: int) -> str:
        return f"Average of {counted(count, 'tree')}"

    def markings(self, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
        draws = self.round.weights[rows]
        return Marking(), Marking(np.sqrt(np.maximum(draws, 0.8)), hollow=draws == 0), Marking()

    def captions(self, is_curve: bool) -> tuple[str, str, str]:
        return "", "area: draws; hollow: out of bag" if self.round.number else "", ""

    def case_lines(self, case: int) -> list[str]:
        draws = self.round.weights[case]
        return [f"drawn {counted(draws, 'time')}" if draws else "out of bag"] if self.round.number else []

    def start_formula(self) -> list[Piece]:
        name = "an uninformed vote" if self.round.classes else "the mean"
        return self.typeset(f"$F_0 = {name} = *{short_number(self.round.fit.members.link.constant)}*")

    def round_formula(self) -> list[Piece]:
        return self.typeset(
            "$F_{new} = [{votes:,} $F_{old} + $T_{new} / {total:,}]<{aside}>",
            votes=self.round.earlier_votes,
            total=self.round.earlier_votes + 1,
            aside=GAP + "the average of the trees" + " and of one uninformed vote" * bool(self.round.classes),
        )

    def working(self, case: int, before: str, digits: int) -> str:
        votes = self.round.earlier_votes
        return f"({votes:,} × {before} + {term(self.round.added(case), digits)}) / {votes + 1:,}"

    def note(self) -> str:
        if not self.round.number:
            return "No tree yet. Each will be grown on its own sample of the cases, and will never see the others."
        drawn = self.round.node_cases[0]
        unseen = len(self.round.train) - drawn
        return f"This tree's sample holds {counted(drawn, 'different case')}, and leaves {unseen:,.0f} out of bag."

    def leaf_answer(self, node: int) -> tuple[str, str | None]:
        round_ = self.round
        assert round_.tree is not None
        values = round_.tree.values[node]
        output = int(values.argmax())
        answer = short_number(values[output], 4 if round_.classes else 6)
        label = output if round_.classes > 2 else int(values[0] >= 0.5)
        colour = theme.current().class_colour(label) if round_.classes else None
        return f"{prediction_name(round_, output)} = {answer}", colour

    def node_lines(self, node: int) -> list[str]:
        draws = counted(self.round.node_weights[node], "draw")
        return [f"{self.node_size(node)}, {draws}", self._outcomes_in(node)]

    def case_columns(self, cases: Ints) -> Columns:
        answers = [short_number(self.round.added(case)) for case in cases]
        columns = {"draws": numbers(self.round.weights[cases]), "this tree": answers}
        return columns if self.round.number else {}
