"""One row of a tuning map: a single fit, scored after every member, and how its cells stand against the best."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.tuning_values import log_steps
from engine.evidence.judging.standings import Entry, Ranking
from engine.evidence.refitting.studies import Piece, kept_rows
from engine.lab import keep_run, run_of
from engine.metrics import Metric

# How many cells, evenly spread from the best to the worst, every other cell is held against.
_CHALLENGERS = 15


class SweepRow(Piece):
    """A run that stops early holds at its last member, as it does on the timeline."""

    def __init__(self, split: Split, model: Ensemble, metric: Metric) -> None:
        super().__init__(partial(self._fit, split, metric))
        # The member counts of the map's columns, about evenly spaced on a log scale.
        self.model, self.counts = model, log_steps((1, 1.5, 2, 3, 4, 5, 7), model.member_count)
        self.curve: Floats = np.empty(0)  # entry k: the validation score of k + 1 members
        self.predictions: list[Floats] = []  # for each column so far, on the kept validation cases
        self.stopped_at: int | None = None

    @property
    def footprint(self) -> int:
        return self.curve.nbytes + sum(column.nbytes for column in self.predictions)

    def _fit(self, split: Split, metric: Metric) -> Iterator[None]:
        model, reach, rows = self.model, self.model.member_count, kept_rows(split.validation)
        run = run_of(split, model)
        self.predictions, has_more = [], True
        while has_more:
            has_more = run.advance(reach, metric)
            known = run.scored(metric) if has_more else reach
            for count in self.counts[len(self.predictions) :]:
                if count <= known:
                    self.predictions.append(Fit(model, run, count).predictions_on("validation")[:, rows])
                    yield
            if has_more and known:
                self.curve = run.curves(known, metric)["validation"]
            yield
        curve = run.curves(reach, metric)["validation"]
        keep_run(split, model, run)
        self.stopped_at = len(curve) if len(curve) < reach else None
        self.curve = np.pad(curve, (0, reach - len(curve)), "edge")


def cell_scores(rows: Sequence[SweepRow]) -> Floats:
    """(rows, columns) validation scores; NaN where a fit has not got that far."""
    counts = np.array(rows[0].counts)
    curves = [row.curve for row in rows]  # read once, since an export's thread may be lengthening them
    return np.array([np.append(curve, np.nan)[np.minimum(counts - 1, len(curve))] for curve in curves])


def best_cell(scores: Floats) -> tuple[int, int]:
    """Of equal scores, the one with the fewest members."""
    column, row = divmod(int(np.nanargmin(scores.T)), len(scores))
    return row, column


class Ties(Piece):
    """Which cells could well be the truly best one. Its rows must be done before it starts.

    The best cell alone rules out too few. It is often a bold one that has been lucky, and so is not clearly ahead
    of even the worst cells, which a modest cell beats with ease.
    """

    footprint = 4_000

    def __init__(self, rows: Sequence[SweepRow], split: Split, metric: Metric) -> None:
        self.tied: Flags | None = None  # stays None if the cases are too few to judge
        super().__init__(partial(self._judge, rows, split.validation, metric))

    def _judge(self, rows: Sequence[SweepRow], validation: Dataset, metric: Metric) -> Iterator[None]:
        scores, cases = cell_scores(rows), validation.take(kept_rows(validation))
        ranked = sorted(np.ndindex(scores.shape), key=lambda cell: (scores[cell], cell[::-1]))
        entries = [
            Entry("", "", "", rows[row].predictions[at], picked_among=scores.size) for row, at in ranked
        ]
        tied = np.ones(scores.shape, np.bool_)
        for place in range(0, len(ranked), math.ceil(len(ranked) / _CHALLENGERS)):
            ranking = Ranking([entries[place]], cases, metric)
            if not ranking.has_enough_cases:
                return
            for cell, entry in zip(ranked[place + 1 :], entries[place + 1 :], strict=True):
                if tied[cell]:
                    tied[cell] = ranking.stand(entry).low <= 0
                    yield
        self.tied = tied
