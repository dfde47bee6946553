"""Tuning every model with a like effort, on held-out parts of the training rows.

Each model gets the same folds and at most TRIALS fits. From its present settings it takes one field at a time, and
steps through that field's values for as long as the score improves. Boosters are tried at a quick learning rate,
each at its best round, and then get the slowest rate that reaches that point within the rounds allowed.
"""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.training_scores import FoldCurve, folds_of, mean_curve, smooth_metric
from engine.evidence.refitting.studies import finished, work_through
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

TRIALS = 5
_QUICK_RATE, _QUICK_ROUNDS, _QUICK_TREES = 0.2, 200, 30
_ENOUGH_HELD_OUT = 1_000
_ROUNDS, _SLOWEST_RATE = 400, 0.02  # of a tuned booster


@dataclass(frozen=True, eq=False)
class Trial:
    model: Ensemble
    values: Mapping[str, Any]  # the fields that are searched
    score: float  # on the held-out training rows; a booster's at its best round
    members: int


@dataclass(frozen=True, eq=False)
class Search:
    trials: Mapping[str, tuple[Trial, ...]]  # by model, in the order tried
    metric: Metric
    scored_on: str  # such as "5 folds of the training rows"
    progress: float
    changes: Mapping[str, Any]  # to the experiment's settings, for the best trials so far


def tune(experiment: Experiment, lab: Lab | None = None) -> Experiment:
    return experiment.changed(**finished(search_settings(lab or Lab(), experiment)).changes)


def search_settings(lab: Lab, experiment: Experiment) -> Iterator[Search]:
    """Yields as trials come in. The last search is whole."""
    split, metric = lab.split(experiment), smooth_metric(experiment)
    folds = folds_of(split, experiment.source, experiment.seed).first(_ENOUGH_HELD_OUT)
    if not folds.splits:
        raise InputError(f"{len(split.train):,} training cases are too few to tune on.")
    climbs = {
        key: _climb(_quick(model, split.train), split.train) for key, model in experiment.models.items()
    }
    trials: dict[str, tuple[Trial, ...]] = dict.fromkeys(climbs, ())
    wanted = {key: next(climb) for key, climb in climbs.items()}
    for turn in range(TRIALS):
        curves = {
            key: [FoldCurve(fold, model, metric, gives_up=model.is_boosted) for fold in folds.splits]
            for key, model in wanted.items()
        }
        pieces = [piece for group in curves.values() for piece in group]
        for _ in work_through(pieces):
            if not all(piece.is_done for piece in pieces):
                share = (turn + float(np.mean([piece.share for piece in pieces]))) / TRIALS
                yield Search(dict(trials), metric, folds.description, share, _changes(trials))
        for key, group in curves.items():
            model, curve = wanted.pop(key), mean_curve(group)
            members = int(curve.argmin()) + 1 if model.is_boosted else len(curve)
            values = {field: getattr(model, field) for field in model.search_values(split.train)}
            trials[key] += (Trial(model, values, float(curve[members - 1]), members),)
            if following := climbs[key].send(trials[key][-1].score):
                wanted[key] = following
    yield Search(trials, metric, folds.description, 1.0, _changes(trials))


def _quick(model: Ensemble, train: Dataset) -> Ensemble:
    """With "auto" spelt out, so that the search knows where it starts."""
    model = model.changed(**model.automatic_values(train))
    if model.is_boosted:
        return model.with_count(_QUICK_ROUNDS).changed(learning_rate=_QUICK_RATE)
    return model.with_count(min(model.member_count, _QUICK_TREES))


def _climb(best: Ensemble, train: Dataset) -> Generator[Any, float, None]:
    """Yields models to try and is sent their scores. It yields None once no step is left."""
    lowest = yield best
    for field, values in best.search_values(train).items():
        start = getattr(best, field)
        for steps in (
            [value for value in values if value > start],
            [value for value in values[::-1] if value < start],
        ):
            for value in steps if getattr(best, field) == start else ():
                score = yield best.changed(**{field: value})
                if score >= lowest:
                    break
                best, lowest = best.changed(**{field: value}), score
    yield None


def _changes(trials: Mapping[str, tuple[Trial, ...]]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for tried in filter(None, trials.values()):
        best = min(tried, key=lambda trial: trial.score)
        model, values = best.model, dict(best.values)
        if model.is_boosted:
            # A slower rate needs more rounds in proportion. A third of them are spare, for the full training rows.
            rate = max(_QUICK_RATE * best.members / (_ROUNDS / 1.5), _SLOWEST_RATE)
            values |= {"learning_rate": float(f"{rate:.2g}"), model.size_field: _ROUNDS}
            changes["stop_early"] = True
        settings = model.field_settings | model.unlinked_settings
        changes |= {settings[field].name: value for field, value in values.items()}
    return changes
