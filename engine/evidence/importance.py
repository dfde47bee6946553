"""Permutation importance: how much worse a model scores once one feature's values are shuffled between cases.

It is measured on all validation rows. Importance by impurity would favour features with many values, even noise.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.common.progress import reported
from engine.data.draws import shuffled
from engine.ensembles.fit import Fit
from engine.ensembles.scoring import predict_in_steps
from engine.evidence.refitting.studies import Piece, work_through
from engine.kernels.parallel import THREADS
from engine.metrics import Metric

SHUFFLES = 5
_MOST_COPIED = 2_000_000  # values


@dataclass(frozen=True, eq=False)
class Importance:
    features: list[str]
    models: list[str]
    rises: Floats  # (models, features, shuffles): how far the score rose. NaN until it is measured

    @property
    def progress(self) -> float:
        return float(np.mean(~np.isnan(self.rises)))

    @cached_property
    def mean(self) -> Floats:
        """(models, features), over the shuffles so far; NaN before the first."""
        counts = np.sum(~np.isnan(self.rises), axis=2)
        return np.asarray(np.nansum(self.rises, axis=2) / np.where(counts, counts, np.nan))

    @cached_property
    def spread(self) -> tuple[Floats, Floats]:
        """The least and the greatest rise, each (models, features)."""
        return np.fmin.reduce(self.rises, axis=2), np.fmax.reduce(self.rises, axis=2)

    @cached_property
    def ranking(self) -> list[int]:
        """The features, the most important to the models together first."""
        return [*map(int, np.argsort(-np.nansum(self.mean, axis=0), kind="stable"))]


class Shuffling:
    """The importance of each feature to fits that share their data. All of them meet the same shuffles.

    What has been measured is kept with each run, so a new Shuffling goes on where an abandoned one stopped.
    """

    def __init__(self, fits: Mapping[str, Fit], metric: Metric, seed: int = 0) -> None:
        self._fits, self._metric, self._seed = fits, metric, seed
        self._cases = next(iter(fits.values())).run.datasets["validation"]
        self._rises = {key: self._record_of(fit) for key, fit in fits.items()}

    def so_far(self) -> Importance:
        names = self._cases.schema.feature_names
        return Importance(names, list(self._fits), np.array([*self._rises.values()]))

    def steps(self) -> Iterator[None]:
        """Yields several times a second. Every feature is shuffled once before any is shuffled again."""
        rises = np.array([*self._rises.values()])
        if not (wanted := np.argwhere(np.isnan(rises.T)).tolist()):
            return
        columns = self._cases.columns
        before = {key: self._score(fit.predictions_on("validation")) for key, fit in self._fits.items()}
        orders = [shuffled((self._seed, shuffle), len(self._cases)) for shuffle in range(SHUFFLES)]
        queue, keys = iter(wanted), list(self._fits)

        def measure() -> Iterator[None]:
            mixed = columns.copy()
            for shuffle, feature, model in queue:
                key, mixed[feature] = keys[model], columns[feature, orders[shuffle]]
                steps = predict_in_steps(self._fits[key].members, len(self._fits[key]), mixed)
                after = self._score((yield from reported(steps, lambda _: None)))
                self._rises[key][feature, shuffle], mixed[feature] = after - before[key], columns[feature]

        # Each core needs a copy of the columns. Many rows are shared out among the cores anyway.
        yield from work_through(Piece(measure) for _ in range(1 if columns.size > _MOST_COPIED else THREADS))

    def _score(self, predictions: Floats) -> float:
        return self._metric.score(predictions, self._cases)

    def _record_of(self, fit: Fit) -> Floats:
        return CACHE.get(fit.run, (Shuffling, len(fit), self._metric, self._seed), lambda: _blank_rises(fit))


def _blank_rises(fit: Fit) -> Floats:
    """A feature that no tree asks about needs no shuffling, so its rises are known to be 0."""
    rises = np.zeros((len(fit.schema.features), SHUFFLES))
    for nodes in fit.members.nodes(len(fit)):
        rises[nodes["feature"][nodes["feature"] >= 0]] = np.nan
    return rises
