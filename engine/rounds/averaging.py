"""One tree of an average: its bootstrap sample, and the spread of the trees' answers for a case."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.ensembles.random_forest import fill_bootstrap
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

    def spread(self, trace: Trace) -> Spread:
        """The bins suit the whole forest, so they hold still along the timeline."""
        answers = trace.answers
        low, high = (0, 1) if self.classes or not len(answers) else (answers.min(), answers.max())
        margin = 0 if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.5
        edges = np.linspace(low - margin, high + margin, 21)
        answers, unseen = np.clip(answers[: self.number], low, high), trace.out_of_bag[: self.number]
        in_bag, out_of_bag = (1.0 * np.histogram(answers[trees], edges)[0] for trees in (~unseen, unseen))
        mean = float(answers[unseen].mean()) if unseen.any() else np.nan
        return Spread(edges, in_bag, out_of_bag, float(answers.std()) if len(answers) else 0.0, mean)
