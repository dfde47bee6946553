"""The round's rule, and the same rule with one case's numbers in it."""

import math

import numpy as np

from engine.ensembles.adaboost import EPSILON_CLIP
from engine.ensembles.losses import ABSOLUTE, EXPONENTIAL, HUBER, LOGISTIC, SQUARED
from engine.rounds.round import AdaBoostRound, ForestRound, GradientRound, Round
from gui.plots.formula import Fraction, Piece, Text, symbol
from gui.plots.ticks import short_number
from gui.views.rounds.wording import case_title, class_name, for_class

_SPACE = "        "
_LEAF_STEPS = {
    SQUARED: "the leaf's mean residual",
    ABSOLUTE: "the leaf's median of y − F",
    HUBER: "the leaf's median of y − F, plus its mean clipped gap from that",
}


def rule_formula(round_: Round) -> list[Piece]:
    if not round_.number:
        return _start_formula(round_)
    new, old, own = (f"{count:,}" for count in (round_.number, round_.earlier, round_.number))
    if isinstance(round_, ForestRound):
        over = [f"{round_.earlier_votes:,} ", *symbol("F", old), " + ", *symbol("T", own)]
        aside = "the average of the trees" + " and of one uninformed vote" * bool(round_.classes)
        return [
            *symbol("F", new),
            " = ",
            Fraction(over, [f"{round_.earlier_votes + 1:,}"]),
            Text(_SPACE + aside, "aside"),
        ]
    start = [*symbol("F", new), " = ", *symbol("F", old), " + ", *symbol("ν"), " "]
    if isinstance(round_, AdaBoostRound):
        alpha = alpha_formula(round_.epsilon, round_.alpha, round_.classes, own)
        return [*start, *symbol("α", own), " ", *symbol("h", own), _SPACE, *alpha]
    assert isinstance(round_, GradientRound)
    return [
        *start,
        *symbol("γ", own),
        _SPACE,
        *symbol("r"),
        " = ",
        *_residual(round_),
        _SPACE,
        *_leaf_step(round_),
    ]


def alpha_formula(epsilon: float, alpha: float, classes: int, subscript: str = "") -> list[Piece]:
    name, result = [*symbol("α", subscript), " = "], Text(short_number(alpha), "result")
    if not EPSILON_CLIP < epsilon < 1 - EPSILON_CLIP:
        return [
            *symbol("ε", subscript),
            f" = {short_number(epsilon)}, so ",
            *name,
            result,
            Text("  (held finite)", "aside"),
        ]
    shown = short_number(epsilon, 4 if epsilon < 0.99 else 11)
    odds: list[Piece] = [f"1 − {shown}"] if classes == 2 else [f"{classes - 1} (1 − {shown})"]
    return [
        *symbol("ε", subscript),
        f" = {shown}",
        _SPACE,
        *name,
        "½ ln ",
        Fraction(odds, [shown]),
        " = ",
        result,
    ]


def case_formula(round_: Round, case: int) -> list[Piece]:
    output, number = round_.output_for(case), f"{round_.number:,}"
    whose = for_class(round_, output)
    pieces: list[Piece] = [
        Text(f"{case_title(round_, case)}{whose}:   ", "aside"),
        *symbol("F", number),
        " = ",
    ]
    is_forest = isinstance(round_, ForestRound)
    predicted = [float(own[output, 0]) for own in round_.predictions(np.array([case]))]
    before, after = predicted if is_forest else (own[output, case] for own in (round_.before, round_.after))
    digits = _digits(after, after - before)
    if round_.number:
        pieces += [_sum(round_, case, short_number(before, digits), digits), " = "]
    pieces.append(Text(short_number(after, digits), "result"))
    if round_.classes and not is_forest:
        name = class_name(round_, output if round_.classes > 2 else 1)
        pieces.append(Text(f"{_SPACE}P({name}) = {_link(round_)}{short_number(predicted[1])}", "aside"))
    if isinstance(round_, AdaBoostRound) and round_.number:
        weights = (short_number(own[case]) for own in (round_.weights, round_.weights_after))
        pieces.append(Text(f"{_SPACE}weight {' → '.join(weights)}", "aside"))
    elif isinstance(round_, GradientRound):
        pieces.append(Text(f"{_SPACE}r = {short_number(round_.residuals[case])}", "aside"))
    return pieces


def _link(round_: Round) -> str:
    """How a score becomes a probability. The exponential loss estimates half the log-odds."""
    is_half = not isinstance(round_, GradientRound) or round_.loss.code == EXPONENTIAL
    return f"1 / (1 + exp(−{'2' * is_half}F)) = " * (round_.classes == 2)


def _sum(round_: Round, case: int, before: str, digits: int) -> str:
    if isinstance(round_, AdaBoostRound):
        vote = {1: "(+1)", 0: "0", -1: "(−1)"}[round_.vote(case)]
        return f"{before} + {round_.rate:g} × {_factor(round_.alpha)} × {vote}"
    if isinstance(round_, GradientRound):
        return f"{before} + {round_.rate:g} × {_factor(round_.leaf_step(round_.leaves[case]))}"
    assert isinstance(round_, ForestRound)
    votes = round_.earlier_votes
    return f"({votes:,} × {before} + {_factor(round_.added(case), digits)}) / {votes + 1:,}"


def _digits(total: float, step: float) -> int:
    """Enough that a small step shows in a large total."""
    return 4 + (int(min(max(math.log10(abs(total)) - math.log10(abs(step)), 0), 5)) if total and step else 0)


def _factor(value: float, digits: int = 4) -> str:
    return f"({short_number(value, digits)})" if value < 0 else short_number(value, digits)


def _residual(round_: GradientRound) -> list[Piece]:
    y, score = symbol("y"), symbol("F", f"{round_.earlier:,}")
    forms: dict[int, list[Piece]] = {
        SQUARED: [*y, " − ", *score],
        ABSOLUTE: ["sign(", *y, " − ", *score, ")"],
        HUBER: [*y, " − ", *score, f", clipped at ±{short_number(round_.threshold)}"],
        LOGISTIC: [*y, " − ", *symbol("p")],
        EXPONENTIAL: [*y, " e", Text("−yF", "power")],
    }
    return forms[round_.loss.code]


def _leaf_step(round_: GradientRound) -> list[Piece]:
    name, total = [*symbol("γ", f"{round_.number:,}"), " = "], ["Σ ", *symbol("r")]
    if round_.loss.code in _LEAF_STEPS:
        return [*name, _LEAF_STEPS[round_.loss.code]]
    chance = symbol("p")
    under = (
        ["Σ ", *chance, " (1 − ", *chance, ")"]
        if round_.loss.code == LOGISTIC
        else ["Σ |", *symbol("r"), "|"]
    )
    return [*name, Fraction(total, under), Text("  over each leaf", "aside")]


def _start_formula(round_: Round) -> list[Piece]:
    name, members = [*symbol("F", 0), " = "], round_.fit.members
    start = members.link.constant if isinstance(round_, ForestRound) else members.start[round_.output]
    result = Text(short_number(start), "result")
    if isinstance(round_, AdaBoostRound):
        return [*name, result, _SPACE, *symbol("w"), " = ", Fraction(["1"], [f"{len(round_.train):,}"])]
    if not isinstance(round_, GradientRound):
        return [*name, "an uninformed vote" if round_.classes else "the mean", " = ", result]
    if round_.model.start == "zero":
        return [*name, result]
    if not round_.classes:
        return [
            *name,
            "the mean of " if round_.loss.code == SQUARED else "the median of ",
            *symbol("y"),
            " = ",
            result,
        ]
    counts = round_.class_counts
    over, under = (
        (counts[1], counts[0]) if round_.classes == 2 else (counts[round_.output], len(round_.train))
    )
    if not over or not under:
        return [*name, result, Text("  (a class has no training case, so this is held finite)", "aside")]
    half = "½ " * (round_.loss.code == EXPONENTIAL)
    return [*name, f"{half}ln ", Fraction([f"{over:,}"], [f"{under:,}"]), " = ", result]
