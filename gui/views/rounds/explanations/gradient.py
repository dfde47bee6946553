"""Gradient boosting: each tree is fitted to the pseudo-residuals. What depends on the loss is read from it."""

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.rounds.gradient import GradientRound
from engine.settings import START
from gui.plots import short_number
from gui.plots.formula import GAP, Fraction, Piece
from gui.plots.round_map import sign_colours
from gui.views.rounds.explanations.general import Explanation, Variant, term
from gui.views.rounds.wording import class_codes_note


class GradientExplanation(Explanation):
    round: GradientRound
    pages = ("tree", "case", "loss", "margins")
    variant = Variant("Start at zero", START, on="zero", off="best")
    tree_factor, outcome_sign = " × ν", "="
    influence_name, stem_name, stem_axis = "pseudo-residual", "r", "pseudo-residual r"

    def stems(self, rows: Ints) -> Floats:
        return self.round.residuals[rows]

    def case_lines(self, case: int) -> list[str]:
        left_out = [] if self.round.weights[case] else ["not in this round's sample"]
        return [f"pseudo-residual  {short_number(self.round.residuals[case])}", *left_out]

    def start_formula(self) -> list[Piece]:
        round_, counts = self.round, self.round.class_counts
        if round_.starts_at_zero:
            return super().start_formula()
        cases = others = len(round_.train)
        if round_.classes:
            cases, others = counts[::-1] if round_.classes == 2 else (counts[round_.output], others)
        if not cases or not others:
            aside = "<  (a class has no training case, so this is held finite)>"
            return super().start_formula() + self.typeset(aside)
        return self.typeset(
            "$F_0 = " + round_.loss.start_formula + " = *{start}*",
            start=short_number(round_.before[round_.output, 0]),
            cases=f"{cases:,}",
            others=f"{others:,}",
        )

    def round_formula(self) -> list[Piece]:
        loss = self.round.loss
        parts = (
            "$F_{new} = $F_{old} + $ν $γ_{new}",
            "$r = " + loss.residual_formula,
            "$γ_{new} = " + loss.step_formula,
        )
        pieces = self.typeset(GAP.join(parts), threshold=short_number(self.round.threshold))
        return pieces + self.typeset("<  over each leaf>" if isinstance(pieces[-1], Fraction) else "")

    def working(self, case: int, before: str, digits: int) -> str:
        return f"{before} + {self.round.rate:g} × {term(self.round.leaf_step(self.round.leaves[case]))}"

    def case_asides(self, case: int) -> list[str]:
        return [f"r = {short_number(self.round.residuals[case])}"]

    def note(self) -> str:
        round_ = self.round
        if not round_.number:
            return "Boosting starts from the best constant. The first tree will be fitted to these pseudo-residuals."
        note = "Each class gets a tree, fitted" if round_.classes > 2 else "The tree is fitted"
        note += " to the pseudo-residuals r, not to the outcomes."
        if round_.subsample < 1:
            note += f" It saw {counted(round_.node_cases[0], 'case')}; the others are hollow."
        return note + class_codes_note(round_, "y", round_.loss.class_codes)

    def warning(self) -> str:
        round_ = self.round
        if round_.is_step_shortened:
            return "The full Newton step was too long to be safe in a leaf, so γ there is shorter than the formula's."
        if round_.tree is not None and len(round_.tree) == 1:
            return "This tree has no split: its pseudo-residuals are all alike, or no split is allowed."
        if round_.starts_at_zero:
            best = short_number(round_.best_start)
            return f"From zero, the rounds must also cover the way to the best constant, {best}, which needs no tree."
        return ""

    def leaf_answer(self, node: int) -> tuple[str, str | None]:
        step = self.round.leaf_step(node)
        return f"γ = {short_number(step)}", sign_colours(self.round.classes)[int(step > 0)]

    def node_lines(self, node: int) -> list[str]:
        return [self.node_size(node), f"mean r  {short_number(self.round.node_means[node, 0])}"]
