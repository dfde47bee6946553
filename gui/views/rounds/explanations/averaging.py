"""Averaging: each tree is grown on its own bootstrap sample, and the model is the mean of their answers."""

import numpy as np

from engine.common.arrays import Ints
from engine.common.wording import counted
from engine.rounds.averaging import AveragingRound
from gui.plots import short_number
from gui.plots.formula import GAP, Piece
from gui.plots.round_map import Marking
from gui.views.rounds.explanations.general import Columns, Explanation, Stage, numbers, term
from gui.views.rounds.wording import class_name, prediction_name
from gui.widgets import theme

_FOOTNOTE = "   † Predictions add one extra vote, the training {}."
_MOST_SHARES = 5


class AveragingExplanation(Explanation):
    round: AveragingRound
    pages = ("tree", "case", "votes", "bag", "margins")
    tree_predicts, prediction_kind, traces_answers = True, "mean ", True
    influence_name, margin_unit = "each tree's answer", "probability, with the extra vote"
    stage_names = ("Sample", "Fit", "Leaf values", "Average")
    stage_notes = (
        "As many cases as there are, drawn with replacement: some several times, and the hollow ones never.",
        "A tree splits its own sample into leaves, in shades of grey. It knows nothing of the other trees.",
        "Each leaf answers with the outcomes of the cases drawn into it.",
    )

    def model_title(self, count: int) -> str:
        return f"Average of {counted(count, 'tree')}"

    def markings(self, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
        draws = self.round.draws[rows]
        return Marking(), Marking(np.sqrt(np.maximum(draws, 0.8)), hollow=draws == 0), Marking()

    def captions(self, is_curve: bool) -> tuple[str, str, str]:
        return "", "area: draws; hollow: out of bag" if self.round.number else "", ""

    def case_lines(self, case: int) -> list[str]:
        draws = self.round.draws[case]
        return [f"drawn {counted(draws, 'time')}" if draws else "out of bag"] if self.round.number else []

    def start_formula(self) -> list[Piece]:
        round_ = self.round
        if not round_.has_extra_vote:
            return self.typeset(f"$F_0 = the mean = *{short_number(round_.fit.members.link.constant)}*")
        shares = ", ".join(numbers(round_.fit.members.start[:_MOST_SHARES]))
        shares += ", …" * (round_.classes > _MOST_SHARES)
        name = "class shares" if round_.classes else "rate"
        if round_.classes == 2:
            name = f"share of {class_name(round_, 1)}"
        return self.typeset("$F_0 = the training {name} = *{shares}*", name=name, shares=shares)

    def round_formula(self) -> list[Piece]:
        average = "$T_1"
        if self.round.number > 1:
            average = "[$T_1 + " + "… + " * (self.round.number > 2) + "$T_{new} / {new}]"
            average += " = [{old} $F_{old} + $T_{new} / {new}]"
        has_footnote = self.round.has_extra_vote and not theme.current().is_brief
        aside = GAP + "the average of the trees" + " †" * has_footnote
        return self.typeset("$F_{new} = " + average + "<{aside}>", aside=aside)

    def stage_working(self, case: int) -> list[Piece]:
        if self.stage == Stage.CASES:
            return self.typeset("*{draws}*", draws=self.case_lines(case)[0])
        return super().stage_working(case)

    def working(self, case: int, before: str, digits: int) -> str:
        round_, answer = self.round, term(self.round.added(case), digits)
        total = f"({round_.earlier:,} × {before} + {answer})" if round_.earlier else answer
        return f"{total} / {round_.number:,}"

    def case_asides(self, case: int) -> list[str]:
        if not (self.round.has_extra_vote and self.round.number):
            return []
        return [f"† with the extra vote: {short_number(self.round.with_extra_vote(case))}"]

    def note(self) -> str:
        if not self.round.number:
            return "No tree yet. Each will be grown on its own sample of the cases, and will never see the others."
        drawn = self.round.node_cases[0]
        unseen = len(self.round.train) - drawn
        sample = f"This tree's sample holds {counted(drawn, 'different case')}, and leaves {unseen:,.0f} out of bag."
        sample += " Heavier cases are drawn more often." * self.round.train.is_weighted
        vote = "class shares, so none is certain" if self.round.classes else "rate, so none is 0"
        return sample + _FOOTNOTE.format(vote) * self.round.has_extra_vote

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
        draws = counted(self.round.node_draws[node], "draw")
        weight = f", weight {short_number(self.round.node_weights[node])}" * self.round.train.is_weighted
        return [f"{self.node_size(node)}, {draws}{weight}", self._outcomes_in(node)]

    def case_columns(self, cases: Ints) -> Columns:
        if not self.round.number:
            return {}
        answers = [short_number(self.round.added(case)) for case in cases]
        return {"draws": numbers(self.round.draws[cases]), "this tree": self.from_stage(Stage.STEP, answers)}
