import numpy as np
import pytest

from engine.common.errors import InputError
from engine.common.progress import finished
from engine.data.editing import editable
from engine.data.previews import named_source
from engine.evidence.refitting import studies
from engine.evidence.refitting.bias_variance import decompose, grow_decompositions
from engine.evidence.refitting.resampling import Moments, refit, sampler
from engine.evidence.refitting.tree_correlation import tree_correlation
from engine.experiment import Experiment
from engine.lab import Lab


def small(name, **settings):
    return Experiment(
        named_source(name), **{"train_size": 100, "iterations": 40, "forest_size": 60} | settings
    )


def refits(experiment, model, repeats):
    sample = sampler(experiment, Lab().split(experiment).train)
    for repeat in repeats:
        steps = refit(model, sample(repeat), repeat)
        try:
            while True:
                next(steps)
        except StopIteration as end:
            yield end.value


@pytest.mark.parametrize("name", ["wave", "friedman", "moons", "blobs"])
def test_the_three_parts_add_up_to_the_error_of_other_fits_on_other_cases(name):
    experiment = small(name, validation_size=5_000)
    split, metric = Lab().split(experiment), "brier" if experiment.source.class_count else "rmse"
    for own in decompose(experiment, 40).values():
        total = own.bias + own.variance + own.noise
        assert total == pytest.approx(own.error, rel=0.04)
        samples = (
            experiment.source.another_training_sample(experiment.sampling, 500 + at) for at in range(30)
        )
        scores = np.array(
            [own.model.fit(sample, split.test).curve(metric).validation[-1] for sample in samples]
        )
        assert total[-1] == pytest.approx(np.mean(scores**2 if metric == "rmse" else scores), rel=0.08)


def test_before_any_round_the_parts_are_those_of_a_sample_mean():
    experiment = small("wave", iterations=1)
    split, own = (
        Lab().split(experiment),
        decompose(experiment, 400, ["gradient_boosting"])["gradient_boosting"],
    )
    truth = split.truth.predictions(split.validation.columns, "rmse")
    assert own.counts == (0, 1)
    assert own.variance[0] == pytest.approx(split.test.outcome.var() / 100, rel=0.2)
    assert own.bias[0] == pytest.approx(truth.var(), rel=0.02)
    assert own.noise == pytest.approx((0.1 * 4) ** 2, rel=0.1)


def test_three_samples_give_unbiased_estimates():
    draws = 1e9 + 0.5 + 2 * np.random.default_rng(0).standard_normal((3, 1, 200_000))
    moments = Moments(draws[0])
    for draw in draws[1:]:
        moments.add(draw)
    assert moments.variance().mean() == pytest.approx(4, rel=0.01)
    assert moments.squared_distance(1e9).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("name", ["wave", "moons"])
def test_boosting_cuts_bias_and_the_forest_cuts_variance(name):
    parts = decompose(small(name), 30)
    boosting, forest = parts["gradient_boosting"], parts["random_forest"]
    assert boosting.bias[-1] < boosting.bias[1] / 5
    assert boosting.variance[-1] > boosting.variance[1]
    assert forest.variance[-1] < 0.6 * forest.variance[1]
    assert abs(forest.bias[-1] - forest.bias[1]) < 0.1 * (forest.variance[1] - forest.variance[-1])


def test_a_table_is_resampled_and_its_two_parts_add_up_exactly():
    experiment = small("concrete")
    own, split = decompose(experiment, 5)["gradient_boosting"], Lab().split(experiment)
    fits = list(refits(experiment, own.model, range(5)))
    errors = [np.mean((fit.predict(split.validation) - split.validation.outcome) ** 2) for fit in fits]
    assert own.noise is None
    assert own.bias[-1] + own.variance[-1] == pytest.approx(np.mean(errors))
    assert set(fits[0].train.row_numbers) < set(split.train.row_numbers)


@pytest.mark.parametrize("name", ["wave", "blobs"])
def test_the_maps_are_the_refits_own_at_every_cell(name):
    experiment = small(name)
    study = finished(grow_decompositions(Lab(), experiment, 4, models=["gradient_boosting"]))
    own = study.models["gradient_boosting"]
    stage = own.stage_at(13)
    fits = (fit.resized(own.counts[stage]) for fit in refits(experiment, own.model, range(4)))
    predictions = np.array([fit.predictions(study.grid.columns) for fit in fits])
    variance = predictions.var(axis=0, ddof=1).sum(axis=0)
    assert own.counts[stage] == 12
    assert own.cells.variance[stage] == pytest.approx(variance)
    assert own.cells.bias[stage] == pytest.approx(
        ((predictions.mean(axis=0) - study.truth) ** 2).sum(axis=0) - variance / 4
    )
    assert len(own.lines) == 4 * (name == "wave")


def test_pausing_and_other_work_between_change_no_digit(monkeypatch):
    experiment, lab = small("moons"), Lab()
    whole = finished(grow_decompositions(Lab(), experiment, 6))
    monkeypatch.setattr(studies, "_SECONDS_PER_TURN", 0)
    next(own for own in grow_decompositions(lab, experiment, 6) if own.progress > 0.5)
    next(grow_decompositions(lab, experiment.changed(depth=1, forest_size=2), 6))
    resumed = finished(grow_decompositions(lab, experiment, 6))
    for key, own in whole.models.items():
        assert np.array_equal(own.variance, resumed.models[key].variance)


def test_edited_points_are_resampled_and_points_without_validation_are_refused():
    experiment = small("wave")
    edited = experiment.with_source(editable(experiment.source, experiment.sampling))
    own = decompose(edited, 3)["random_forest"]
    assert own.noise is None
    assert own.bias + own.variance == pytest.approx(own.error)
    with pytest.raises(InputError, match="needs validation cases"):
        decompose(small("eight_points"))


def test_one_sample_is_refused():
    with pytest.raises(InputError, match="at least 2 samples"):
        decompose(small("wave"), 1)


def test_the_correlation_is_that_of_pairs_of_trees_over_samples():
    experiment = small("surface", validation_size=200, features_per_split=2, forest_size=2)
    columns = Lab().split(experiment).validation.columns
    pairs = [
        (fit.resized(1).scores(columns)[0], fit.scores(columns)[0] - fit.resized(1).scores(columns)[0])
        for fit in refits(experiment, experiment.models["random_forest"], range(100, 500))
    ]
    first, second = (np.array(pairs) - np.mean(pairs, axis=0)).transpose(1, 0, 2)
    result = tree_correlation(experiment, 100)
    assert result.correlation[1] == pytest.approx((first * second).mean() / (first**2).mean(), abs=0.02)
    assert result.tree_variance[1] == pytest.approx((first**2).mean(), rel=0.06)


def test_fewer_features_lower_the_floor_and_the_formula_gives_a_real_forests_variance():
    experiment = small("friedman", validation_size=300, features_per_split=5)
    result, forest = (
        tree_correlation(experiment, 40),
        decompose(experiment, 40, ["random_forest"])["random_forest"],
    )
    assert (np.diff(result.correlation[::3]) > 0).all()
    assert result.floor[0] < result.floor[-1]
    assert result.bias[0] > result.bias[-1]
    for trees in (1, 5, 60):
        assert result.forest_variance(trees)[4] == pytest.approx(
            forest.variance[forest.stage_at(trees)], rel=0.08
        )
