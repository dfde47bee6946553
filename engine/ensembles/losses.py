"""The losses of gradient boosting (Friedman 2001): each one's value, downhill slope, best constant and leaf step.

Outcomes y are numbers, or class indices; s = ±1 is the sign of a class among two; F is the score.
"""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Rows, as_floats
from engine.common.errors import InputError
from engine.data.dataset import Task
from engine.ensembles.link import ODDS, SUM, Link, fill_predictions
from engine.kernels.arithmetic import exp, log, quantile, sigmoid, wide
from engine.kernels.compiled import inlined, kernel, shared
from engine.kernels.instructions import prefetch
from engine.settings import Choice

SQUARED, ABSOLUTE, HUBER, LOGISTIC, EXPONENTIAL = range(5)
HUBER_QUANTILE = 0.9
NEWTON_CAP = 8.0  # in log-odds: from even chances to 3,000 to 1
_RAREST_START = 1e-6  # the starting probability of a class that the training rows lack


@dataclass(frozen=True)
class Loss:
    name: str
    label: str
    task: Task
    code: int
    link: Link
    formula: str
    most_classes: float = np.inf

    def suits(self, task: Task, class_count: int) -> bool:
        return task == self.task and class_count <= self.most_classes

    def best_constant(self, outcome: Floats, class_count: int) -> Floats:
        """F₀, for each output. Huber starts from the median, as in Friedman's paper."""
        if self.task == "regression":
            return np.array([outcome.mean() if self.code == SQUARED else np.median(outcome)])
        shares = np.bincount(outcome.astype(np.int64), minlength=class_count) / len(outcome)
        logs: Floats = np.log(np.maximum(shares, _RAREST_START))
        return as_floats((np.diff(logs) if class_count == 2 else logs) / self.link.constant)

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        """L for each case; `scores` is (outputs, cases), and `threshold` is Huber's δ."""
        if len(scores) > 1:
            true_class = np.take_along_axis(scores, outcome.astype(np.int64)[None], axis=0)[0]
            return np.asarray(np.logaddexp.reduce(scores, axis=0) - true_class)
        size, margin = np.abs(outcome - scores[0]), (2 * outcome - 1) * scores[0]
        if self.code == LOGISTIC:
            return np.asarray(np.logaddexp(0, -margin))  # ln(1 + e^(−sF))
        if self.code == EXPONENTIAL:
            return np.asarray(np.exp(np.minimum(-margin, 700)))  # e^(−sF)
        if self.code == HUBER:
            return np.asarray(np.where(size <= threshold, size**2 / 2, threshold * (size - threshold / 2)))
        return np.asarray(size if self.code == ABSOLUTE else size**2 / 2)

    def pseudo_residuals(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        """−∂L/∂F, in the shape of `scores`."""
        outcome, scores = (as_floats(array) for array in (outcome, scores))
        residuals = np.empty_like(scores)
        fill_pseudo_residuals(self.code, outcome, scores, float(threshold), residuals)
        return residuals


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("squared", "squared", "regression", SQUARED, Link(SUM), "L = ½ (y − F)²"),
        Loss("absolute", "absolute", "regression", ABSOLUTE, Link(SUM), "L = |y − F|"),
        Loss("huber", "Huber", "regression", HUBER, Link(SUM), "L = ½ (y − F)², but straight beyond δ"),
        Loss("logistic", "logistic", "classification", LOGISTIC, Link(ODDS, 1.0), "L = −ln p(true class)"),
        Loss(
            "exponential",
            "exponential",
            "classification",
            EXPONENTIAL,
            Link(ODDS, 2.0),
            "L = exp(−yF)",
            most_classes=2,
        ),
    )
}
LOSS = Choice(
    "loss",
    "Loss",
    "What gradient boosting tries to make small.",
    {name: loss.label for name, loss in LOSSES.items()},
    none_means="squared or logistic",
)


def losses_for(task: Task, class_count: int) -> list[Loss]:
    """The losses that suit some data, the default first."""
    return [loss for loss in LOSSES.values() if loss.suits(task, class_count)]


def regression_loss_curves() -> tuple[Floats, dict[str, Floats]]:
    """Residuals from −3 to 3, and each regression loss at them, by label. Huber's δ is 1."""
    residuals = np.linspace(-3, 3, 121)
    scores = np.zeros((1, len(residuals)))
    return residuals, {loss.label: loss.values(residuals, scores, 1) for loss in losses_for("regression", 0)}


def find_loss(name: str | None, task: Task, class_count: int) -> Loss:
    suitable = losses_for(task, class_count)
    if name is not None and LOSSES[name] not in suitable:
        data = "regression" if task == "regression" else f"{class_count} classes"
        names = " or ".join(loss.name for loss in suitable)
        raise InputError(f"The {name} loss does not apply to {data}; choose {names}.")
    return suitable[0] if name is None else LOSSES[name]


@kernel
def fill_pseudo_residuals(
    loss: int, outcome: Floats, scores: Floats, threshold: float, residuals: Floats
) -> None:
    if len(scores) > 1:
        fill_predictions(Link(ODDS, 1.0), scores, outcome, residuals)
        for label in range(len(scores)):
            for case in range(len(outcome)):
                residuals[label, case] = (outcome[case] == label) - residuals[label, case]
        return
    score, residual = scores[0], residuals[0]
    if loss == LOGISTIC:
        for case in range(len(outcome)):
            sign = 2 * outcome[case] - 1
            residual[case] = sign * sigmoid(-sign * score[case])  # y − p
    elif loss == EXPONENTIAL:
        for case in range(len(outcome)):
            sign = 2 * outcome[case] - 1
            residual[case] = sign * exp(min(-sign * score[case], 100.0))
    elif loss == ABSOLUTE:
        for case in range(len(outcome)):
            residual[case] = 1.0 * (outcome[case] > score[case]) - 1.0 * (outcome[case] < score[case])
    else:
        limit = threshold if loss == HUBER else np.inf
        for case in range(len(outcome)):
            residual[case] = min(max(outcome[case] - score[case], -limit), limit)


@inlined
def huber_threshold(outcome: Floats, score: Floats, weights: Floats, spare: Floats) -> float:
    """δ for this round. If nearly all residuals are zero, it comes from the others, or nothing could move."""
    for least in (-1.0, 0.0):
        count = 0
        for case in range(len(outcome)):
            spare[count] = abs(outcome[case] - score[case])
            count += (weights[case] > 0) & (spare[count] > least)
        threshold = quantile(spare[:count], HUBER_QUANTILE) if count else 0.0
        if threshold > 0:
            return threshold
    return 0.0


@shared
def leaf_step(
    loss: int,
    rate: float,
    rows: Rows,
    outcome: Floats,
    score: Floats,
    residual: Floats,
    threshold: float,
    spare: Floats,
) -> float:
    """What a leaf adds to its cases' score, shrinkage included."""
    if loss in (ABSOLUTE, HUBER):
        gaps = spare[: len(rows)]
        for at in range(len(rows)):
            gaps[at] = outcome[rows[at]] - score[rows[at]]
        median, pull = quantile(gaps, 0.5), 0.0
        for at in range(len(gaps) if loss == HUBER else 0):
            pull += min(max(gaps[at] - median, -threshold), threshold)
        return rate * (median + pull / len(rows))

    slope = size = squares = 0.0
    for at in range(len(rows)):
        own = residual[rows[at]]
        prefetch(score, wide(rows[at]))  # the step is added there next
        slope, size, squares = slope + own, size + abs(own), squares + own * own
    if loss == SQUARED or slope == 0:
        return rate * slope / len(rows)
    # ∂²L/∂F² is |r| for the exponential loss, whose step never overshoots, and |r| (1 − |r|) for the logistic.
    if loss == EXPONENTIAL:
        return rate * slope / size
    step = rate * slope / max(size - squares, abs(slope) / NEWTON_CAP)
    while _raises_logistic_loss(step, rate, rows, residual):
        step /= 2
    return step


@inlined
def _raises_logistic_loss(step: float, rate: float, rows: Rows, residual: Floats) -> bool:
    # Curvature grows at most e-fold for each unit of a step, so a short one is safe without looking.
    length = abs(step)
    if length <= 1 or rate * (exp(length) - 1 - length) <= length * length:
        return False
    change = 0.0
    for at in range(len(rows)):
        wrong = abs(residual[rows[at]])
        change += log(1 - wrong + wrong * exp(-step if residual[rows[at]] > 0 else step))
    return change > 0
