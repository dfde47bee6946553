"""Gradient boosting: each tree is fitted to the pseudo-residuals. What depends on the loss is read from it."""

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.rounds.gains import Gain, gain_at
from engine.rounds.gradient import GradientRound
from engine.settings import START
from gui.plots import short_number
from gui.plots.formula import GAP, Fraction, Piece, Span
from gui.plots.round_map import sign_colours
from gui.views.rounds.explanations.general import Explanation, Stage, Variant, term
from gui.views.rounds.wording import class_codes_note


class GradientExplanation(Explanation):
    round: GradientRound
    pages = ("tree", "case", "arithmetic", "loss", "margins")
    variant = Variant("Start at zero", START, on="zero", off="best")
    tree_factor, outcome_sign = " × ν", "="
    influence_name, stem_name, stem_axis = "pseudo-residual", "r", "pseudo-residual r"
    stem_stage, stage_names = Stage.CASES, ("Residuals", "Fit", "Leaf values", "Update")
    stage_notes = (
        "A pseudo-residual r is the loss's downhill slope: the way that a case's score F should move.",
        "A tree puts cases with like pseudo-residuals into the same leaf. Shades of grey tell the leaves apart.",
        "Each leaf gets one step γ, for all of its cases. The learning rate ν takes a share of it.",
        "Each case's score moves by its leaf's step. What is still wrong is left for the next round.",
    )

    def stems(self, rows: Ints) -> Floats:
        return self.round.residuals[rows]

    def case_lines(self, case: int) -> list[str]:
        left_out = [] if self.round.weights[case] else ["not in this round's sample"]
        curvature = [f"curvature  {short_number(self.round.curvatures[case])}"] * self.round.is_newton
        return [f"pseudo-residual  {short_number(self.round.residuals[case])}", *curvature, *left_out]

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
        update = self.typeset("$F_{new} = $F_{old} + $ν $γ_{new}" + GAP)
        return [*update, *self._residual_formula(), Span(GAP), *self._step_formula()]

    def stage_formula(self) -> list[Piece]:
        if self.stage == Stage.CASES:
            return self._residual_formula()
        if self.stage == Stage.FIT:
            side = "[(Σ $r)² / Σ $h + $λ]" if self.round.is_newton else "[(Σ $r)² / $n]"
            return self.typeset(f"gain = {side}< yes> + {side}< no> − {side}< both>")
        return (
            self._step_formula()
            if self.stage == Stage.STEP
            else self.typeset("$F_{new} = $F_{old} + $ν $γ_{new}")
        )

    def stage_working(self, case: int) -> list[Piece]:
        round_, leaf = self.round, int(self.round.leaves[case])
        if self.stage == Stage.FIT:
            return super().stage_working(case)
        if self.stage == Stage.STEP:
            step = short_number(round_.leaf_step(leaf))
            return self.typeset("$γ_{new} = {working} = *{step}*", working=self.step_working(leaf), step=step)
        chance = round_.predictions(np.array([case]))[0][round_.output, 0]
        return self.typeset(
            "$F_{old} = {before}"
            + (GAP + "$p = {chance}") * bool(round_.classes)
            + (GAP + "$r = *{residual}*")
            + (GAP + "$h = *{curvature}*") * round_.is_newton,
            before=short_number(round_.before[round_.output, case]),
            chance=short_number(chance),
            residual=short_number(round_.residuals[case]),
            curvature=short_number(round_.curvatures[case]),
        )

    def _residual_formula(self) -> list[Piece]:
        round_ = self.round
        curvature = f"{GAP}$h = {round_.loss.curvature_formula}" * round_.is_newton
        return self.typeset(
            f"$r = {round_.loss.residual_formula}{curvature}", threshold=short_number(round_.threshold)
        )

    def _step_formula(self) -> list[Piece]:
        round_, step = self.round, self.round.loss.step_formula
        if round_.is_newton and round_.loss.penalised_step_formula:
            step = round_.loss.penalised_step_formula
        elif round_.is_newton:
            step = "[Σ $r / Σ $h + $λ]" if round_.loss.takes_newton_step else f"({step}) × [$n / $n + $λ]"
        pieces = self.typeset("$γ_{new} = " + step)
        aside = "  over each leaf" + f", with λ = {round_.l2:g}" * round_.is_newton
        return [*pieces, Span(aside, "aside")] if isinstance(pieces[-1], Fraction) else pieces

    def working(self, case: int, before: str, digits: int) -> str:
        return f"{before} + {self.round.rate:g} × {term(self.round.leaf_step(self.round.leaves[case]))}"

    def case_asides(self, case: int) -> list[str]:
        curvature = [f"h = {short_number(self.round.curvatures[case])}"] * self.round.is_newton
        return [f"r = {short_number(self.round.residuals[case])}", *curvature]

    def note(self) -> str:
        round_ = self.round
        if not round_.number:
            return "Boosting starts from the best constant. The first tree will be fitted to these pseudo-residuals."
        note = "Each class gets a tree, fitted" if round_.classes > 2 else "The tree is fitted"
        note += " to the pseudo-residuals r"
        note += " and the curvatures h." if round_.is_newton else ", not to the outcomes."
        return note + self._about_cases()

    def stage_note(self) -> str:
        return super().stage_note() + (self._about_cases() if self.stage == Stage.CASES else "")

    def _about_cases(self) -> str:
        round_ = self.round
        sample = f" The round sees {counted(round_.node_cases[0], 'case')}; the others are hollow."
        return sample * (round_.subsample < 1) + class_codes_note(round_, "y", round_.loss.class_codes)

    def warning(self) -> str:
        round_ = self.round
        if round_.is_step_shortened:
            return "The full Newton step was too long to be safe in a leaf, so γ there is shorter than the formula's."
        if round_.tree is not None and len(round_.tree) == 1:
            why = (
                "under the penalty λ none gains anything"
                if round_.l2
                else "its pseudo-residuals are all alike"
            )
            return f"This tree has no split: {why}, or no split is allowed."
        if round_.starts_at_zero:
            best = short_number(round_.best_start)
            return f"From zero, the rounds must also cover the way to the best constant, {best}, which needs no tree."
        return ""

    def leaf_answer(self, node: int) -> tuple[str, str | None]:
        step = self.round.leaf_step(node)
        return f"γ = {short_number(step)}", sign_colours(self.round.classes)[int(step > 0)]

    def node_size(self, node: int) -> str:
        round_, size = self.round, super().node_size(node)
        assert round_.tree is not None
        has_gain = round_.is_newton and not round_.tree.is_leaf[node]
        return f"{size} · gain {short_number(gain_at(round_, node).value)}" if has_gain else size

    def node_lines(self, node: int) -> list[str]:
        round_, residuals = self.round, self.round.node_residuals[node]
        mean = f"mean r  {short_number(residuals / round_.node_weights[node])}"
        sums = f"Σr  {short_number(residuals)},  Σh  {short_number(round_.node_curvatures[node])}"
        return [self.node_size(node), sums if round_.is_newton else mean]

    # A leaf's arithmetic.

    def step_rule(self) -> str:
        """What `step_working` fills in."""
        round_ = self.round
        if not round_.loss.takes_newton_step:
            return self._shrunk(
                list(round_.loss.step_terms(np.zeros(1), np.ones(1), 0)) or ["the loss's step"], "n", "λ"
            )
        return (
            "Σr / (Σh + λ)" if round_.is_newton else "Σr / n" if round_.loss.has_unit_curvature else "Σr / Σh"
        )

    def step_working(self, node: int) -> str:
        round_ = self.round
        cases = round_.node_weights[node]
        if not round_.loss.takes_newton_step:
            terms = list(round_.step_terms(node).values()) or [
                round_.leaf_step(node) * (1 if round_.loss.penalised_step_formula else 1 + round_.l2 / cases)
            ]
            return self._shrunk(
                [short_number(terms[0]), *map(term, terms[1:])], f"{cases:,.0f}", f"{round_.l2:g}"
            )
        weight = _weight(round_.node_curvatures[node], round_.l2, round_.is_newton)
        return f"{short_number(round_.node_residuals[node])} / {weight}" + ", shortened" * bool(
            round_.shortened[node]
        )

    def _shrunk(self, terms: list[str], cases: str, l2: str) -> str:
        step = " + ".join(terms)
        if not self.round.is_newton or self.round.loss.penalised_step_formula:
            return step
        return (f"({step})" if len(terms) > 1 else step) + f" × {cases} / ({cases} + {l2})"


def gain_working(gain: Gain, is_newton: bool) -> str:
    sides = gain.yes, gain.no, gain.both
    yes, no, both = (f"{term(side.residual)}²/{_weight(side.weight, gain.l2, is_newton)}" for side in sides)
    return f"{yes} + {no} − {both}"


def _weight(weight: float, l2: float, is_newton: bool) -> str:
    return f"({short_number(weight)} + {l2:g})" if is_newton else short_number(weight)
