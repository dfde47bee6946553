"""AdaBoost.R2, and all that must hold although its weighted median is no sum."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor
from sklearn.tree import DecisionTreeRegressor

from engine import AdaBoost, Dataset, Experiment
from engine.common.progress import finished, returned
from engine.data.previews import named_source
from engine.data.ranges import spread_rows
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.ensembles import median, run
from engine.ensembles.scoring import predict_in_steps
from engine.evidence.refitting.bias_variance import grow_decompositions
from engine.evidence.refitting.resampling import refit, sampler
from engine.lab import Lab
from engine.rounds.case import trace_of
from engine.rounds.round import round_of
from engine.rounds.tree import Tree
from tests.engine.makers import noisy, numbers


def naive_median(answers, alpha):
    """`answers` is (trees, rows)."""
    order = np.argsort(answers, axis=0)
    middle = (alpha[order].cumsum(axis=0) >= alpha.sum() / 2).argmax(axis=0)
    return np.take_along_axis(answers, order, axis=0)[middle, np.arange(answers.shape[1])]


def naive_predictions(fit, columns):
    trees = [Tree(fit.members, at) for at in range(len(fit))]
    return naive_median(np.array([tree.values[tree.leaves_of(columns), 0] for tree in trees]), fit.alpha)


def drucker(X, y, rate, rounds, depth):
    """As the paper has it, in β. Yields each round's weights, answers, ε and α."""
    weights = np.full(len(y), 1 / len(y))
    for _ in range(rounds):
        answers = DecisionTreeRegressor(max_depth=depth).fit(X, y, sample_weight=weights).predict(X)
        losses = np.abs(y - answers) / np.abs(y - answers).max()
        if (mean_loss := weights @ losses) >= 0.5:
            return
        beta = mean_loss / (1 - mean_loss)
        yield weights, answers, mean_loss, np.log(1 / beta) / 2
        weights = weights * beta ** (rate * (1 - losses))
        weights /= weights.sum()


def mixed_table(rows, seed):
    """Quantities with gaps, and a category."""
    pandas, random = pytest.importorskip("pandas"), np.random.default_rng(seed)
    X, level = random.normal(size=(rows, 3)), random.integers(9, size=rows)
    y = X[:, 0] * X[:, 1] + X[:, 2] + level % 3 + 0.3 * random.normal(size=rows)
    X[random.random(X.shape) < 0.05] = np.nan
    frame = pandas.DataFrame(X, columns=list("abc")).assign(kind=[f"k{at}" for at in level])
    return Dataset(frame, y, "regression")


def test_two_rounds_worked_by_hand():
    """The stump answers 2 and 20, so the losses are ⅔, ⅓, 1 and five of 0. Weights then grow by 3^(L / 2)."""
    fit = AdaBoost(0.5, 2, 1).fit(numbers(range(8), [0, 1, 5, 20, 20, 20, 20, 20]))
    first, second = round_of(fit, 1), round_of(fit, 2)
    assert first.losses == pytest.approx([2 / 3, 1 / 3, 1, 0, 0, 0, 0, 0])
    assert second.weights == pytest.approx(
        np.array([1.4422, 1.2009, 1.7321, 1, 1, 1, 1, 1]) / 9.3752, abs=1e-5
    )
    assert second.answers[0] == pytest.approx(2.2539, abs=1e-4)
    assert fit.epsilon == pytest.approx([0.25, 0.3695], abs=1e-4)
    assert fit.alpha == pytest.approx([np.log(3) / 2, 0.2672], abs=1e-4)
    assert fit.predict([[0], [7]]).tolist() == [2, 20]  # the first tree has more than half of the α


@pytest.mark.parametrize(("rate", "depth"), [(1, 3), (0.1, 2), (0.5, 1)])
def test_it_matches_the_paper_written_out_naively(rate, depth):
    data = noisy(0, 120)
    fit = AdaBoost(rate, 25, depth).fit(data)
    weights, answers, epsilon, alpha = map(
        np.array, zip(*drucker(data.columns.T, data.outcome, rate, 25, depth), strict=True)
    )
    assert (fit.epsilon, fit.alpha) == (pytest.approx(epsilon), pytest.approx(alpha))
    medians = np.array([naive_median(answers[:count], alpha[:count]) for count in range(1, len(fit) + 1)])
    assert fit.predict(data) == pytest.approx(medians[-1])
    assert fit.curve("mae").train == pytest.approx(np.abs(medians - data.outcome).mean(axis=1))
    for number in (len(fit), 1, len(fit) // 2 + 1):
        round_ = round_of(fit, number)
        assert round_.weights == pytest.approx(weights[number - 1])
        assert round_.weights @ round_.losses == pytest.approx(epsilon[number - 1])
        assert round_.weights * round_.weight_factors(round_.losses) == pytest.approx(round_.weights_after)
        lineup = round_.lineup(number, 7)
        assert lineup.answers[lineup.middle] == pytest.approx(medians[number - 1, 7])
    trace = trace_of(round_, 7)
    assert (trace.influence, trace.predictions[1:]) == (
        pytest.approx(weights[:, 7]),
        pytest.approx(medians[:, 7]),
    )


def test_it_scores_like_scikit_learn():
    """That draws a sample for each tree, so only the scores compare. Its varied trees do a little better."""
    train, validation = noisy(0, 600), noisy(0, 1500, seed=1)
    twin = AdaBoostRegressor(DecisionTreeRegressor(max_depth=4), n_estimators=60, random_state=0)
    misses = twin.fit(train.columns.T, train.outcome).predict(validation.columns.T) - validation.outcome
    ours = AdaBoost(1, 60, 4).fit(train, validation).curve().validation[-1]
    assert ours == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.1)


@pytest.mark.parametrize(
    ("x", "y", "epsilon", "reason"),
    [
        (range(6), [0.1, 0.1, 0.1, 0.7, 0.7, 0.7], [0], "fits every case exactly"),
        (range(5), [0, 1, 5, 20, 20], [0.4], "the next tree's weighted error ε is 0.5038"),
        ([0, 0, 1, 1], [0, 2, 10, 12], [1], "ε is 1, and must be under ½, so it stands alone"),
    ],
)
def test_it_says_why_it_stops_and_keeps_at_least_one_tree(x, y, epsilon, reason):
    fit = AdaBoost(1, 10, 1).fit(data := numbers(x, y))
    assert fit.epsilon == pytest.approx(epsilon)
    assert reason in fit.stopped
    assert fit.predict(data).tolist() == round_of(fit, 1).answers.tolist()
    assert round_of(fit, 1).weights_after.sum() == pytest.approx(1)


def test_an_exact_half_goes_to_the_lower_answer():
    assert median.running_medians(np.array([3.0, 1, 2, 4]), np.array([1, 1, 2, 4])).tolist() == [3, 1, 2, 3]


def test_slices_continued_runs_and_small_steps_all_give_the_same_numbers(monkeypatch):
    train, validation = mixed_table(400, 0), mixed_table(1100, 1)
    whole = AdaBoost(0.3, 40, 5).fit(train, validation)
    for name in ("_WATCHED", "_UNWATCHED"):
        monkeypatch.setattr(run, name, run._Pace(1, 1, 1))
    monkeypatch.setattr(median, "_WALKS_PER_STEP", 1)
    continued = AdaBoost(0.3, 7, 5).fit(train, validation).resized(40)
    assert len(continued.members.batches) == len(whole) == 40
    assert continued.curve().validation.tolist() == whole.curve().validation.tolist()
    columns = whole.run.datasets["validation"].columns
    for count in (40, 1, 2, 23):
        expected, fit = naive_predictions(whole.resized(count), columns), continued.resized(count)
        in_steps = returned(predict_in_steps(fit.members, count, columns))
        for predictions in (fit.predict(validation), fit.predictions_on("validation")[0], in_steps[0]):
            assert predictions.tolist() == expected.tolist()
        assert fit.curve().validation[-1] == pytest.approx(
            np.sqrt(np.mean((expected - validation.outcome) ** 2))
        )
    assert whole.resized(0).predict(validation) == pytest.approx(train.outcome.mean())


@pytest.mark.parametrize("names", [("a",), ("kind",), ("a", "b"), ("kind", "c")])
@pytest.mark.slow_as_python
def test_partial_dependence_is_the_mean_of_each_background_rows_median(names):
    train = mixed_table(300, 0)
    fit = AdaBoost(0.5, 15, 4).fit(train)
    grid = grid_of(Split(train, train, train), names, len(names)).coarse(12)
    cells = [mesh.ravel() for mesh in np.meshgrid(*(axis.values for axis in grid.axes))]
    columns = np.repeat(train.columns[:, spread_rows(300, 100)], len(cells[0]), axis=1)
    for axis, values in zip(grid.axes, cells, strict=True):
        columns[axis.index] = np.tile(values, 100)
    expected = naive_predictions(fit, columns).reshape(100, -1).mean(axis=0)
    assert prediction_map(fit, grid).ravel() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["wave", "surface"])
def test_maps_and_bias_and_variance_are_of_the_median(name):
    experiment, lab = Experiment(named_source(name), iterations=12, validation_size=50), Lab()
    study = finished(grow_decompositions(lab, experiment, 2, models=["adaboost"]))
    parts, sample = study.models["adaboost"], sampler(experiment, lab.split(experiment).train)
    fits = [returned(refit(parts.model, sample(repeat), repeat)) for repeat in range(2)]
    for count in (5, 12):
        for errors, places in ((parts.cases, study.cases), (parts.cells, study.grid)):
            predictions = [naive_predictions(fit.resized(count), places.columns) for fit in fits]
            assert errors.variance[parts.stage_at(count)] == pytest.approx(
                np.var(predictions, axis=0, ddof=1)
            )
    drawn = prediction_map(fits[0], replace(study.grid, train=fits[0].train))
    assert drawn.ravel().tolist() == predictions[0].tolist()


def test_a_case_weight_is_so_many_copies_of_the_row():
    data, copies = noisy(0, 80), np.random.default_rng(0).integers(4, size=80)
    weighted = Dataset(data.X, data.y, "regression", weight=copies)
    repeated = data.take(np.repeat(np.arange(80), copies))
    first, second = (AdaBoost(0.5, 15, 2).fit(cases) for cases in (weighted, repeated))
    assert first.epsilon == pytest.approx(second.epsilon)
    assert first.curve().train == pytest.approx(second.curve().train)
    round_ = round_of(first, len(first))
    assert round_.weights @ round_.losses == pytest.approx(round_.epsilon)
    assert trace_of(round_, 3).influence[-1] == pytest.approx(round_.weights[3])


@pytest.mark.slow_as_python
def test_the_units_of_the_target_do_not_matter():
    data = noisy(0)
    plain, moved = (
        AdaBoost(0.2, 20).fit(numbers(data.columns.T, y)) for y in (data.outcome, 1e6 + data.outcome / 8)
    )
    assert (moved.predict(data) - 1e6) * 8 == pytest.approx(plain.predict(data), abs=1e-5)
