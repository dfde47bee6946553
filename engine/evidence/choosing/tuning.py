"""Tuning every model with a like effort, on held-out parts of the training rows.

Each model gets the same folds and at most TRIALS fits. From its present settings it takes one field at a time, and
steps through that field's values for as long as the score improves. Boosters are tried at a quick learning rate,
each at its best round, and then get the slowest rate that reaches that point within the rounds allowed.
"""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.common.progress import finished
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.training_scores import (
    FOLDS,
    FoldCurve,
    fit_curves,
    folds_of,
    mean_curve,
    smooth_metric,
)
from engine.experiment import SCORING, Experiment
from engine.lab import Lab
from engine.metrics import Metric

TRIALS = 5
_QUICK_RATE, _QUICK_ROUNDS, _QUICK_TREES = 0.2, 200, 30
_ENOUGH_HELD_OUT = 1_000
_AT_ONCE = 20  # rounds; fewer than any trial runs before it gives up
_ROUNDS, _SLOWEST_RATE = 400, 0.02  # of a tuned booster


@dataclass(frozen=True, eq=False)
class SettingsTrial:
    model: Ensemble
    values: Mapping[str, Any]  # the fields that are searched
    score: float  # on the held-out training rows; a booster's at its best round
    members: int
    ends_at_once: bool  # on some fold, as AdaBoost does once a tree makes no mistakes

    @property
    def rank(self) -> tuple[bool, float]:
        """Lower is better. A booster that ends at once is in effect one tree, which a few folds can flatter."""
        return self.ends_at_once, self.score

    @property
    def description(self) -> str:
        return _in_words(self.model, self.values)

    @property
    def final_values(self) -> dict[str, Any]:
        """The fields of the tuned model, should this trial be the best."""
        if not self.model.is_boosted:
            return dict(self.values)
        if self.ends_at_once:  # so no further rounds would make up for a slower rate
            return {"learning_rate": _QUICK_RATE, **self.values}
        # A slower rate needs more rounds in proportion. A third of them are spare, for the full training rows.
        rate = max(_QUICK_RATE * self.members / (_ROUNDS / 1.5), _SLOWEST_RATE)
        return {"learning_rate": float(f"{rate:.2g}"), **self.values}


@dataclass(frozen=True, eq=False)
class SettingsSearch:
    trials: Mapping[str, tuple[SettingsTrial, ...]]  # by model, in the order tried
    metric: Metric
    scored_on: str  # such as "5 folds of the training rows"
    progress: float
    began_with: Mapping[str, Any]  # the experiment's settings

    @property
    def best(self) -> dict[str, SettingsTrial]:
        """So far, by model. Of equal scores, the first."""
        return {key: min(tried, key=lambda trial: trial.rank) for key, tried in self.trials.items() if tried}

    @property
    def changes(self) -> dict[str, Any]:
        """To the experiment's settings, for the best trials so far."""
        changes: dict[str, Any] = {}
        for trial in self.best.values():
            changes |= trial.model.unlinked_changes(trial.final_values)
            if trial.model.is_boosted:
                changes |= {trial.model.size_setting().name: _ROUNDS, "stop_early": True}
            if (picked := trial.model.round_setting) and self.began_with[picked.name]:
                changes[picked.name] = None  # it would overrule the early stop
        return changes

    @property
    def summary(self) -> str:
        chosen = "; ".join(
            f"{best.model.label} gets {self.choice_for(key)}" for key, best in self.best.items()
        )
        return f"Tuned on {self.scored_on}: {chosen}. Boosting stops early, within {_ROUNDS} rounds."

    def choice_for(self, key: str) -> str:
        return _in_words(self.best[key].model, self.best[key].final_values)

    def suits(self, experiment: Experiment) -> bool:
        """Whether the settings that it does not choose are still those that it was made with."""
        free = {*self.changes, *SCORING}
        return all(
            experiment.settings[name] == self.began_with[name] for name in self.began_with.keys() - free
        )


def last_search(split: Split) -> SettingsSearch | None:
    """The latest on these cases, as far as it has got. It computes nothing."""
    search: SettingsSearch | None = CACHE.find(split, SettingsSearch)
    return search


def tune(experiment: Experiment, lab: Lab | None = None) -> Experiment:
    return experiment.changed(**finished(search_settings(lab or Lab(), experiment)).changes)


def search_settings(lab: Lab, experiment: Experiment) -> Iterator[SettingsSearch]:
    """Yields as trials come in. The last search is whole."""
    split, metric = lab.split(experiment), smooth_metric(experiment)
    folds = folds_of(split, experiment.source, experiment.seed).first(_ENOUGH_HELD_OUT)
    if not folds.splits:
        raise InputError(
            f"{len(split.train):,} training cases are too few to tune on. It takes {2 * FOLDS}, "
            "and at least two groups or dates if the split goes by those."
        )
    train = split.train
    climbs = {key: _climb(_quick(model, train), train) for key, model in experiment.models.items()}
    trials: dict[str, tuple[SettingsTrial, ...]] = dict.fromkeys(climbs, ())
    wanted = {key: next(climb) for key, climb in climbs.items()}

    def so_far(share: float) -> SettingsSearch:
        search = SettingsSearch(dict(trials), metric, folds.description, share, experiment.settings)
        return CACHE.put(split, SettingsSearch, search)

    yield so_far(0.0)
    for turn in range(TRIALS):
        curves = {
            key: [FoldCurve(fold, model, metric, gives_up=model.is_boosted) for fold in folds.splits]
            for key, model in wanted.items()
        }
        for share in fit_curves(curves.values()):
            yield so_far((turn + share) / TRIALS)
        for key, group in curves.items():
            model, curve = wanted.pop(key), mean_curve(group)
            members = int(curve.argmin()) + 1 if model.is_boosted else len(curve)
            choices = model.search_values(split.train)
            values = {field: getattr(model, field) for field in choices if len(choices[field]) > 1}
            ends = model.is_boosted and any(np.ptp(piece.curve[_AT_ONCE:]) == 0 for piece in group)
            trials[key] += (SettingsTrial(model, values, float(curve[members - 1]), members, ends),)
            if following := climbs[key].send(trials[key][-1]):
                wanted[key] = following
        yield so_far((turn + 1) / TRIALS)


def _quick(model: Ensemble, train: Dataset) -> Ensemble:
    """With "auto" spelt out, so that the search knows where it starts."""
    model = model.changed(**model.automatic_values(train))
    if model.is_boosted:
        return model.with_count(_QUICK_ROUNDS).changed(learning_rate=_QUICK_RATE)
    return model.with_count(min(model.member_count, _QUICK_TREES))


def _climb(best: Ensemble, train: Dataset) -> Generator[Any, SettingsTrial, None]:
    """Yields models to try and is sent their trials. It yields None once no step is left."""
    leading = yield best
    for field, values in best.search_values(train).items():
        start = getattr(best, field)
        larger = [value for value in values if value > start]
        smaller = [value for value in values[::-1] if value < start]
        for steps in (smaller,) if leading.ends_at_once else (larger, smaller):
            for value in steps if getattr(best, field) == start else ():
                trial = yield best.changed(**{field: value})
                if trial.rank < leading.rank:
                    best, leading = trial.model, trial
                elif not leading.ends_at_once:
                    break
    yield None


def _in_words(model: Ensemble, values: Mapping[str, Any]) -> str:
    settings = model.field_settings
    words = [f"{settings[name].brief_label} {settings[name].show(value)}" for name, value in values.items()]
    return ", ".join(words) or "the settings that it has"
