"""Names for cases and classes, and the sentence under the pictures."""

from engine.common.wording import counted
from engine.ensembles.adaboost import EPSILON_CLIP
from engine.rounds.round import AdaBoostRound, GradientRound, Round
from gui.plots.ticks import short_number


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
    chance = "½" if classes == 2 else f"{classes - 1}/{classes}"
    if epsilon <= EPSILON_CLIP:
        return "With ε = 0 a learner would get infinite say, so α is held finite."
    if alpha == 0:
        return f"With ε = {chance} a learner is no better than chance: it gets no say, and no weight changes."
    use = "it is used flipped" if classes == 2 else "the classes that it names lose score"
    return f"With ε above {chance} a learner is worse than chance, so α is negative: {use}, which helps." * (
        alpha < 0
    )


def round_note(round_: Round) -> tuple[str, bool]:
    """What the round did, and whether that is something unusual."""
    if round_.number == len(round_.fit) and round_.fit.stopped:
        return round_.fit.stopped, True
    if isinstance(round_, AdaBoostRound):
        edge = error_edge(round_.epsilon, round_.alpha, round_.classes) if round_.number else ""
        return edge or _adaboost_note(round_), bool(edge)
    if isinstance(round_, GradientRound):
        edge = _gradient_edge(round_)
        return edge or _gradient_note(round_), bool(edge)
    return _forest_note(round_), False


def _adaboost_note(round_: AdaBoostRound) -> str:
    if not round_.number:
        return "No learner yet: every case has the same weight, and every class the same probability."
    mistakes = counted(round_.mistakes, "mistake")
    before, after = map(short_number, (round_.epsilon, round_.error_after))
    growth = (
        f"The weight on this learner's {mistakes} grows from {before} to {after}, for the next to work on."
    )
    return growth + _binning(round_, "h", "+1", "−1")


def _gradient_edge(round_: GradientRound) -> str:
    if round_.is_step_shortened:
        return "The full Newton step was too long to be safe in some leaf, so γ there is shorter than the formula's."
    if round_.tree is not None and len(round_.tree) == 1:
        return "This tree has no split: its pseudo-residuals are all alike, or no split is allowed."
    if round_.model.start == "zero":
        best = short_number(round_.best_start)
        return f"From zero, the rounds must also cover the way to the best constant, {best}, which needs no tree."
    return ""


def _gradient_note(round_: GradientRound) -> str:
    if not round_.number:
        return (
            "Boosting starts from the best constant. The first tree will be fitted to these pseudo-residuals."
        )
    subject = "Each class gets a tree, fitted" if round_.classes > 2 else "The tree is fitted"
    sample = f" It saw {counted(round_.node_cases[0], 'case')}; the others are hollow." * (
        round_.model.subsample < 1
    )
    codes = ("1", "0") if round_.loss.name == "logistic" else ("+1", "−1")
    return f"{subject} to the pseudo-residuals r, not to the outcomes.{sample}{_binning(round_, 'y', *codes)}"


def _forest_note(round_: Round) -> str:
    if not round_.number:
        return (
            "No tree yet. Each will be grown on its own sample of the cases, and will never see the others."
        )
    drawn, unseen = counted(round_.node_cases[0], "different case"), len(round_.train) - round_.node_cases[0]
    return f"This tree's sample holds {drawn}, and leaves {unseen:,.0f} out of bag."


def _binning(round_: Round, name: str, second: str, first: str) -> str:
    """Which number stands for which of two classes, unless their names say so."""
    names = round_.fit.schema.class_names
    if len(names) != 2 or names == [first, second]:
        return ""
    return f" Here {name} is {second} for {names[1]} and {first} for {names[0]}."
