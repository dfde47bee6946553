"""The losses of gradient boosting (Friedman 2001). See `Loss` for what each declares.

s = ±1 is the sign of a class among two, and μ = e^F is the predicted mean under a log link.
"""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.data.dataset import MAX_CLASSES, Dataset
from engine.data.weights import quantile_of
from engine.ensembles.link import LOG, ODDS, Link
from engine.ensembles.loss import Leaf, Loss, register_loss, weight_in
from engine.kernels.arithmetic import (
    exp,
    log,
    sigmoid,
    total,
    value_at,
    value_past,
    weighted_quantile,
    weighted_total,
)
from engine.kernels.compiled import inlined
from engine.metrics import GAMMA_FROM, METRICS, POISSON_UP_TO
from engine.settings import HUBER_DELTA, QUANTILE, TWEEDIE_POWER

HUBER_QUANTILE = 0.9
NEWTON_CAP = 8.0  # in log-odds: from even chances to 3,000 to 1
_RAREST_START = 1e-6  # the starting probability of a class that the training rows lack
_LEAST_MEAN = 1e-15  # where no case has a claim, the predictions stop falling about here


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
    def curvature(y: float, score: float, residual: float, parameter: float) -> float:
        return 1.0

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return train.mean(train.outcome[None])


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
        return rate * _quantile_gap(leaf, 0.5) * _shrinkage(leaf)

    def step_terms(self, gaps: Floats, weights: Floats, threshold: float) -> dict[str, float]:
        return {"median of y − F": quantile_of(gaps, weights, 0.5)}

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return np.array([train.quantile(0.5)])


@register_loss
class Huber(Absolute):
    """It starts from the median, as in Friedman's paper."""

    name, label = "huber", "Huber"
    setting, scikit_learn_name = HUBER_DELTA, "huber"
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
    def choose_threshold(
        outcome: Floats, score: Floats, weights: Floats, is_weighted: bool, spare: Floats
    ) -> float:
        """If nearly all residuals are zero, δ comes from the others, or nothing could move."""
        kept = spare[len(outcome) :]
        for least in (-1.0, 0.0):
            count = 0
            for case in range(len(outcome)):
                spare[count] = abs(outcome[case] - score[case])
                if is_weighted:
                    kept[count] = weights[case]
                count += (weights[case] > 0) & (spare[count] > least)
            if not count:
                break
            sizes = spare[:count]
            if is_weighted:
                threshold = _as_of_copies(sizes, kept[:count])
            else:
                threshold = value_at(sizes, HUBER_QUANTILE * (count - 1))
            if threshold > 0:
                return threshold
        return 0.0

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        median, clipped, whole = _quantile_gap(leaf, 0.5), 0.0, 0.0
        gaps, weights = leaf.spare, leaf.spare[len(leaf.outcome) :]
        for at in range(len(leaf.rows)):
            weight = weights[at] if len(leaf.weights) else 1.0
            clipped += weight * min(max(gaps[at] - median, -leaf.parameter), leaf.parameter)
            whole += weight
        return rate * (median + clipped / whole) * _shrinkage(leaf)

    def step_terms(self, gaps: Floats, weights: Floats, threshold: float) -> dict[str, float]:
        clipped = np.clip(gaps - quantile_of(gaps, weights, 0.5), -threshold, threshold)
        return super().step_terms(gaps, weights, threshold) | {
            "mean clipped gap": float(np.average(clipped, weights=weights))
        }


@register_loss
class Quantile(Absolute):
    """The pinball loss (Koenker and Bassett 1978). Its parameter is the level τ."""

    name = label = family = "quantile"
    metric, setting, scikit_learn_name = "pinball", QUANTILE, "quantile"
    formula = "L = τ (y − F) if y > F, else (1 − τ)(F − y)"
    residual_formula = "{threshold} if $y is above $F_{old}, {threshold} − 1 if below"
    step_formula = "the leaf's τ quantile of y − F"
    start_formula = "the τ quantile of $y"

    def values(self, outcome: Floats, scores: Floats, level: float) -> Floats:
        return replace(METRICS["pinball"], parameter=float(level)).case_losses(scores, outcome)

    @staticmethod
    def pseudo_residual(y: float, score: float, level: float) -> float:
        return level * (y > score) + (level - 1) * (y < score)

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        return rate * _quantile_gap(leaf, leaf.parameter) * _shrinkage(leaf)

    def step_terms(self, gaps: Floats, weights: Floats, level: float) -> dict[str, float]:
        return {"quantile of y − F": quantile_of(gaps, weights, level)}

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return np.array([train.quantile(parameter)])

    def scikit_learn_arguments(self, parameter: float) -> tuple[dict[str, object], tuple[str, ...]]:
        return {"loss": '"quantile"', "alpha": parameter}, ()


class _LogLinked(Loss):
    """Half the deviance of an outcome whose variance grows as μ^p (Jørgensen 1987). The parameter is that power.

    Its pseudo-residual is a − b, with a = y μ^(1 − p) and b = μ^(2 − p).
    """

    link, family, scikit_learn_bins = Link(LOG), "log link", True
    start_formula = "ln(the mean of $y)"
    link_formula = "exp(F)"
    residual_name, least_residual = "y / μ − 1, drawn at μ = 1", -0.99
    takes_newton_step = False

    def values(self, outcome: Floats, scores: Floats, power: float) -> Floats:
        deviance = replace(METRICS["tweedie"], parameter=float(self.parameter or power))
        return deviance.case_losses(self.link.predictions(scores, 0), outcome) / 2

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return np.array([np.log(float(train.mean(train.outcome)) or _LEAST_MEAN)])

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        """ln(Σa / Σb) is the best step, where Newton's can overshoot without bound. λ joins both sums.

        A leaf whose outcomes are all 0 has no best step, so it takes at most Poisson's Newton step of −1.
        """
        power, terms = leaf.parameter, leaf.spare[: len(leaf.rows)]
        if 1 < power < 2:  # side by side, the exponentials are taken several at once
            for at in range(len(terms)):
                terms[at] = leaf.score[leaf.rows[at]]
            for at in range(len(terms)):
                terms[at] = exp((2 - power) * terms[at])
        slope = expected = observed = whole = 0.0
        for at in range(len(leaf.rows)):
            row = leaf.rows[at]
            weight, y, residual = weight_in(leaf, row), leaf.outcome[row], leaf.residual[row]
            expected += weight * (y - residual if power == 1 else 1.0 if power == 2 else terms[at])
            slope, observed, whole = slope + weight * residual, observed + y, whole + weight
        if not slope or (not observed and expected < _LEAST_MEAN * whole):
            return 0.0
        step = log(min(max(1 + slope / (expected + leaf.l2), 1e-100), 1e100))
        return rate * min(max(step, -NEWTON_CAP if observed else -1.0), NEWTON_CAP)

    @staticmethod
    def fill_balance_sums(
        outcome: Floats, score: Floats, weights: Floats, power: float, spare: Floats, sums: Floats
    ) -> None:
        """The observed and the predicted total, and then what `_shifted_loss` takes."""
        means, tilts = spare[: len(score)], spare[len(score) :]
        if power > POISSON_UP_TO:
            for case in range(len(score)):
                means[case], tilt = _mean_and_tilt(score[case], power)
                tilts[case] = weights[case] * tilt
            sums[2], sums[4] = weighted_total(outcome, tilts), total(weights)
            sums[3] = weighted_total(score, weights) if power >= GAMMA_FROM else weighted_total(means, tilts)
        else:
            for case in range(len(score)):
                means[case] = exp(score[case])
        sums[0], sums[1] = weighted_total(outcome, weights), weighted_total(means, weights)

    @staticmethod
    def balance(sums: Floats, power: float, most: float) -> tuple[float, float]:
        """Bring the predicted total to the observed one.

        Under Poisson loss that is the best shift of all. Under the others it is halved while it costs too much.
        """
        ratio, terms = sums[0] / sums[1], (sums[2], sums[3], sums[4])
        shift = log(ratio) if 1e-100 < ratio < 1e100 else 0.0
        if power <= POISSON_UP_TO or most == np.inf:
            return shift, 0.0
        most = max(most, _shifted_loss(0.0, power, *terms))
        while _shifted_loss(shift, power, *terms) > most:
            shift = shift / 2 if abs(shift) > 1e-9 else 0.0
        return shift, _shifted_loss(shift, power, *terms)

    def ratio_terms(self, outcome: Floats, score: Floats, power: float) -> tuple[Floats, Floats]:
        return outcome * np.exp((1 - power) * score), np.exp((2 - power) * score)

    def weight_scale(self, train: Dataset, parameter: float) -> float:
        """As if rates were for the mean exposure. Under Poisson loss, λ is then a number of claims."""
        if train.exposure is None:
            return 1.0
        return float(np.average(train.exposure, weights=train.weight) ** (2 - parameter))

    def residual_of(self, outcome: Floats, score: Floats) -> Floats:
        return np.asarray(outcome / self.link.predictions(score[None], 0)[0] - 1)

    def outcome_at(self, residuals: Floats) -> Floats:
        return 1 + residuals


@register_loss
class Poisson(_LogLinked):
    name, label, parameter = "poisson", "Poisson", 1.0
    metric = scikit_learn_name = "poisson"
    formula = "L = y ln(y / μ) − y + μ, where μ = exp(F)"
    residual_formula = "$y − e^(F)"
    curvature_formula = "e^(F)"
    step_formula = "ln [Σ $y / Σ e^(F)]"
    penalised_step_formula = "ln [Σ $y + $λ / Σ e^(F) + $λ]"

    @staticmethod
    def pseudo_residual(y: float, score: float, power: float) -> float:
        return y - exp(score)

    @staticmethod
    def curvature(y: float, score: float, residual: float, power: float) -> float:
        return y - residual


@register_loss
class Gamma(_LogLinked):
    name = label = metric = scikit_learn_name = "gamma"
    parameter = 2.0
    formula = "L = y / μ − ln(y / μ) − 1, where μ = exp(F)"
    residual_formula = "$y e^(−F) − 1"
    curvature_formula = "$y e^(−F)"
    step_formula = "ln [Σ $y e^(−F) / $n]"
    penalised_step_formula = "ln [Σ $y e^(−F) + $λ / $n + $λ]"

    @staticmethod
    def pseudo_residual(y: float, score: float, power: float) -> float:
        return y * exp(-score) - 1

    @staticmethod
    def curvature(y: float, score: float, residual: float, power: float) -> float:
        return residual + 1


@register_loss
class Tweedie(_LogLinked):
    name, label, family = "tweedie", "Tweedie", "Tweedie"
    metric, setting = "tweedie", TWEEDIE_POWER
    formula = "L = ½ deviance of power p, at μ = exp(F)"
    residual_formula = "$y e^(F − pF) − e^(2F − pF), with $p = {threshold}"
    curvature_formula = "($p − 1) $r + e^(2F − pF)"
    step_formula = "ln [Σ $y e^(F − pF) / Σ e^(2F − pF)]"
    penalised_step_formula = "ln [Σ $y e^(F − pF) + $λ / Σ e^(2F − pF) + $λ]"

    @staticmethod
    def pseudo_residual(y: float, score: float, power: float) -> float:
        mean, tilt = _mean_and_tilt(score, power)
        return (y - mean) * tilt

    @staticmethod
    def curvature(y: float, score: float, residual: float, power: float) -> float:
        return (power - 1) * residual + exp((2 - power) * score)

    def scikit_learn_arguments(self, parameter: float) -> tuple[dict[str, object], tuple[str, ...]]:
        imported = "from sklearn._loss import HalfTweedieLoss  # private: the booster has no name for it"
        return {"loss": f"HalfTweedieLoss(power={parameter!r})"}, (imported,)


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
    def curvature(y: float, score: float, residual: float, parameter: float) -> float:
        return abs(residual) * (1 - abs(residual))

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        """The Newton step, capped and then halved until it does not raise the leaf's loss."""
        slope = size = squares = 0.0
        for at in range(len(leaf.rows)):
            row = leaf.rows[at]
            residual = leaf.residual[row]
            weighted = weight_in(leaf, row) * residual
            slope, size, squares = slope + weighted, size + abs(weighted), squares + weighted * residual
        step = rate * slope / max(size - squares + leaf.l2, abs(slope) / NEWTON_CAP) if slope else 0.0
        while _raises_logistic_loss(step, rate, leaf):
            step /= 2
        return step

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return _log_odds(train)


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
    def curvature(y: float, score: float, residual: float, parameter: float) -> float:
        return abs(residual)

    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        return _log_odds(train) / 2


def _log_odds(train: Dataset) -> Floats:
    shares = train.class_weights() / train.case_weights.sum()
    logs = np.log(np.maximum(shares, _RAREST_START))
    return as_floats(np.diff(logs) if len(logs) == 2 else logs)


@inlined
def _shrinkage(leaf: Leaf) -> float:
    """What λ does to a leaf's mean, for a step that is no Newton step."""
    whole = total(leaf.spare[len(leaf.outcome) :][: len(leaf.rows)]) if len(leaf.weights) else len(leaf.rows)
    return whole / (whole + leaf.l2)


@inlined
def _quantile_gap(leaf: Leaf, level: float) -> float:
    """That of y − F. It leaves those gaps at the front of `leaf.spare`, and any weights in its second half."""
    rows = len(leaf.rows)
    gaps, weights = leaf.spare[:rows], leaf.spare[len(leaf.outcome) :][:rows]
    for at in range(rows):
        gaps[at] = leaf.outcome[leaf.rows[at]] - leaf.score[leaf.rows[at]]
    if not len(leaf.weights):  # the same value as with weights of 1, found more quickly
        return value_at(gaps, (int((level - 1e-12) * rows) + int((level + 1e-12) * rows)) / 2)
    for at in range(rows):
        weights[at] = leaf.weights[leaf.rows[at]]
    return weighted_quantile(gaps, weights, level)


@inlined
def _as_of_copies(sizes: Floats, weights: Floats) -> float:
    """Huber's δ, interpolated as numpy would do it if a weight of k were k rows."""
    position = HUBER_QUANTILE * max(total(weights) - 1, 0.0)
    rank = np.floor(position)
    lower = value_past(sizes, weights, rank)
    return float(lower + (position - rank) * (value_past(sizes, weights, rank + 1) - lower))


@inlined
def _mean_and_tilt(score: float, power: float) -> tuple[float, float]:
    """μ and μ^(1 − p). At the usual powers, one exponential gives both."""
    root = exp(score / 2)
    if power == 1.5:
        return root * root, 1 / root
    return root * root, 1 / (root * root) if power == 2 else exp((1 - power) * score)


@inlined
def _shifted_loss(shift: float, power: float, first: float, second: float, weight: float) -> float:
    """But for a constant, from the weighted sums of a and of b. At power 2, the second sum is of F."""
    rest = second + weight * shift if power >= GAMMA_FROM else second * exp((2 - power) * shift) / (2 - power)
    return first * exp((1 - power) * shift) / (power - 1) + rest


@inlined
def _raises_logistic_loss(step: float, rate: float, leaf: Leaf) -> bool:
    # Curvature grows at most e-fold for each unit of a step, so a short one is safe without looking.
    length = abs(step)
    if length <= 1 or rate * (exp(length) - 1 - length) <= length * length:
        return False
    change = 0.0
    for at in range(len(leaf.rows)):
        residual = leaf.residual[leaf.rows[at]]
        wrong, weight = abs(residual), weight_in(leaf, leaf.rows[at])
        change += weight * log(1 - wrong + wrong * exp(-step if residual > 0 else step))
    return change > 0


def regression_loss_curves(chosen: Loss, parameter: float) -> tuple[Floats, dict[str, Floats]]:
    """Residuals up to ±3, and the loss and its peers at them, by label. Huber's δ is 1."""
    residuals = np.linspace(max(-3, chosen.least_residual), 3, 121)
    outcome, scores = chosen.outcome_at(residuals), np.zeros((1, len(residuals)))
    return residuals, {
        loss.label: loss.values(outcome, scores, 1 if loss.has_threshold else parameter)
        for loss in chosen.peers
    }
