"""Every split that a node could make, by the rules of the grower's search, and any one of them worked out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.one_tree.nodes import Group, TreeNodes
from engine.trees.binning import MISSING, POOLED, binning_of
from engine.trees.cuts import TIE
from engine.trees.given_splits import GivenSplit, PlacedSplit, place_split
from engine.trees.impurity import ENTROPY, class_impurity, group_totals, means_of, split_gains
from engine.trees.levels import FREE_LEVELS


@dataclass(frozen=True, eq=False)
class Cuts:
    """One feature's cuts in one node, in order. There are none if its cases all have the same value."""

    feature: int
    thresholds: Floats  # NaN, at the start, parts gaps from values. Cut k of a category lies at k + ½
    bins: Ints  # a category's, in order: cut k sends the first k + 1 left
    missing_left: Flags  # for a quantity, the better side for gaps. A category's are one of its bins
    gains: Floats  # the fall in impurity
    impurity: Floats  # of the two children, weighted by their cases
    is_allowed: Flags  # by the minimum leaf
    penalty: float  # what a category with many levels must gain before it counts

    @cached_property
    def best(self) -> int | None:
        """None if no cut is allowed. Of cuts that tie, one that sends gaps left wins, and then the first."""
        tied = np.flatnonzero(self.is_allowed & (self.gains >= self._best_gain * (1 - TIE)))
        return int(tied[self.missing_left[tied].argmax()]) if len(tied) else None

    @property
    def merit(self) -> float:
        """The tree takes the feature with the most. It is −∞ for one that it cannot take."""
        gain = self._best_gain - self.penalty
        return gain if gain > 0 or not self.penalty else -np.inf

    @cached_property
    def places(self) -> Floats:
        """Where to draw each cut. That of the gaps stands a little before the others."""
        known = self.thresholds[np.isfinite(self.thresholds)]
        low, high = (known[0], known[-1]) if len(known) else (0.0, 0.0)
        step = 0.08 * (high - low) or max(1.0, abs(low))
        return np.nan_to_num(self.thresholds, nan=low - step, neginf=low - step / 2, posinf=high + step)

    def nearest(self, place: float | None) -> int:
        """None is the cut of the gaps."""
        return 0 if place is None else int(np.abs(self.places - place).argmin())

    @cached_property
    def _best_gain(self) -> float:
        return float(self.gains.max(initial=-np.inf, where=self.is_allowed))


@dataclass(frozen=True, eq=False)
class WorkedSplit:
    node: Group
    left: Group
    right: Group
    placed: PlacedSplit
    is_allowed: bool

    @property
    def impurity(self) -> float:
        left, right = self.left, self.right
        return (left.weight * left.impurity + right.weight * right.impurity) / self.node.weight

    @property
    def gain(self) -> float:
        gain = self.node.impurity - self.impurity
        return gain if gain > TIE * self.node.impurity else 0.0


class NodeSearch:
    """The choice that one node has. It may be a leaf."""

    def __init__(self, nodes: TreeNodes, node: int) -> None:
        self.nodes, self.node = nodes, node
        self._ranked: list[Cuts] = []
        self.train, self.rows, self.path = nodes.train, nodes.rows(node), nodes.grown.path_of(node)
        self.criterion, self._classes = nodes.grown.criterion, len(nodes.fit.classes)
        self._binning, self._min_leaf = binning_of(self.train), nodes.fit.model.min_leaf_on(self.train)
        outcome, self._weights = self.train.usual_outcome[self.rows], self.train.case_weights[self.rows]
        self.group = self._group(self.rows)
        # As the grower sees them: classes in their usual order, and numbers without an offset that would cost digits.
        self._targets = outcome if self._classes else outcome - np.median(outcome)

    def ranked(self) -> list[Cuts]:
        """The cuts of every feature, the greedy choice first."""
        if not self._ranked:
            cuts = [self.cuts(feature) for feature in range(len(self.train.columns))]
            tied = max(each.merit for each in cuts) * (1 - TIE)
            self._ranked = sorted(cuts, key=lambda each: -min(each.merit, tied))
        return self._ranked

    def cuts(self, feature: int) -> Cuts:
        binned = self._binning.binned
        bins = binned.by_feature[feature, self.rows].astype(np.int64)
        totals = group_totals(bins, binned.bin_counts[feature], self._targets, self._weights, self._classes)
        counts = np.bincount(bins, minlength=len(totals))
        present = np.flatnonzero(counts)
        search = self._level_cuts if binned.is_category[feature] else self._quantity_cuts
        return search(feature, present, totals, counts)

    def level_names(self, cuts: Cuts) -> list[str]:
        """A label for each of a category's ordered bins."""
        names = self._level_of_bin(cuts.feature) | {MISSING: "missing", POOLED: "rare levels"}
        return [names[bin_] for bin_ in cuts.bins.tolist()]

    def split_at(self, cuts: Cuts, place: float) -> GivenSplit:
        """The split at any threshold, or at any place along the ordered levels."""
        feature = self.train.schema.features[cuts.feature]
        if feature.levels is not None:
            left = cuts.bins[np.arange(len(cuts.bins)) <= place].tolist()
            names = self._level_of_bin(cuts.feature)
            levels = tuple(names[bin_] for bin_ in left if bin_ != MISSING)
            return GivenSplit(self.path, feature.name, levels, MISSING in left)
        if np.isnan(place):
            return GivenSplit(self.path, feature.name, None, True)
        # Gaps go as they do at the cut that parts the values in the same way.
        values = self.train.columns[cuts.feature, self.rows]
        below = values.max(initial=-np.inf, where=values <= place)
        alike = cuts.missing_left[cuts.thresholds >= below] if (values <= place).any() else [True]
        return GivenSplit(self.path, feature.name, float(np.nan_to_num(place)), any(alike[:1]))

    def work_out(self, split: GivenSplit) -> WorkedSplit | None:
        """None if the split does not suit the data's features."""
        if (placed := place_split(split, self.train, self.rows)) is None:
            return None
        left, right = self._group(self.rows[placed.is_left]), self._group(self.rows[~placed.is_left])
        return WorkedSplit(self.group, left, right, placed, min(left.cases, right.cases) >= self._min_leaf)

    def _group(self, rows: Ints) -> Group:
        outcome, weights = self.train.outcome[rows], self.train.case_weights[rows]
        if not len(rows):
            return Group(0, np.zeros(self._classes, np.int64), 0.0, 0.0, 0.0, np.zeros(self._classes))
        weight = float(weights.sum())
        if not self._classes:
            mean = float(np.average(outcome, weights=weights))
            variance = float(np.average(_centred(outcome, weights) ** 2, weights=weights))
            return Group(len(rows), np.empty(0, np.int64), mean, variance, weight, np.empty(0))
        labels = outcome.astype(np.int64)
        counts, totals = (np.bincount(labels, each, self._classes) for each in (None, weights))
        shares = as_floats(totals / totals.sum())
        return Group(len(rows), counts, 0.0, float(class_impurity(self.criterion, shares)), weight, shares)

    def _level_of_bin(self, feature: int) -> dict[int, str]:
        """Any one of the rare levels stands for them all."""
        levels = self.train.schema.features[feature].levels or ()
        return dict(zip(self._binning.levels.tables[feature].tolist(), levels, strict=False))

    def _walk(self, totals: Floats, counts: Ints) -> tuple[Floats, Flags]:
        """For each cut between these bins: its gain, and whether it is allowed."""
        # Each side is summed by itself, so that a light one is not lost in the rounding of the other.
        left = totals.cumsum(axis=0)[:-1]
        right = totals[::-1].cumsum(axis=0)[:-1][::-1]
        cases = counts.cumsum()[:-1]
        gains = split_gains(self.criterion, left, right) / self.group.weight
        return gains, np.minimum(cases, len(self.rows) - cases) >= self._min_leaf

    def _quantity_cuts(self, feature: int, bins: Ints, totals: Floats, counts: Ints) -> Cuts:
        low = self._binning.binned.highest[feature, bins[:-1]]
        high = self._binning.binned.lowest[feature, bins[1:]]
        with np.errstate(invalid="ignore"):  # midway between infinities
            middle = low / 2 + high / 2
        thresholds = np.where((low <= middle) & (middle < high), middle, low)
        gains, is_allowed = self._walk(totals[bins], counts[bins])
        missing_left = np.full(len(gains), bins[0] == MISSING)
        if missing_left.any():
            thresholds[0] = np.nan
            # Moved to the end, the gaps stay right. The cut that parts them from the rest then comes last.
            others, are_allowed = self._walk(totals[np.roll(bins, -1)], counts[np.roll(bins, -1)])
            others, are_allowed = np.roll(others, 1), np.roll(are_allowed, 1)
            is_better = np.where(is_allowed == are_allowed, others > gains * (1 + TIE), are_allowed)
            missing_left[1:] = ~is_better[1:]
            gains, is_allowed = np.where(missing_left, gains, others), is_allowed | are_allowed
        return Cuts(feature, thresholds, bins[:0], missing_left, gains, self._left_by(gains), is_allowed, 0.0)

    def _level_cuts(self, feature: int, bins: Ints, totals: Floats, counts: Ints) -> Cuts:
        """The levels by their mean, or by the share of whichever class gives the best cut."""
        found = []
        places = as_floats(np.arange(len(bins) - 1) + 0.5)
        missing_left = np.zeros(len(bins) - 1, bool)
        for column in range(self._classes) if self._classes > 2 else [-1]:
            bins = bins[np.argsort(means_of(totals[bins])[:, column], kind="stable")]
            gains, is_allowed = self._walk(totals[bins], counts[bins])
            penalty = max(0, len(bins) - FREE_LEVELS) * self._chance_gain(column)
            impurity = self._left_by(gains)
            found.append(Cuts(feature, places, bins, missing_left, gains, impurity, is_allowed, penalty))
        tied = max(cuts.merit for cuts in found) * (1 - TIE)
        return next(cuts for cuts in found if cuts.merit >= tied)

    def _chance_gain(self, column: int) -> float:
        """Of one level; see engine.trees.levels."""
        if self.criterion == ENTROPY:
            return float(1 / (2 * self.group.weight * np.log(2)))
        targets = 1.0 * (self._targets == column) if self._classes > 2 else self._targets
        return float(np.square(self._weights * _centred(targets, self._weights)).sum() / self.group.weight**2)

    def _left_by(self, gains: Floats) -> Floats:
        impurity = self.group.impurity - gains
        return np.where(impurity > TIE * self.group.impurity, impurity, 0.0)


def _centred(values: Floats, weights: Floats) -> Floats:
    """Exactly 0 if they are all equal."""
    gaps = values - values[0]
    return np.asarray(gaps - np.average(gaps, weights=weights))
