"""An experiment's models side by side, as they stand at one place on the timeline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import reported
from engine.common.wording import listed
from engine.data.source import Split
from engine.ensembles.fit import Curve, Fit
from engine.evidence.choosing.early_stopping import EarlyStop, Ending, ending_of, find_stops, known_stop
from engine.evidence.judging.baselines import Baselines, baselines_of
from engine.evidence.judging.notes import WELL_PAST
from engine.evidence.judging.standings import BestRound
from engine.evidence.judging.verdict import Entry, Verdict, judge, unjudged
from engine.evidence.totals import far_off_totals
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import PINBALL, Metric

RIVAL = "rival"  # the key of the model that is only fitted for a race
_QUANTILE_NOTE = "Only a fit under quantile loss aims at this quantile, so the others are at a disadvantage."
_RACE_NOTE = "This race leaves the other models out."
_FIT_SHARE = 0.3  # of the work, when the stops have to be found as well


@dataclass(frozen=True, eq=False)
class ModelResult:
    fit: Fit  # every member so far
    ending: Ending
    shown: Fit  # the members up to the timeline's position or the ending, whichever comes first
    curve: Curve  # of every member so far
    predictions: Floats  # of the shown members, on the validation rows
    train_score: float
    validation_score: float  # NaN if there are no validation cases

    @property
    def best_round(self) -> int | None:
        """A booster's round with the lowest validation score. A forest's dips are only chance."""
        return _best_round(self.fit, self.curve.validation)

    @property
    def is_unfinished(self) -> bool:
        return len(self.shown) < min(self.ending.round, len(self.fit))

    def as_entry(self, picked_among: int = 1) -> Entry:
        model, count, peak = self.fit.model, len(self.shown), None
        scores = self.curve.validation[:count]
        # Going back to the best round takes a replay, and only a booster that is well past it is remarked on.
        if (best := _best_round(self.fit, scores)) and scores[-1] >= WELL_PAST * scores[best - 1]:
            peak = BestRound(best, count, self.fit.resized(best).predictions_on("validation"))
        settings = f"{self.ending.size_text(count)}, {model.describe(self.fit.train)}"
        fit = self.fit
        return Entry(model.key, fit.label, fit.title, self.predictions, settings, peak, picked_among)


@dataclass(frozen=True, eq=False)
class Comparison:
    experiment: Experiment
    split: Split
    position: int
    models: Mapping[str, ModelResult]
    single_tree: ModelResult
    baselines: Baselines
    verdict: Verdict | None  # None while the fits still grow, or their stops are sought
    progress: float
    provisional: frozenset[str] = frozenset()  # the models whose stops are still to be found
    rival: ModelResult | None = None  # in a race; the verdict is then between it and the model with its key

    @property
    def metric(self) -> Metric:
        return self.experiment.chosen_metric

    @property
    def is_seeking_stops(self) -> bool:
        """Whether the curves are whole, and only stops are still to come."""
        return bool(self.provisional) and self.progress >= _FIT_SHARE

    @property
    def stops(self) -> dict[str, EarlyStop]:
        return {key: result.ending.stop for key, result in self.models.items() if result.ending.stop}

    def training_top(self) -> float:
        """A top for the curves' shared axis that tells nothing of how held-out cases score."""
        highest = max(float(np.nanmax(each.curve.train, initial=0)) for each in self.models.values())
        return 1.15 * highest or 0.1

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


def compare(
    lab: Lab,
    experiment: Experiment,
    position: int | None = None,
    earlier_stops: Mapping[str, EarlyStop] | None = None,
    races: bool = False,
) -> Iterator[Comparison]:
    """Yields while the fits grow, and then while their stops are sought; the last comparison is whole.

    A position of None is the timeline's end. Earlier stops stand in for those that are not found yet.
    If it `races`, a model that has a rival, as the forest has in bagging, is judged against that alone.
    """
    split = lab.split(experiment)
    metric = experiment.chosen_metric
    stopping = experiment.models_stopping_early
    place = experiment.longest if position is None else min(position, experiment.longest)

    def standing(
        fits: Mapping[str, Fit], stops: Mapping[str, EarlyStop], progress: float, provisional: frozenset[str]
    ) -> Comparison:
        models = {
            key: result_at(fits[key], place, metric, ending_of(experiment, key, stops))
            for key in experiment.models
        }
        verdict, judged, rival = None, models, None
        if RIVAL in fits:
            rival = result_at(fits[RIVAL], place, metric)
            judged = {rival.fit.model.key: models[rival.fit.model.key], RIVAL: rival}
        if not len(split.validation):
            verdict = unjudged(split)
        elif progress == 1:
            verdict = _verdict(experiment, split, judged, place)
            verdict = replace(verdict, notes=(_RACE_NOTE, *verdict.notes)) if rival else verdict
        tree, baselines = result_at(fits[experiment.single_tree.key], 1, metric), baselines_of(split, metric)
        return Comparison(
            experiment, split, place, models, tree, baselines, verdict, progress, provisional, rival
        )

    known = {key: stop for key, model in stopping.items() if (stop := known_stop(experiment, split, model))}
    stops, sought = {**(earlier_stops or {}), **known}, frozenset(stopping.keys() - known.keys())
    features = experiment.source.feature_count
    rivals = [rival for model in experiment.models.values() if (rival := model.rival_on(features))]
    raced = {RIVAL: rivals[0]} if races and rivals and len(split.validation) else {}
    for grown in lab.grow(experiment, experiment.models_and_baseline | raced):
        comparison = standing(grown.fits, stops, grown.share * (_FIT_SHARE if sought else 1), sought)
        yield comparison
    if sought:
        stops = yield from reported(
            find_stops(experiment, split, stopping),
            lambda share: replace(comparison, progress=min(_FIT_SHARE + share * (1 - _FIT_SHARE), 0.999)),
        )
        yield standing(grown.fits, stops, 1.0, frozenset())


def _verdict(
    experiment: Experiment, split: Split, models: Mapping[str, ModelResult], position: int
) -> Verdict:
    entries = [
        replace(result.as_entry(experiment.picked_among(key)), key=key) for key, result in models.items()
    ]
    unfinished = [result.fit.label for result in models.values() if result.is_unfinished]
    falling = {key: result.fit.title for key, result in models.items() if result.ending.is_still_falling}
    return qualified(verdict_on(experiment, split, entries), position, unfinished, falling)


def qualified(
    verdict: Verdict, position: int, unfinished: Sequence[str], falling: Mapping[str, str]
) -> Verdict:
    """The verdict, allowing for the models that the timeline cuts short, and for those that want more rounds."""
    if unfinished:
        return replace(
            verdict,
            call="close" if verdict.call == "clear" else verdict.call,
            headline="The models are unfinished",
            summary=f"The timeline is at round {position:,}, which cuts {listed(unfinished)} short, "
            "so no winner is called.",
            notes=(f"So far: {verdict.summary}", *verdict.notes),
            is_cut_short=True,
        )
    if behind := [title for key, title in falling.items() if key != verdict.leader]:
        note = f"Still improving at the last round allowed, and so may catch up: {listed(behind)}."
        return verdict.noting(note)
    return verdict


def verdict_on(
    experiment: Experiment, split: Split, entries: Sequence[Entry], leakage: Sequence[str] = ()
) -> Verdict:
    """The verdict on the validation cases, with all that the split knows to caution against."""
    metric = experiment.chosen_metric
    verdict = judge(
        entries,
        split.validation,
        metric,
        constant=baselines_of(split, metric).constant_predictions,
        costs=experiment.costs,
        leakage=leakage or split.leakage,
        repeated=split.repeated,
    )
    totals = far_off_totals(entries, split.validation, metric, split.train)
    return verdict.noting(_QUANTILE_NOTE * (metric.code == PINBALL), *totals)


def result_at(fit: Fit, position: int, metric: Metric, ending: Ending | None = None) -> ModelResult:
    ending = ending or Ending(fit.model)
    shown, curve = fit.resized(min(position, ending.round, len(fit))), fit.curve(metric)
    if "validation" not in fit.run.datasets:
        fitted = shown.predictions_on("train")
        train = metric.score(fitted, fit.train)
        return ModelResult(fit, ending, shown, curve, fitted[:, :0], train, np.nan)
    predictions, count = shown.predictions_on("validation"), len(shown)
    if count:
        scores = float(curve.train[count - 1]), float(curve.validation[count - 1])
    else:
        train = metric.score(shown.predictions_on("train"), fit.train)
        scores = train, metric.score(predictions, fit.run.datasets["validation"])
    return ModelResult(fit, ending, shown, curve, predictions, *scores)


def _best_round(fit: Fit, validation: Floats) -> int | None:
    return int(validation.argmin()) + 1 if fit.model.is_boosted and len(validation) else None
