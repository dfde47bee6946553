"""Why a forest's variance has a floor (Hastie, Tibshirani and Friedman 2009, section 15.4).

At a fixed x, one tree's prediction has variance σ² over training samples and the tree's own chance. Two trees
grown on the same sample have correlation ρ, so the mean of B has variance ρσ² + (1 − ρ)σ² / B.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import finished
from engine.data.dataset import Dataset
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.members import Members
from engine.ensembles.scoring import add_members, starting_scores
from engine.ensembles.tuning_values import feature_counts
from engine.evidence.refitting import resampling
from engine.evidence.refitting.resampling import SAMPLES, Measuring, Moments, Repeats, Sampler, Testbed
from engine.evidence.refitting.studies import results_of
from engine.experiment import Experiment
from engine.lab import Lab

TREES_PER_SAMPLE = 20


@dataclass(frozen=True, eq=False)
class TreeCorrelation:
    """Arrays have an entry for each of `features`, and are means over the validation cases; NaN if unknown."""

    features: tuple[int, ...]  # per split
    current: int  # the experiment's own features per split
    floor: Floats  # ρσ²: the variance of an endless forest
    tree_variance: Floats  # σ²
    bias: Floats  # squared; it includes the noise unless `has_truth`
    has_truth: bool
    progress: float

    @property
    def correlation(self) -> Floats:
        """ρ; NaN if the trees never vary."""
        return self.floor / np.where(self.tree_variance > 0, self.tree_variance, np.nan)

    def forest_variance(self, trees: int) -> Floats:
        return self.floor + (self.tree_variance - self.floor) / trees

    def forest_error(self, trees: int) -> Floats:
        return self.bias + self.forest_variance(trees)


def tree_correlation(experiment: Experiment, samples: int = SAMPLES) -> TreeCorrelation:
    return finished(grow_tree_correlation(Lab(), experiment, samples))


def grow_tree_correlation(
    lab: Lab, experiment: Experiment, samples: int = SAMPLES, go_on: bool = True
) -> Iterator[TreeCorrelation]:
    """Yields as samples come in. Without `go_on`, only what is known already."""
    split, results = lab.split(experiment), results_of(lab, experiment)
    forest, testbed = averaging_model(experiment), Testbed(experiment, split)
    sample, features = resampling.sampler(experiment, split.train), feature_counts(len(split.train.columns))
    small = forest.with_count(TREES_PER_SAMPLE)
    studies = [
        results.get(
            ("trees", experiment.effective_sampling, model, samples),
            partial(Repeats, partial(_measure, model, sample, testbed.cases), samples),
        )
        for model in (small.changed(features_per_split=count) for count in features)
    ]
    current, has_truth = forest.automatic_values(split.train)["features_per_split"], testbed.truth is not None
    for share in resampling.measure_in_turn(results, studies, go_on):
        floor, variance, bias = np.array([_summarise(study, testbed) for study in studies]).T
        yield TreeCorrelation(features, current, floor, variance, bias, has_truth, share)


def averaging_model(experiment: Experiment) -> Ensemble:
    return next(model for model in experiment.models.values() if model.method == "averaging")


def trees_alone(forest: Members, cases: Dataset) -> Iterator[Floats]:
    """Each tree's own predictions."""
    members = forest.without_extra_vote()
    for at in range(len(members)):
        add_members(members, cases.columns, predictions := starting_scores(members, len(cases)), at, at + 1)
        yield predictions


def _measure(model: Ensemble, sample: Sampler, cases: Dataset, repeat: int) -> Measuring:
    """The mean of one sample's trees, and their variance round it."""
    fit = yield from resampling.refit(model, sample(repeat), repeat)
    alone = trees_alone(fit.members, cases)
    trees = Moments(next(alone))
    for predictions in alone:
        trees.add(predictions)
        yield
    return {"mean": trees.mean, "within": trees.variance()[None]}


def _summarise(study: Repeats, testbed: Testbed) -> tuple[float, float, float]:
    """A mean of a few trees still holds some of their own chance, which is taken off to leave the floor."""
    with study.lock:
        if study.count < 2:
            return np.nan, np.nan, np.nan
        means, over_cases = study.moments["mean"], testbed.cases.mean
        within = float(over_cases(study.moments["within"].mean[0]))
        floor = max(0.0, float(over_cases(means.variance())) - within / TREES_PER_SAMPLE)
        return floor, floor + within, float(over_cases(means.squared_distance(testbed.aim)))
