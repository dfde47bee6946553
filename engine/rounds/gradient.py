"""A round of gradient boosting: the pseudo-residuals, the subsample, and each leaf's step."""

from functools import cached_property
from typing import cast

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.ensembles.fit import Fit
from engine.ensembles.gradient_boosting import GradientBoosting, sample_size
from engine.ensembles.gradient_rounds import fill_subsample
from engine.rounds.boosting import BoostingRound


def on_paper(sums: Floats | float, sizes: Floats | float) -> Floats:
    """0 where a sum is only the rounding error of terms of that size."""
    return np.where(np.abs(sums) > 1e-12 * sizes, sums, 0.0)


class GradientRound(BoostingRound):
    def __init__(self, fit: Fit, number: int, output: int = 0) -> None:
        super().__init__(fit, number, output)
        model = self._model = cast(GradientBoosting, fit.model)
        self.rate, self.subsample, self.loss = model.learning_rate, model.subsample, model.loss_on(fit.train)
        self.starts_at_zero, self.threshold = model.start == "zero", self._threshold_in(number)
        self.is_newton, self.l2 = model.splits == "newton", model.penalty
        self.min_leaf, self.fixed_threshold = model.min_leaf, model.huber_delta
        self.shift = float(on_paper(fit.members.record("shift", self.earlier, number).sum(), 0.1))

    @cached_property
    def case_weights(self) -> Floats:
        """w, in the unit that the engine's sums have."""
        return self._model.weights_on(self.train)

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.case_weights != 1).any())

    @cached_property
    def are_weights_rescaled(self) -> bool:
        return not np.isclose(self.case_weights.sum(), self.train.total_weight, rtol=1e-9, atol=0)

    @cached_property
    def weights(self) -> Floats:
        in_sample = np.ones(len(self.train))
        size = sample_size(self.subsample, len(in_sample))
        if self.number and size < len(in_sample):
            fill_subsample(self.fit.model.seed, self.earlier, size, in_sample)
        return in_sample * self.case_weights

    @cached_property
    def residuals(self) -> Floats:
        """The pseudo-residuals that the tree was fitted to."""
        residuals = self.loss.pseudo_residuals(self.train.outcome, self.before, self.threshold)[self.output]
        return on_paper(residuals, 0.0 if self.classes else 1e-3 * np.abs(self.before[0]))

    @cached_property
    def curvatures(self) -> Floats:
        return np.asarray(self.loss.curvatures(self.train.outcome, self.before, self.threshold)[self.output])

    @cached_property
    def node_residuals(self) -> Floats:
        """Σ w r over each node's sampled cases."""
        residuals = self.weights * self.residuals
        return on_paper(self.node_totals(residuals), self.node_totals(np.abs(residuals)))

    @cached_property
    def node_curvatures(self) -> Floats:
        return self.node_totals(self.weights * self.curvatures)

    @cached_property
    def node_ratios(self) -> tuple[Floats, Floats] | None:
        """Σ w a and Σ w b; see `Loss.ratio_terms`."""
        terms = self.loss.ratio_terms(self.train.outcome, self.before[self.output], self.threshold)
        weights = self.weights
        return terms and (self.node_totals(weights * terms[0]), self.node_totals(weights * terms[1]))

    @property
    def concern(self) -> tuple[Floats, ...]:
        sizes = np.abs(self.residuals) * self.weights
        if self.classes:
            return (sizes,)
        return sizes, np.abs(self.loss_places(self.train.outcome, self.before))

    def prepare(self) -> None:
        super().prepare()
        _ = self.is_step_shortened, self.starts_at_zero and self.best_start, self.number or self.class_weights
        _ = self.is_weighted and self.are_weights_rescaled, self.tree and self.node_weights
        _ = self.curvatures, self.tree and (self.node_residuals, self.node_curvatures)

    @cached_property
    def best_start(self) -> float:
        return float(self.loss.best_constant(self.train, self.threshold)[self.output])

    @cached_property
    def class_weights(self) -> Floats:
        return self.train.class_weights() if self.classes else np.empty(0)

    @cached_property
    def is_step_shortened(self) -> bool:
        """Whether some leaf takes less than its formula's step, which a loss may cap for safety."""
        return self.tree is not None and bool(self.shortened.any())

    @cached_property
    def shortened(self) -> Flags:
        """The leaves that do."""
        assert self.tree is not None
        taken = np.abs(self.tree.values[:, 0] - self.shift) / self.rate
        if self.node_ratios:
            over, under = (np.log(np.maximum(sums + self.l2, 1e-300)) for sums in self.node_ratios)
            return np.asarray((taken < (1 - 1e-6) * np.abs(over - under) - 1e-8) & self.tree.is_leaf)
        weights = self.node_curvatures + self.l2
        is_short = taken * weights < (1 - 1e-6) * np.abs(self.node_residuals) - 1e-12 * weights
        return np.asarray(is_short & self.tree.is_leaf & self.loss.takes_newton_step)

    def leaf_step(self, node: int) -> float:
        """γ, before shrinkage."""
        is_nil = (self.loss.takes_newton_step or self.node_ratios) and not self.node_residuals[node]
        return 0.0 if is_nil else (self.leaf_value(node, self.output) - self.shift) / self.rate

    def step_terms(self, node: int) -> dict[str, float]:
        """See `Loss.step_terms`."""
        cases = np.flatnonzero((self.leaves == node) & (self.weights > 0))
        residuals = self.train.outcome[cases] - self.before[self.output, cases]
        return self.loss.step_terms(residuals, self.weights[cases], self.threshold)

    def influence(self, case: int, scores: Floats) -> Floats:
        """Its pseudo-residual."""
        count, is_clipped = len(self.fit), self.loss.has_threshold
        outcome = np.full(count, self.train.outcome[case])
        residuals = self.loss.pseudo_residuals(
            outcome, scores[:, :-1], np.inf if is_clipped else self.threshold
        )
        limits = self.fit.members.record("loss_parameter", 0, count) if is_clipped else np.inf
        return np.asarray(np.clip(residuals[self.output], -limits, limits))

    def loss_places(self, outcome: Floats, scores: Floats) -> Floats:
        if not self.classes:
            return self.loss.residual_of(outcome, scores[0])
        if self.classes == 2:
            return np.asarray((2 * outcome - 1) * scores[0])
        # The true class's log-odds, at which the softmax loss is the logistic one.
        is_true = np.arange(self.classes)[:, None] == outcome
        rivals = np.logaddexp.reduce(np.where(is_true, -np.inf, scores))
        return np.asarray((scores * is_true).sum(axis=0) - rivals)

    def mean_loss(self, scores: Floats, count: int) -> float:
        return float(self.train.mean(self.loss.values(self.train.outcome, scores, self._threshold_in(count))))

    def _threshold_in(self, number: int) -> float:
        member = max(number - 1, 0)
        chosen = self.fit.members.record("loss_parameter", member, member + 1)
        return self._model.parameter_on(self.train) or float(chosen.sum())

    def _targets(self) -> list[Floats]:
        return [self.residuals]
