"""Choosing a booster's number of rounds by cross-validation on its training rows."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.common.wording import counted
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.model import Model
from engine.evidence.choosing.training_scores import (
    FoldCurve,
    fit_curves,
    folds_of,
    mean_curve,
    smooth_metric,
)
from engine.experiment import Experiment
from engine.metrics import Metric

# A curve is still falling if its last quarter gains this share of the score.
_WORTH_GOING_ON = 0.002


@dataclass(frozen=True, eq=False)
class EarlyStop:
    curve: Floats  # entry k: the held-out score of k + 1 rounds
    metric: Metric
    chosen_on: str  # such as "5 folds of the training rows"

    @property
    def round(self) -> int:
        return int(self.curve.argmin()) + 1

    @property
    def is_still_falling(self) -> bool:
        """Whether more rounds than the limit would probably do better."""
        earlier = self.curve[: len(self.curve) * 3 // 4]
        latest = self.curve[len(self.curve) * 7 // 8 :].mean()  # a single round can dip by luck
        return bool(latest < (1 - _WORTH_GOING_ON) * earlier.min(initial=np.inf))


@dataclass(frozen=True, eq=False)
class Ending:
    """Where a finished model ends: at a picked round, at its early stop, or else with its last member."""

    model: Model  # with the most members that are allowed
    picked: int | None = None
    stop: EarlyStop | None = None

    @property
    def round(self) -> int:
        limit = self.model.member_count
        return min(limit, self.picked or (self.stop.round if self.stop else limit))

    @property
    def is_still_falling(self) -> bool:
        return bool(self.stop and self.stop.is_still_falling)

    def count_at(self, position: int | None) -> int:
        """How many members the model has at a place on the timeline. None is its end."""
        return self.round if position is None else min(position, self.round)

    def reason(self, count: int) -> str:
        """Why the model has only so many members, if that is this ending's doing."""
        if count != self.round or count == self.model.member_count:
            return ""
        return "picked" if self.picked else "stopped early"

    def size_text(self, count: int) -> str:
        reason = self.reason(count)
        return counted(count, self.model.member_name) + f" ({reason})" * bool(reason)


def ending_of(experiment: Experiment, key: str, stops: Mapping[str, EarlyStop]) -> Ending:
    stop = stops.get(key) if key in experiment.models_stopping_early else None
    return Ending(experiment.pinnable_models[key], experiment.picked_round(key), stop)


def known_stop(experiment: Experiment, split: Split, model: Ensemble) -> EarlyStop | None:
    """It computes nothing."""
    stop: EarlyStop | None = CACHE.find(split, stop_key(experiment, model))
    return stop


def find_stops(
    experiment: Experiment, split: Split, models: Mapping[str, Ensemble]
) -> Generator[float, None, dict[str, EarlyStop]]:
    """Yields the share done. It returns a stop for each booster, unless the rows are too few to make folds."""
    boosters = {key: model for key, model in models.items() if model.is_boosted}
    stops = {key: stop for key, model in boosters.items() if (stop := known_stop(experiment, split, model))}
    if len(stops) == len(boosters):
        return stops
    folds, metric = folds_of(split, experiment.source, experiment.seed), smooth_metric(experiment)
    wanted = {
        key: [FoldCurve(fold, model, metric) for fold in folds.splits]
        for key, model in boosters.items()
        if key not in stops and folds.splits
    }
    yield from fit_curves(wanted.values())
    for key, curves in wanted.items():
        stop = EarlyStop(mean_curve(curves), metric, folds.description)
        stops[key] = CACHE.put(split, stop_key(experiment, boosters[key]), stop)
    return stops


def stop_key(experiment: Experiment, model: Ensemble) -> tuple[object, ...]:
    """All that decides a stop, besides the cases."""
    return EarlyStop, model, smooth_metric(experiment), experiment.seed
