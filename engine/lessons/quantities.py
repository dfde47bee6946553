"""Every number that a lesson can name. Adding one touches only its table."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from engine.common.errors import InputError
from engine.lessons import measures, tree_measures
from engine.lessons.file_format import one_of
from engine.lessons.fits import ShownModel, StepFits, require
from engine.lessons.lesson import StepSetup
from engine.lessons.measures import card_score, error_part, influence_shares, tree_figure, winners_scores
from engine.lessons.tree_measures import best_cut, chosen_node, mean_of, score, tried_cut, validation_by_size
from engine.metrics import Metric
from engine.settings import SETTINGS, Number

Of = TypeVar("Of")


@dataclass(frozen=True)
class Quantity(Generic[Of]):
    label: str
    read: Callable[[Of], Any]

    def show(self, number: float, metric: Metric) -> str:
        if abs(number) >= 1000:
            return f"{number:,.0f}"
        return np.format_float_positional(round(number, 7) + 0.0, 3, fractional=False, trim="-")


class _Gap(Quantity[Of]):
    def show(self, number: float, metric: Metric) -> str:
        text = metric.write(number)
        return super().show(number, metric) if "×" in text else text


class _Score(_Gap[Of]):
    """Claims and gaps get it as people read it."""


class _Count(Quantity[Of]):
    def show(self, number: float, metric: Metric) -> str:
        return f"{number:,.0f}"


class _Share(Quantity[Of]):
    def show(self, number: float, metric: Metric) -> str:
        return f"{number:.1%}".replace(".0%", "%") if abs(number) < 0.1 else f"{number:.0%}"


@dataclass(frozen=True)
class QuantityValue:
    label: str
    number: float  # NaN if there is none
    shown: str
    why_missing: str = ""
    show: Callable[[float], str] = field(default="{:,.4g}".format, compare=False)  # a sum that begins with it


def _card(column: int) -> dict[str, Quantity[StepFits]]:
    return {
        "accuracy": _Share("accuracy", lambda fits: 1 - card_score(fits, column, "error")),
        "log_loss": Quantity("log loss", lambda fits: card_score(fits, column, "log_loss")),
        "rmse": Quantity("RMSE", lambda fits: card_score(fits, column, "rmse")),
        "mae": Quantity("MAE", lambda fits: card_score(fits, column, "mae")),
    }


def _side(side: str) -> dict[str, Quantity[StepFits]]:
    def group(fits: StepFits) -> Any:
        return getattr(tried_cut(fits).worked, side)

    return {
        f"{side}_cases": _Count(f"cases on the {side}", lambda fits: group(fits).cases),
        f"{side}_impurity": Quantity(f"impurity on the {side}", lambda fits: group(fits).impurity),
        f"{side}_mean": Quantity(f"mean on the {side}", lambda fits: mean_of(group(fits))),
    }


ANY_MODEL: dict[str, Quantity[ShownModel]] = {
    "train": _Score("training score", lambda model: model.result.train_score),
    "validation": _Score("validation score", lambda model: model.result.validation_score),
    "test": _Score("test score", measures.test_score),
    "members": _Count("rounds or trees", lambda model: len(model.fit)),
    "best": _Score("best validation score", lambda model: model.curve.min()),
    "best_round": _Count("best round", lambda model: model.curve.argmin() + 1),
    "beats_constant": _Count("first round to beat a constant", measures.beats_constant),
    "likeness": Quantity("correlation of one tree with the next", measures.likeness),
    "absorbed": _Share("way moved towards an outlier", measures.absorbed),
    "worst_share": _Share("worst case's share of the loss", measures.worst_share),
    "lowest": Quantity("lowest prediction", lambda model: measures.predicted(model).min()),
    "negative": _Share("predictions below 0", lambda model: (measures.predicted(model) < 0).mean()),
    "total": _Count("expected total", lambda model: measures.totals(model).expected),
    "total_share": _Share("expected total, over the observed", lambda model: measures.totals(model).ratio),
    "misses": _Count("misses", partial(measures.mistakes_on, 1, None)),
    "false_alarms": _Count("false alarms", partial(measures.mistakes_on, 0, None)),
    "usual_misses": _Count("misses at 0.5", partial(measures.mistakes_on, 1, 0.5)),
    "usual_false_alarms": _Count("false alarms at 0.5", partial(measures.mistakes_on, 0, 0.5)),
}
LIVE: dict[str, Quantity[ShownModel]] = {
    "bias": Quantity("squared bias", partial(error_part, "bias", None)),
    "variance": Quantity("variance", partial(error_part, "variance", None)),
    "first_bias": Quantity("squared bias with one tree", partial(error_part, "bias", 1)),
    "first_variance": Quantity("variance with one tree", partial(error_part, "variance", 1)),
}
PINNED: dict[str, Quantity[ShownModel]] = {
    "disagreement": _Share("cases classed unlike the live model", measures.disagreement),
    "curve_gap": _Share("gap to the live model's curve", measures.curve_gap),
}
BOOSTER: dict[str, Quantity[ShownModel]] = {
    "loss_before": Quantity("loss before the round", lambda model: model.round.step_losses()[0]),
    "loss_after": Quantity("loss after the round", lambda model: model.round.step_losses()[1]),
    "loss_reversed": Quantity("loss after a step the other way", lambda model: model.round.step_losses()[2]),
    "outlier_pull": _Share(
        "outliers' share of the influence", lambda model: influence_shares(model)[model.fits.outliers].sum()
    ),
    "heaviest": Quantity(
        "largest influence, over the mean", lambda model: influence_shares(model).max() * len(model.fit.train)
    ),
}
REWEIGHTING: dict[str, Quantity[ShownModel]] = {
    "epsilon": Quantity("weighted error ε", lambda model: model.weighted.epsilon),
    "alpha": Quantity("learner weight α", lambda model: model.weighted.alpha),
    "step": Quantity("step να", lambda model: model.weighted.alpha * model.weighted.rate),
    "mistakes": _Count("learner's mistakes", lambda model: model.reweighting.mistakes),
    "weight_before": _Share("mistakes' weight before", lambda model: model.reweighting.epsilon),
    "weight_after": _Share("mistakes' weight after", lambda model: model.reweighting.error_after),
    "repaired": _Share("last learner's mistakes put right", measures.repaired),
    "slope_gap": Quantity("largest gap of weight from slope", measures.slope_gap),
}
GRADIENT: dict[str, Quantity[ShownModel]] = {
    "start": Quantity("start F₀", lambda model: model.fit.members.start[0]),
    "mean_pull": Quantity("mean pseudo-residual", lambda model: round(model.gradient.residuals.mean(), 9)),
    "typical_pull": Quantity(
        "typical pseudo-residual", lambda model: np.sqrt((model.gradient.residuals**2).mean())
    ),
    "largest_pull": Quantity("largest pseudo-residual", lambda model: np.abs(model.gradient.residuals).max()),
    "refitted": _Score("training score with all leaves reset", measures.refitted),
    "least_curvature": Quantity("smallest curvature h", lambda model: model.gradient.curvatures.min()),
    "most_curvature": Quantity("largest curvature h", lambda model: model.gradient.curvatures.max()),
    "least_kept": _Share("least of a step that λ leaves", lambda model: measures.kept_shares(model).min()),
    "most_kept": _Share("most of a step that λ leaves", lambda model: measures.kept_shares(model).max()),
}
AVERAGING: dict[str, Quantity[ShownModel]] = {
    "in_bag": _Share("cases in this tree's sample", lambda model: (measures.draws(model) > 0).mean()),
    "most_draws": _Count("most draws of one case", lambda model: measures.draws(model).max()),
    "out_of_bag": _Score("out-of-bag score", measures.out_of_bag),
    "alone": _Score("mean score of one tree alone", measures.alone),
}
OTHERS: dict[str, dict[str, Quantity[StepFits]]] = {
    "data": {
        "mean": Quantity("mean training outcome", lambda fits: fits.split.train.outcome.mean()),
        "constant": _Score("a constant's validation score", lambda fits: fits.baselines.constant),
        "best_possible": _Score("Bayes error or noise level", lambda fits: fits.baselines.bayes),
        "validation_cases": _Count("validation cases", lambda fits: len(fits.split.validation)),
        "total": _Count("observed total", measures.observed_total),
        "outliers": _Count("outliers", lambda fits: fits.outliers.sum()),
        "outlier_share": _Share("share of outliers", lambda fits: fits.outliers.mean()),
    },
    "cart": {
        "splits": _Count("splits", lambda fits: fits.shown_tree.fit.leaf_count - 1),
        "leaves": _Count("leaves", lambda fits: fits.shown_tree.fit.leaf_count),
        "train": _Score("training score", partial(score, "train")),
        "validation": _Score("validation score", partial(score, "validation")),
        "best": _Score("best validation score", lambda fits: validation_by_size(fits).min()),
        "best_leaves": _Count("leaves at its best", lambda fits: validation_by_size(fits).argmin() + 1),
        "chosen_leaves": _Count("leaves with the best cross-validation", tree_measures.chosen_leaves),
        "whole_leaves": _Count("leaves when whole", lambda fits: fits.shown_tree.study.fit.leaf_count),
        "whole_validation": _Score("validation score when whole", lambda fits: validation_by_size(fits)[-1]),
        "greedy_train": _Score("training score if greedy", partial(score, "train", is_greedy=True)),
        "greedy_validation": _Score(
            "validation score if greedy", partial(score, "validation", is_greedy=True)
        ),
    },
    "node": {
        "cases": _Count("cases", lambda fits: chosen_node(fits).cases),
        "impurity": Quantity("impurity", lambda fits: chosen_node(fits).impurity),
        "threshold": Quantity("best threshold", lambda fits: best_cut(fits).threshold),
        "gain": Quantity("best gain", lambda fits: best_cut(fits).worked.gain),
    },
    "cut": {
        "threshold": Quantity("threshold", lambda fits: tried_cut(fits).threshold),
        "impurity": Quantity("impurity", lambda fits: tried_cut(fits).worked.impurity),
        "gain": Quantity("gain", lambda fits: tried_cut(fits).worked.gain),
        **_side("left"),
        **_side("right"),
    },
    "samples": {
        "roots": _Count("features at the roots", partial(tree_measures.features_used, 1)),
        "features": _Count("features used", partial(tree_measures.features_used, None)),
        "disagreement": _Share("cases on which two trees differ", tree_measures.sample_disagreement),
    },
    "votes": {
        "majority": _Count("trees in the majority", partial(measures.at_majority, "counts")),
        "share": _Share("the majority's share", partial(measures.at_majority, "shares")),
        "probability": _Share("mean probability of its class", partial(measures.at_majority, "means")),
        "disagreement": _Share("map on which averaging differs", lambda fits: fits.poll[1].share),
    },
    "tried": {
        "epsilon": Quantity("ε", measures.tried_epsilon),
        "alpha": Quantity("α by the formula", measures.tried_alpha),
        "lowest": Quantity("step with the lowest loss", measures.tried_lowest),
    },
    "trees": {
        "correlation": Quantity("correlation ρ", partial(tree_figure, "correlation", False)),
        "variance": Quantity("one tree's variance", partial(tree_figure, "tree_variance", False)),
        "floor": Quantity("variance floor", partial(tree_figure, "floor", False)),
        "bias": Quantity("squared bias", partial(tree_figure, "bias", False)),
        "bagged_correlation": Quantity("ρ with all features", partial(tree_figure, "correlation", True)),
        "bagged_floor": Quantity("floor with all features", partial(tree_figure, "floor", True)),
        "bagged_bias": Quantity("squared bias with all features", partial(tree_figure, "bias", True)),
    },
    "verdict": {
        "candidates": _Count("candidates", lambda fits: len(fits.board.rows)),
        "margin": _Gap("leader's margin", lambda fits: fits.board.verdict.difference),
        "clear": _Count("clear winners", lambda fits: fits.board.verdict.call == "clear"),
    },
    "redraws": {
        "count": _Count("validation samples", lambda fits: fits.redrawn_losses.shape[1]),
        "upsets": _Share("samples that the best model loses", measures.upsets),
        "promised": _Score("winner's validation score", lambda fits: winners_scores(fits)[0]),
        "delivered": _Score("winner's score on new cases", lambda fits: winners_scores(fits)[1]),
    },
    **{f"card{column + 1}": _card(column) for column in range(3)},
}
_BY_METHOD: dict[str | None, dict[str, Quantity[ShownModel]]] = {
    "reweighting": BOOSTER | REWEIGHTING,
    "gradient": BOOSTER | GRADIENT,
    "averaging": AVERAGING,
}
_TITLES = {"cart": "Tree", "rival": "Its rival"}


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
    spelt_out = _TITLES.get(subject) or re.sub(r"(?<=\D)(?=\d)", " ", subject).capitalize()
    title = model.title_on(setup.experiment.source.feature_count) if model else spelt_out
    return partial(_value, subject, f"{title}, {quantity.label}", quantity)


def _tables(setup: StepSetup) -> dict[str, Mapping[str, Quantity[Any]]]:
    live = {
        name: ANY_MODEL | LIVE | _BY_METHOD.get(model.method, {}) for name, model in setup.live_models.items()
    }
    pins = {
        pin.name.replace(" ", ""): ANY_MODEL | PINNED | _BY_METHOD.get(pin.model.method, {})
        for pin in setup.pins
    }
    return {**live, "leader": ANY_MODEL, "rival": ANY_MODEL | AVERAGING, **pins, **OTHERS}


def _setting(name: str, fits: StepFits) -> QuantityValue:
    if name == "position":
        return QuantityValue("Timeline", fits.position, f"{fits.position:,}")
    setting, value = SETTINGS[name], fits.setup.settings[name]
    is_number = isinstance(setting, Number) and value is not None
    return QuantityValue(setting.label, value if is_number else math.nan, setting.show(value))


def _value(subject: str, label: str, quantity: Quantity[Any], fits: StepFits) -> QuantityValue:
    try:
        with np.errstate(all="ignore"):
            number = quantity.read(fits if subject in OTHERS else fits.model(subject))
        require(number is not None and math.isfinite(number), "other data or settings")
        number = fits.metric.reading(number) if isinstance(quantity, _Score) else number
    except InputError as error:
        return QuantityValue(label, math.nan, "–", str(error), lambda _: "–")

    def show(number: float) -> str:
        return quantity.show(number, fits.metric).replace("-", "−") if math.isfinite(number) else "–"

    return QuantityValue(label, float(number), show(float(number)), show=show)
