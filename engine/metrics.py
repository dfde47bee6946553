"""How wrong a prediction is, case by case and overall.

Predictions are (outputs, cases): one row of values for regression, one row holding the probability of
the second class if there are two, and a row for each class if there are more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.common.errors import InputError
from engine.data.dataset import MAX_CLASSES, Task
from engine.kernels.arithmetic import log
from engine.kernels.compiled import inlined, kernel
from engine.settings import SETTINGS, Choice

PROBABILITY_CLIP = 1e-15
RARE_SHARE = 0.1
ERROR, LOG_LOSS, BRIER, SQUARED, ABSOLUTE = range(5)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    task: Task
    code: int

    def case_losses(self, predictions: Floats, outcome: Floats, threshold: float = 0.5) -> Floats:
        """Each case's loss. For RMSE it is the squared error."""
        losses = np.empty(len(outcome))
        arrays = (as_floats(array) for array in (np.atleast_2d(predictions), outcome))
        _case_losses(self.code, *arrays, float(threshold), losses)  # type: ignore[call-arg, arg-type]
        return losses

    def from_mean(self, mean_loss: Floats) -> Floats:
        """The score that goes with a mean of case losses."""
        return np.sqrt(mean_loss) if self.code == SQUARED else mean_loss

    def score(self, predictions: Floats, outcome: Floats, threshold: float = 0.5) -> float:
        return float(self.from_mean(np.asarray(self.case_losses(predictions, outcome, threshold).mean())))

    def show(self, score: float) -> str:
        if not np.isfinite(score):
            return "–"
        if self.code == ERROR:
            return f"{score:.1%}"
        if abs(score) >= 1000:
            return f"{score:,.0f}" if abs(score) < 1e9 else f"{score:.3g}"
        return f"{score:#.3g}".rstrip(".")

    def titled(self, target: str) -> str:
        """The label with its units."""
        return f"{self.label} of {target}" if self.task == "regression" else self.label


METRICS = {
    metric.name: metric
    for metric in (
        Metric("error", "error rate", "classification", ERROR),
        Metric("log_loss", "log loss", "classification", LOG_LOSS),
        Metric("brier", "Brier score", "classification", BRIER),
        Metric("rmse", "RMSE", "regression", SQUARED),
        Metric("mae", "MAE", "regression", ABSOLUTE),
    )
}
METRIC = SETTINGS["metric"] = Choice(
    "metric",
    "Metric",
    "What the curves and the verdict measure. Lower is better.",
    {name: metric.label for name, metric in METRICS.items()},
    {
        name: range(1) if metric.task == "regression" else range(1, MAX_CLASSES + 1)
        for name, metric in METRICS.items()
    },
    none_means="error rate or RMSE; log loss if a class is rare",
)


def metrics_for(task: Task) -> list[Metric]:
    """The metrics that suit a task, its usual default first."""
    return [metric for metric in METRICS.values() if metric.task == task]


def default_metric(task: Task, class_sizes: Sequence[int] = ()) -> Metric:
    """The error rate hardly notices a rare class: never predicting it scores about as well as any model.

    Among many classes all are small, so there a rare one also has under half of an even share.
    """
    if len(class_sizes) > 1 and min(class_sizes) / sum(class_sizes) < min(RARE_SHARE, 0.5 / len(class_sizes)):
        return METRICS["log_loss"]
    return metrics_for(task)[0]


def find_metric(name: str | None, task: Task, class_sizes: Sequence[int] = ()) -> Metric:
    METRIC.check(name)
    metric = default_metric(task, class_sizes) if name is None else METRICS[name]
    if metric.task != task:
        suitable = " or ".join(other.name for other in metrics_for(task))
        raise InputError(f"The metric {name} does not apply to {task}; choose {suitable}.")
    return metric


def predicted_classes(predictions: Floats, threshold: float = 0.5) -> Floats:
    """The index of the class that the error rate takes each case to be given."""
    chosen = predictions[0] >= threshold if len(predictions) == 1 else predictions.argmax(axis=0)
    return np.asarray(chosen, dtype=np.float64)


@kernel
def _case_losses(metric: int, predictions: Floats, outcome: Floats, threshold: float, losses: Floats) -> None:
    fill_case_losses(metric, predictions, outcome, threshold, losses)


@inlined
def fill_case_losses(
    metric: int, predictions: Floats, outcome: Floats, threshold: float, losses: Floats
) -> None:
    if len(predictions) > 1:
        for case in range(len(outcome)):
            losses[case] = _loss_among_classes(metric, predictions, case, int(outcome[case]))
        return
    # One loop for each metric, so that each runs on several cases at once.
    predicted = predictions[0]
    if metric == ERROR:
        for case in range(len(outcome)):
            losses[case] = (predicted[case] >= threshold) != (outcome[case] == 1)
    elif metric == LOG_LOSS:
        for case in range(len(outcome)):
            losses[case] = _surprise(predicted[case] if outcome[case] == 1 else 1 - predicted[case])
    elif metric == ABSOLUTE:
        for case in range(len(outcome)):
            losses[case] = abs(predicted[case] - outcome[case])
    else:
        for case in range(len(outcome)):
            losses[case] = (predicted[case] - outcome[case]) * (predicted[case] - outcome[case])


@inlined
def _loss_among_classes(metric: int, probabilities: Floats, case: int, observed: int) -> float:
    if metric == LOG_LOSS:
        return _surprise(probabilities[observed, case])
    likeliest, squares = 0, 0.0
    for label in range(len(probabilities)):
        miss = probabilities[label, case] - (label == observed)
        squares += miss * miss
        if probabilities[label, case] > probabilities[likeliest, case]:
            likeliest = label
    return squares if metric == BRIER else 1.0 * (likeliest != observed)


@inlined
def _surprise(probability: float) -> float:
    return 0.0 - log(max(probability, PROBABILITY_CLIP))
