"""A score worked out as it would be on paper."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.auc import placements
from engine.common.arrays import Floats
from engine.data.costs import every_class
from engine.evidence.judging.verdict import Entry
from engine.evidence.scorecards.scorecard import Scorecard
from engine.metrics import GAMMA_FROM, LEAST_SHARE, METRICS, PINBALL, POISSON_UP_TO, PROBABILITY_CLIP, Metric

_MOST_TERMS = 6  # longer sums are given as their total


@dataclass(frozen=True)
class Working:
    columns: dict[str, list[str]]  # each step, for every case
    lines: tuple[str, ...]  # from those to each score


def figure(value: float) -> str:
    """Four decimal places, as textbooks give them, unless that would hide the number."""
    text = f"{value:.4f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"
    return text.replace("-", "−")


def headline_scores(card: Scorecard, chosen: Metric | None = None) -> dict[str, dict[str, float]]:
    """Each measure's score for each candidate, as people read it. A deviance or pinball loss comes first, if chosen."""
    keys = ["log_loss", "brier"] if card.schema.classes else ["rmse", "mae"]
    keys += ["auc"] * _has_pairs(card) + ["cost"] * (not card.costs.are_equal)
    special = [chosen] if chosen and not (card.schema.classes or chosen.is_general) else []
    readings = {
        metric.label: {name: metric.reading(score) for name, score in card.scores(metric).items()}
        for metric in (*special, *(METRICS[key] for key in keys))
    }
    if not card.schema.classes:
        return readings
    return {"accuracy": {name: 1 - error for name, error in card.scores(METRICS["error"]).items()}} | readings


def best_of(measure: str, scores: Iterable[float]) -> float:
    """Among one measure's headline scores."""
    return max(scores) if measure in ("accuracy", METRICS["auc"].label) else min(scores)


def work_out(card: Scorecard, entry: Entry, metric: Metric | None = None) -> Working:
    if not card.schema.classes:
        return _for_numbers(card, entry, metric)
    parts = [_for_classes(card, entry)]
    parts += [_for_auc(card, entry)] if _has_pairs(card) else []
    parts += [] if card.costs.are_equal else [_for_cost(card, entry)]
    columns = {name: cells for part in parts for name, cells in part.columns.items()}
    return Working(columns, tuple(line for part in parts for line in part.lines))


def _has_pairs(card: Scorecard) -> bool:
    return len(card.schema.classes) == 2 and METRICS["auc"].has_pairs_in(card.cases)


def _for_auc(card: Scorecard, entry: Entry) -> Working:
    is_positive, positive = card.outcome == 1, card.schema.class_names[1]
    weights = card.cases.given_weights
    positives, negatives = weights @ is_positive, weights @ ~is_positive
    won = weights * negatives * (1 - placements(entry.predictions[0], is_positive, weights)[0])
    cells = [figure(round(count, 9)) * bool(counts) for count, counts in zip(won, is_positive, strict=True)]
    line = (
        f"AUC = {figure(won @ is_positive)} pairs won by the “{positive}” / "
        f"({figure(positives)} × {figure(negatives)}) = {figure(won @ is_positive / (positives * negatives))}; "
        "a tie counts half"
    )
    return Working({"pairs won": cells}, (line,))


def _for_cost(card: Scorecard, entry: Entry) -> Working:
    costs, losses = card.costs, METRICS["cost"].under(card.costs).case_losses(entry.predictions, card.outcome)
    weights = card.cases.given_weights
    alarms, misses = (figure(weights @ ((losses > 0) & (card.outcome == label))) for label in (0, 1))
    miss, alarm = figure(costs.miss), figure(costs.false_alarm)
    lines = (
        *[f"Threshold = {alarm} / ({miss} + {alarm}) = {figure(costs.threshold)}"]
        * (costs.trial_threshold is None),
        f"Expected cost = ({misses} missed × {miss} + {alarms} falsely called × {alarm}) / "
        f"{figure(weights.sum())} = {figure(float(card.cases.mean(losses)))}",
    )
    return Working({"cost": _figures(losses)}, lines)


def _for_numbers(card: Scorecard, entry: Entry, metric: Metric | None) -> Working:
    steps = {"outcome y": card.outcome, "prediction ŷ": entry.predictions[0]}
    if card.schema.exposure:
        steps = {"observed rate y": card.outcome, "predicted rate ŷ": entry.predictions[0]}
    terms, lines = (
        _for_losses(card, entry, metric) if metric and not metric.is_general else _for_errors(card, entry)
    )
    if card.schema.exposure:
        lines = (f"Rates are per unit of {card.schema.exposure}, and w weighs each case by it.", *lines)
    columns = {name: _figures(values) for name, values in (steps | terms).items()}
    return Working(columns | _weights(card), lines)


def _for_errors(card: Scorecard, entry: Entry) -> tuple[dict[str, Floats], tuple[str, ...]]:
    squares, sizes = (METRICS[key].case_losses(entry.predictions, card.outcome) for key in ("rmse", "mae"))
    mean = float(card.cases.mean(squares))
    lines = (
        f"Mean squared error = {_mean(squares, card)}",
        f"RMSE = √{figure(mean)} = {figure(np.sqrt(mean))}",
        f"MAE = {_mean(sizes, card)}",
    )
    return {"y − ŷ": card.outcome - entry.predictions[0], "(y − ŷ)²": squares, "|y − ŷ|": sizes}, lines


def _for_losses(card: Scorecard, entry: Entry, metric: Metric) -> tuple[dict[str, Floats], tuple[str, ...]]:
    outcome, predicted, power = card.outcome, entry.predictions[0], metric.parameter
    losses, notes = metric.case_losses(entry.predictions, outcome), []
    if metric.code == PINBALL:
        terms = {"y − ŷ": outcome - predicted}
        formula = f"{power:g} (y − ŷ) where ŷ is too low, and {1 - power:g} (ŷ − y) where it is too high"
    else:
        terms = {"y / ŷ": outcome / np.maximum(predicted, np.maximum(LEAST_SHARE * outcome, 1e-299))}
        formula = _deviance_formula(power)
        if (predicted < LEAST_SHARE * outcome).any():
            notes.append(f"A ŷ of 0 or less is taken as y times {LEAST_SHARE:g}.")
    title = metric.label[0].upper() + metric.label[1:]
    return terms | {"d": losses}, (f"d = {formula}", *notes, f"{title} = {_mean(losses, card)}")


def _deviance_formula(power: float) -> str:
    if power <= POISSON_UP_TO:
        return "2 (y ln(y / ŷ) − y + ŷ), which is 2 ŷ where y is 0"
    if power >= GAMMA_FROM:
        return "2 (y / ŷ − 1 − ln(y / ŷ))"
    return f"2 (yᵇ / (a b) − y ŷᵃ / a + ŷᵇ / b), where a = 1 − p = {figure(1 - power)} and b = 2 − p = {2 - power:g}"


def _for_classes(card: Scorecard, entry: Entry) -> Working:
    names, predictions, outcome = np.array(card.schema.class_names), entry.predictions, card.outcome
    has_two, observed = len(predictions) == 1, outcome.astype(np.int64)
    given = card.costs.classes(predictions).astype(np.int64)
    chance, weights = every_class(predictions)[observed, np.arange(len(outcome))], card.cases.given_weights
    right, whole = weights @ (given == observed), weights.sum()
    show = figure if card.schema.weight else "{:,.0f}".format
    surprises, squares = (METRICS[key].case_losses(predictions, outcome) for key in ("log_loss", "brier"))
    columns, threshold = {"outcome y": names[observed].tolist()}, card.costs.threshold
    call = "call" + f" at {threshold:g}" * (threshold == round(threshold, 2))
    columns |= {f"p = P({names[1]})": _figures(predictions[0])} if has_two else {}
    columns |= {
        call if has_two else "likeliest": names[given].tolist(),
        "right?": np.where(given == observed, "yes", "no").tolist(),
        "q = P(y)": _figures(chance),
        "−ln q": _figures(surprises),
        "(1 − q)²" if has_two else "Σ(p − y)²": _figures(squares),
    }
    lines = (
        f"Accuracy = {show(right)} right / {show(whole)} = {figure(right / whole)}",
        f"Log loss = {_mean(surprises, card)}",
        *[f"A q below {PROBABILITY_CLIP:g} is clipped there."] * bool((chance < PROBABILITY_CLIP).any()),
        f"Brier score = {_mean(squares, card)}",
    )
    return Working(columns | _weights(card), lines)


def _figures(values: Floats) -> list[str]:
    return [figure(value) for value in values.tolist()]


def _weights(card: Scorecard) -> dict[str, list[str]]:
    is_weighted = card.schema.weight or card.schema.exposure
    return {"weight w": _figures(card.cases.given_weights)} if is_weighted else {}


def _mean(terms: Floats, card: Scorecard) -> str:
    weights, spelt, whole = card.cases.given_weights, _figures(terms[: _MOST_TERMS + 1]), f"{len(terms):,}"
    if card.schema.weight or card.schema.exposure:
        spelt = [f"{figure(weight)} × {term}" for weight, term in zip(weights, spelt, strict=False)]
        whole = figure(weights.sum())
    written = f"({' + '.join(spelt)}) / {whole} = " if 1 < len(terms) <= _MOST_TERMS else ""
    return f"{written}{figure((weights * terms).sum())} / {whole} = {figure(float(card.cases.mean(terms)))}"
