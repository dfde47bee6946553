"""The random forest (Breiman 2001). With all features tried at each split, it is bagging.

For each tree:
    1. draw a bootstrap sample of the cases, a heavier one more often;
    2. grow a tree on it, choosing each split among a few features drawn afresh;
    3. give each leaf its cases' mean, class shares or majority vote.
The forest predicts the average of its trees.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from engine import settings
from engine.common.arrays import Bits, Floats, Rows, as_floats
from engine.common.cache import cached
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.source import Source
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.link import AVERAGE, SHARE, Link
from engine.ensembles.members import Batch, Members
from engine.ensembles.model import Method, Twin, setting_field
from engine.ensembles.tuning_values import feature_counts, search_features
from engine.kernels.arithmetic import random_below, random_bits
from engine.kernels.compiled import inlined, kernel
from engine.kernels.parallel import THREADS, even_slices, in_parallel
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree, prepare_trees
from engine.trees.leaves import fill_leaf_means, majority, mark_leaves
from engine.trees.storage import LEAF, Trees, first_trees, node_bytes

_PART_COST = 3e5  # nanoseconds that it takes to set up some trees, and to hand them to another thread
# In mean weights. Likelier cases would never be out of bag, so the rest of their weight counts in the tree.
_LIKELIEST = 2.0
_EVENTS_PER_LEAF = 5


@dataclass(frozen=True)
class RandomForest(Ensemble):
    size: int = setting_field(settings.FOREST_SIZE)
    depth: int | None = setting_field(settings.FOREST_DEPTH)
    features_per_split: int | None = setting_field(settings.FEATURES_PER_SPLIT)
    min_leaf: int | None = setting_field(settings.FOREST_MIN_LEAF)
    voting: str = setting_field(settings.VOTING)
    seed: int = setting_field(settings.SEED)

    key, title, label = "random_forest", "Random forest", "the random forest"
    short_name, rival_title = "forest", "Bagging"
    colours: ClassVar = {"light": "#c23352", "dark": "#f4728e"}
    member_name, size_field = "tree", "size"
    method: ClassVar[Method | None] = "averaging"
    has_out_of_bag = True
    tuning_reach = 500

    def is_bagging(self, feature_count: int) -> bool:
        return (self.features_per_split or 1) >= feature_count

    def title_on(self, feature_count: int) -> str:
        return self.rival_title if self.is_bagging(feature_count) else self.title

    def rival_on(self, feature_count: int) -> Self | None:
        features = None if self.is_bagging(feature_count) else feature_count
        return self.changed(features_per_split=features) if feature_count > 1 else None

    def features_on(self, train: Dataset) -> int:
        """Features per split: as set, or √p for classes and p/3 for a number."""
        features = len(train.columns)
        if self.features_per_split is None:
            return max(1, math.isqrt(features) if train.schema.classes else features // 3)
        if self.features_per_split > features:
            raise InputError(
                f"Features per split is {self.features_per_split}, but the data has only {features}."
            )
        return self.features_per_split

    def min_leaf_on(self, train: Dataset) -> int:
        return self.min_leaf or automatic_min_leaf(train, self.depth)

    def builder(self, train: Dataset) -> Builder:
        return _ForestBuilder(self, train)

    def details(self, train: Dataset) -> list[str]:
        depth, leaf = "full depth" if self.depth is None else f"depth {self.depth}", self.min_leaf_on(train)
        return (
            [depth, f"{self.features_on(train)} of {len(train.columns)} features per split"]
            + [f"leaf {leaf}"] * (leaf > 1)
            + ["votes"] * (self.voting == "votes" and train.task == "classification")
        )

    def automatic_values(self, train: Dataset) -> Mapping[str, Any]:
        features = self.features_per_split or self.features_on(train)
        return {"features_per_split": features, "min_leaf": self.min_leaf_on(train)}

    def tuning_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        depths = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, None)
        return {"depth": depths, "features_per_split": feature_counts(len(train.columns))}

    def search_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        least = self.changed(min_leaf=None).min_leaf_on(train)
        leaves = tuple(sorted({max(least, leaf) for leaf in (1, 4, 12, 40)}))
        return {"features_per_split": search_features(train), "min_leaf": leaves}

    @classmethod
    def unused_fields(cls, source: Source) -> Mapping[str, str]:
        unused = {}
        if source.task == "regression":
            unused["voting"] = "Trees vote on classes. Numbers are always averaged."
        if source.feature_count == 1:
            unused["features_per_split"] = "There is only one feature, so this forest is bagging."
        return unused

    def scikit_learn_twin(self, train: Dataset) -> Twin:
        arguments: dict[str, object] = {
            "n_estimators": self.size,
            "max_depth": self.depth,
            "max_features": self.features_on(train),
            "min_samples_leaf": self.min_leaf_on(train),
        }
        if not train.schema.classes:
            notes = ["scikit-learn adds no extra vote, so its rates can reach 0."]
            return Twin("RandomForestRegressor", arguments, notes * (train.exposure is not None))
        notes = ["scikit-learn adds no extra vote, so its probabilities can reach 0 and 1."]
        notes += ["It has no equal of counting votes: it averages probabilities."] * (self.voting == "votes")
        return Twin("RandomForestClassifier", arguments, notes)


def automatic_min_leaf(train: Dataset, depth: int | None) -> int:
    """1, unless that would make the trees too large, or leave most leaves of a rate without any event."""
    least = _leaf_for_memory(train, depth)
    if train.exposure is None:
        return least
    rows = math.ceil(_EVENTS_PER_LEAF * len(train) / max(1, int(np.count_nonzero(train.outcome))))
    return max(least, min(rows, len(train) // 20, int(settings.FOREST_MIN_LEAF.high)))


def _leaf_for_memory(train: Dataset, depth: int | None) -> int:
    words = max(-(-len(feature.levels or ()) // 64) for feature in train.schema.features)
    leaves = _tree_bytes(train) / (2 * node_bytes(words, output_count(train)))
    if depth is not None and 2**depth <= leaves:
        return 1
    # A bootstrap holds 63% of the rows, and leaves end up about half again as large as the minimum.
    distinct = 0.632 * len(train)
    return 1 if distinct <= leaves else max(2, math.ceil(distinct / (1.5 * leaves)))


def _tree_bytes(train: Dataset) -> float:
    """What a tree may take by default, so that 200 of them and the table's own copies stay under 2 GB."""
    return min(max(1000 - 6 * train.columns.nbytes / 2**20, 160), 700) * 2**20 / RandomForest.size


class Chances(NamedTuple):
    """How cases enter a bootstrap sample. Both arrays are empty if all have the same weight."""

    reach: Floats = np.empty(0)  # each case's chance in one draw, summed with those before it
    weights: Floats = np.empty(0)  # of one draw of each case


@cached
def chances_of(train: Dataset) -> Chances:
    if not train.is_weighted:
        return Chances()
    chances = np.minimum(train.case_weights, _LIKELIEST * train.case_weights.mean())
    return Chances(np.cumsum(chances) / chances.sum(), train.case_weights / chances)


def bootstrap_counts(train: Dataset, seed: int, tree: int) -> Floats:
    """How often a tree's sample holds each case."""
    _fill_bootstrap(seed, tree, chances_of(train).reach, counts := np.empty(len(train)))
    return counts


class _State(NamedTuple):
    bootstraps: bool
    chances: Chances
    votes: bool
    seed: int
    outcome: Floats
    centred: Floats  # splits are sought on these, so that a large offset costs no digits
    counts: Floats  # the weight of each case in this tree's sample


def grow_without_bootstrap(grower: Grower, outcome: Floats, has_classes: bool, counts: Floats) -> Trees:
    """One tree on the cases that `counts` gives a weight. A kernel of its own would lengthen the first launch."""
    centred, trees = outcome if has_classes else outcome - np.median(outcome), prepare_trees(grower, 1)
    state = _State(False, Chances(), False, 0, outcome, centred, counts)
    _plant(
        state, grower, 0, trees, grower.room_for_leaves(1), np.zeros((1, len(counts) // 64 + 1), np.uint64)
    )
    return trees


@kernel
def _plant(state: _State, grower: Grower, first: int, trees: Trees, leaves: Rows, out_of_bag: Bits) -> None:
    """Grow a tree for each row of `out_of_bag`, and set there a bit for each case that it did not see."""
    for tree in range(len(out_of_bag)):
        if state.bootstraps:
            _fill_bootstrap(state.seed, first + tree, state.chances.reach, state.counts)
        for case in range(len(state.chances.weights)):
            state.counts[case] *= state.chances.weights[case]
        for case in range(len(state.counts)):
            out_of_bag[tree, case >> 6] |= np.uint64(state.counts[case] == 0) << np.uint64(case & 63)
        grow_tree(
            grower, state.centred, state.counts, random_bits(state.seed, 2 * (first + tree) + 1), trees, tree
        )
        root = trees.roots[tree]
        for node in range(trees.roots[tree + 1] - root):
            if trees.nodes[root + node]["feature"] == LEAF:
                _fill_leaf(state, grower, node, trees.values[root + node])
        mark_leaves(grower, trees, tree, leaves[tree])


@kernel
def _fill_bootstrap(seed: int, tree: int, reach: Floats, counts: Floats) -> None:
    """Draw as many cases as there are, with replacement, and count each."""
    key = random_bits(seed, 2 * tree)
    for case in range(len(counts)):
        counts[case] = 0
    for draw in range(len(counts)):
        counts[_drawn(key, draw, reach) if len(reach) else random_below(key, draw, len(counts))] += 1


@inlined
def _drawn(key: int, draw: int, reach: Floats) -> int:
    """The first case that reaches past a uniform number, by a binary search without branches."""
    place, case, size = random_bits(key, draw) / 2.0**63, 0, len(reach)
    while size > 1:
        half = size >> 1
        case, size = case + half * (reach[case + half - 1] <= place), size - half
    return case


@inlined
def _fill_leaf(state: _State, grower: Grower, node: int, values: Floats) -> None:
    fill_leaf_means(node_rows(grower, node), state.outcome, state.counts, values)
    if state.votes:
        winner = majority(values)
        for output in range(len(values)):
            values[output] = winner == (output if len(values) > 1 else 1)


def class_shares(train: Dataset) -> Floats:
    """For each output. A class that the training rows lack counts as half a case, so that none is ruled out."""
    counts = train.class_weights()
    counts[counts == 0] = 0.5
    return as_floats(counts / counts.sum())[-output_count(train) :].copy()


def extra_vote(train: Dataset) -> Floats | None:
    """What keeps a class or a rate from being ruled out, for each output. Other numbers need none."""
    if train.schema.classes:
        return class_shares(train)
    return None if train.exposure is None else train.mean(train.outcome[None])


class _ForestBuilder(Builder):
    def __init__(self, model: RandomForest, train: Dataset) -> None:
        binning, classes, outputs = binning_of(train), len(train.schema.classes), output_count(train)
        self._make_grower = partial(
            make_grower,
            binning,
            model.depth,
            model.min_leaf_on(train),
            outputs=outputs,
            weighted=True,
            has_whole_weights=not train.is_weighted,
            may_round=classes > 0 and not train.is_weighted,  # one wild number would take the others' digits
            features_per_split=model.features_on(train),
        )
        self._state = _State(
            bootstraps=True,
            chances=chances_of(train),
            votes=classes > 0 and model.voting == "votes",
            seed=model.seed,
            outcome=train.outcome,
            centred=train.outcome if classes else train.outcome - np.median(train.outcome),
            counts=np.ones(0),
        )
        vote, unknown = extra_vote(train), 1 / classes if classes else float(train.mean(train.outcome))
        start, kind = (np.zeros(1), AVERAGE) if vote is None else (vote, SHARE)
        self.empty = Members(start, Link(kind, unknown), binning.levels)
        self.member_cost = self._make_grower().cost() / THREADS
        self.at_once, self.bags = THREADS, True

    def add(self, first: int, count: int) -> list[Batch]:
        # At the end, a thread idles for up to one part. This many balance that against the parts' own cost.
        parts = even_slices(count, math.isqrt(int(count * self.member_cost * THREADS / _PART_COST)))
        return in_parallel(
            [partial(self._grow, first + part.start, part.stop - part.start) for part in parts]
        )

    def _grow(self, first: int, count: int) -> Batch:
        rows, grower = len(self._state.outcome), self._make_grower()
        trees, out_of_bag = prepare_trees(grower, count), np.zeros((count, rows // 64 + 1), np.uint64)
        leaves = grower.room_for_leaves(count)
        _plant(self._state._replace(counts=np.ones(rows)), grower, first, trees, leaves, out_of_bag)
        return Batch(first, count, first_trees(trees, count), {"out_of_bag": out_of_bag}, leaves)
