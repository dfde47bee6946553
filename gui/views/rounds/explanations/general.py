"""What is true of a round of any model: its tree adds to the scores. Each method's explanation says more."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.rounds.boosting import BoostingRound
from engine.rounds.general import Round
from engine.settings import Setting
from gui.plots import short_number
from gui.plots.formula import GAP, Piece, Span, typeset
from gui.plots.round_map import Marking, sign_colours
from gui.views.rounds.wording import case_title, class_name, for_class, prediction_name
from gui.widgets import theme

Columns = dict[str, list[str]]


class Stage(IntEnum):
    """How much of a round is revealed. The first four are the values of the option ROUNDS_STAGE."""

    CASES, FIT, STEP, UPDATE, WHOLE = range(5)


@dataclass(frozen=True, eq=False)
class Variant:
    """A switch beside the formula, between two values of a setting."""

    label: str
    setting: Setting
    on: str
    off: str


class Explanation:
    pages: ClassVar[tuple[str, ...]] = ("tree", "case", "margins")
    variant: ClassVar[Variant | None] = None
    tree_name, tree_factor, outcome_sign = "Tree", "", "→"
    tree_predicts = False  # whether a tree's answer is on the scale of the model's predictions
    prediction_kind = ""  # if so, what the model makes of those answers
    traces_answers = False  # whether a case's chart over the rounds is of those answers
    influence_name, stem_name, stem_axis = "added to F", "step", "step in F"
    stem_stage, margin_unit = Stage.STEP, "probability"
    stage_names: ClassVar[tuple[str, ...]] = ("Cases", "Fit", "Leaf values", "Update")
    stage_notes: ClassVar[tuple[str, ...]] = (
        "The round starts from the model so far, and these cases.",
        "A tree splits the cases into leaves. Shades of grey tell them apart.",
        "Each leaf is given one value.",
    )
    is_fitted_with_answers = False  # whether a fitted tree already says what its leaves answer

    def __init__(self, round_: Round, stage: Stage = Stage.WHOLE) -> None:
        self.round, self.stage = round_, stage

    @property
    def shows_answers(self) -> bool:
        return self.stage >= (Stage.FIT if self.is_fitted_with_answers else Stage.STEP)

    @property
    def signs(self) -> tuple[str, str]:
        """What stands after the tree's name, and before the new model."""
        return self.tree_factor, self.outcome_sign

    # The three pictures.

    def model_title(self, count: int) -> str:
        return f"After {self.round.fit.model.member_name} {count:,}"

    def tree_picture(self, step: Floats) -> Floats:
        """As much of the tree's step as is revealed."""
        return step if self.shows_answers else np.zeros_like(step)

    def stems(self, rows: Ints) -> Floats:
        """What the middle picture shows for each case."""
        return self.tree_picture((self.round.after[:, rows] - self.round.before[:, rows])[self.round.output])

    def markings(self, rows: Ints, is_curve: bool) -> tuple[Marking, Marking, Marking]:
        stems = self.stems(rows)
        lengths = np.abs(stems)
        usual = max(lengths.sum() / max(len(rows), 1), lengths.max(initial=0) / 9)
        sizes = None if is_curve else np.sqrt(lengths / (usual or 1))
        return Marking(), Marking(sizes, self.round.weights[rows] == 0, stems=stems), Marking()

    def captions(self, is_curve: bool) -> tuple[str, str, str]:
        return "", f"{'stems' if is_curve else '▲▼ area'}: {self.stem_name}", ""

    def case_lines(self, case: int) -> list[str]:
        """What the round made of a case."""
        return [f"{self.influence_name}  {short_number(self.round.added(case))}"] * self.shows_answers

    # The lines under them.

    def typeset(self, template: str, **fields: str | float) -> list[Piece]:
        """`{new}` and `{old}` are this round's number and the last one's. Other numbers are written short."""
        texts = {name: each if isinstance(each, str) else short_number(each) for name, each in fields.items()}
        return typeset(template, new=f"{self.round.number:,}", old=f"{self.round.earlier:,}", **texts)

    def formula(self) -> list[Piece]:
        if not self.round.number:
            return self.start_formula()
        return self.round_formula() if self.stage == Stage.WHOLE else self.stage_formula()

    def case_line(self, case: int) -> list[Piece]:
        if self.stage >= Stage.UPDATE:
            return self.case_formula(case)
        title = case_title(self.round, case) + for_class(self.round, self.round.output_for(case))
        return [Span(f"{title}:   ", "aside"), *self.stage_working(case)]

    def stage_formula(self) -> list[Piece]:
        """The one rule that this stage applies."""
        return self.round_formula() if self.stage == Stage.UPDATE else []

    def stage_working(self, case: int) -> list[Piece]:
        """What a stage before the update does for one case."""
        round_ = self.round
        if self.stage == Stage.CASES:
            cases = np.array([case])
            before = round_.predictions(cases)[0] if self.tree_predicts else round_.before[:, cases]
            return self.typeset("$F_{old} = *{before}*", before=before[round_.output_for(case), 0])
        if self.stage == Stage.FIT:
            size = counted(round_.node_cases[round_.leaves[case]], "case")
            return self.typeset("its leaf holds *{size}*", size=size)
        return self.typeset("$T_{new} = *{added}*", added=round_.added(case))

    def start_formula(self) -> list[Piece]:
        return self.typeset("$F_0 = *{start}*", start=self.round.before[self.round.output, 0])

    def round_formula(self) -> list[Piece]:
        return self.typeset("$F_{new} = $F_{old} + $T_{new}")

    def case_formula(self, case: int) -> list[Piece]:
        """The round's formula with one case's numbers in it."""
        round_, output = self.round, self.round.output_for(case)
        predictions = [float(values[output, 0]) for values in round_.predictions(np.array([case]))]
        scores = round_.before[output, case], round_.after[output, case]
        before, after = predictions if self.tree_predicts else scores
        digits = digits_for(after, after - before)
        asides = [] if self.tree_predicts else self._prediction(output, predictions[1], after)
        return self.typeset(
            "<{case}:   >$F_{new} = {working}*{total}*<{asides}>",
            case=case_title(round_, case) + for_class(round_, output),
            working=f"{self.working(case, short_number(before, digits), digits)} = " if round_.number else "",
            total=short_number(after, digits),
            asides="".join(GAP + aside for aside in asides + self.case_asides(case)),
        )

    def working(self, case: int, before: str, digits: int) -> str:
        return f"{before} + {term(self.round.added(case), digits)}"

    def case_asides(self, case: int) -> list[str]:
        return []

    def note(self) -> str:
        """What the round did."""
        if not self.round.number:
            return "No tree yet: every case has the starting score F."
        return "The tree adds its leaf's value to each case's score F, from which the prediction follows."

    def stage_note(self) -> str:
        """The round's own note serves for any stage that has none."""
        return self.stage_notes[self.stage] if self.stage < len(self.stage_notes) else self.note()

    def warning(self) -> str:
        """It takes the note's place when the round is unusual."""
        return ""

    # The tree and the list of cases.

    def leaf_answer(self, node: int) -> tuple[str, str | None]:
        """What a leaf says, and its colour; None for that of its value on the maps."""
        value = self.round.leaf_value(node, self.round.output)
        colour = sign_colours(self.round.classes)[int(value > 0)] if value else theme.current().faint
        return f"adds {short_number(value)}", colour

    def node_size(self, node: int) -> str:
        return counted(self.round.node_cases[node], "case")

    def node_lines(self, node: int) -> list[str]:
        return [self.node_size(node), self._outcomes_in(node)]

    def case_columns(self, cases: Ints) -> Columns:
        before, after = (scores[self.round.output, cases] for scores in (self.round.before, self.round.after))
        stems = self.stems(cases)
        return {
            "F before": numbers(before),
            self.stem_name: self.from_stage(self.stem_stage, numbers(stems)),
            "F after": self.from_stage(Stage.UPDATE, numbers(after)),
        }

    def from_stage(self, stage: Stage, texts: list[str]) -> list[str]:
        return texts if self.stage >= stage else ["?"] * len(texts)

    def _outcomes_in(self, node: int) -> str:
        round_, means = self.round, self.round.node_means[node]
        if not round_.classes:
            return f"mean {round_.fit.schema.predicted_name}  {short_number(means[0], 6)}"
        return ",  ".join(f"{means[at]:.1%} {class_name(round_, at)}" for at in np.argsort(-means)[:3])

    def _prediction(self, output: int, prediction: float, score: float) -> list[str]:
        """From the score to the prediction, with the link's formula if that can be spelt out."""
        round_ = self.round
        if not round_.classes and prediction == score:
            return []
        name = prediction_name(round_, output) if round_.classes else "prediction"
        link = round_.loss.link_formula if isinstance(round_, BoostingRound) and round_.classes <= 2 else ""
        return [" = ".join(filter(None, (name, link, short_number(prediction))))]


def numbers(values: Floats) -> list[str]:
    return [short_number(value) for value in values.tolist()]


def term(value: float, digits: int = 4) -> str:
    return f"({short_number(value, digits)})" if value < 0 else short_number(value, digits)


def digits_for(total: float, step: float) -> int:
    """Enough that a small step shows in a large total."""
    return 4 + (int(min(max(math.log10(abs(total)) - math.log10(abs(step)), 0), 5)) if total and step else 0)
