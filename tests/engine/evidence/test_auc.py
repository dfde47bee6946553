"""AUC, its curves and its intervals, beside scikit-learn and DeLong's formula."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from engine import (
    AdaBoost,
    Dataset,
    DecisionTree,
    Experiment,
    GradientBoosting,
    InputError,
    Lab,
    RandomForest,
    compare,
)
from engine.common.progress import finished, returned
from engine.evidence.choosing.threshold import decide
from engine.evidence.judging.verdict import Entry, judge
from engine.metrics import METRICS
from engine.one_tree.sizes import choose_alpha, growth_curve, pruning_curve
from engine.reports import summary
from engine.reports.curve_table import curve_columns
from engine.rounds.votes import draws_of
from tests.benchmarks.decision_rates import SCENARIOS, clear_rates
from tests.engine.makers import outcomes

AUC = METRICS["auc"]


def sample(rows, seed, weighted=False):
    random = np.random.default_rng(seed)
    X = random.integers(0, 7, (rows, 3))
    y = X[:, 0] + random.normal(0, 2, rows) > 4
    return Dataset(X, y, "classification", weight=random.lognormal(size=rows) if weighted else None)


def expected(fit, cases):
    area = roc_auc_score(cases.outcome, fit.predict_proba(cases)[:, 1], sample_weight=cases.weight)
    return pytest.approx(area)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("model", [AdaBoost(), GradientBoosting(), RandomForest()])
def test_curves_read_as_scikit_learn_does(model, weighted):
    train, validation = sample(150, 0, weighted), sample(9_000, 1, weighted)  # in two blocks of rows
    fit = model.with_count(6).fit(train, validation)
    curve = fit.curve("auc")
    for count in (1, 6):
        assert curve.train[count - 1] == expected(fit.resized(count), train)
        assert curve.validation[count - 1] == expected(fit.resized(count), validation)


def test_out_of_bag_ranks_only_the_cases_that_a_tree_left_out():
    train = sample(150, 0)
    fit = RandomForest().with_count(1).fit(train)
    assert fit.curve("auc").out_of_bag[0] == expected(
        fit, train.take(draws_of(fit, 0, np.arange(150))[0] == 0)
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_a_tree_has_an_auc_at_every_size(weighted):
    validation = sample(200, 1, weighted)
    fit = DecisionTree(min_leaf=6).fit(sample(150, 0, weighted), validation)
    for curve, version in ((growth_curve, fit.after_splits), (pruning_curve, fit.after_links)):
        areas = AUC.reading(curve(fit, AUC).validation).tolist()
        assert areas == [expected(version(step), validation) for step in range(len(areas))]


def test_pruning_by_auc_has_a_standard_error():
    experiment = Experiment(metric="auc")
    split = Lab().split(experiment)
    choice = returned(choose_alpha(experiment, split, experiment.tree.fit(split.train)))
    assert choice.scores[-1] == pytest.approx(0.5)
    assert 0.01 < (choice.upper - choice.scores)[choice.best] < 0.04


def test_case_losses_have_delongs_variance():
    cases, random = sample(400, 0), np.random.default_rng(1)
    is_positive, chances = cases.outcome == 1, (cases.columns[0] + random.integers(0, 4, (2, 400))) / 10
    first, second = (np.sign(row[is_positive, None] - row[~is_positive]) / 2 for row in chances)
    gaps = second - first
    delong = gaps.mean(1).var() / len(gaps) + gaps.mean(0).var() / len(gaps.T)
    differences = np.subtract(*(AUC.case_losses(row, cases.outcome) for row in chances))
    assert (differences.mean(), differences.var() / 400) == pytest.approx((gaps.mean(), delong))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_false_calls_are_rare_with_a_rare_class(scenario):
    assert clear_rates(scenario, 500, 0.04, 200)[0] <= 0.05


def test_a_better_ranking_is_found():
    assert clear_rates("shared noise", 2000, 0.3, 30, gap=0.6)[0] > 0.8


def test_too_few_of_one_class_give_no_call():
    cases = outcomes(1.0 * (np.arange(200) < 4), "classification")
    entries = [
        Entry(key, key, key, row[None]) for key, row in (("a", cases.outcome), ("b", 1 - cases.outcome))
    ]
    verdict = judge(entries, cases, AUC)
    assert (verdict.call, verdict.leader) == ("too_few_cases", "a")
    assert "10 of each class" in verdict.summary
    with pytest.raises(InputError, match="AUC needs both classes"):
        judge([Entry("a", "a", "a", np.zeros((1, 9)))], cases.take(slice(9, 18)), AUC)


def test_people_read_auc_itself():
    comparison = finished(compare(Lab(), Experiment(metric="auc", iterations=10, forest_size=5)))
    report, columns = summary.as_json(comparison, 0), curve_columns(comparison)
    for key, result in comparison.models.items():
        model = report["models"][key]
        areas = [
            model["score"],
            model["validation"][-1],
            columns[f"{key}_validation_auc"][len(result.fit) - 1],
        ]
        assert areas == [expected(result.fit, comparison.split.validation)] * 3
        assert f"{areas[0]:.3f}" in summary.as_text(comparison, 0)
    assert report["verdict"]["leader"] == max(
        report["models"], key=lambda key: report["models"][key]["score"]
    )
    assert report["baselines"]["constant"] == 0.5 < report["baselines"]["best_possible"]


@pytest.mark.parametrize("weighted", [False, True])
def test_precision_recall_and_gains(weighted):
    cases = sample(300, 2, weighted)
    chances, weights = cases.columns[:2].mean(axis=0) / 7, cases.case_weights
    roc = decide(chances[None], cases).roc
    precisions, recalls, thresholds = precision_recall_curve(cases.outcome, chances, sample_weight=weights)
    ours = np.array([roc.precisions, roc.true_rates, roc.thresholds])[:, :0:-1]
    assert np.allclose(ours, [precisions[:-1], recalls[:-1], thresholds])
    assert roc.average_precision == pytest.approx(
        average_precision_score(cases.outcome, chances, sample_weight=weights)
    )
    assert np.allclose(
        roc.called_shares, [np.average(chances >= at, weights=weights) for at in roc.thresholds]
    )
