"""Gradient boosting: each tree is fitted to the pseudo-residuals. What depends on the loss is read from it."""

import re

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.ensembles.link import LOG
from engine.rounds.gains import Gain, gain_at
from engine.rounds.gradient import GradientRound
from engine.settings import START
from gui.plots import short_number
from gui.plots.formula import GAP, Fraction, Piece, Span, plain_text
from gui.plots.round_map import sign_colours
from gui.views.rounds.explanations.general import Columns, Explanation, Stage, Variant, numbers, term
from gui.views.rounds.wording import class_codes_note, weight_name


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

    @property
    def signs(self) -> tuple[str, str]:
        """Under a log link the pictures are of exp(F), and so do not add up."""
        loss = self.round.loss
        outcome_sign = "→" if loss.link.kind == LOG else self.outcome_sign
        return self.tree_factor + " + c" * loss.is_balanced, outcome_sign

    def typeset(self, template: str, **fields: str | float) -> list[Piece]:
        if self.round.is_weighted:
            template = template.replace("Σ ", "Σ $w ").replace("$n", "Σ $w")
        return super().typeset(template, **fields)

    def with_weights(self, sums: str) -> str:
        """Like `typeset`, for plain text: on weighted cases, Σr becomes Σwr and n becomes Σw."""
        return re.sub(r"\bn\b", "Σw", sums.replace("Σ", "Σw")) if self.round.is_weighted else sums

    def stems(self, rows: Ints) -> Floats:
        return self.round.residuals[rows]

    def case_lines(self, case: int) -> list[str]:
        round_ = self.round
        lines = [f"pseudo-residual  {short_number(round_.residuals[case])}"]
        lines += [f"curvature  {short_number(round_.curvatures[case])}"] * round_.is_newton
        lines += [f"weight w  {short_number(round_.case_weights[case])}"] * round_.is_weighted
        return lines if round_.weights[case] else [*lines, "not in this round's sample"]

    def start_formula(self) -> list[Piece]:
        round_, counts = self.round, self.round.class_weights
        if round_.starts_at_zero:
            return super().start_formula()
        cases = others = counts.sum() or 1
        if round_.classes:
            cases, others = counts[::-1] if round_.classes == 2 else (counts[round_.output], others)
        if not cases or not others:
            aside = "<  (a class has no training case, so this is held finite)>"
            return super().start_formula() + self.typeset(aside)
        return self.typeset(
            "$F_0 = " + round_.loss.start_formula + " = *{start}*<{aside}>",
            aside="  weighted by w" * round_.is_weighted,
            start=round_.before[round_.output, 0],
            cases=show_weight(cases),
            others=show_weight(others),
        )

    def round_formula(self) -> list[Piece]:
        update = self._update_formula()
        return [*update, Span(GAP), *self._residual_formula(), Span(GAP), *self._step_formula()]

    def stage_formula(self) -> list[Piece]:
        if self.stage == Stage.CASES:
            return self._residual_formula()
        if self.stage == Stage.FIT:
            side = "[(Σ $r)² / Σ $h + $λ]" if self.round.is_newton else "[(Σ $r)² / $n]"
            return self.typeset(f"gain = {side}< yes> + {side}< no> − {side}< both>")
        if self.stage == Stage.STEP:
            return self._step_formula()
        shift = GAP + "$c = *{c}*<  which brings the predicted total to the observed one>"
        return self._update_formula() + self.typeset(shift * self.round.loss.is_balanced, c=self.round.shift)

    def loss_formula(self) -> list[Piece]:
        """The loss, its slope and any link."""
        loss, link = self.round.loss, self.round.loss.link_formula * (self.round.classes <= 2)
        is_linked = link and link not in loss.formula
        linked = [Span(f"{GAP}{'p' if self.round.classes else 'prediction'} = {link}")] if is_linked else []
        return [Span(loss.formula + GAP), *self._residual_formula(), *linked]

    def _update_formula(self) -> list[Piece]:
        return self.typeset("$F_{new} = $F_{old} + $ν $γ_{new}" + " + $c" * self.round.loss.is_balanced)

    def stage_working(self, case: int) -> list[Piece]:
        round_, leaf = self.round, int(self.round.leaves[case])
        if self.stage == Stage.FIT:
            return super().stage_working(case)
        if self.stage == Stage.STEP:
            step = short_number(round_.leaf_step(leaf))
            return self.typeset("$γ_{new} = {working} = *{step}*", working=self.step_working(leaf), step=step)
        chance = round_.predictions(np.array([case]))[0][round_.output, 0]
        terms = [f"$F_{{old}} = {short_number(round_.before[round_.output, case])}"]
        terms += [f"$p = {short_number(chance)}"] * bool(round_.classes)
        terms += [f"e^(F) = {short_number(chance)}"] * (round_.loss.link.kind == LOG)
        terms += [f"$w = {short_number(round_.case_weights[case])}"] * round_.is_weighted
        terms += [f"$r = *{short_number(round_.residuals[case])}*"]
        terms += [f"$h = *{short_number(round_.curvatures[case])}*"] * round_.is_newton
        return self.typeset(GAP.join(terms))

    def _residual_formula(self) -> list[Piece]:
        round_ = self.round
        curvature = f"{GAP}$h = {round_.loss.curvature_formula}" * round_.is_newton
        return self.typeset(f"$r = {round_.loss.residual_formula}{curvature}", threshold=round_.threshold)

    def _step_formula(self) -> list[Piece]:
        round_, step = self.round, self.round.loss.step_formula
        if round_.is_newton and round_.loss.penalised_step_formula:
            step = round_.loss.penalised_step_formula
        elif round_.is_newton:
            step = "[Σ $r / Σ $h + $λ]" if round_.loss.takes_newton_step else f"({step}) × [$n / $n + $λ]"
        pieces = self.typeset("$γ_{new} = " + step)
        aside = "  over each leaf" + f", with λ = {round_.l2:g}" * round_.is_newton
        if not isinstance(pieces[-1], Fraction):
            aside = "  weighted by w" * round_.is_weighted
        return [*pieces, Span(aside, "aside")]

    def working(self, case: int, before: str, digits: int) -> str:
        round_ = self.round
        shift = f" + {term(round_.shift)}" * round_.loss.is_balanced
        return f"{before} + {round_.rate:g} × {term(round_.leaf_step(round_.leaves[case]))}{shift}"

    def case_asides(self, case: int) -> list[str]:
        curvature = [f"h = {short_number(self.round.curvatures[case])}"] * self.round.is_newton
        return [f"r = {short_number(self.round.residuals[case])}", *curvature]

    def case_columns(self, cases: Ints) -> Columns:
        weights = {"w": numbers(self.round.case_weights[cases])} if self.round.is_weighted else {}
        return weights | super().case_columns(cases)

    def note(self) -> str:
        round_ = self.round
        if not round_.number:
            start = "Boosting starts from the best constant. The first tree will be fitted to these pseudo-residuals."
            return start + self._about_weights()
        note = "Each class gets a tree, fitted" if round_.classes > 2 else "The tree is fitted"
        note += " to the pseudo-residuals r"
        note += " and the curvatures h." if round_.is_newton else ", not to the outcomes."
        note += " c brings the predicted total to the observed one." * round_.loss.is_balanced
        return note + self._about_cases()

    def stage_note(self) -> str:
        return super().stage_note() + (self._about_cases() if self.stage == Stage.CASES else "")

    def _about_cases(self) -> str:
        round_ = self.round
        sample = f" The round sees {counted(round_.node_cases[0], 'case')}; the others are hollow."
        codes = class_codes_note(round_, "y", round_.loss.class_codes)
        return self._about_weights() + sample * (round_.subsample < 1) + codes

    def _about_weights(self) -> str:
        round_ = self.round
        if not round_.is_weighted:
            return ""
        rate = ", and y is the rate" * bool(round_.fit.schema.exposure)
        return f" w is {weight_name(round_)}{', rescaled' * round_.are_weights_rescaled}{rate}."

    def warning(self) -> str:
        round_ = self.round
        if round_.is_step_shortened and round_.node_ratios:
            return "A leaf's γ is shorter than the formula's: it is held within ±8, and above −1 if all its y are 0."
        if round_.is_step_shortened:
            return "The full Newton step was too long to be safe in a leaf, so γ there is shorter than the formula's."
        if round_.tree is not None and len(round_.tree) == 1:
            why = "its pseudo-residuals are all alike"
            if round_.l2:
                why = "under the penalty λ none gains anything"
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
        size += f" · w {short_number(round_.node_weights[node], 3)}" * round_.is_weighted
        has_gain = round_.is_newton and not round_.tree.is_leaf[node]
        return f"{size} · gain {short_number(gain_at(round_, node).value)}" if has_gain else size

    def node_lines(self, node: int) -> list[str]:
        round_, residuals = self.round, self.round.node_residuals[node]
        mean = f"mean r  {short_number(residuals / round_.node_weights[node])}"
        sums = f"Σr  {short_number(residuals)},  Σh  {short_number(round_.node_curvatures[node])}"
        return [self.node_size(node), self.with_weights(sums) if round_.is_newton else mean]

    # A leaf's arithmetic.

    def step_rule(self) -> str:
        """What `step_working` fills in."""
        round_ = self.round
        if round_.loss.penalised_step_formula:
            formula = round_.loss.penalised_step_formula if round_.is_newton else round_.loss.step_formula
            return re.sub(r"ln (.*)", r"ln(\1)", plain_text(self.typeset(formula))).replace("Σ ", "Σ")
        if not round_.loss.takes_newton_step:
            terms = list(round_.loss.step_terms(np.zeros(1), np.ones(1), 0)) or ["the loss's step"]
            return self.with_weights(self._shrunk(terms, "n", "λ"))
        weight = "(Σh + λ)" if round_.is_newton else "n" if round_.loss.has_unit_curvature else "Σh"
        return self.with_weights(f"Σr / {weight}")

    def step_working(self, node: int) -> str:
        round_ = self.round
        cases, shortened = round_.node_weights[node], ", shortened" * bool(round_.shortened[node])
        if round_.node_ratios:
            over, under = (_weight(sums[node], round_.l2, round_.is_newton) for sums in round_.node_ratios)
            return f"ln({over} / {under}){shortened}"
        if not round_.loss.takes_newton_step:
            shrinkage = 1 if round_.loss.penalised_step_formula else 1 + round_.l2 / cases
            first, *others = round_.step_terms(node).values() or [round_.leaf_step(node) * shrinkage]
            return self._shrunk(
                [short_number(first), *map(term, others)], show_weight(cases), f"{round_.l2:g}"
            )
        weight = _weight(round_.node_curvatures[node], round_.l2, round_.is_newton)
        return f"{short_number(round_.node_residuals[node])} / {weight}{shortened}"

    def _shrunk(self, terms: list[str], cases: str, l2: str) -> str:
        step = " + ".join(terms)
        if not self.round.is_newton or self.round.loss.penalised_step_formula:
            return step
        return (f"({step})" if len(terms) > 1 else step) + f" × {cases} / ({cases} + {l2})"


def gain_working(gain: Gain, is_newton: bool) -> str:
    sides = gain.yes, gain.no, gain.both
    yes, no, both = (f"{term(side.residual)}²/{_weight(side.weight, gain.l2, is_newton)}" for side in sides)
    return f"{yes} + {no} − {both}"


def show_weight(weight: float) -> str:
    """A count keeps all of its digits."""
    return f"{weight:,.0f}" if weight == round(weight) else short_number(weight)


def _weight(weight: float, l2: float, is_newton: bool) -> str:
    return f"({short_number(weight)} + {l2:g})" if is_newton else short_number(weight)
