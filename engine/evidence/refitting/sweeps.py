"""Tuning maps: the validation score over one setting and the number of members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.common.progress import finished
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.evidence.refitting.studies import StudyResults, kept_rows, results_of
from engine.evidence.refitting.sweep_rows import SweepRow, Ties, best_cell, cell_scores
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

Value = float | None


@dataclass(frozen=True, eq=False)
class Sweep:
    """Rows are `values` of the experiment's `setting`, and columns are `counts` of members."""

    model: Ensemble  # as the experiment has it
    setting: str
    written_to: str  # the same setting, or the model's own if it is unlinked from that one
    round_setting: str | None  # fixes the round of a booster that would otherwise end before its last
    metric: Metric
    values: tuple[Value, ...]
    current: Value  # the experiment's own value of the setting
    counts: tuple[int, ...]
    judged_cases: int  # how many validation cases decide which cells are `level`
    scores: Floats  # (rows, columns); NaN where it is not known yet
    curves: tuple[Floats, ...]  # for each row, the validation score after every member so far
    stopped_at: tuple[int | None, ...]  # for each row, the last member of a run that stopped early
    level: Flags | None  # the cells that none clearly beats; None until the end, or with too few cases
    progress: float

    @property
    def count_setting(self) -> str:
        return self.model.size_setting().name

    @property
    def best(self) -> tuple[int, int] | None:
        """The row and column of the lowest score so far."""
        return best_cell(self.scores) if np.isfinite(self.scores).any() else None

    @property
    def best_rounds(self) -> tuple[int | None, ...]:
        """The valley: each finished row's best round. A forest has none, for its dips are only chance."""
        return tuple(
            int(curve.argmin()) + 1 if self.model.is_boosted and len(curve) == self.counts[-1] else None
            for curve in self.curves
        )

    def settings_at(self, row: int, column: int) -> dict[str, Value]:
        """The changes to the experiment that give this cell's model."""
        counts = dict.fromkeys(filter(None, (self.count_setting, self.round_setting)), self.counts[column])
        return {self.written_to: self.values[row], **counts}

    def curve_of(self, value: Value) -> Floats:
        return self.curves[self.values.index(value)]


def sweep(experiment: Experiment, model: str, setting: str, reach: int | None = None) -> Sweep:
    """One whole map, for a model's key and a setting such as "learning_rate"."""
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
    reach, results = reach or experiment.models[model].tuning_reach, results_of(lab, experiment)
    maps = [_Map(results, lab.split(experiment), experiment, model, setting, reach) for setting in settings]
    for growing in maps:
        for pieces in (growing.rows[::-1], [growing.ties]):
            if go_on and not all(piece.is_done for piece in pieces):
                for _ in results.work_through(pieces):
                    if growing.ties.is_done:
                        CACHE.put(results, growing.ties_key, growing.ties)
                    yield [each.so_far() for each in maps]
    yield [each.so_far() for each in maps]


def colour_range(maps: Sequence[Sweep]) -> tuple[float, float]:
    """Scores for the ends of the maps' shared colours. The worst would otherwise leave none for the valley."""
    scores = np.concatenate([each.scores[np.isfinite(each.scores)] for each in maps])
    if not len(scores):
        return 0.0, 1.0
    low, high = float(scores.min()), float(np.quantile(scores, 0.8))
    return low, high if high > low else float(scores.max())


class _Map:
    def __init__(
        self, results: StudyResults, split: Split, experiment: Experiment, key: str, setting: str, reach: int
    ) -> None:
        model = experiment.models[key]
        metric = experiment.chosen_metric
        sampling = experiment.effective_sampling
        tunable = model.tuning_values(split.train)
        fields = {model.field_settings[field].name: field for field in tunable}
        if setting not in fields:
            raise InputError(f"A map of {key} runs over {' or '.join(fields) or 'nothing'}, not {setting!r}.")
        field, ends_sooner = fields[setting], experiment.stop_early or experiment.picked_round(key)
        # With "auto" spelt out, two maps share the fit on which they cross.
        automatic = model.automatic_values(split.train)
        spelt_out = model.changed(**{name: automatic[name] for name in tunable if name in automatic})
        self._sweep = partial(
            Sweep,
            model=model,
            setting=setting,
            written_to=experiment.setting_for(key, field).name,
            round_setting=model.round_setting.name if model.round_setting and ends_sooner else None,
            metric=metric,
            values=tunable[field],
            current=getattr(spelt_out, field),
            judged_cases=len(kept_rows(split.validation)),
        )
        models = tuple(spelt_out.changed(**{field: value}).with_count(reach) for value in tunable[field])
        self.rows = [
            results.get(("row", sampling, row, metric), partial(SweepRow, split, row, metric))
            for row in models
        ]
        # Only a finished judgement is kept: one that waits would hold on to rows.
        self.ties_key = "ties", sampling, models, metric
        self.ties: Ties = results.find(self.ties_key) or Ties(self.rows, split, metric)

    def so_far(self) -> Sweep:
        rows = self.rows
        share = sum(len(row.curve) for row in rows) / (len(rows) * rows[0].counts[-1])
        is_whole = self.ties.is_done and all(row.is_done for row in rows)
        return self._sweep(
            counts=rows[0].counts,
            curves=tuple(row.curve for row in rows),
            scores=cell_scores(rows),
            stopped_at=tuple(row.stopped_at for row in rows),
            level=self.ties.tied if is_whole else None,
            progress=1.0 if is_whole else min(share, 0.99),
        )
