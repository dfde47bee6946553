"""Names for cases and classes, and the sentence under the pictures."""

from engine.ensembles.adaboost import EPSILON_CLIP
from engine.rounds.round import AdaBoostRound, ForestRound, GradientRound, Round
from gui.plots.ticks import short_number


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (round(count) != 1)}"


def class_name(round_: Round, label: float) -> str:
    return round_.fit.schema.class_names[int(label)]


def for_class(round_: Round, output: int) -> str:
    return f", for {class_name(round_, output)}" if round_.classes > 2 else ""


def show_outcome(round_: Round, case: int) -> str:
    outcome = round_.train.outcome[case]
    return class_name(round_, outcome) if round_.classes else short_number(outcome, 6)


def case_title(round_: Round, case: int) -> str:
    return f"Row {round_.train.row_numbers[case]} ({round_.fit.schema.target} = {show_outcome(round_, case)})"


def prediction_name(round_: Round, output: int) -> str:
    if not round_.classes:
        return round_.fit.schema.target
    return f"P({class_name(round_, output if round_.classes > 2 else 1)})"


def case_lines(round_: Round, case: int) -> list[str]:
    """What the round made of a case."""
    lines = [case_title(round_, case)]
    if isinstance(round_, AdaBoostRound):
        weights = (short_number(own[case]) for own in (round_.weights, round_.weights_after))
        return [
            *lines,
            f"weight  {' → '.join(weights)}",
            *["a mistake of this learner"] * int(round_.wrong[case]),
        ]
    if isinstance(round_, GradientRound):
        left_out = ["not in this round's sample"] * int(not round_.weights[case])
        return [*lines, f"pseudo-residual  {short_number(round_.residuals[case])}", *left_out]
    drawn = f"drawn {counted(round_.weights[case], 'time')}" if round_.weights[case] else "out of bag"
    return [*lines, *[drawn] * bool(round_.number)]


def error_edge(epsilon: float, alpha: float, classes: int) -> str:
    """A sentence if an error is one of the edge cases."""
    if epsilon <= EPSILON_CLIP:
        return "With ε = 0 a learner would get infinite say, so α is held finite."
    if alpha == 0:
        return f"With ε = {'½' if classes == 2 else f'{classes - 1}/{classes}'} a learner is no better than chance: it gets no say, and no weight changes."
    if alpha < 0 and classes == 2:
        return "With ε above ½ a learner is worse than a coin, so α is negative: it is used flipped, and helps all the same."
    return (
        "Worse than chance, so α is negative: the learner's classes lose score, which helps all the same."
        * (alpha < 0)
    )


def round_note(round_: Round) -> tuple[str, bool]:
    """One sentence, and whether it tells of something unusual."""
    if round_.number == len(round_.fit) and round_.fit.stopped:
        return round_.fit.stopped, True
    if isinstance(round_, AdaBoostRound):
        return _adaboost_note(round_)
    if isinstance(round_, GradientRound):
        return _gradient_note(round_)
    assert isinstance(round_, ForestRound)
    if not round_.number:
        return (
            "No tree yet. Each will be grown on its own sample of the cases, and will never see the others.",
            False,
        )
    drawn = round_.node_cases[0]
    return (
        f"This tree drew {counted(drawn, 'case')}, some more than once, and left {len(round_.train) - drawn:,.0f} out of bag.",
        False,
    )


def _adaboost_note(round_: AdaBoostRound) -> tuple[str, bool]:
    if not round_.number:
        return "No learner yet: every case has the same weight, and every class the same probability.", False
    if edge := error_edge(round_.epsilon, round_.alpha, round_.classes):
        return edge, True
    mistakes, before, after = round_.mistakes, short_number(round_.epsilon), short_number(round_.error_after)
    signs = f" h is +1 for {class_name(round_, 1)} and −1 for {class_name(round_, 0)}." * (
        round_.classes == 2
    )
    return (
        f"The weight on this learner's {counted(mistakes, 'mistake')} grows from {before} to {after}, so the next one goes after them.{signs}",
        False,
    )


def _gradient_note(round_: GradientRound) -> tuple[str, bool]:
    if round_.model.start == "zero":
        best = short_number(round_.best_start)
        return (
            f"Started at zero, the first rounds are spent on reaching the best constant, {best}, which costs no tree.",
            True,
        )
    if not round_.number:
        return (
            "Boosting starts from the best constant, not from zero. The first tree will be fitted to these pseudo-residuals.",
            False,
        )
    if round_.is_step_shortened:
        return (
            "The full Newton step was too long to be safe in some leaf, so γ there is shorter than the formula's.",
            True,
        )
    if round_.tree is not None and len(round_.tree) == 1:
        return "This tree has no split: its pseudo-residuals are all alike, or no split is allowed.", True
    sample = f" It saw {round_.node_cases[0]:,.0f} of the cases; the others are hollow." * (
        round_.model.subsample < 1
    )
    subject = "Each class gets a tree, fitted" if round_.classes > 2 else "The tree is fitted"
    coding = (
        f"y is 1 for {class_name(round_, 1)} and {'0' if round_.loss.name == 'logistic' else '−1'} otherwise"
        if round_.classes == 2
        else ""
    )
    return (
        f"{subject} to the pseudo-residuals r, not to the outcomes{'; ' * bool(coding)}{coding}.{sample}",
        False,
    )
