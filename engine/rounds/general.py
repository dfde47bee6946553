"""What one round of any model saw, and what it did, on the training cases."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.ensembles.fit import Fit
from engine.rounds.tree import Tree

MOST_LISTED = 50


class Round:
    """Round 0 is the start: it has no tree, and shows what round 1 will see."""

    is_by_class: ClassVar[bool] = True  # whether the tree is shown for one score at a time, not as a vote
    rate = 1.0
    shift = 0.0  # what every leaf adds besides its own step

    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        self.fit, self.number, self.train = fit, number, fit.train
        self.classes = len(fit.classes)
        self.output = min(max(output, 0), len(fit.members.start) - 1) if self.is_by_class else 0
        self.earlier = max(number - 1, 0)  # how many members came before
        self.tree = Tree(fit.members, self.earlier, self.output) if number else None

    @cached_property
    def before(self) -> Floats:
        """The training cases' scores."""
        return self.fit.run.scores("train", self.earlier)

    @cached_property
    def after(self) -> Floats:
        return self.fit.run.scores("train", self.number)

    @cached_property
    def weights(self) -> Floats:
        """How much each case counted when the tree was fitted."""
        return np.ones(len(self.train))

    @property
    def concern(self) -> tuple[Floats, ...]:
        """How much the round cared about each case; later arrays break ties."""
        return (np.abs(self.after - self.before)[self.output],) if self.is_by_class else (self.weights,)

    @cached_property
    def leaves(self) -> Ints:
        return self.tree.leaves_of(self.train.columns) if self.tree else np.zeros(len(self.train), np.int64)

    @cached_property
    def top_cases(self) -> Ints:
        first = self.concern[0]
        least = np.partition(first, -min(MOST_LISTED, len(first)))[-min(MOST_LISTED, len(first))]
        cases = np.flatnonzero(first >= least)
        # Single precision, so that rounding does not shuffle cases that are tied on paper.
        keys = [(-key[cases] / (key.max() or 1)).astype(np.float32) for key in self.concern[::-1]]
        return cases[np.lexsort(keys)[:MOST_LISTED]]

    def prepare(self) -> None:
        """Work out now all that takes a pass over the cases, so that a window's own thread never has to."""
        _ = self.before, self.after, self.top_cases, self.tree and self.node_cases

    def find_case(self, row_number: int) -> int | None:
        found = np.flatnonzero(self.train.row_numbers == row_number)
        return int(found[0]) if len(found) else None

    def output_for(self, case: int) -> int:
        """Which of several classes' scores to follow for a case."""
        return int(self.train.outcome[case]) if self.classes > 2 and not self.is_by_class else self.output

    def predictions(self, cases: Ints) -> tuple[Floats, Floats]:
        """Before and after the round, as (outputs, cases)."""
        predict = self.fit.members.link.predictions
        before = predict(self.before[:, cases], self.earlier)
        after = predict(self.after[:, cases], self.number)
        return self.as_shown(before, self.earlier), self.as_shown(after, self.number)

    def as_shown(self, predictions: Floats, counts: Floats | int) -> Floats:
        """What the working shows for the model's (outputs, ...) predictions at these member counts."""
        return predictions

    def added(self, case: int) -> float:
        """What the case's leaf adds to the score that `output_for` names."""
        return self.leaf_value(self.leaves[case], self.output_for(case)) if self.tree else 0.0

    def leaf_value(self, node: int, output: int) -> float:
        assert self.tree is not None
        return float(self.tree.values[node, output % self.tree.values.shape[1]])

    def running_scores(self, added: Floats) -> Floats:
        """A case's scores after each member, from the start and each member's answer: (outputs, rounds + 1)."""
        return np.ascontiguousarray(added.cumsum(axis=1))

    def influence(self, case: int, scores: Floats) -> Floats:
        """A case's part in every round, from its (outputs, rounds + 1) scores. Here, what each tree adds."""
        return np.asarray(np.diff(scores[self.output_for(case)]))

    def support(self, scores: Floats, count: int) -> Floats:
        """How strongly `count` members favour each class; with two, the second's lead from −1 to 1."""
        probabilities = self.fit.members.link.predictions(scores, count)
        return 2 * probabilities - 1 if self.classes == 2 else probabilities

    def mean_loss(self, scores: Floats, count: int) -> float:
        """The training loss as round `count` measures it. Only a booster has one."""
        return np.nan

    def step_losses(self) -> list[float]:
        """The mean loss before the round, after it, and after the same step taken the other way."""
        reverse = 2 * self.before - self.after
        return [self.mean_loss(scores, self.number) for scores in (self.before, self.after, reverse)]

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
