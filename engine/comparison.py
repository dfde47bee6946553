"""An experiment's models side by side, as they stand at one place on the timeline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.data.source import Split
from engine.ensembles.fit import Curve, Fit
from engine.evidence.judging.baselines import Baselines, baselines_of
from engine.evidence.judging.standings import BestRound
from engine.evidence.judging.unjudged import unjudged
from engine.evidence.judging.verdict import Entry, Verdict, judge
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric


@dataclass(frozen=True, eq=False)
class ModelResult:
    fit: Fit  # every member so far
    shown: Fit  # the members up to the timeline's position
    curve: Curve  # of every member so far
    predictions: Floats  # of the shown members, on the validation rows
    train_score: float
    validation_score: float  # NaN if there are no validation cases

    @property
    def best_round(self) -> int | None:
        """A booster's round with the lowest validation score. A forest's dips are only chance."""
        return _best_round(self.fit, self.curve.validation)

    def as_entry(self) -> Entry:
        model, count = self.fit.model, len(self.shown)
        best = _best_round(self.fit, self.curve.validation[:count])
        settings = f"{counted(count, model.member_name)}, {model.describe(self.fit.train)}"
        best_round = (
            None
            if best is None
            else BestRound(best, count, self.fit.resized(best).predictions_on("validation"))
        )
        return Entry(model.key, model.label, model.title, self.predictions, settings, best_round)


@dataclass(frozen=True, eq=False)
class Comparison:
    experiment: Experiment
    split: Split
    position: int
    models: Mapping[str, ModelResult]
    single_tree: ModelResult
    baselines: Baselines
    verdict: Verdict | None  # None while the fits still grow
    progress: float

    @property
    def metric(self) -> Metric:
        return self.experiment.chosen_metric

    def scale_top(self) -> float:
        """A top for the curves' shared axis that shows where they end, without squashing them."""
        curves = [result.curve for result in self.models.values()]
        if not len(self.split.validation):
            parts = [part for curve in curves for part in (curve.train, curve.out_of_bag)]
            return 1.15 * max(float(np.nanmax(part, initial=0)) for part in parts) or 0.1
        parts = [part for curve in curves for part in (curve.validation, curve.out_of_bag)]
        ends = max(float(np.nanmax(part[len(part) // 4 :], initial=0)) for part in parts)
        wanted = max(1.4 * ends, 1.15 * self.single_tree.validation_score, self.baselines.constant / 6)
        if self.metric.task == "regression":
            wanted = np.inf
        return max(min(wanted, 1.08 * self.baselines.constant), 1.1 * ends) or 0.1


def compare(lab: Lab, experiment: Experiment, position: int | None = None) -> Iterator[Comparison]:
    """Yields while the fits grow; the last comparison is whole. A position of None is the timeline's end."""
    split, metric = lab.split(experiment), experiment.chosen_metric
    position = experiment.longest if position is None else min(position, experiment.longest)
    for progress in lab.grow(experiment, experiment.models_and_baseline):
        fits = dict(progress.fits)
        single_tree = result_at(fits.pop(experiment.single_tree.key), 1, metric)
        models = {key: result_at(fit, position, metric) for key, fit in fits.items()}
        baselines, verdict = baselines_of(split, metric), None
        if not len(split.validation):
            verdict = unjudged(split)
        elif progress.share == 1:
            verdict = verdict_on(split, [result.as_entry() for result in models.values()], metric)
        yield Comparison(experiment, split, position, models, single_tree, baselines, verdict, progress.share)


def verdict_on(split: Split, entries: Sequence[Entry], metric: Metric) -> Verdict:
    """The verdict on the validation cases, with all that the split knows to caution against."""
    return judge(
        entries,
        split.validation.outcome,
        split.schema,
        metric,
        constant=baselines_of(split, metric).constant_predictions,
        leakage=split.leakage,
        repeated=split.repeated,
    )


def result_at(fit: Fit, position: int, metric: Metric) -> ModelResult:
    shown, curve = fit.resized(min(position, len(fit))), fit.curve(metric.name)
    if "validation" not in fit.run.datasets:
        fitted = shown.predictions_on("train")
        return ModelResult(fit, shown, curve, fitted[:, :0], metric.score(fitted, fit.train.outcome), np.nan)
    predictions, count = shown.predictions_on("validation"), len(shown)
    if count:
        scores = float(curve.train[count - 1]), float(curve.validation[count - 1])
    else:
        train = metric.score(shown.predictions_on("train"), fit.train.outcome)
        scores = train, metric.score(predictions, fit.run.datasets["validation"].outcome)
    return ModelResult(fit, shown, curve, predictions, *scores)


def _best_round(fit: Fit, validation: Floats) -> int | None:
    return int(validation.argmin()) + 1 if fit.model.is_boosted and len(validation) else None
