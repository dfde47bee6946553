"""The losses of gradient boosting (Friedman 2001). See `Loss` for what each declares.

s = ±1 is the sign of a class among two.
"""

import numpy as np

from engine.common.arrays import Floats, Rows, as_floats
from engine.data.dataset import MAX_CLASSES
from engine.ensembles.link import ODDS, Link
from engine.ensembles.loss import Leaf, Loss, losses_for, register_loss
from engine.kernels.arithmetic import exp, log, quantile, sigmoid, wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import prefetch

HUBER_QUANTILE = 0.9
NEWTON_CAP = 8.0  # in log-odds: from even chances to 3,000 to 1
_RAREST_START = 1e-6  # the starting probability of a class that the training rows lack


@register_loss
class Squared(Loss):
    name = label = "squared"
    metric, scikit_learn_name = "rmse", "squared_error"
    formula = "L = ½ (y − F)²"
    residual_formula = "$y − $F_{old}"
    curvature_formula = "1"
    step_formula = "the leaf's mean residual"
    start_formula = "the mean of $y"
    has_unit_curvature = True

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        return np.asarray((outcome - scores[0]) ** 2 / 2)

    @staticmethod
    def pseudo_residual(y: float, score: float, threshold: float) -> float:
        return y - score

    @staticmethod
    def curvature(y: float, score: float, residual: float) -> float:
        return 1.0

    def best_constant(self, outcome: Floats, class_count: int) -> Floats:
        return np.array([outcome.mean()])


@register_loss
class Absolute(Squared):
    name = label = "absolute"
    metric, scikit_learn_name = "mae", "absolute_error"
    formula = "L = |y − F|"
    residual_formula = "sign($y − $F_{old})"
    step_formula = "the leaf's median of y − F"
    start_formula = "the median of $y"
    takes_newton_step = False

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        return np.asarray(np.abs(outcome - scores[0]))

    @staticmethod
    def pseudo_residual(y: float, score: float, threshold: float) -> float:
        return 1.0 * (y > score) - 1.0 * (y < score)

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        return rate * _median_gap(leaf) * _shrinkage(leaf)

    def step_terms(self, gaps: Floats, threshold: float) -> dict[str, float]:
        return {"median of y − F": float(np.median(gaps))}

    def best_constant(self, outcome: Floats, class_count: int) -> Floats:
        return np.array([np.median(outcome)])


@register_loss
class Huber(Absolute):
    """It starts from the median, as in Friedman's paper."""

    name, label = "huber", "Huber"
    scikit_learn_name = "huber"
    formula = "L = ½ (y − F)², but straight beyond δ"
    residual_formula = "$y − $F_{old}, clipped at ±{threshold}"
    step_formula = "the leaf's median of y − F, plus its mean clipped gap from that"

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        size = np.abs(outcome - scores[0])
        return np.asarray(np.where(size <= threshold, size**2 / 2, threshold * (size - threshold / 2)))

    @staticmethod
    def pseudo_residual(y: float, score: float, threshold: float) -> float:
        return min(max(y - score, -threshold), threshold)

    @staticmethod
    def choose_threshold(outcome: Floats, score: Floats, weights: Floats, spare: Floats) -> float:
        """If nearly all residuals are zero, δ comes from the others, or nothing could move."""
        for least in (-1.0, 0.0):
            count = 0
            for case in range(len(outcome)):
                spare[count] = abs(outcome[case] - score[case])
                count += (weights[case] > 0) & (spare[count] > least)
            threshold = quantile(spare[:count], HUBER_QUANTILE) if count else 0.0
            if threshold > 0:
                return threshold
        return 0.0

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        median, clipped = _median_gap(leaf), 0.0
        for at in range(len(leaf.rows)):
            clipped += min(max(leaf.spare[at] - median, -leaf.threshold), leaf.threshold)
        return rate * (median + clipped / len(leaf.rows)) * _shrinkage(leaf)

    def step_terms(self, gaps: Floats, threshold: float) -> dict[str, float]:
        clipped = np.clip(gaps - np.median(gaps), -threshold, threshold)
        return super().step_terms(gaps, threshold) | {"mean clipped gap": float(clipped.mean())}


@register_loss
class Logistic(Loss):
    name = label = "logistic"
    class_counts, link = range(2, MAX_CLASSES + 1), Link(ODDS, 1.0)
    metric, scikit_learn_name = "log_loss", "log_loss"
    formula = "L = −ln p(true class)"
    residual_formula = "$y − $p"
    curvature_formula = "$p (1 − $p)"
    step_formula = "[Σ $r / Σ $p (1 − $p)]"
    start_formula = "ln [{cases} / {others}]"
    link_formula = "1 / (1 + exp(−F))"

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        if len(scores) == 1:
            return np.asarray(np.logaddexp(0, -(2 * outcome - 1) * scores[0]))  # ln(1 + e^(−sF))
        true_class = np.take_along_axis(scores, outcome.astype(np.int64)[None], axis=0)[0]
        return np.asarray(np.logaddexp.reduce(scores, axis=0) - true_class)

    @staticmethod
    def pseudo_residual(y: float, score: float, threshold: float) -> float:
        sign = 2 * y - 1
        return sign * sigmoid(-sign * score)

    @staticmethod
    def curvature(y: float, score: float, residual: float) -> float:
        return abs(residual) * (1 - abs(residual))

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        """The Newton step, capped and then halved until it does not raise the leaf's loss."""
        slope = size = squares = 0.0
        for at in range(len(leaf.rows)):
            residual = leaf.residual[leaf.rows[at]]
            prefetch(leaf.score, wide(leaf.rows[at]))  # the step is added there next
            slope, size, squares = slope + residual, size + abs(residual), squares + residual * residual
        step = rate * slope / max(size - squares + leaf.l2, abs(slope) / NEWTON_CAP) if slope else 0.0
        while _raises_logistic_loss(step, rate, leaf.rows, leaf.residual):
            step /= 2
        return step

    def best_constant(self, outcome: Floats, class_count: int) -> Floats:
        return _log_odds(outcome, class_count)


@register_loss
class Exponential(Loss):
    """AdaBoost's loss. Its score is half the log-odds, and its Newton step never overshoots."""

    name = label = "exponential"
    class_counts, link = range(2, 3), Link(ODDS, 2.0)
    metric, scikit_learn_name = "log_loss", "exponential"
    formula = "L = exp(−yF)"
    residual_formula = "$y e^(−yF)"
    curvature_formula = "e^(−yF)"
    step_formula = "[Σ $r / Σ |$r|]"
    start_formula = "½ ln [{cases} / {others}]"
    link_formula = "1 / (1 + exp(−2F))"
    class_codes = ("−1", "+1")

    def values(self, outcome: Floats, scores: Floats, threshold: float) -> Floats:
        return np.asarray(np.exp(np.minimum(-(2 * outcome - 1) * scores[0], 700)))

    @staticmethod
    def pseudo_residual(y: float, score: float, threshold: float) -> float:
        sign = 2 * y - 1
        return sign * exp(min(-sign * score, 100.0))

    @staticmethod
    def curvature(y: float, score: float, residual: float) -> float:
        return abs(residual)

    def best_constant(self, outcome: Floats, class_count: int) -> Floats:
        return _log_odds(outcome, class_count) / 2


def _log_odds(outcome: Floats, class_count: int) -> Floats:
    shares = np.bincount(outcome.astype(np.int64), minlength=class_count) / len(outcome)
    logs = np.log(np.maximum(shares, _RAREST_START))
    return as_floats(np.diff(logs) if class_count == 2 else logs)


@inlined
def _shrinkage(leaf: Leaf) -> float:
    """What λ does to a leaf's mean, for a step that is no Newton step."""
    return len(leaf.rows) / (len(leaf.rows) + leaf.l2)


@inlined
def _median_gap(leaf: Leaf) -> float:
    """The median of y − F. It leaves those gaps at the front of `leaf.spare`."""
    gaps = leaf.spare[: len(leaf.rows)]
    for at in range(len(gaps)):
        gaps[at] = leaf.outcome[leaf.rows[at]] - leaf.score[leaf.rows[at]]
    return quantile(gaps, 0.5)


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


def regression_loss_curves() -> tuple[Floats, dict[str, Floats]]:
    """Residuals from −3 to 3, and each regression loss at them, by label. Huber's δ is 1."""
    residuals = np.linspace(-3, 3, 121)
    scores = np.zeros((1, len(residuals)))
    return residuals, {loss.label: loss.values(residuals, scores, 1) for loss in losses_for(0)}
