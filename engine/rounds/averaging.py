"""One tree of an average: its bootstrap sample, and the spread of the trees' answers for a case."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.ensembles.link import SHARE
from engine.ensembles.random_forest import bootstrap_counts, chances_of
from engine.rounds.case import Trace
from engine.rounds.general import Round


@dataclass(frozen=True, eq=False)
class Spread:
    """A histogram of the answers of a forest's first trees."""

    edges: Floats
    in_bag: Floats
    out_of_bag: Floats
    deviation: float
    out_of_bag_mean: float  # NaN if every tree drew the case


class AveragingRound(Round):
    is_by_class = False

    @cached_property
    def draws(self) -> Floats:
        seed = self.fit.model.seed
        return bootstrap_counts(self.train, seed, self.earlier) if self.number else np.ones(len(self.train))

    @cached_property
    def weights(self) -> Floats:
        return self.draws * chances_of(self.train).weights if self.train.is_weighted else self.draws

    @cached_property
    def node_draws(self) -> Floats:
        return self.node_totals(self.draws)

    @property
    def concern(self) -> tuple[Floats, ...]:
        return (self.draws,)

    @property
    def has_extra_vote(self) -> bool:
        return self.fit.members.link.kind == SHARE

    def prepare(self) -> None:
        super().prepare()
        _ = self.tree and self.node_draws

    def as_shown(self, predictions: Floats, counts: Floats | int) -> Floats:
        """The plain average of the trees. With no tree yet, the extra vote is all that there is."""
        if not self.has_extra_vote:
            return predictions
        extra_vote = self.fit.members.start.reshape(-1, *[1] * (predictions.ndim - 1))
        average = (predictions * (counts + 1) - extra_vote) / np.maximum(counts, 1)
        return np.where(np.equal(counts, 0), predictions, average.round(12))

    def with_extra_vote(self, case: int) -> float:
        """The model's own prediction after this tree."""
        predictions = self.fit.members.link.predictions(self.after[:, [case]], self.number)
        return float(predictions[self.output_for(case), 0])

    def draw_shares(self) -> tuple[Floats, Floats]:
        """The share of cases that were drawn 0, 1, 2... times, and what a bootstrap gives on average."""
        cases = len(self.train)
        shares = np.bincount(self.draws.astype(np.int64), minlength=6) / cases
        reach, expected = chances_of(self.train).reach, np.empty(len(shares))
        chances, ways = np.diff(reach, prepend=0) if len(reach) else np.array([1 / cases]), 1.0
        for draws in range(len(shares)):  # each case's count is binomial
            expected[draws] = ways * np.mean(chances**draws * (1 - chances) ** max(cases - draws, 0))
            ways *= max(cases - draws, 0) / (draws + 1)
        return shares, expected

    def spread(self, trace: Trace, count: int) -> Spread:
        """Of the first trees. The bins suit the whole forest, so they hold still along the timeline."""
        answers = trace.answers
        low, high = (0, 1) if self.classes or not len(answers) else (answers.min(), answers.max())
        margin = 0 if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.5
        edges = np.linspace(low - margin, high + margin, 21)
        answers, unseen = np.clip(answers[:count], low, high), trace.out_of_bag[:count]
        in_bag, out_of_bag = (1.0 * np.histogram(answers[trees], edges)[0] for trees in (~unseen, unseen))
        mean = float(answers[unseen].mean()) if unseen.any() else np.nan
        return Spread(edges, in_bag, out_of_bag, float(answers.std()) if len(answers) else 0.0, mean)
