"""What a study keeps of a fit that it lets go."""

from dataclasses import replace

from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.metrics import Metric, metrics_for


class KeptScores:
    """With two classes it keeps the predictions themselves, so that other costs need no refit."""

    def __init__(self, predictions: Floats, cases: Dataset, metric: Metric) -> None:
        self._scores = {each: each.score(predictions, cases) for each in {metric, *metrics_for(cases.task)}}
        self._kept, self.footprint = None, 1_000
        if len(cases.schema.classes) == 2:
            outcomes = cases.recast(
                replace(cases.schema, features=()), cases.columns[:0].copy(), cases.observed
            )
            self._kept, self.footprint = (predictions, outcomes), 1_000 + 3 * predictions.nbytes

    def has(self, metric: Metric) -> bool:
        return metric in self._scores or self._kept is not None

    def by(self, metric: Metric) -> float:
        if metric not in self._scores and self._kept:
            self._scores[metric] = metric.score(*self._kept)
        return self._scores[metric]
