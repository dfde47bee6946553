"""Stumps on one round's weights: the user's, the engine's, and the one with the lowest error."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.cache import cached
from engine.ensembles.learner_weight import learner_weight
from engine.rounds.reweighting import ReweightingRound
from engine.rounds.rules import levels_test, rule_of, short_threshold
from engine.trees.binning import MISSING, binning_of


@dataclass(frozen=True, eq=False)
class Stump:
    feature: int
    threshold: float  # NaN unless it is one cut along its feature
    rule: str
    labels: tuple[int, int]  # the classes for yes and no
    error: float
    alpha: float
    wrong: Flags
    missing_left: bool | None  # None if no training case lacks its feature


def users_stump(round_: ReweightingRound, feature: int, threshold: float, is_flipped: bool = False) -> Stump:
    """Each side gives its heaviest class, or with two classes and `is_flipped` its lightest. Missing is "no"."""
    about = round_.fit.schema.features[feature]
    if about.levels is None:
        test = f"≤ {short_threshold(round_.fit, feature, threshold)[0]}"
    else:
        threshold = float(np.floor(threshold) + 0.5)
        goes_left = np.append(np.arange(len(about.levels)) <= threshold, False)
        test, _ = levels_test(round_.fit, feature, goes_left)
    left = round_.train.columns[feature] <= threshold
    labels = _heaviest(round_, left)
    if is_flipped and round_.classes == 2:
        labels = 1 - labels[0], 1 - labels[1]
    return _scored(round_, feature, threshold, f"{about.name} {test}", left, labels)


def engine_stump(round_: ReweightingRound) -> Stump | None:
    """The round's learner, cut off after its first split. None if it has no split."""
    tree = round_.tree
    if tree is None or len(tree) == 1:
        return None
    rule, left, root = rule_of(round_.fit, tree, 0), tree.holds(1)[round_.leaves], tree.nodes[0]
    first, second = round_.leaf_classes[1:3].tolist() if len(tree) == 3 else _heaviest(round_, left)
    threshold = np.nan if root["is_category"] else float(root["threshold"])
    return _scored(round_, rule.feature, threshold, rule.text, left, (first, second))


@cached
def lowest_error_stump(round_: ReweightingRound) -> Stump | None:
    """The best of every split that the engine could have made, at any leaf size. None if there is none."""
    splits = [(*_best_bins(round_, feature), feature) for feature in range(len(round_.train.columns))]
    right, bins, feature = max(splits, key=lambda split: round(split[0], 12))
    return _stump_on_bins(round_, feature, bins) if right > 0 else None


def _best_bins(round_: ReweightingRound, feature: int) -> tuple[float, Flags]:
    """The most weight that a split on this feature gets right, and the bins that it sends left."""
    binned, classes = binning_of(round_.train).binned, round_.classes
    count = int(binned.bin_counts[feature])
    cells = binned.by_feature[feature].astype(np.int64) * classes + round_.train.outcome.astype(np.int64)
    weights = np.bincount(cells, round_.weights, count * classes).reshape(count, classes)
    weights = weights[:, round_.class_order]
    if binned.is_category[feature]:
        rights = np.maximum(weights[:, :, None], weights[:, None]).sum(axis=0)
        first, second = np.unravel_index((rights - np.eye(classes)).argmax(), rights.shape)
        return float(rights[first, second]), weights[:, first] > weights[:, second]
    return _best_cut(weights.astype(np.float64))


def _best_cut(weights: Floats) -> tuple[float, Flags]:
    """`weights` is (bins, classes). Missing values try both sides."""
    with_missing = weights.cumsum(axis=0)[:-1]
    left = np.stack([with_missing - weights[MISSING], with_missing])
    right = weights.sum(axis=0) - left
    rights = (left.max(axis=2) + right.max(axis=2)) * (left.sum(axis=2) > 0)
    bins = np.arange(len(weights))
    if not rights.size:
        return 0.0, bins < 0
    missing_left, last = np.unravel_index(rights.round(12).argmax(), rights.shape)
    return float(rights[missing_left, last]), np.where(bins == MISSING, missing_left > 0, bins <= last)


def _stump_on_bins(round_: ReweightingRound, feature: int, bins: Flags) -> Stump:
    binning, about, threshold = binning_of(round_.train), round_.fit.schema.features[feature], np.nan
    binned, last = binning.binned, int(bins[1:].sum())
    if about.levels is not None:
        test = levels_test(round_.fit, feature, bins[binning.levels.tables[feature]])[0]
    elif last:
        low, high = binned.highest[feature, last], binned.lowest[feature, last + 1]
        threshold = float(middle if low <= (middle := low / 2 + high / 2) < high else low)
        test = f"≤ {short_threshold(round_.fit, feature, threshold)[0]}"
    else:
        test = "is missing"
    left = bins[binned.by_feature[feature]]
    return _scored(round_, feature, threshold, f"{about.name} {test}", left, _heaviest(round_, left))


def _heaviest(round_: ReweightingRound, left: Flags) -> tuple[int, int]:
    cells = ~left * round_.classes + round_.train.outcome.astype(np.int64)
    weights = np.bincount(cells, round_.weights, 2 * round_.classes).astype(np.float64)
    first, second = round_.majorities(weights.reshape(2, -1)).tolist()
    return first, second


def _scored(
    round_: ReweightingRound, feature: int, threshold: float, rule: str, left: Flags, labels: tuple[int, int]
) -> Stump:
    wrong = np.where(left, *labels) != round_.train.outcome
    missing = left[np.isnan(round_.train.columns[feature])]
    missing_left = bool(missing[0]) if len(missing) else None
    error = min(float(round_.weights[wrong].sum()), 1.0)
    alpha = round(learner_weight(error, round_.classes), 12)
    return Stump(feature, threshold, rule, labels, error, alpha, wrong, missing_left)
