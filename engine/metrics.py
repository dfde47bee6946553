"""How wrong a prediction is, case by case and overall.

Predictions are (outputs, cases): one row of values for regression, one row holding the probability of
the second class if there are two, and a row for each class if there are more.

A lower score is always better, so AUC is held as 1 − AUC until `reading` or `show` gives it to someone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from engine import auc
from engine.common.arrays import Floats, as_floats
from engine.common.errors import InputError
from engine.common.wording import typeset_number
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.dataset import MAX_CLASSES, Dataset, Task
from engine.kernels.arithmetic import exp, log
from engine.kernels.compiled import inlined, kernel
from engine.settings import QUANTILE, SETTINGS, TWEEDIE_POWER, Choice, Number

PROBABILITY_CLIP = 1e-15
RARE_SHARE = 0.1
ERROR, LOG_LOSS, BRIER, SQUARED, ABSOLUTE, DEVIANCE, PINBALL, COST, AUC = range(9)
# Tweedie's formulas divide by 1 − p and by 2 − p, so this close to an end they give way to their limits.
POISSON_UP_TO, GAMMA_FROM = 1 + 1e-6, 2 - 1e-6
LEAST_SHARE = 1e-15  # a deviance takes a prediction to be at least this share of the outcome


Scores = TypeVar("Scores", float, Floats)


class Measure(NamedTuple):
    """A metric as the kernels take it."""

    code: int
    parameter: float = 0.0  # as a Metric's; for one that calls classes, the cutoff
    miss: float = 1.0
    false_alarm: float = 1.0


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    task: Task
    code: int
    parameter: float = 0.0  # a deviance's power, or the level of pinball loss
    setting: Number | None = None  # that gives the parameter
    costs: Costs = (
        EQUAL_COSTS  # only if it calls classes, so that other costs leave the rest and their curves alone
    )

    @property
    def is_general(self) -> bool:
        """Whether it suits any target and any model of its task."""
        return self.code not in (DEVIANCE, PINBALL) and not self.needs_two_classes

    @property
    def needs_two_classes(self) -> bool:
        return self.code in (COST, AUC)

    @property
    def is_complement(self) -> bool:
        """Whether people read 1 − the score, so that to them higher is better."""
        return self.code == AUC

    @property
    def direction(self) -> str:
        return "higher is better" if self.is_complement else "lower is better"

    @property
    def floor(self) -> str:
        """What the truth's own score is called."""
        if self.task == "regression":
            return "noise level"
        return {COST: "Bayes risk", AUC: "Bayes AUC"}.get(self.code, "Bayes error")

    @property
    def measure(self) -> Measure:
        if self.code == COST:
            return Measure(ERROR, self.costs.cutoff, float(self.costs.miss), float(self.costs.false_alarm))
        return Measure(self.code, self.costs.cutoff if self.code == ERROR else self.parameter)

    def under(self, costs: Costs) -> "Metric":
        return replace(self, costs=costs) if self.code in (ERROR, COST) else self

    @property
    def level(self) -> float | None:
        """The quantile at which it is least; None if that is the mean."""
        return {ABSOLUTE: 0.5, PINBALL: self.parameter}.get(self.code)

    def following(self, settings: object) -> "Metric":
        """With the parameter that an experiment or a model has."""
        if self.setting is None:
            return self
        return replace(self, parameter=float(getattr(settings, self.setting.name, self.parameter)))

    def has_pairs_in(self, cases: Dataset) -> bool:
        """False if it ranks one class against the other, and one is absent."""
        return self.code != AUC or bool(cases.class_weights().all())

    def check(self, cases: Dataset, subject: str = "") -> None:
        """Refuses outcomes that it cannot score. `subject` is what the message names in its place."""
        if self.needs_two_classes:
            self.require_two(len(cases.schema.classes))
        if not self.has_pairs_in(cases):
            absent = cases.schema.class_names[int(cases.class_weights().argmin())]
            raise InputError(
                f"AUC needs both classes, but no case to score is {absent!r}. Choose another metric."
            )
        if self.code != DEVIANCE:
            return
        takes_zero = self.parameter < GAMMA_FROM
        if (wrong := np.flatnonzero(cases.outcome < 0 if takes_zero else cases.outcome <= 0)).size:
            value, row = cases.observed[wrong[0]], cases.row_numbers[wrong[0]]
            name = (subject or self.label) + " at power 2" * (self.setting is not None and not takes_zero)
            needs = "takes no negative numbers" if takes_zero else "takes only numbers above 0"
            raise InputError(f"{cases.schema.target!r} is {value:g} in row {row}, but {name} {needs}.")

    def require_two(self, class_count: int) -> None:
        if class_count != 2:
            raise InputError(f"The metric {self.name} needs two classes, but there are {class_count}.")

    def case_losses(self, predictions: Floats, outcome: Floats, weights: Floats | None = None) -> Floats:
        """Each case's loss, before its weight. For RMSE it is the squared error.

        Only AUC needs the weights, since there a case's loss depends on the other cases.
        """
        predictions, losses = as_floats(np.atleast_2d(predictions)), np.empty(len(outcome))
        if self.code == AUC:
            as_positive, as_negative = auc.possible_losses(predictions[0], outcome == 1, weights)
            return np.where(outcome == 1, as_positive, as_negative)
        _case_losses(self.measure, predictions, as_floats(outcome), losses)
        return losses

    def from_mean(self, mean_loss: Floats) -> Floats:
        """The score that goes with a mean of case losses."""
        return np.sqrt(mean_loss) if self.code == SQUARED else mean_loss

    def score(self, predictions: Floats, cases: Dataset) -> float:
        """AUC is NaN for cases of one class."""
        if not self.has_pairs_in(cases):
            return np.nan
        self.check(cases)
        if self.code == AUC:
            weights = cases.case_weights if cases.is_weighted else None
            return auc.misranked_share(np.ravel(predictions), cases.outcome == 1, weights)
        return float(self.from_mean(cases.mean(self.case_losses(predictions, cases.outcome))))

    def reading(self, scores: Scores) -> Scores:
        """As people know it. Differences of scores need none: they are how far one is behind."""
        return 1 - scores if self.is_complement else scores

    def show(self, score: float) -> str:
        return self.write(self.reading(score))

    def write(self, score: float) -> str:
        """A reading, or a difference."""
        if not np.isfinite(score):
            return "–"
        if self.code == AUC:
            return f"{score:.4f}" if 0.99 < score < 1 else f"{score:.3f}"
        if self.code == ERROR:
            return f"{score:.1%}"
        if abs(score) >= 999.5:
            return typeset_number(f"{score:,.0f}" if abs(score) < 1e9 else f"{score:.3g}")
        return typeset_number(f"{score:#.3g}".rstrip("."))

    def titled(self, target: str) -> str:
        """The label with its units."""
        label = self.label + f" ({self.parameter:g})" * (self.setting is not None)
        return f"{label} of {target}" if self.task == "regression" else self.label


METRICS = {
    metric.name: metric
    for metric in (
        Metric("error", "error rate", "classification", ERROR),
        Metric("log_loss", "log loss", "classification", LOG_LOSS),
        Metric("brier", "Brier score", "classification", BRIER),
        Metric("cost", "expected cost", "classification", COST),
        Metric("auc", "AUC", "classification", AUC),
        Metric("rmse", "RMSE", "regression", SQUARED),
        Metric("mae", "MAE", "regression", ABSOLUTE),
        Metric("poisson", "Poisson deviance", "regression", DEVIANCE, 1.0),
        Metric("gamma", "gamma deviance", "regression", DEVIANCE, 2.0),
        Metric("tweedie", "Tweedie deviance", "regression", DEVIANCE, TWEEDIE_POWER.default, TWEEDIE_POWER),
        Metric("pinball", "pinball loss", "regression", PINBALL, QUANTILE.default, QUANTILE),
    )
}
METRIC = SETTINGS["metric"] = Choice(
    "metric",
    "Metric",
    "What the curves and the verdict measure. Lower is better, except for AUC.",
    {name: metric.label for name, metric in METRICS.items()},
    {
        name: range(1) if metric.task == "regression" else range(1, MAX_CLASSES + 1)
        for name, metric in METRICS.items()
    }
    | {name: range(2, 3) for name, metric in METRICS.items() if metric.needs_two_classes},
    none_means="error rate or RMSE; log loss if a class is rare; expected cost if the costs differ; "
    "Poisson deviance for a count",
)


def metrics_for(task: Task) -> list[Metric]:
    """The metrics that suit any data of a task, its usual default first."""
    return [metric for metric in METRICS.values() if metric.task == task and metric.is_general]


def default_metric(task: Task, class_sizes: Sequence[int] = ()) -> Metric:
    """The error rate hardly notices a rare class: never predicting it scores about as well as any model.

    Among many classes all are small, so there a rare one also has under half of an even share.
    """
    if len(class_sizes) > 1 and min(class_sizes) / sum(class_sizes) < min(RARE_SHARE, 0.5 / len(class_sizes)):
        return METRICS["log_loss"]
    return metrics_for(task)[0]


def find_metric(
    name: str | None, task: Task, class_sizes: Sequence[int] = (), costs: Costs = EQUAL_COSTS
) -> Metric:
    METRIC.check(name)
    name = name or (None if costs.are_equal else "cost")
    metric = default_metric(task, class_sizes) if name is None else METRICS[name]
    if metric.task != task:
        suitable = " or ".join(other.name for other in metrics_for(task))
        raise InputError(f"The metric {name} does not apply to {task}; choose {suitable}.")
    return metric.under(costs)


@kernel
def _case_losses(measure: Measure, predictions: Floats, outcome: Floats, losses: Floats) -> None:
    fill_case_losses(measure, predictions, outcome, losses)


@inlined
def fill_case_losses(measure: Measure, predictions: Floats, outcome: Floats, losses: Floats) -> None:
    metric, parameter = measure.code, measure.parameter
    if len(predictions) > 1:
        _fill_among_classes(metric, predictions, outcome, losses)
        return
    # One loop for each metric, so that each runs on several cases at once.
    predicted = predictions[0]
    if metric == ERROR:
        for case in range(len(outcome)):
            is_called, is_positive = predicted[case] >= parameter, outcome[case] == 1
            losses[case] = (is_called != is_positive) * (measure.miss if is_positive else measure.false_alarm)
    elif metric == LOG_LOSS:
        for case in range(len(outcome)):
            losses[case] = _surprise(predicted[case] if outcome[case] == 1 else 1 - predicted[case])
    elif metric == ABSOLUTE:
        for case in range(len(outcome)):
            losses[case] = abs(predicted[case] - outcome[case])
    elif metric == PINBALL:
        for case in range(len(outcome)):
            gap = outcome[case] - predicted[case]
            losses[case] = max(parameter * gap, (parameter - 1) * gap)
    elif metric == DEVIANCE:
        _fill_deviances(parameter, predicted, outcome, losses)
    else:
        for case in range(len(outcome)):
            losses[case] = (predicted[case] - outcome[case]) * (predicted[case] - outcome[case])


@inlined
def _fill_deviances(power: float, predicted: Floats, outcome: Floats, losses: Floats) -> None:
    """Tweedie's, written in y / μ so that no large terms cancel."""
    if power <= POISSON_UP_TO:
        for case in range(len(outcome)):
            mean, ratio, log_ratio = _against(outcome[case], predicted[case])
            losses[case] = 2 * mean * max(ratio * log_ratio - ratio + 1, 0.0)
    elif power >= GAMMA_FROM:
        for case in range(len(outcome)):
            _, ratio, log_ratio = _against(outcome[case], predicted[case])
            losses[case] = 2 * max(ratio - 1 - log_ratio, 0.0)
    elif power == 1.5:  # the usual one, which needs only square roots
        for case in range(len(outcome)):
            root = np.sqrt(_against(outcome[case], predicted[case])[0])
            losses[case] = 4 * (np.sqrt(outcome[case]) - root) ** 2 / root
    else:
        first, second = 1 / (1 - power), 1 / (2 - power)
        # In one loop, each of these would wait for the last.
        for case in range(len(outcome)):
            losses[case] = _against(outcome[case], predicted[case])[2]
        for case in range(len(outcome)):
            ratio = _against(outcome[case], predicted[case])[1]
            raised = ratio * exp((1 - power) * losses[case])  # (y / μ)^(2 − p)
            losses[case] = max((raised - ratio) * first - (raised - 1) * second, 0.0)
        for case in range(len(outcome)):
            losses[case] *= 2 * exp((2 - power) * log(_against(outcome[case], predicted[case])[0]))


@inlined
def _against(y: float, predicted: float) -> tuple[float, float, float]:
    """μ, y / μ and its logarithm, all held finite."""
    mean = max(max(predicted, LEAST_SHARE * y), 1e-299)
    return mean, y / mean, log(max(y / mean, 1e-299))


@inlined
def _fill_among_classes(metric: int, probabilities: Floats, outcome: Floats, losses: Floats) -> None:
    for case in range(len(outcome)):
        losses[case] = 0.0 if metric == BRIER else probabilities[int(outcome[case]), case]
    if metric == LOG_LOSS:
        for case in range(len(outcome)):
            losses[case] = _surprise(losses[case])
        return
    for label in range(len(probabilities)):
        row = probabilities[label]
        if metric == BRIER:
            for case in range(len(outcome)):
                losses[case] += (row[case] - (label == outcome[case])) ** 2
        else:  # a likelier class, or an earlier one as likely, takes the call from the true one
            for case in range(len(outcome)):
                is_beaten = (row[case] > losses[case]) | (
                    (row[case] == losses[case]) & (label < outcome[case])
                )
                losses[case] = np.inf if is_beaten else losses[case]
    for case in range(0 if metric == BRIER else len(outcome)):
        losses[case] = losses[case] == np.inf


@inlined
def _surprise(probability: float) -> float:
    return 0.0 - log(max(probability, PROBABILITY_CLIP))
