"""AdaBoost (Freund and Schapire 1997), and SAMME (Zhu and others 2009) for several classes.

For each round:
    1. weight each case by exp(−y F), times any weight of its own, normalised;
    2. fit a learner h to the weighted cases;
    3. ε = the weight of its mistakes;
    4. α = ½ ln((1 − ε) / ε), plus ½ ln(K − 1) with K classes;
    5. F ← F + ν α h.

For a numeric target, see adaboost_r2.py.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine import settings
from engine.common.arrays import Floats, Ints, Rows
from engine.data.dataset import Dataset, Task
from engine.data.source import Source
from engine.ensembles.adaboost_r2 import R2Builder
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.learner_weight import exponentiate, learner_weight
from engine.ensembles.link import ODDS, Link
from engine.ensembles.members import Batch, Members
from engine.ensembles.model import Method, Twin, setting_field
from engine.ensembles.tuning_values import BOOSTING_VALUES, SEARCH_DEPTHS
from engine.kernels.arithmetic import random_below, random_bits, total
from engine.kernels.compiled import inlined, kernel
from engine.kernels.teams import assisted
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree, prepare_trees
from engine.trees.leaves import fill_leaf_means, majority, mark_leaves
from engine.trees.storage import LEAF, Trees, first_trees

GOING, PERFECT, PERFECTLY_WRONG, AT_CHANCE = range(4)
_REASONS = {
    PERFECT: "its learner made no mistakes (ε = 0), so no case is left to gain weight",
    PERFECTLY_WRONG: "its learner got every case wrong (ε = 1), so flipped it makes no mistakes",
    AT_CHANCE: "its learner was no better than chance (α = 0), so the next would be the same one",
}


@dataclass(frozen=True)
class AdaBoost(Ensemble):
    learning_rate: float = setting_field(settings.LEARNING_RATE)
    iterations: int = setting_field(settings.ITERATIONS)
    depth: int = setting_field(settings.DEPTH)
    min_leaf: int = setting_field(settings.MIN_LEAF)
    learner: str = setting_field(settings.LEARNER)
    seed: int = setting_field(settings.SEED)

    key, title, label = "adaboost", "AdaBoost", "AdaBoost"
    short_name = "ada"
    colours: ClassVar = {"light": "#7445c4", "dark": "#b393f5"}
    side_task = "regression"
    member_name, size_field = "round", "iterations"
    method, is_boosted = "reweighting", True
    records = ("epsilon", "alpha")
    unlinked_settings: ClassVar = {"learning_rate": settings.ADABOOST_RATE, "depth": settings.ADABOOST_DEPTH}
    textbook_values: ClassVar = {"learning_rate": 1.0, "depth": 1, "learner": "tree"}

    def builder(self, train: Dataset) -> Builder:
        if train.task == "regression":
            return R2Builder(train, self.learning_rate, self.depth, self.min_leaf)
        return _AdaBoostBuilder(self, train)

    @classmethod
    def method_for(cls, task: Task) -> Method | None:
        return "median" if task == "regression" else cls.method

    @classmethod
    def unused_fields(cls, source: Source) -> Mapping[str, str]:
        reason = "Random stumps vote on classes. For a number, AdaBoost always fits its trees."
        return {"learner": reason} if source.task == "regression" else {}

    def details(self, train: Dataset) -> list[str]:
        is_random = self.learner != "tree" and train.task == "classification"
        learner = "random stumps" if is_random else f"depth {self.depth}"
        return [f"rate {self.learning_rate:g}", learner] + [f"leaf {self.min_leaf}"] * (self.min_leaf > 1)

    def tuning_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        return BOOSTING_VALUES

    def search_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        return {"depth": SEARCH_DEPTHS}

    def scikit_learn_twin(self, train: Dataset) -> Twin:
        tree = f"max_depth={self.depth}, min_samples_leaf={self.min_leaf}"
        notes = [
            "Its estimator_weights_ are 2 × learning rate × α. It stops at a learner no better than chance."
        ]
        kind = "Regressor" if train.task == "regression" else "Classifier"
        if kind == "Regressor":
            notes.append("It fits each tree to a sample drawn by the weights, not to the weighted cases.")
        elif self.learner != "tree":
            tree = "max_depth=1"
            notes.append("scikit-learn has no equal of random stumps, so these stumps are fitted.")
        arguments = {
            "estimator": f"DecisionTree{kind}({tree})",
            "n_estimators": self.iterations,
            "learning_rate": self.learning_rate,
        }
        return Twin(f"AdaBoost{kind}", arguments, notes, (f"from sklearn.tree import DecisionTree{kind}",))


class _State(NamedTuple):
    rate: float
    classes: int
    random_stumps: bool
    seed: int
    outcome: Floats
    case_weights: Floats
    scores: Floats  # F on the training cases
    weights: Floats
    guesses: Floats  # the class that this round's learner gives each case
    leaf_classes: Ints


@kernel
def _boost(
    state: _State, grower: Grower, first: int, trees: Trees, leaves: Rows, epsilon: Floats, alpha: Floats
) -> tuple[int, int]:
    """Run a round for each entry of `epsilon`. Returns how many ran, and why no more can."""
    chance = (state.classes - 1) / state.classes
    for round_ in range(len(epsilon)):
        fill_weights(state.outcome, state.case_weights, state.scores, state.weights)
        _fit_learner(state, grower, random_bits(state.seed, first + round_), trees, round_, leaves[round_])
        error, mistakes = _keep_mistakes(state)
        at_chance = abs(error - chance) < 1e-12
        epsilon[round_] = chance if at_chance else error
        alpha[round_] = 0.0 if at_chance else learner_weight(error, state.classes)
        _add_learner(state, state.rate * alpha[round_], trees, round_)

        if mistakes == 0:
            return round_ + 1, PERFECT
        if mistakes == len(state.outcome) and state.classes == 2:
            return round_ + 1, PERFECTLY_WRONG
        if at_chance and not state.random_stumps:
            return round_ + 1, AT_CHANCE
    return len(epsilon), GOING


@kernel
def fill_weights(outcome: Floats, case_weights: Floats, scores: Floats, weights: Floats) -> None:
    """w exp(−y F), normalised. With several classes that is exp(−2 × the score of the true class)."""
    if len(scores) == 1:
        for case in range(len(outcome)):
            weights[case] = (1 - 2 * outcome[case]) * scores[0, case]
    else:
        for case in range(len(outcome)):
            weights[case] = -2 * scores[int(outcome[case]), case]
    exponentiate(case_weights, weights)


@inlined
def _fit_learner(state: _State, grower: Grower, key: int, trees: Trees, tree: int, leaves: Rows) -> None:
    """Grow a tree, choose each leaf's class, and note the class that each case is given."""
    if state.random_stumps:
        _draw_sides(grower, key, state.guesses)
    grow_tree(
        grower, state.guesses if state.random_stumps else state.outcome, state.weights, key, trees, tree
    )
    root = trees.roots[tree]
    for node in range(trees.roots[tree + 1] - root):
        if trees.nodes[root + node]["feature"] == LEAF:
            rows, shares = node_rows(grower, node), trees.values[root + node]
            if state.random_stumps:
                step = 1 + random_below(key, 1, state.classes - 1)
                label = (random_below(key, 0, state.classes) + node * step) % state.classes
            else:
                fill_leaf_means(rows, state.outcome, state.weights, shares)
                label = majority(shares)
            state.leaf_classes[node] = label
    mark_leaves(grower, trees, tree, leaves)
    for case in range(len(leaves)):
        state.guesses[case] = state.leaf_classes[np.uint64(leaves[case] - root)]


@inlined
def _draw_sides(grower: Grower, key: int, sides: Floats) -> None:
    """Mark the cases beyond a random case on a random feature. A stump fitted to the marks is that cut."""
    for attempt in range(1, 50):
        bins = grower.binned.by_feature[random_below(key, 2 * attempt, len(grower.binned.bin_counts))]
        pivot = bins[random_below(key, 2 * attempt + 1, len(bins))]
        for case in range(len(bins)):
            sides[case] = bins[case] > pivot
        if total(sides) > 0:
            return


@inlined
def _keep_mistakes(state: _State) -> tuple[float, int]:
    """Leave weight only on the mistakes. Returns their total, ε, and their number."""
    mistakes = 0
    for case in range(len(state.outcome)):
        is_wrong = state.guesses[case] != state.outcome[case]
        state.weights[case] *= is_wrong
        mistakes += is_wrong
    return min(total(state.weights), 1.0), mistakes


@inlined
def _add_learner(state: _State, step: float, trees: Trees, tree: int) -> None:
    root = trees.roots[tree]
    for output in range(len(state.scores)):
        for node in range(trees.roots[tree + 1] - root):
            if trees.nodes[root + node]["feature"] == LEAF:
                trees.values[root + node, output] = step * _vote(
                    state, 1.0 * state.leaf_classes[node], output
                )
        scores = state.scores[output]
        for case in range(len(scores)):
            scores[case] += step * _vote(state, state.guesses[case], output)


@inlined
def _vote(state: _State, label: float, output: int) -> float:
    """h: ±1 with two classes; with more, 1 for the chosen class and 0 for the others."""
    return 2 * label - 1 if state.classes == 2 else 1.0 * (label == output)


class _AdaBoostBuilder(Builder):
    def __init__(self, model: AdaBoost, train: Dataset) -> None:
        binning, outputs, random_stumps = (
            binning_of(train),
            output_count(train),
            model.learner == "random_stump",
        )
        depth = 1 if random_stumps else model.depth
        self._grower = make_grower(
            binning,
            depth,
            model.min_leaf,
            outputs=outputs,
            weighted=True,
            copies=train.copies,
            may_divide=True,
        )
        self._state = _State(
            rate=model.learning_rate,
            classes=len(train.schema.classes),
            random_stumps=random_stumps,
            seed=model.seed,
            outcome=train.outcome,
            case_weights=train.case_weights,
            scores=np.zeros((outputs, len(train))),
            weights=np.empty(len(train)),
            guesses=np.empty(len(train)),
            leaf_classes=np.empty(len(self._grower.nodes), np.int64),
        )
        self.empty = Members(np.zeros(outputs), Link(ODDS, 2.0), binning.levels)
        self.member_cost = self._grower.cost()

    def add(self, first: int, count: int) -> list[Batch]:
        trees, epsilon, alpha = prepare_trees(self._grower, count), np.empty(count), np.empty(count)
        leaves = self._grower.room_for_leaves(count)
        boost = partial(_boost, self._state, self._grower, first, trees, leaves, epsilon, alpha)
        count, status = assisted(self._grower.team, boost)
        self.stopped = _REASONS.get(status)
        records = {"epsilon": epsilon[:count], "alpha": alpha[:count]}
        return [Batch(first, count, first_trees(trees, count), records, leaves)]
