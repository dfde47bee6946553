"""What one round saw, and what it did, on the training cases."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.ensembles.adaboost import AdaBoost, fill_weights
from engine.ensembles.fit import Fit
from engine.ensembles.gradient_boosting import GradientBoosting, fill_subsample, sample_size
from engine.ensembles.losses import LOGISTIC
from engine.ensembles.random_forest import fill_bootstrap
from engine.rounds.tree import Tree
from engine.trees.binning import binning_of

MOST_LISTED = 50


class Round(ABC):
    """Round 0 is the start: it has no tree, and shows what round 1 will see."""

    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        self.fit, self.number, self.train = fit, number, fit.train
        self.classes = len(fit.classes)
        self.output = min(max(output, 0), fit.members.trees_per_member - 1)  # which of the round's trees
        self.earlier = max(number - 1, 0)  # how many members came before
        self.before, self.after = (fit.run.scores("train", count) for count in (self.earlier, number))
        self.tree = Tree.of(fit.members, self.earlier, self.output) if number else None

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """How much each case counted when the tree was fitted."""

    @property
    def concern(self) -> tuple[Floats, ...]:
        """How much the round cared about each case; later arrays break ties."""
        return (self.weights,)

    @cached_property
    def leaves(self) -> Ints:
        columns = binning_of(self.train).columns
        return self.tree.leaves_of(columns) if self.tree else np.zeros(len(self.train), np.int64)

    @cached_property
    def top_cases(self) -> Ints:
        first = self.concern[0]
        least = np.partition(first, -min(MOST_LISTED, len(first)))[-min(MOST_LISTED, len(first))]
        cases = np.flatnonzero(first >= least)
        # Single precision, so that rounding does not shuffle cases that are tied on paper.
        keys = [(-own[cases] / (own.max() or 1)).astype(np.float32) for own in self.concern[::-1]]
        return cases[np.lexsort(keys)[:MOST_LISTED]]

    def prepare(self) -> None:
        """Work out now all that takes a pass over the cases, so that a window's own thread never has to."""
        _ = self.top_cases, self.node_cases if self.tree else self.class_counts

    @cached_property
    def class_counts(self) -> Ints:
        return (
            np.bincount(self.train.outcome.astype(np.int64), minlength=self.classes)
            if self.classes
            else np.empty(0, np.int64)
        )

    def find_case(self, row_number: int) -> int | None:
        found = np.flatnonzero(self.train.row_numbers == row_number)
        return int(found[0]) if len(found) else None

    def output_for(self, case: int) -> int:
        """Which of several classes' scores to follow for a case."""
        return int(self.train.outcome[case]) if self.classes > 2 else 0

    def predictions(self, cases: Ints) -> tuple[Floats, Floats]:
        """Before and after the round, as (outputs, cases)."""
        link = self.fit.members.link
        return (
            link.predictions(self.before[:, cases], self.earlier),
            link.predictions(self.after[:, cases], self.number),
        )

    def added(self, case: int) -> float:
        """What the case's leaf adds to the score that `output_for` names."""
        if self.tree is None:
            return 0.0
        values = self.tree.values[self.leaves[case]]
        return float(values[self.output_for(case) % len(values)])

    @cached_property
    def node_cases(self) -> Floats:
        return self.node_totals(self.weights > 0)

    @cached_property
    def node_weights(self) -> Floats:
        return self.node_totals(self.weights)

    def node_totals(self, amounts: Floats | Flags) -> Floats:
        assert self.tree is not None
        return self.tree.totals(self.leaves, amounts)

    @cached_property
    def node_means(self) -> Floats:
        """(nodes, outputs): the weighted mean of what the tree was fitted to, or each class's share."""
        sums = [self.node_totals(self.weights * target) for target in self._targets()]
        return np.asarray(np.column_stack(sums) / np.maximum(self.node_weights, 1e-300)[:, None])

    def _targets(self) -> list[Floats]:
        outcome = self.train.outcome
        return [1.0 * (outcome == label) for label in range(self.classes)] or [outcome]


class AdaBoostRound(Round):
    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        super().__init__(fit, number, output)
        assert isinstance(fit.model, AdaBoost)
        self.rate, self.is_random = fit.model.learning_rate, fit.model.learner == "random_stump"
        self.epsilon, self.alpha = (
            float(fit.members.record(name, self.earlier, number).sum()) for name in ("epsilon", "alpha")
        )

    @cached_property
    def weights(self) -> Floats:
        return self._weights_at(self.before)

    @cached_property
    def weights_after(self) -> Floats:
        return self._weights_at(self.after)

    @cached_property
    def leaf_classes(self) -> Ints:
        """The class that each leaf gives, before any flipping."""
        assert self.tree is not None
        if self.alpha:
            votes = self.tree.values * np.sign(self.alpha)
            return np.asarray(votes[:, 0] > 0 if self.classes == 2 else votes.argmax(axis=1), np.int64)
        # A learner with no say is stored as zeros, so its classes have to come from the weights.
        shares = self.node_means
        if self.is_random and len(self.tree) == 3:
            right = (shares * self.node_weights[:, None])[1:]
            misfit = np.abs(1 - right[0, :, None] - right[1] - self.epsilon) + np.eye(self.classes)
            return np.array([0, *np.unravel_index(misfit.argmin(), misfit.shape)])
        return majorities(shares)

    @cached_property
    def wrong(self) -> Flags:
        if self.tree is None:
            return np.zeros(len(self.train), bool)
        return np.asarray(self.leaf_classes[self.leaves] != self.train.outcome)

    @cached_property
    def mistakes(self) -> int:
        return int(self.wrong.sum())

    @cached_property
    def error_after(self) -> float:
        """The weight that this learner's mistakes carry into the next round."""
        return float(self.weights_after[self.wrong].sum())

    def prepare(self) -> None:
        super().prepare()
        _ = self.mistakes, self.error_after

    def vote(self, case: int) -> int:
        """h: ±1 with two classes; with more, 1 if the learner names the case's own class."""
        label = int(self.leaf_classes[self.leaves[case]])
        return 2 * label - 1 if self.classes == 2 else int(label == self.output_for(case))

    def _weights_at(self, scores: Floats) -> Floats:
        weights = np.empty(len(self.train))
        fill_weights(self.train.outcome, as_floats(scores), weights)
        return weights


class GradientRound(Round):
    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        super().__init__(fit, number, output)
        assert isinstance(fit.model, GradientBoosting)
        self.model, self.rate, self.loss = fit.model, fit.model.learning_rate, fit.model.loss_on(fit.train)
        self.threshold = float(fit.members.record("huber_threshold", self.earlier, self.earlier + 1).sum())

    @cached_property
    def weights(self) -> Floats:
        in_sample = np.ones(len(self.train))
        size = sample_size(self.model.subsample, len(in_sample))
        if self.number and size < len(in_sample):
            fill_subsample(self.model.seed, self.earlier, size, in_sample)
        return in_sample

    @cached_property
    def residuals(self) -> Floats:
        """The pseudo-residuals that the tree was fitted to."""
        residuals: Floats = self.loss.pseudo_residuals(self.train.outcome, self.before, self.threshold)[
            self.output
        ]
        return residuals

    @property
    def concern(self) -> tuple[Floats, ...]:
        pulls = np.abs(self.residuals) * self.weights
        return (pulls,) if self.classes else (pulls, np.abs(self.train.outcome - self.before[0]))

    def output_for(self, case: int) -> int:
        return self.output

    def prepare(self) -> None:
        super().prepare()
        _ = self.is_step_shortened, self.model.start == "zero" and self.best_start

    @cached_property
    def best_start(self) -> float:
        return float(self.loss.best_constant(self.train.outcome, self.classes)[self.output])

    @cached_property
    def is_step_shortened(self) -> bool:
        """Whether some leaf takes less than Σr / Σp(1 − p), which the engine caps and halves for safety."""
        if self.tree is None or self.loss.code != LOGISTIC:
            return False
        sizes, leaves = np.abs(self.residuals), self.tree.is_leaf
        slopes, curvatures = (
            self.node_totals(self.weights * own)[leaves] for own in (self.residuals, sizes * (1 - sizes))
        )
        taken = np.abs(self.tree.values[leaves, 0]) / self.rate * curvatures
        return bool((taken < 0.999 * np.abs(slopes) - 1e-9 * curvatures).any())

    def leaf_step(self, node: int) -> float:
        """γ, before shrinkage."""
        assert self.tree is not None
        return float(self.tree.values[node, 0]) / self.rate

    def _targets(self) -> list[Floats]:
        return [self.residuals]


class ForestRound(Round):
    @cached_property
    def weights(self) -> Floats:
        draws = np.ones(len(self.train))
        if self.number:
            fill_bootstrap(self.fit.model.seed, self.earlier, draws)
        return draws

    @property
    def earlier_votes(self) -> int:
        """How many answers the average so far holds; with classes, one is the uninformed vote."""
        return self.earlier + bool(self.classes)

    def draw_shares(self) -> tuple[Floats, Floats]:
        """The share of cases that were drawn 0, 1, 2... times, and what a bootstrap gives on average."""
        cases = len(self.train)
        shares = np.bincount(self.weights.astype(np.int64), minlength=6) / cases
        draws = np.arange(len(shares))
        ways = np.cumprod(np.append(1.0, np.maximum(cases - draws[:-1], 0) / (draws[1:] * cases)))
        return shares, ways * (1 - 1 / cases) ** np.maximum(cases - draws, 0)


def round_of(fit: Fit, position: int, output: int = 0) -> Round:
    """The round at a place on the timeline. A shorter model holds at its last."""
    kind = {"adaboost": AdaBoostRound, "gradient_boosting": GradientRound}.get(fit.model.key, ForestRound)
    return kind(fit, min(position, len(fit)), output)


def majorities(shares: Floats) -> Ints:
    """The heaviest class in each row, with ties broken as the tree grower breaks them."""
    is_top = shares >= shares.max(axis=1, keepdims=True) - 1e-12
    return np.asarray(is_top[:, 1] if shares.shape[1] == 2 else is_top.argmax(axis=1), np.int64)
