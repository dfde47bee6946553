"""Every number that a lesson can name. Adding one touches only its table."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from engine.common.errors import InputError
from engine.evidence.judging.baselines import Baselines, baselines_of
from engine.lessons import measures
from engine.lessons.file_format import one_of
from engine.lessons.fits import ShownModel, StepFits, require
from engine.lessons.lesson import StepSetup
from engine.lessons.measures import card_score, error_part, pseudo_residuals, reweighting_round, tree_figure
from engine.settings import SETTINGS, Number

Form = Literal["score", "number", "count", "share"]
Of = TypeVar("Of")


@dataclass(frozen=True)
class Quantity(Generic[Of]):
    label: str
    form: Form
    read: Callable[[Of], Any]


@dataclass(frozen=True)
class QuantityValue:
    label: str
    number: float  # NaN if there is none
    shown: str
    why_missing: str = ""


def _baselines(fits: StepFits) -> Baselines:
    return baselines_of(fits.split, fits.metric)


def _card(column: int) -> dict[str, Quantity[StepFits]]:
    return {
        "accuracy": Quantity("accuracy", "share", lambda fits: 1 - card_score(fits, column, "error")),
        "log_loss": Quantity("log loss", "number", lambda fits: card_score(fits, column, "log_loss")),
        "rmse": Quantity("RMSE", "number", lambda fits: card_score(fits, column, "rmse")),
        "mae": Quantity("MAE", "number", lambda fits: card_score(fits, column, "mae")),
    }


ANY_MODEL: dict[str, Quantity[ShownModel]] = {
    "train": Quantity("training score", "score", lambda model: model.result.train_score),
    "validation": Quantity("validation score", "score", lambda model: model.result.validation_score),
    "test": Quantity("test score", "score", measures.test_score),
    "members": Quantity("rounds or trees", "count", lambda model: len(model.fit)),
    "best": Quantity("best validation score", "score", lambda model: model.curve.min()),
    "best_round": Quantity("best round", "count", lambda model: model.curve.argmin() + 1),
    "beats_constant": Quantity("first round to beat a constant", "count", measures.beats_constant),
    "likeness": Quantity("correlation of one tree with the next", "number", measures.likeness),
    "absorbed": Quantity("way moved towards an outlier", "share", measures.absorbed),
    "worst_share": Quantity("worst case's share of the loss", "share", measures.worst_share),
}
LIVE: dict[str, Quantity[ShownModel]] = {
    "bias": Quantity("squared bias", "number", partial(error_part, "bias", None)),
    "variance": Quantity("variance", "number", partial(error_part, "variance", None)),
    "first_bias": Quantity("squared bias with one tree", "number", partial(error_part, "bias", 1)),
    "first_variance": Quantity("variance with one tree", "number", partial(error_part, "variance", 1)),
}
PINNED: dict[str, Quantity[ShownModel]] = {
    "disagreement": Quantity("cases classed unlike the live model", "share", measures.disagreement),
    "curve_gap": Quantity("gap to the live model's curve", "share", measures.curve_gap),
}
BOOSTER: dict[str, Quantity[ShownModel]] = {
    "loss_before": Quantity("loss before the round", "number", lambda model: model.round.step_losses()[0]),
    "loss_after": Quantity("loss after the round", "number", lambda model: model.round.step_losses()[1]),
    "loss_reversed": Quantity(
        "loss after a step the other way", "number", lambda model: model.round.step_losses()[2]
    ),
    "outlier_pull": Quantity("outliers' share of the pseudo-residuals", "share", measures.outlier_residuals),
}
REWEIGHTING: dict[str, Quantity[ShownModel]] = {
    "epsilon": Quantity("weighted error ε", "number", lambda model: reweighting_round(model).epsilon),
    "alpha": Quantity("learner weight α", "number", lambda model: reweighting_round(model).alpha),
    "step": Quantity(
        "step να", "number", lambda model: reweighting_round(model).alpha * reweighting_round(model).rate
    ),
    "mistakes": Quantity("learner's mistakes", "count", lambda model: reweighting_round(model).mistakes),
    "weight_before": Quantity(
        "mistakes' weight before", "share", lambda model: reweighting_round(model).epsilon
    ),
    "weight_after": Quantity(
        "mistakes' weight after", "share", lambda model: reweighting_round(model).error_after
    ),
    "heaviest": Quantity(
        "heaviest weight, over its first",
        "number",
        lambda model: model.round.weights.max() * len(model.round.train),
    ),
    "repaired": Quantity("last learner's mistakes put right", "share", measures.repaired),
    "slope_gap": Quantity("largest gap of weight from slope", "number", measures.slope_gap),
}
GRADIENT: dict[str, Quantity[ShownModel]] = {
    "start": Quantity("start F₀", "number", lambda model: model.fit.members.start[0]),
    "mean_pull": Quantity(
        "mean pseudo-residual", "number", lambda model: round(pseudo_residuals(model).mean(), 9)
    ),
    "typical_pull": Quantity(
        "typical pseudo-residual", "number", lambda model: np.sqrt((pseudo_residuals(model) ** 2).mean())
    ),
    "largest_pull": Quantity(
        "largest pseudo-residual", "number", lambda model: np.abs(pseudo_residuals(model)).max()
    ),
    "refitted": Quantity("training score with all leaves reset", "score", measures.refitted),
}
OTHERS: dict[str, dict[str, Quantity[StepFits]]] = {
    "data": {
        "mean": Quantity("mean training outcome", "number", lambda fits: fits.split.train.outcome.mean()),
        "constant": Quantity(
            "a constant's validation score", "score", lambda fits: _baselines(fits).constant
        ),
        "best_possible": Quantity("Bayes error or noise level", "score", lambda fits: _baselines(fits).bayes),
        "outliers": Quantity("outliers", "count", lambda fits: measures.outliers(fits).sum()),
        "outlier_share": Quantity("share of outliers", "share", lambda fits: measures.outliers(fits).mean()),
    },
    "tried": {
        "epsilon": Quantity("ε", "number", measures.tried_epsilon),
        "alpha": Quantity("α by the formula", "number", measures.tried_alpha),
        "lowest": Quantity("step with the lowest loss", "number", measures.tried_lowest),
    },
    "trees": {
        "correlation": Quantity("correlation ρ", "number", partial(tree_figure, "correlation", False)),
        "variance": Quantity("one tree's variance", "number", partial(tree_figure, "tree_variance", False)),
        "floor": Quantity("variance floor", "number", partial(tree_figure, "floor", False)),
        "bias": Quantity("squared bias", "number", partial(tree_figure, "bias", False)),
        "bagged_correlation": Quantity(
            "ρ with all features", "number", partial(tree_figure, "correlation", True)
        ),
        "bagged_floor": Quantity("floor with all features", "number", partial(tree_figure, "floor", True)),
        "bagged_bias": Quantity(
            "squared bias with all features", "number", partial(tree_figure, "bias", True)
        ),
    },
    "verdict": {
        "candidates": Quantity("candidates", "count", lambda fits: len(fits.board.rows)),
        "margin": Quantity("leader's margin", "score", lambda fits: fits.board.verdict.difference),
    },
    "redraws": {
        "count": Quantity("validation samples", "count", lambda fits: fits.redrawn_losses.shape[1]),
        "upsets": Quantity("samples that the best model loses", "share", measures.upsets),
        "promised": Quantity(
            "winner's validation score", "score", lambda fits: measures.winners_scores(fits)[0]
        ),
        "delivered": Quantity(
            "winner's score on new cases", "score", lambda fits: measures.winners_scores(fits)[1]
        ),
    },
    **{f"card{column + 1}": _card(column) for column in range(3)},
}
_BY_METHOD: dict[str | None, dict[str, Quantity[ShownModel]]] = {
    "reweighting": BOOSTER | REWEIGHTING,
    "gradient": BOOSTER | GRADIENT,
}


def find(name: str, setup: StepSetup) -> Callable[[StepFits], QuantityValue]:
    """How to read a name. It refuses one that means nothing in this set-up."""
    subject, _, part = name.partition(".")
    if not part:
        return partial(_setting, one_of("setting", (*SETTINGS, "position"), name))
    tables = _tables(setup)
    table = tables[one_of("subject in this step", tables, subject)]
    quantity = table[one_of(f"quantity of {subject}", table, part)]
    if part == "test" and not setup.opens_test:
        raise InputError(f"{name} reads the sealed test set, so the step needs open_test = true.")
    model = setup.live_models.get(subject)
    title = model.title if model else re.sub(r"(?<=\D)(?=\d)", " ", subject).capitalize()
    return partial(_value, subject, f"{title}, {quantity.label}", quantity)


def _tables(setup: StepSetup) -> dict[str, Mapping[str, Quantity[Any]]]:
    live = {
        name: ANY_MODEL | LIVE | _BY_METHOD.get(model.method, {}) for name, model in setup.live_models.items()
    }
    pins = {
        pin.name.replace(" ", ""): ANY_MODEL | PINNED | _BY_METHOD.get(pin.model.method, {})
        for pin in setup.pins
    }
    return {**live, "leader": ANY_MODEL, **pins, **OTHERS}


def _setting(name: str, fits: StepFits) -> QuantityValue:
    if name == "position":
        return QuantityValue("Timeline", fits.position, f"{fits.position:,}")
    setting, value = SETTINGS[name], (fits.experiment.settings | fits.experiment.values_in_effect(None))[name]
    is_number = isinstance(setting, Number) and value is not None
    return QuantityValue(setting.label, value if is_number else math.nan, setting.show(value))


def _value(subject: str, label: str, quantity: Quantity[Any], fits: StepFits) -> QuantityValue:
    try:
        with np.errstate(all="ignore"):
            number = quantity.read(fits if subject in OTHERS else fits.model(subject))
        require(number is not None and math.isfinite(number), "other data or settings")
    except InputError as error:
        return QuantityValue(label, math.nan, "–", str(error))
    return QuantityValue(label, float(number), _show(float(number), quantity.form, fits).replace("-", "−"))


def _show(number: float, form: Form, fits: StepFits) -> str:
    if form == "score":
        return fits.metric.show(number)
    if form == "share":
        return f"{number:.1%}".replace(".0%", "%") if abs(number) < 0.1 else f"{number:.0%}"
    return f"{number:,.0f}" if form == "count" or abs(number) >= 1000 else f"{number + 0.0:.3g}"
