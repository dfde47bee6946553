"""Tuning maps: the validation score over one setting and the number of members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.random_forest import RandomForest
from engine.evidence.refitting.studies import (
    feature_counts,
    finished,
    kept_rows,
    sampling_key,
    shelf_of,
    spelt_out,
    work_through,
)
from engine.evidence.refitting.sweep_rows import Levelling, Row, best_cell, cell_scores
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

Value = float | None
RATES = (
    *(0.002, 0.003, 0.004, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.04),
    *(0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0),
)
ROUNDS, TREES = 1_000, 500  # how far the maps reach unless they are asked otherwise
_BOOSTING_VALUES: dict[str, tuple[Value, ...]] = {"learning_rate": RATES, "depth": tuple(range(1, 11))}
_FOREST_DEPTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, None)


@dataclass(frozen=True, eq=False)
class Sweep:
    """Rows are `values` of the experiment's `setting`, and columns are `counts` of members."""

    model: Ensemble  # as the experiment has it
    setting: str
    metric: Metric
    values: tuple[Value, ...]
    current: Value  # the experiment's own value of the setting
    counts: tuple[int, ...]
    curves: tuple[Floats, ...]  # for each row, the validation score after every member so far
    scores: Floats  # (rows, columns); NaN where it is not known yet
    stopped_at: tuple[int | None, ...]  # for each row, the last member of a run that stopped early
    level: Flags | None  # the cells that are level with the best; None until the end, or with too few cases
    judged_cases: int  # how many validation cases decide that
    progress: float

    @property
    def count_setting(self) -> str:
        return self.model.field_settings[self.model.size_field].name

    @property
    def best(self) -> tuple[int, int] | None:
        """The row and column of the lowest score so far."""
        return best_cell(self.scores) if np.isfinite(self.scores).any() else None

    @property
    def best_rounds(self) -> tuple[int | None, ...]:
        """The valley: each finished row's best round. A forest has none, for its dips are only chance."""
        is_boosted = not isinstance(self.model, RandomForest)
        return tuple(
            int(curve.argmin()) + 1 if is_boosted and len(curve) == self.counts[-1] else None
            for curve in self.curves
        )

    def settings_at(self, row: int, column: int) -> dict[str, Value]:
        """The changes to the experiment that give this cell's model."""
        return {self.setting: self.values[row], self.count_setting: self.counts[column]}

    def curve_of(self, value: Value) -> Floats:
        return self.curves[self.values.index(value)]


def sweep(experiment: Experiment, model: str, setting: str, reach: int | None = None) -> Sweep:
    """One whole map, such as `sweep(experiment, "gradient_boosting", "learning_rate")`."""
    return finished(sweeps(Lab(), experiment, model, [setting], reach))[0]


def sweeps(
    lab: Lab,
    experiment: Experiment,
    model: str,
    settings: Sequence[str],
    reach: int | None = None,
    go_on: bool = True,
) -> Iterator[list[Sweep]]:
    """A map for each setting, yielded as they fill. Without `go_on`, only what is known already."""
    if model not in experiment.models:
        raise InputError(f"The model must be one of {', '.join(experiment.models)}, not {model!r}.")
    reach = reach or (TREES if model == RandomForest.key else ROUNDS)
    maps = [_Map(lab, experiment, model, setting, reach) for setting in settings]
    rows, shelf = [row for own in maps for row in own.rows], shelf_of(lab, experiment)
    for own in maps:
        for pieces in (own.rows[::-1], [own.levelling]):
            if go_on and not all(piece.is_done for piece in pieces):
                for _ in work_through(pieces):
                    if own.levelling.is_done:
                        shelf.put(own.shelf_key, own.levelling)
                    shelf.trim(rows)
                    yield [each.so_far() for each in maps]
    shelf.trim(rows)
    yield [own.so_far() for own in maps]


def colour_range(maps: Sequence[Sweep]) -> tuple[float, float]:
    """Scores for the ends of the maps' shared colours. The worst would otherwise leave none for the valley."""
    scores = np.concatenate([own.scores[np.isfinite(own.scores)] for own in maps])
    if not len(scores):
        return 0.0, 1.0
    low, high = float(scores.min()), float(np.quantile(scores, 0.8))
    return low, high if high > low else float(scores.max())


class _Map:
    def __init__(self, lab: Lab, experiment: Experiment, key: str, setting: str, reach: int) -> None:
        split, shelf, data = lab.split(experiment), shelf_of(lab, experiment), sampling_key(experiment)
        self._model, self._setting, self._metric = experiment.models[key], setting, experiment.chosen_metric
        self._values, self._judged = _values(key, setting, split.train), len(kept_rows(split.validation))
        field = next(own for own, about in self._model.field_settings.items() if about.name == setting)
        self._current = getattr(spelt_out(self._model, split.train), field)
        models = tuple(
            spelt_out(experiment.changed(**{setting: value}).models[key], split.train).with_count(reach)
            for value in self._values
        )
        self.rows = [
            shelf.keep(("row", data, own, self._metric), partial(Row, shelf, data, split, own, self._metric))
            for own in models
        ]
        # Only a finished judgement is kept: one that waits would hold on to rows that the shelf has let go.
        self.shelf_key = "level", data, models, self._metric
        self.levelling: Levelling = shelf.find(self.shelf_key) or Levelling(self.rows, split, self._metric)

    def so_far(self) -> Sweep:
        rows = self.rows
        share = sum(len(row.curve) for row in rows) / (len(rows) * rows[0].counts[-1])
        is_whole = self.levelling.is_done and all(row.is_done for row in rows)
        return Sweep(
            model=self._model,
            setting=self._setting,
            metric=self._metric,
            values=self._values,
            current=self._current,
            counts=rows[0].counts,
            curves=tuple(row.curve for row in rows),
            scores=cell_scores(rows),
            stopped_at=tuple(row.stopped_at for row in rows),
            level=self.levelling.level if is_whole else None,
            judged_cases=self._judged,
            progress=1.0 if is_whole else min(share, 0.99),
        )


def _values(model: str, setting: str, train: Dataset) -> tuple[Value, ...]:
    known = _BOOSTING_VALUES
    if model == RandomForest.key:
        known = {"forest_depth": _FOREST_DEPTHS, "features_per_split": feature_counts(len(train.columns))}
    if setting not in known:
        raise InputError(f"A map of {model} runs over {' or '.join(known)}, not {setting!r}.")
    return known[setting]
