"""Scoring a model on held-out parts of its own training rows. The validation and test rows are never read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import cached
from engine.data.editing import as_table
from engine.data.folds import folds_within, kept_together
from engine.data.ranges import spread_rows
from engine.data.source import Source, Split
from engine.ensembles.ensemble import Ensemble
from engine.evidence.refitting.studies import Piece, work_through
from engine.experiment import Experiment
from engine.lab import keep_run, run_of
from engine.metrics import METRICS, Metric

FOLDS = 5
# Folds are used until this many rows have been held out, so a large table needs only one.
ENOUGH_HELD_OUT = 4_000
_MOST_FOLD_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Folds:
    splits: tuple[Split, ...]  # empty if the rows are too few
    respecting: str  # words for how groups or time are respected

    @property
    def description(self) -> str:
        if len(self.splits) == 1:
            return f"{len(self.splits[0].validation):,} held-out training rows{self.respecting}"
        return f"{len(self.splits)} folds of the training rows{self.respecting}"

    def first(self, held_out: int) -> "Folds":
        """As few as hold out this many rows between them."""
        count = np.searchsorted(np.cumsum([len(split.validation) for split in self.splits]), held_out) + 1
        return Folds(self.splits[:count], self.respecting)


@cached
def folds_of(split: Split, source: Source, seed: int) -> Folds:
    folds, respecting = folds_within(split.train, seed, FOLDS), ""
    if split.train.times is not None:
        respecting = ", in time order"
    elif split.train.groups is not None and (table := as_table(source)):
        respecting = kept_together(table.split_column if table.rule.is_random else table.subject)
    count = np.searchsorted(np.cumsum([len(fold.held_out) for fold in folds]), ENOUGH_HELD_OUT) + 1
    splits = []
    for fold in folds[:count]:
        train, held_out = (
            rows[spread_rows(len(rows), _MOST_FOLD_ROWS)] for rows in (fold.train, fold.held_out)
        )
        splits.append(Split(split.train.take(train), split.train.take(held_out), split.train.take(slice(0))))
    return Folds(tuple(splits), respecting)


def smooth_metric(experiment: Experiment) -> Metric:
    """The error rate moves in steps, so its lowest point is mostly luck. This is the measure of the chosen loss."""
    return METRICS[experiment.chosen_loss.metric].following(experiment)


class FoldCurve(Piece):
    """A model's score on one fold after each member. A run that ends early holds at its last."""

    def __init__(self, fold: Split, model: Ensemble, metric: Metric, gives_up: bool = False) -> None:
        super().__init__(partial(self._fit, fold, model, metric, gives_up))
        self.weight, self.curve, self.share = fold.validation.total_weight, np.empty(0), 0.0

    def _fit(self, fold: Split, model: Ensemble, metric: Metric, gives_up: bool) -> Iterator[None]:
        run, count = run_of(fold, model), model.member_count
        run.scored_parts = ("validation",)
        keep_run(fold, model, run)  # so that a drag along Iterations continues it
        reached = 0
        while reached < count:
            wanted = min(count, reached + 25 + reached // 4) if gives_up else count
            while run.advance(wanted, metric):
                self.share = run.scored(metric) / count
                yield
            curve, reached = run.curves(wanted, metric)["validation"], wanted
            if gives_up and reached > 1.5 * curve.argmin() + 20:
                break
        keep_run(fold, model, run)
        self.curve, self.share = np.pad(curve, (0, count - len(curve)), "edge"), 1.0


def fit_curves(groups: Iterable[list[FoldCurve]]) -> Iterator[float]:
    """Yields the share done, until they are whole."""
    pieces = [piece for group in groups for piece in group]
    for _ in work_through(pieces):
        if not all(piece.is_done for piece in pieces):
            yield float(np.mean([piece.share for piece in pieces]))


def mean_curve(pieces: list[FoldCurve]) -> Floats:
    weights = [piece.weight for piece in pieces]
    return np.asarray(np.average([piece.curve for piece in pieces], axis=0, weights=weights))
