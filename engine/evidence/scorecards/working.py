"""A score worked out as it would be on paper."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.evidence.judging.verdict import Entry
from engine.evidence.scorecards.scorecard import Scorecard
from engine.metrics import METRICS, PROBABILITY_CLIP, predicted_classes

_MOST_TERMS = 6  # longer sums are given as their total


@dataclass(frozen=True)
class Working:
    columns: dict[str, list[str]]  # each step, for every case
    lines: tuple[str, ...]  # from those to each score


def figure(value: float) -> str:
    """Four decimal places, as textbooks give them, unless that would hide the number."""
    text = f"{value:.4f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"
    return text.replace("-", "−")


def headline_scores(card: Scorecard, threshold: float = 0.5) -> dict[str, dict[str, float]]:
    """Each measure's score for each candidate."""
    if not card.schema.classes:
        return {"RMSE": card.scores(METRICS["rmse"]), "MAE": card.scores(METRICS["mae"])}
    accuracy = {name: 1 - error for name, error in card.scores(METRICS["error"], threshold).items()}
    return {"accuracy": accuracy} | {
        METRICS[key].label: card.scores(METRICS[key]) for key in ("log_loss", "brier")
    }


def work_out(card: Scorecard, entry: Entry, threshold: float = 0.5) -> Working:
    return _for_classes(card, entry, threshold) if card.schema.classes else _for_numbers(card, entry)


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


def _for_classes(card: Scorecard, entry: Entry, threshold: float) -> Working:
    names, predictions, outcome = np.array(card.schema.class_names), entry.predictions, card.outcome
    has_two, observed = len(predictions) == 1, outcome.astype(np.int64)
    given = predicted_classes(predictions, threshold).astype(np.int64)
    every = np.vstack([1 - predictions, predictions]) if has_two else predictions
    chance, right = every[observed, np.arange(len(outcome))], int((given == observed).sum())
    surprises, squares = (METRICS[key].case_losses(predictions, outcome) for key in ("log_loss", "brier"))
    columns = {"outcome y": names[observed].tolist()}
    columns |= {f"p = P({names[1]})": _figures(predictions[0])} if has_two else {}
    columns |= {
        f"call at {threshold:g}" if has_two else "likeliest": names[given].tolist(),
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
