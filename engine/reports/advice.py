"""A few plain sentences for someone who must act on a comparison, and has no time for its statistics."""

from collections.abc import Generator

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import last_of
from engine.common.wording import counted, listed
from engine.data.dataset import Dataset
from engine.evidence.choosing.board import Board
from engine.evidence.choosing.training_scores import smooth_metric
from engine.evidence.importance import Importance, Shuffling
from engine.evidence.judging.baselines import baselines_of
from engine.evidence.judging.standings import Entry, Ranking
from engine.lab import Lab
from engine.metrics import DEVIANCE, METRICS, Metric

_NO_DRIVER = "No feature is clearly of use to it."
_MOST_DRIVERS, _LEAST_DRIVE = 3, 0.1  # as a share of the first's importance


def advice(lab: Lab, board: Board) -> Generator[None, None, list[str]]:
    """Yields while it measures what the leader's predictions depend on."""
    leader = board.rows[0].contender
    grown = yield from last_of(lab.fork().grow(leader.experiment, {"": leader.model}))
    fit, smooth = grown.fits[""].resized(board.rows[0].members), smooth_metric(leader.experiment)
    shuffling = Shuffling({"": fit}, smooth)
    yield from shuffling.steps()
    drivers = _drivers(shuffling.so_far()) if _beats_constant(board, smooth) else _NO_DRIVER
    errors = [_class_errors(board), _cost(board)] if board.split.schema.classes else [_number_errors(board)]
    return [*filter(None, [_choice(board), _certainty(board), *_warnings(board), *errors, drivers])]


def _choice(board: Board) -> str:
    leader, schema = board.rows[0], board.split.schema
    size = counted(leader.members, leader.contender.model.member_name)
    cases = counted(board.verdict.cases, "case")
    return (
        f"To predict {schema.target}, the best of {counted(len(board.verdict.standings), 'model')} is "
        f"{leader.entry.label} with {size}, judged on {cases} that it did not learn from."
    )


def _certainty(board: Board) -> str:
    verdict = board.verdict
    if verdict.call == "clear":
        return "Its lead over the others is too large to be put down to chance."
    if verdict.call == "too_few_cases":
        return "Those cases are too few, or too alike, to trust that choice."
    labels = {row.entry.key: row.entry.label for row in board.rows}
    if level := [labels[standing.key] for standing in verdict.standings[1:] if not standing.low > 0]:
        return f"Its lead could be chance: {listed(level)} may do just as well."
    return ""


def _warnings(board: Board) -> list[str]:
    """What would make acting on it a mistake."""
    leader, split, warnings = board.rows[0], board.split, []
    if board.verdict.is_cut_short:
        halted = f"training was halted at round {board.position:,}"
        warnings.append(f"Take care: {halted}, so the choice may yet change.")
    if leakage := leader.contender.split.leakage:
        warnings.append(f"Take care: {listed(leakage)} may give the answer away, and flatter these figures.")
    if split.repeated:
        warnings.append(f"Take care: {split.repeated:,} of those cases repeat ones that it did learn from.")
    if not _beats_constant(board, board.metric):
        warnings.append("It does not clearly beat giving every case the same answer.")
    return warnings


def _beats_constant(board: Board, metric: Metric) -> bool:
    constant = Entry("", "", "", baselines_of(board.split, metric).constant_predictions)
    ranking = Ranking([board.rows[0].entry], board.split.validation, metric)
    return ranking.clearly_beats_constant(ranking.stand(constant))


def _number_errors(board: Board) -> str:
    """With an exposure they are in amounts, as the table gives them, and not in rates."""
    cases, target, show = board.split.validation, board.split.schema.target, METRICS["mae"].show
    predicted = cases.amounts(board.rows[0].entry.predictions[0])
    misses = np.abs(predicted - cases.observed)
    typical, large = _quantile(misses, 0.5, cases), _quantile(misses, 0.9, cases)
    text = f"A typical prediction of {target} is off by {show(typical)}, and one in ten by more than {show(large)}."
    if board.metric.code != DEVIANCE and cases.exposure is None:
        guessed = baselines_of(board.split, board.metric).constant_predictions[0]
        naive = _quantile(np.abs(guessed - cases.observed), 0.5, cases)
        return f"{text} Giving every case the same answer is typically off by {show(naive)}."
    # One case's count is mostly chance, so what matters is whether they add up.
    weight = 1 if cases.weight is None else cases.weight
    expected, observed = (show(float(np.sum(weight * amounts))) for amounts in (predicted, cases.observed))
    return f"{text} Over all those cases it expects {expected}, where there were {observed}."


def _class_errors(board: Board) -> str:
    cases, names = board.split.validation, board.split.schema.class_names
    chosen = board.experiment.costs.classes(board.rows[0].entry.predictions)
    commonest = int(board.split.train.class_weights().argmax())
    text = (
        f"It gets {_percent(cases.mean(chosen != cases.outcome))} of cases wrong; "
        f"always answering “{names[commonest]}” gets {_percent(cases.mean(cases.outcome != commonest))} wrong."
    )
    if len(names) > 2 or not cases.outcome.any():
        return text
    found = cases.mean(chosen * cases.outcome)
    if not chosen.any():
        return f"{text} It never answers “{names[1]}”."
    return (
        f"{text} It finds {_percent(found / cases.mean(cases.outcome))} of the “{names[1]}” cases, "
        f"and when it says “{names[1]}” it is right {_percent(found / cases.mean(chosen))} of the time."
    )


def _cost(board: Board) -> str:
    """Under unequal costs, more mistakes can be the better choice."""
    costs, cases, names = board.experiment.costs, board.split.validation, board.split.schema.class_names
    if costs.are_equal or len(names) > 2:
        return ""
    stakes = np.where(cases.outcome == 1, costs.miss, costs.false_alarm)
    called = costs.classes(board.rows[0].entry.predictions)
    spent, *blanket = (float(cases.mean(stakes * (calls != cases.outcome))) for calls in (called, 0, 1))
    show = METRICS["mae"].show
    return (
        f"{costs.describe(names[1])} Its mistakes then cost {show(spent)} a case, "
        f"against {show(min(blanket))} for the best blanket answer."
    )


def _drivers(importance: Importance) -> str:
    """A feature counts only if every one of its shuffles made the predictions worse."""
    mean, least = importance.mean[0], importance.spread[0][0]
    sure = [at for at in importance.ranking if least[at] > 0 and mean[at] >= _LEAST_DRIVE * mean.max()]
    if not sure:
        return _NO_DRIVER
    first, *others = (importance.features[at] for at in sure[:_MOST_DRIVERS])
    then = f", then on {listed(others)}" if others else ""
    return f"Its predictions depend most on {first}{then}. That is a pattern in the data, and need not be a cause."


def _quantile(values: Floats, level: float, cases: Dataset) -> float:
    return float(np.quantile(values, level, weights=cases.weight, method="inverted_cdf"))


def _percent(share: float | Floats) -> str:
    return f"{share:.0%}" if 0.1 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"
