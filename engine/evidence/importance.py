"""Permutation importance: how much worse a model scores once one feature's values are shuffled between cases.

It is measured on all validation rows. Importance by impurity would favour features with many values, even noise.
"""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.data.draws import shuffled
from engine.ensembles.fit import Fit
from engine.ensembles.run import Run
from engine.metrics import Metric
from engine.reports.predictions import predict_in_steps

SHUFFLES = 5
_KEPT_PER_RUN = 8

_measured: WeakKeyDictionary[Run, dict[tuple[int, str, int], Floats]] = WeakKeyDictionary()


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
        return Importance(
            self._cases.schema.feature_names, list(self._fits), np.array([*self._rises.values()])
        )

    def steps(self) -> Iterator[object]:
        """Yields every few milliseconds. Every feature is shuffled once before any is shuffled again."""
        if not any(np.isnan(own).any() for own in self._rises.values()):
            return
        coded = next(iter(self._fits.values())).members.levels.apply(self._cases.columns).copy()
        before = {key: self._score(fit.predictions_on("validation")) for key, fit in self._fits.items()}
        for shuffle in range(SHUFFLES):
            order = shuffled((self._seed, shuffle), len(self._cases))
            for feature, key in product(range(len(coded)), self._fits):
                if np.isnan(self._rises[key][feature, shuffle]):
                    values = coded[feature].copy()
                    coded[feature] = values[order]
                    after = yield from self._score_in_steps(self._fits[key], coded)
                    self._rises[key][feature, shuffle], coded[feature] = after - before[key], values

    def _score_in_steps(self, fit: Fit, coded: Floats) -> Generator[float, None, float]:
        return self._score((yield from predict_in_steps(fit, coded)))

    def _score(self, predictions: Floats) -> float:
        return self._metric.score(predictions, self._cases.outcome)

    def _record_of(self, fit: Fit) -> Floats:
        known, key = _measured.setdefault(fit.run, {}), (len(fit), self._metric.name, self._seed)
        if key not in known:
            if len(known) >= _KEPT_PER_RUN:
                del known[next(iter(known))]
            known[key] = np.where(_is_split_on(fit)[:, None], np.nan, np.zeros(SHUFFLES))
        return known[key]


def _is_split_on(fit: Fit) -> Flags:
    """A feature that no tree asks about needs no shuffling."""
    is_used, each = np.zeros(len(fit.schema.features), bool), fit.members.trees_per_member
    for batch, start, end in fit.members.between(0, len(fit)):
        features = batch.trees.nodes["feature"][
            batch.trees.roots[start * each] : batch.trees.roots[end * each]
        ]
        is_used[features[features >= 0]] = True
    return is_used
