"""Boosting by reweighting: mistakes gain weight, and each learner votes with its learner weight α."""

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.ensembles.learner_weight import EPSILON_CLIP
from engine.rounds.reweighting import ReweightingRound, WeightedRound
from engine.settings import LEARNER
from gui.plots import short_number
from gui.plots.formula import GAP, Piece, typeset
from gui.plots.round_map import Marking
from gui.views.rounds.explanations.general import Columns, Explanation, Stage, Variant, numbers, term
from gui.views.rounds.wording import class_codes_note, class_name, weight_name
from gui.widgets import theme

_UPDATE = "$F_{new} = $F_{old} + $ν $α_{new} $h_{new}" + GAP


class WeightedExplanation(Explanation):
    """What is said of AdaBoost on classes and on numbers alike."""

    round: WeightedRound
    influence_name = "weight"
    is_fitted_with_answers, stage_names = True, ("Weights", "Fit", "α", "Update")

    def node_size(self, node: int) -> str:
        return f"{super().node_size(node)} · w {short_number(self.round.node_weights[node], 3)}"

    def node_lines(self, node: int) -> list[str]:
        weight = short_number(self.round.node_weights[node])
        return [f"{super().node_size(node)}, weight {weight}", self._outcomes_in(node)]

    def _alpha_formula(self) -> list[Piece]:
        round_ = self.round
        return alpha_formula(round_.epsilon, round_.alpha, round_.classes or 2, f"{round_.number:,}")

    def _first_weights(self) -> list[Piece]:
        if self.round.train.is_weighted:
            return typeset("$w = [{name} / its total]", name=weight_name(self.round))
        return typeset("$w = [1 / {cases:,}]", cases=len(self.round.train))

    def _reweighting(self, case: int) -> str:
        after = f" → {short_number(self.round.weights_after[case])}" * (self.stage >= Stage.UPDATE)
        return short_number(self.round.weights[case]) + after


class ReweightingExplanation(WeightedExplanation):
    round: ReweightingRound
    pages = ("tree", "case", "loss", "alpha", "stump", "margins")
    variant = Variant("Random stumps", LEARNER, on="random_stump", off="tree")
    tree_name, tree_factor, outcome_sign = "Learner", " × να", "="
    margin_unit = "learner weight α"
    stage_notes = (
        "The weights sum to 1. The heavier a case, the more the next learner pays for getting it wrong.",
        "A learner h is fitted to the weighted cases. Its error ε is the weight of its ringed mistakes.",
        "The smaller its error ε, the more the learner counts in the vote.",
    )

    def tree_picture(self, step: Floats) -> Floats:
        """Until α is known, it is the learner's bare vote."""
        is_bare = self.stage == Stage.FIT and self.round.alpha
        return step / (self.round.rate * self.round.alpha) if is_bare else super().tree_picture(step)

    def markings(self, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
        before, after = weight_sizes(self.round.weights, rows), weight_sizes(self.round.weights_after, rows)
        ringed = self.round.wrong[rows] & self.shows_answers
        return Marking(before), Marking(before, ringed=ringed), Marking(after)

    def captions(self, is_curve: bool) -> tuple[str, str, str]:
        rings = "ringed: wrong before flipping" if self.round.alpha < 0 else "ringed: wrong"
        is_ringed = self.round.number > 0 and self.shows_answers
        return "area: weight before", rings * is_ringed, "area: weight after"

    def case_lines(self, case: int) -> list[str]:
        mistake = ["a mistake of this learner"] if self.round.wrong[case] and self.shows_answers else []
        return [f"weight  {self._reweighting(case)}", *mistake]

    def start_formula(self) -> list[Piece]:
        return super().start_formula() + typeset(GAP) + self._first_weights()

    def round_formula(self) -> list[Piece]:
        return self.typeset(_UPDATE) + self._alpha_formula()

    def stage_formula(self) -> list[Piece]:
        round_ = self.round
        if self.stage == Stage.CASES:
            return self.typeset("Σ $w = 1") if round_.earlier else self._first_weights()
        if self.stage == Stage.FIT:
            error = "$ε_{new} = Σ $w<  over its {mistakes}  > = *{ε}*"
            return self.typeset(error, mistakes=counted(round_.mistakes, "mistake"), ε=round_.epsilon)
        if self.stage == Stage.STEP:
            return self._alpha_formula()
        growth = "$w × e^(2να) = $w × *{growth}*<  for each mistake; then all are scaled to sum to 1>"
        return self.typeset(_UPDATE + growth, growth=round_.growth)

    def stage_working(self, case: int) -> list[Piece]:
        round_ = self.round
        if self.stage == Stage.CASES:
            return self.typeset("$w = *{weight}*", weight=round_.weights[case])
        if self.stage == Stage.FIT:
            answer = class_name(round_, round_.leaf_classes[round_.leaves[case]])
            verdict = "a mistake" if round_.wrong[case] else "right"
            return self.typeset("the learner says *{answer}*<  ({verdict})>", answer=answer, verdict=verdict)
        added = short_number(round_.added(case))
        return self.typeset("$ν $α_{new} $h_{new} = {vote} = *{added}*", vote=self._vote(case), added=added)

    def working(self, case: int, before: str, digits: int) -> str:
        return f"{before} + {self._vote(case)}"

    def _vote(self, case: int) -> str:
        vote = {1: "(+1)", 0: "0", -1: "(−1)"}[self.round.vote(case)]
        return f"{self.round.rate:g} × {term(self.round.alpha)} × {vote}"

    def case_asides(self, case: int) -> list[str]:
        return [f"weight {self._reweighting(case)}"] if self.round.number else []

    def note(self) -> str:
        round_ = self.round
        if not round_.number:
            weight = "its case weight" if round_.train.is_weighted else "the same weight"
            return f"No learner yet: every case has {weight}, and every class the same probability."
        return (
            f"The weight on this learner's {counted(round_.mistakes, 'mistake')} grows from "
            f"{short_number(round_.epsilon)} to {short_number(round_.error_after)}, for the next to work on."
            + class_codes_note(round_, "h", round_.loss.class_codes)
        )

    def warning(self) -> str:
        round_ = self.round
        return error_warning(round_.epsilon, round_.alpha, round_.classes) if round_.number else ""

    def leaf_answer(self, node: int) -> tuple[str, str]:
        round_, label = self.round, int(self.round.leaf_classes[node])
        answer = f"{round_.fit.schema.target} = {class_name(round_, label)}"
        return answer, theme.current().class_colour(label)

    def case_columns(self, cases: Ints) -> Columns:
        round_, right = self.round, "right" if self.round.number else ""
        before, after = numbers(round_.weights[cases]), numbers(round_.weights_after[cases])
        answers = ["wrong" if wrong else right for wrong in round_.wrong[cases]]
        answers, after = self.from_stage(Stage.FIT, answers), self.from_stage(Stage.UPDATE, after)
        return {"weight": before, "learner": answers, "after": after}


def weight_sizes(weights: Floats, rows: Ints) -> Floats:
    """A point's area is its weight."""
    return np.asarray(np.sqrt(weights[rows] * len(weights)) * (1.3 if len(weights) <= 50 else 1))


def alpha_formula(epsilon: float, alpha: float, classes: int, subscript: str = "") -> list[Piece]:
    error, name = ("$ε_{m}", "$α_{m}") if subscript else ("$ε", "$α")
    if EPSILON_CLIP < epsilon < 1 - EPSILON_CLIP:
        shown = short_number(epsilon, 4 if epsilon < 0.99 else 11)
        right = f"1 − {shown}" if classes == 2 else f"{classes - 1} (1 − {shown})"
        template = f"{error} = {shown}{GAP}{name} = ½ ln [{right} / {shown}] = *{short_number(alpha)}*"
    else:
        template = f"{error} = {short_number(epsilon)}, so {name} = *{short_number(alpha)}*<  (held finite)>"
    return typeset(template, m=subscript)


def error_warning(epsilon: float, alpha: float, classes: int) -> str:
    """A sentence if an error is one of the edge cases."""
    chance = "½" if classes == 2 else f"{classes - 1}/{classes}"
    if epsilon <= EPSILON_CLIP:
        return "With ε = 0 the learner weight α would be infinite, so it is held finite."
    if alpha == 0:
        return f"With ε = {chance} a learner is no better than chance: α is 0, and no case's weight changes."
    if alpha > 0:
        return ""
    use = "it is used flipped" if classes == 2 else "the classes that it names lose score"
    return f"With ε above {chance} a learner is worse than chance, so α is negative: {use}, which helps."
