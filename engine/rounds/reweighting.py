"""A round of boosting by reweighting: the cases' weights, the learner's mistakes, its ε, and where α comes from."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, cast

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.ensembles.adaboost import AdaBoost, fill_weights
from engine.ensembles.fit import Fit
from engine.ensembles.loss import LOSSES
from engine.rounds.boosting import BoostingRound
from engine.rounds.general import Round


class WeightedRound(Round, ABC):
    """What AdaBoost's rounds share, on classes and on numbers."""

    is_by_class = False

    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        super().__init__(fit, number, output)
        self.rate = cast(AdaBoost, fit.model).learning_rate
        self.epsilon, self.alpha = self._recorded("epsilon"), self._recorded("alpha")

    @cached_property
    def weights(self) -> Floats:
        return self._weights_after(self.earlier)

    @cached_property
    def weights_after(self) -> Floats:
        return self._weights_after(self.number)

    @abstractmethod
    def _weights_after(self, count: int) -> Floats: ...

    def _recorded(self, name: str) -> float:
        """0 at the start."""
        return float(self.fit.members.record(name, self.earlier, self.number).sum())


class ReweightingRound(WeightedRound, BoostingRound):
    loss = LOSSES["exponential"]

    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        super().__init__(fit, number, output)
        self.is_random = cast(AdaBoost, fit.model).learner == "random_stump"
        # The order in which the trees grew, which settles ties whichever class is called positive.
        self.class_order: Ints = np.arange(self.classes)[:: -1 if fit.schema.is_reversed else 1]

    @cached_property
    def leaf_classes(self) -> Ints:
        """The class that each leaf gives, before any flipping."""
        assert self.tree is not None
        if self.alpha:
            votes = self.tree.values * np.sign(self.alpha)
            return np.asarray(votes[:, 0] > 0 if self.classes == 2 else votes.argmax(axis=1), np.int64)
        # A learner with α = 0 is stored as zeros, so its classes have to come from the weights.
        if self.is_random and len(self.tree) == 3:
            right = (self.node_means * self.node_weights[:, None])[1:, self.class_order]
            misfit = np.abs(1 - right[0, :, None] - right[1] - self.epsilon) + np.eye(self.classes)
            return np.take(self.class_order, [0, *divmod(int(misfit.argmin()), self.classes)])
        return self.majorities(self.node_means)

    def majorities(self, weights: Floats) -> Ints:
        """The heaviest class in each row, with ties broken as the tree grower breaks them."""
        is_top = (weights >= weights.max(axis=1, keepdims=True) - 1e-12)[:, self.class_order]
        return np.asarray(self.class_order[1 * is_top[:, 1] if self.classes == 2 else is_top.argmax(axis=1)])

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

    @property
    def growth(self) -> float:
        """The factor by which a mistake's weight grows against the others'."""
        return float(np.exp(2 * self.rate * self.alpha))

    def prepare(self) -> None:
        super().prepare()
        _ = self.mistakes, self.error_after

    def vote(self, case: int) -> int:
        """h: ±1 with two classes; with more, 1 if the learner names the case's own class."""
        label = int(self.leaf_classes[self.leaves[case]])
        return 2 * label - 1 if self.classes == 2 else int(label == self.output_for(case))

    def influence(self, case: int, scores: Floats) -> Floats:
        """Its weight. The weights' normaliser is the product of the rounds' losses, so no other case is needed."""
        epsilon, alpha = self.fit.record("epsilon"), self.fit.record("alpha")
        losses = np.log(round_loss(epsilon, self.rate * alpha, self.classes))
        margins = self.loss_places(np.full(len(self.fit), self.train.outcome[case]), scores[:, :-1])
        weights = self.train.case_weights
        return np.asarray(np.exp(-margins - (losses.cumsum() - losses)) * weights[case] / weights.sum())

    def support(self, scores: Floats, count: int) -> Floats:
        """As a share of the total learner weight (Schapire and others 1998)."""
        total = self.rate * float(np.abs(self.fit.members.record("alpha", 0, count)).sum())
        return scores / (total or 1)

    def loss_places(self, outcome: Floats, scores: Floats) -> Floats:
        """y F; with several classes, twice the true class's lead over the mean score. The loss is e^(−this)."""
        if len(scores) == 1:
            return np.asarray((2 * outcome - 1) * scores[0])
        true_scores = scores[outcome.astype(np.int64), np.arange(len(outcome))]
        return np.asarray(2 * (true_scores - scores.mean(axis=0)))

    def mean_loss(self, scores: Floats, count: int) -> float:
        return float(self.train.mean(np.exp(np.minimum(-self.loss_places(self.train.outcome, scores), 700))))

    def _weights_after(self, count: int) -> Floats:
        scores, weights = self.after if count == self.number else self.before, np.empty(len(self.train))
        fill_weights(self.train.outcome, self.train.case_weights, as_floats(scores), weights)
        return weights


def round_loss_parts(error: Any, step: Any, classes: int) -> tuple[Floats, Floats]:
    """The weight of a learner's right and wrong cases after a step: (1 − ε) e^(−α) and ε e^α for two classes."""
    return (1 - error) * np.exp(-2 * step * (classes - 1) / classes), error * np.exp(2 * step / classes)


def round_loss(error: Any, step: Any, classes: int) -> Floats:
    """The factor by which a step multiplies the exponential loss. α is the step that makes it least."""
    right, wrong = round_loss_parts(error, step, classes)
    return right + wrong
