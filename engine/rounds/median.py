"""A round of AdaBoost.R2: each case's relative loss and weight, and the weighted median of the trees for a case."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import CACHE
from engine.ensembles.adaboost_r2 import add_exponents, fill_loss_weights, growth_rates
from engine.ensembles.checkpoints import Checkpoints
from engine.ensembles.median import running_medians, votes_of
from engine.rounds.case import answers_to, trace_of
from engine.rounds.reweighting import WeightedRound


@dataclass(frozen=True, eq=False)
class Lineup:
    """Some first trees, in the order of their answers for one case."""

    rounds: Ints  # each tree's number
    answers: Floats
    alphas: Floats
    shares: Floats  # of the total α, up to and with each tree
    middle: int  # the place of the first tree at which that reaches ½


class MedianRound(WeightedRound):
    @cached_property
    def largest_error(self) -> float:
        """D."""
        return self._recorded("largest_error")

    @cached_property
    def answers(self) -> Floats:
        """The tree's, for each case."""
        return self.tree.values[self.leaves, 0] if self.tree else np.full(len(self.train), np.nan)

    @cached_property
    def losses(self) -> Floats:
        """L, from 0 to 1."""
        return np.asarray(np.abs(self.train.outcome - self.answers) / (self.largest_error or np.inf))

    @cached_property
    def worst_case(self) -> int:
        """The one whose error is D."""
        return int(self.losses.argmax())

    @cached_property
    def normaliser(self) -> float:
        """What the grown weights add up to, before they are scaled."""
        return float(self.weights @ self._growth_at(self.losses)) if self.number else 1.0

    def weight_factors(self, losses: Floats) -> Floats:
        """The new weight over the old, at these losses."""
        return self._growth_at(losses) / self.normaliser

    def prepare(self) -> None:
        """Not the scores: for a median those are slow, and only the followed case's are shown."""
        _ = self.top_cases, self.weights_after, self.worst_case, self.normaliser
        _ = self.tree and (self.node_cases, self.node_means)

    def median_after(self, count: int, case: int) -> float:
        return float(trace_of(self, case).predictions[count])

    def lineup(self, count: int, case: int) -> Lineup:
        answers, members = trace_of(self, case).answers[:count], self.fit.members
        order = np.argsort(answers, kind="stable")
        votes = votes_of(members, count)[order].cumsum()
        middle, alphas = int((2 * votes >= votes[-1]).argmax()), members.record("alpha", 0, count)
        return Lineup(order + 1, answers[order], alphas[order], votes / votes[-1], middle)

    def running_scores(self, added: Floats) -> Floats:
        votes = votes_of(self.fit.members, len(self.fit))
        return np.append(added[0, 0], running_medians(added[0, 1:], votes))[None]

    def influence(self, case: int, scores: Floats) -> Floats:
        """Its weight. Each round noted its normaliser, so no other case is needed."""
        members, count = self.fit.members, len(self.fit)
        errors = np.abs(self.train.outcome[case] - answers_to(self.fit, self.train.columns[:, case])[:, 0])
        exponents = np.append(0, (growth_rates(members, self.rate, 0, count) * errors).cumsum())[:count]
        growths = np.exp(exponents - members.record("log_normaliser", 0, count))
        return np.asarray(self.train.case_weights[case] * growths)

    def _growth_at(self, losses: Floats) -> Floats:
        return np.asarray(np.exp(2 * self.rate * max(self.alpha, 0) * losses))

    def _weights_after(self, count: int) -> Floats:
        run, cases = self.fit.run, len(self.train)
        checkpoints = CACHE.get(run, add_exponents, lambda: Checkpoints(np.zeros(cases)))
        exponents = checkpoints.at(count, partial(add_exponents, self.fit.members, self.rate, self.train))
        CACHE.put(run, add_exponents, checkpoints)
        weights = np.empty(cases)
        fill_loss_weights(self.train.case_weights, exponents, weights)
        return weights
