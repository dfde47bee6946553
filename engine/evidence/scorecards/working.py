"""A score worked out as it would be on paper."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.auc import placements
from engine.common.arrays import Floats
from engine.evidence.judging.verdict import Entry
from engine.evidence.scorecards.scorecard import Scorecard
from engine.metrics import METRICS, PROBABILITY_CLIP

_MOST_TERMS = 6  # longer sums are given as their total


@dataclass(frozen=True)
class Working:
    columns: dict[str, list[str]]  # each step, for every case
    lines: tuple[str, ...]  # from those to each score


def figure(value: float) -> str:
    """Four decimal places, as textbooks give them, unless that would hide the number."""
    text = f"{value:.4f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"
    return text.replace("-", "−")


def headline_scores(card: Scorecard) -> dict[str, dict[str, float]]:
    """Each measure's score for each candidate, as people read it."""
    keys = ["log_loss", "brier"] if card.schema.classes else ["rmse", "mae"]
    keys += ["auc"] * _has_pairs(card) + ["cost"] * (not card.costs.are_equal)
    readings = {
        metric.label: {name: metric.reading(score) for name, score in card.scores(metric).items()}
        for metric in (METRICS[key] for key in keys)
    }
    if not card.schema.classes:
        return readings
    return {"accuracy": {name: 1 - error for name, error in card.scores(METRICS["error"]).items()}} | readings


def best_of(measure: str, scores: Iterable[float]) -> float:
    """Among one measure's headline scores."""
    return max(scores) if measure in ("accuracy", METRICS["auc"].label) else min(scores)


def work_out(card: Scorecard, entry: Entry) -> Working:
    if not card.schema.classes:
        return _for_numbers(card, entry)
    parts = [_for_classes(card, entry)]
    parts += [_for_auc(card, entry)] if _has_pairs(card) else []
    parts += [] if card.costs.are_equal else [_for_cost(card, entry)]
    columns = {name: cells for part in parts for name, cells in part.columns.items()}
    return Working(columns, tuple(line for part in parts for line in part.lines))


def _has_pairs(card: Scorecard) -> bool:
    return len(card.schema.classes) == 2 and METRICS["auc"].has_pairs_in(card.cases)


def _row_weights(card: Scorecard) -> Floats:
    return np.ones(len(card.cases)) if card.cases.weight is None else card.cases.weight


def _for_auc(card: Scorecard, entry: Entry) -> Working:
    is_positive, positive = card.outcome == 1, card.schema.class_names[1]
    weights = _row_weights(card)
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
    weights = _row_weights(card)
    alarms, misses = (figure(weights @ ((losses > 0) & (card.outcome == label))) for label in (0, 1))
    miss, alarm = figure(costs.miss), figure(costs.false_alarm)
    lines = (
        *[f"Threshold = {alarm} / ({miss} + {alarm}) = {figure(costs.threshold)}"]
        * (costs.trial_threshold is None),
        f"Expected cost = ({misses} missed × {miss} + {alarms} falsely called × {alarm}) / "
        f"{figure(weights.sum())} = {figure(float(card.cases.mean(losses)))}",
    )
    return Working({"cost": _figures(losses)}, lines)


def _for_numbers(card: Scorecard, entry: Entry) -> Working:
    squares, sizes = (METRICS[key].case_losses(entry.predictions, card.outcome) for key in ("rmse", "mae"))
    steps = {"outcome y": card.outcome, "prediction ŷ": entry.predictions[0]}
    steps |= {"y − ŷ": card.outcome - entry.predictions[0], "(y − ŷ)²": squares, "|y − ŷ|": sizes}
    lines = (
        f"Mean squared error = {_mean(squares)}",
        f"RMSE = √{figure(squares.mean())} = {figure(np.sqrt(squares.mean()))}",
        f"MAE = {_mean(sizes)}",
    )
    return Working({name: _figures(values) for name, values in steps.items()}, lines)


def _for_classes(card: Scorecard, entry: Entry) -> Working:
    names, predictions, outcome = np.array(card.schema.class_names), entry.predictions, card.outcome
    has_two, observed = len(predictions) == 1, outcome.astype(np.int64)
    given = card.costs.classes(predictions).astype(np.int64)
    every = np.vstack([1 - predictions, predictions]) if has_two else predictions
    chance, right = every[observed, np.arange(len(outcome))], int((given == observed).sum())
    surprises, squares = (METRICS[key].case_losses(predictions, outcome) for key in ("log_loss", "brier"))
    columns, threshold = {"outcome y": names[observed].tolist()}, card.costs.threshold
    columns |= {f"p = P({names[1]})": _figures(predictions[0])} if has_two else {}
    columns |= {
        "call" + f" at {threshold:g}" * (threshold == round(threshold, 2)) if has_two else "likeliest": names[
            given
        ].tolist(),
        "right?": np.where(given == observed, "yes", "no").tolist(),
        "q = P(y)": _figures(chance),
        "−ln q": _figures(surprises),
        "(1 − q)²" if has_two else "Σ(p − y)²": _figures(squares),
    }
    lines = (
        f"Accuracy = {right:,} right / {len(outcome):,} = {figure(right / len(outcome))}",
        f"Log loss = {_mean(surprises)}",
        *[f"A q below {PROBABILITY_CLIP:g} is clipped there."] * bool((chance < PROBABILITY_CLIP).any()),
        f"Brier score = {_mean(squares)}",
    )
    return Working(columns, lines)


def _figures(values: Floats) -> list[str]:
    return [figure(value) for value in values.tolist()]


def _mean(terms: Floats) -> str:
    spelt = f"({' + '.join(_figures(terms))}) / {len(terms)} = " if 1 < len(terms) <= _MOST_TERMS else ""
    return f"{spelt}{figure(terms.sum())} / {len(terms):,} = {figure(terms.mean())}"
