"""Every number that a lesson can name. Adding one touches only its table."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from engine.common.errors import InputError
from engine.evidence.judging.baselines import baselines_of
from engine.experiment import SETTINGS
from engine.lessons import measures
from engine.lessons.bench import MODELS, Bench, Subject
from engine.lessons.fields import unknown
from engine.lessons.lesson import Scene
from engine.lessons.measures import ada_round, at_features, card_score, pulls
from engine.rounds.slopes import step_losses
from engine.settings import Number

Form = Literal["score", "number", "count", "share"]
Of = TypeVar("Of")


@dataclass(frozen=True)
class Reading(Generic[Of]):
    label: str
    form: Form
    read: Callable[[Of], Any]


@dataclass(frozen=True)
class Value:
    label: str
    number: float  # NaN if there is none
    shown: str
    why_missing: str = ""


def _constant(bench: Bench) -> float:
    return baselines_of(bench.split, bench.metric).constant


def _card(column: int) -> dict[str, Reading[Bench]]:
    return {
        "accuracy": Reading("accuracy", "share", lambda bench: 1 - card_score(bench, column, "error")),
        "log_loss": Reading("log loss", "number", lambda bench: card_score(bench, column, "log_loss")),
        "rmse": Reading("RMSE", "number", lambda bench: card_score(bench, column, "rmse")),
        "mae": Reading("MAE", "number", lambda bench: card_score(bench, column, "mae")),
    }


ANY_MODEL: dict[str, Reading[Subject]] = {
    "train": Reading("training score", "score", lambda own: own.result.train_score),
    "validation": Reading("validation score", "score", lambda own: own.result.validation_score),
    "test": Reading("test score", "score", measures.test_score),
    "members": Reading("rounds or trees", "count", lambda own: len(own.fit)),
    "best": Reading("best validation score", "score", lambda own: own.curve.min()),
    "best_round": Reading("best round", "count", lambda own: own.curve.argmin() + 1),
    "beats_constant": Reading(
        "first round to beat a constant",
        "count",
        lambda own: measures.beats_constant(own, _constant(own.bench)),
    ),
    "likeness": Reading("correlation of one tree with the next", "number", measures.likeness),
    "absorbed": Reading("way moved towards an outlier", "share", measures.absorbed),
    "worst_share": Reading("worst case's share of the loss", "share", measures.worst_share),
}
LIVE: dict[str, Reading[Subject]] = {
    "bias": Reading(
        "squared bias", "number", lambda own: max(0, own.parts.bias[own.parts.stage_at(own.count)])
    ),
    "variance": Reading("variance", "number", lambda own: own.parts.variance[own.parts.stage_at(own.count)]),
    "first_bias": Reading(
        "squared bias with one tree", "number", lambda own: max(0, own.parts.bias[own.parts.stage_at(1)])
    ),
    "first_variance": Reading(
        "variance with one tree", "number", lambda own: own.parts.variance[own.parts.stage_at(1)]
    ),
}
PINNED: dict[str, Reading[Subject]] = {
    "disagreement": Reading("cases classed unlike the live model", "share", measures.disagreement),
    "curve_gap": Reading("gap to the live model's curve", "share", measures.curve_gap),
}
BOOSTER: dict[str, Reading[Subject]] = {
    "loss_before": Reading("loss before the round", "number", lambda own: step_losses(own.round)[0]),
    "loss_after": Reading("loss after the round", "number", lambda own: step_losses(own.round)[1]),
    "loss_reversed": Reading(
        "loss after a step the other way", "number", lambda own: step_losses(own.round)[2]
    ),
    "outlier_pull": Reading("outliers' share of the pull", "share", measures.outlier_pull),
}
ADABOOST: dict[str, Reading[Subject]] = {
    "epsilon": Reading("weighted error ε", "number", lambda own: ada_round(own).epsilon),
    "alpha": Reading("say α", "number", lambda own: ada_round(own).alpha),
    "step": Reading("step να", "number", lambda own: ada_round(own).alpha * ada_round(own).rate),
    "mistakes": Reading("learner's mistakes", "count", lambda own: ada_round(own).mistakes),
    "weight_before": Reading("mistakes' weight before", "share", lambda own: ada_round(own).epsilon),
    "weight_after": Reading("mistakes' weight after", "share", lambda own: ada_round(own).error_after),
    "heaviest": Reading(
        "heaviest weight, over its first",
        "number",
        lambda own: own.round.weights.max() * len(own.round.train),
    ),
    "repaired": Reading("last learner's mistakes put right", "share", measures.repaired),
    "slope_gap": Reading("largest gap of weight from slope", "number", measures.slope_gap),
}
GRADIENT: dict[str, Reading[Subject]] = {
    "start": Reading("start F₀", "number", lambda own: own.fit.members.start[0]),
    "mean_pull": Reading("mean pseudo-residual", "number", lambda own: round(pulls(own).mean(), 9)),
    "typical_pull": Reading(
        "typical pseudo-residual", "number", lambda own: np.sqrt((pulls(own) ** 2).mean())
    ),
    "largest_pull": Reading("largest pseudo-residual", "number", lambda own: np.abs(pulls(own)).max()),
    "refitted": Reading("training score with all leaves reset", "score", measures.refitted),
}
OTHERS: dict[str, dict[str, Reading[Bench]]] = {
    "data": {
        "mean": Reading("mean training outcome", "number", lambda bench: bench.split.train.outcome.mean()),
        "constant": Reading("a constant's validation score", "score", _constant),
        "best_possible": Reading(
            "best possible score",
            "score",
            lambda bench: baselines_of(bench.split, bench.metric).best_possible,
        ),
        "outliers": Reading("outliers", "count", lambda bench: measures.outliers(bench).sum()),
        "outlier_share": Reading("share of outliers", "share", lambda bench: measures.outliers(bench).mean()),
    },
    "tried": {
        "epsilon": Reading("ε", "number", measures.tried_epsilon),
        "alpha": Reading("α by the formula", "number", measures.tried_alpha),
        "lowest": Reading("step with the lowest loss", "number", measures.tried_lowest),
    },
    "trees": {
        "correlation": Reading(
            "correlation ρ", "number", lambda own: at_features(own, own.trees.correlation)
        ),
        "variance": Reading(
            "one tree's variance", "number", lambda own: at_features(own, own.trees.tree_variance)
        ),
        "floor": Reading("variance floor", "number", lambda own: at_features(own, own.trees.floor)),
        "bias": Reading("squared bias", "number", lambda own: at_features(own, own.trees.bias)),
        "bagged_correlation": Reading("ρ with all features", "number", lambda own: own.trees.correlation[-1]),
        "bagged_floor": Reading("floor with all features", "number", lambda own: own.trees.floor[-1]),
        "bagged_bias": Reading("squared bias with all features", "number", lambda own: own.trees.bias[-1]),
    },
    "verdict": {
        "candidates": Reading("candidates", "count", lambda bench: len(bench.board.rows)),
        "margin": Reading("leader's margin", "score", lambda bench: bench.board.verdict.difference),
    },
    "redraws": {
        "count": Reading("validation samples", "count", lambda bench: bench.redrawn_losses.shape[1]),
        "upsets": Reading("samples that the best model loses", "share", measures.upsets),
        "promised": Reading(
            "winner's validation score", "score", lambda own: measures.winners_scores(own)[0]
        ),
        "delivered": Reading(
            "winner's score on new cases", "score", lambda own: measures.winners_scores(own)[1]
        ),
    },
    **{f"card{column + 1}": _card(column) for column in range(3)},
}
_KINDS = {"adaboost": BOOSTER | ADABOOST, "gradient_boosting": BOOSTER | GRADIENT}
_TITLES = {"ada": "AdaBoost", "boost": "Gradient boosting", "tree": "Single tree"}


def find(name: str, scene: Scene) -> Callable[[Bench], Value]:
    """How to read a name. It refuses one that means nothing in this scene."""
    subject, _, part = name.partition(".")
    if not part:
        if name not in (names := (*SETTINGS, "position")):
            raise InputError(unknown("setting", name, names))
        return partial(_setting, name)
    tables = _tables(scene)
    if subject not in tables:
        raise InputError(unknown("subject in this step", subject, tables))
    if part not in tables[subject]:
        raise InputError(unknown(f"reading of {subject}", part, tables[subject]))
    if part == "test" and not scene.opens_test:
        raise InputError(f"{name} reads the sealed test part, so the step needs open_test = true.")
    return partial(_value, subject, tables[subject][part])


def _tables(scene: Scene) -> dict[str, Mapping[str, Reading[Any]]]:
    live = {name: key for name, key in MODELS.items() if key in scene.experiment.models}
    return {
        **{name: ANY_MODEL | LIVE | _KINDS.get(key, {}) for name, key in live.items()},
        "tree": ANY_MODEL | LIVE,
        "leader": ANY_MODEL,
        **{pin.name.replace(" ", ""): ANY_MODEL | PINNED | _KINDS.get(pin.key, {}) for pin in scene.pins},
        **OTHERS,
    }


def _setting(name: str, bench: Bench) -> Value:
    if name == "position":
        return Value("Timeline", bench.position, f"{bench.position:,}")
    setting, value = SETTINGS[name], getattr(bench.experiment, name)
    if name in ("loss", "metric"):
        value = (bench.experiment.chosen_loss if name == "loss" else bench.metric).name
    is_number = isinstance(setting, Number) and value is not None
    return Value(setting.label, value if is_number else math.nan, setting.show(value))


def _value(subject: str, reading: Reading[Any], bench: Bench) -> Value:
    title = _TITLES.get(subject) or re.sub(r"(?<=\D)(?=\d)", " ", subject).capitalize()
    label = f"{title}, {reading.label}"
    try:
        with np.errstate(all="ignore"):
            number = reading.read(bench if subject in OTHERS else bench.subject(subject))
        measures.require(number is not None and math.isfinite(number), "other data or settings")
    except InputError as error:
        return Value(label, math.nan, "–", str(error))
    return Value(label, float(number), _show(float(number), reading.form, bench).replace("-", "−"))


def _show(number: float, form: Form, bench: Bench) -> str:
    if form == "score":
        return bench.metric.show(number)
    if form == "share":
        return f"{number:.1%}".replace(".0%", "%") if abs(number) < 0.1 else f"{number:.0%}"
    return f"{number:,.0f}" if form == "count" or abs(number) >= 1000 else f"{number + 0.0:.3g}"
