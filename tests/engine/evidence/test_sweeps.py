from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.common.progress import finished
from engine.data.previews import named_source
from engine.ensembles.run import Run
from engine.evidence.judging.verdict import Entry, judge
from engine.evidence.refitting import studies
from engine.evidence.refitting.learning_curves import grow_learning_curves, learning_curves
from engine.evidence.refitting.sweep_rows import cell_scores
from engine.evidence.refitting.sweeps import sweep, sweeps
from engine.experiment import Experiment
from engine.lab import Lab

SMALL = Experiment(train_size=120, validation_size=300, iterations=20, forest_size=10)
MAPS = [
    ("gradient_boosting", "learning_rate"),
    ("gradient_boosting", "depth"),
    ("adaboost", "learning_rate"),
    ("random_forest", "forest_depth"),
    ("random_forest", "features_per_split"),
]


def fit_of(experiment, model):
    split = Lab().split(experiment)
    return experiment.models[model].fit(split.train, split.validation)


@pytest.fixture
def grown(monkeypatch):
    """An entry for each batch of members that anything grows."""
    batches, grow = [], Run.grow
    monkeypatch.setattr(Run, "grow", lambda run, count: (batches.append(count), grow(run, count))[1])
    return batches


@pytest.mark.parametrize(("model", "setting"), MAPS)
@pytest.mark.parametrize("name", ["moons", "penguins"])
def test_a_cell_is_the_score_of_the_settings_that_it_sets(name, model, setting):
    experiment = SMALL.with_source(named_source(name)).changed(metric="log_loss")
    result = sweep(experiment, model, setting, 30)
    for cell in ((0, 0), (1, 6), (len(result.values) - 1, len(result.counts) - 1)):
        fit = fit_of(experiment.changed(**result.settings_at(*cell)), model)
        assert result.scores[cell] == fit.curve("log_loss").validation[-1]


@pytest.mark.parametrize(("name", "metric"), [("moons", "error"), ("blobs", "log_loss"), ("wave", "rmse")])
def test_a_cell_is_tied_unless_the_verdict_calls_a_better_one_clearly_ahead(name, metric):
    experiment = SMALL.with_source(named_source(name)).changed(metric=metric)
    result, validation = (
        sweep(experiment, "gradient_boosting", "depth", 30),
        Lab().split(experiment).validation,
    )

    @cache
    def entry(cell):
        fit = fit_of(experiment.changed(**result.settings_at(*cell)), "gradient_boosting")
        return Entry(str(cell), "it", "It", fit.predictions_on("validation"))

    context = validation, experiment.chosen_metric
    ranked = sorted(np.ndindex(result.scores.shape), key=lambda cell: result.scores[cell])
    for cell in np.ndindex(4, len(result.counts)):
        better = (other for other in ranked if result.scores[other] < result.scores[cell])
        calls = (judge([entry(other), entry(cell)], *context).call for other in better)
        assert result.level[cell] or "clear" in calls
    assert 1 < result.level.sum() < result.level.size


def test_on_pure_noise_nearly_every_cell_is_tied():
    """Every cell is truly best there, so each should be outlined at least 95% of the time."""
    noise = SMALL.with_source(named_source("noise"))
    maps = [sweep(noise.changed(seed=seed), "gradient_boosting", "depth", 30) for seed in range(12)]
    assert np.mean([own.level for own in maps]) > 0.95


def test_a_bold_best_cell_does_not_leave_the_worst_cells_tied():
    """The best cell is all but certain of every penguin, and one upset would cost it more than its whole lead."""
    penguins = Experiment(named_source("penguins"), metric="log_loss")
    result = sweep(penguins, "gradient_boosting", "learning_rate", 100)
    assert result.level[result.best]
    assert result.scores[result.level].max() < result.scores.max() / 3


def test_too_few_cases_outline_nothing():
    result = sweep(SMALL.changed(validation_size=29), "gradient_boosting", "depth", 10)
    assert (result.level, result.progress) == (None, 1)


def test_many_cases_are_all_scored_though_only_some_are_kept(monkeypatch):
    whole = sweep(SMALL, "gradient_boosting", "depth", 10)
    monkeypatch.setattr(studies, "MOST_PREDICTIONS", 100)
    sampled = sweep(SMALL, "gradient_boosting", "depth", 10)
    assert (sampled.judged_cases, whole.judged_cases) == (100, 300)
    assert np.array_equal(sampled.scores, whole.scores)
    assert sampled.level[sampled.best]


def test_small_rates_have_their_valley_at_the_same_rate_times_rounds():
    result = sweep(SMALL.with_source(named_source("wave")), "gradient_boosting", "learning_rate")
    rounds = dict(zip(result.values, result.best_rounds, strict=True))
    assert rounds[0.01] == pytest.approx(3 * rounds[0.03], rel=0.2)
    assert result.curve_of(0.01)[29::3] == pytest.approx(result.curve_of(0.03)[9:333], rel=0.02)
    assert set(sweep(SMALL, "random_forest", "forest_depth", 5).best_rounds) == {None}


def test_a_run_that_stops_early_holds_at_its_last_member():
    result = sweep(SMALL.with_source(named_source("xor")).changed(noise=0), "adaboost", "depth", 50)
    assert result.stopped_at[-1] == 1
    assert np.ptp(result.scores[-1]) == 0


def test_nothing_is_grown_again_for_a_maps_own_axes_another_metric_or_a_way_back(grown):
    lab = Lab()

    def rate_map(experiment):
        grown.clear()
        return finished(sweeps(lab, experiment, "gradient_boosting", ["learning_rate"], 30))[0]

    first = rate_map(SMALL)
    moved = rate_map(SMALL.changed(learning_rate=0.5, iterations=7, forest_size=3))
    assert (grown, moved.current, moved.level is first.level) == ([], 0.5, True)
    assert rate_map(SMALL.changed(metric="brier")).scores[0, 0] != first.scores[0, 0]
    assert not grown
    assert not np.array_equal(rate_map(SMALL.changed(noise=0.3)).scores, first.scores)
    assert grown
    assert np.array_equal(rate_map(SMALL).scores, first.scores)
    assert not grown


def test_an_abandoned_map_resumes_to_the_same_numbers(monkeypatch, grown):
    monkeypatch.setattr(studies, "_SECONDS_PER_TURN", 0)
    study = Lab(), SMALL, "adaboost", ["depth"], 30
    early = next(own for (own,) in sweeps(*study) if own.progress > 0.3)
    grown.clear()
    ((stopped,),) = sweeps(*study, go_on=False)
    assert (stopped.progress, stopped.level, grown) == (early.progress, None, [])
    assert np.isnan(stopped.scores).any()
    assert np.array_equal(finished(sweeps(*study))[0].scores, sweep(SMALL, "adaboost", "depth", 30).scores)


def test_a_map_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="runs over learning_rate or depth"):
        sweep(SMALL, "adaboost", "forest_depth")
    with pytest.raises(InputError, match="not 'lasso'"):
        sweep(SMALL, "lasso", "depth")


@dataclass(frozen=True)
class WithoutTestRows:
    source: object

    def __getattr__(self, name):
        return getattr(self.source, name)

    def split(self, sampling):
        return replace(self.source.split(sampling), test=None)


def test_a_tables_learning_curve_ends_on_its_own_fit_and_needs_no_test_rows():
    experiment = SMALL.with_source(WithoutTestRows(named_source("concrete")))
    curves, whole = learning_curves(experiment), fit_of(experiment, "random_forest")
    assert curves.sizes == (10, 20, 30, 50, 100, 200, 300, 500, len(whole.train))
    assert curves.validation["random_forest"][-1] == pytest.approx(whole.curve().validation[-1], rel=1e-12)
    assert curves.train["random_forest"][-1] == pytest.approx(whole.curve().train[-1], rel=1e-12)
    assert (np.diff(curves.validation["gradient_boosting"][::2]) < 0).all()


def test_the_training_size_does_not_redo_the_learning_curves(grown):
    lab = Lab()
    first = finished(grow_learning_curves(lab, SMALL))
    grown.clear()
    second = finished(grow_learning_curves(lab, SMALL.changed(train_size=50)))
    assert not grown
    assert np.array_equal(first.validation["adaboost"], second.validation["adaboost"])
    assert first.train["adaboost"][0] < first.train["adaboost"][-1]


def test_cells_can_be_read_while_another_thread_lengthens_the_curve():
    class Growing:
        counts, lengths = (1, 2, 5), iter((2, 5))
        curve = property(lambda row: np.arange(float(next(row.lengths))))

    np.testing.assert_equal(cell_scores([Growing()]), [[0, 1, np.nan]])
