import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from engine.data.costs import Costs
from engine.evidence.choosing.threshold import decide
from tests.engine.makers import outcomes

RANDOM = np.random.default_rng(0)
CHANCE = RANDOM.integers(0, 37, 500) / 36.5 + 0.001  # with ties
OUTCOME = 1.0 * (RANDOM.random(500) < CHANCE)
CASES = outcomes(OUTCOME, "classification")


@pytest.mark.parametrize("threshold", [0, 0.3, CHANCE[0], 1])
def test_two_classes_agree_with_scikit_learn(threshold):
    decisions, given = decide(CHANCE[None], CASES, Costs().at(threshold)), threshold <= CHANCE
    assert np.array_equal(decisions.confusion, metrics.confusion_matrix(OUTCOME, given))
    assert decisions.accuracy == pytest.approx(metrics.accuracy_score(OUTCOME, given))
    assert decisions.true_rate == pytest.approx(metrics.recall_score(OUTCOME, given))
    assert decisions.false_rate == pytest.approx(given[OUTCOME == 0].mean())
    assert decisions.histogram.sum(axis=1).tolist() == np.bincount(OUTCOME.astype(int)).tolist()


def test_roc_and_calibration_agree_with_scikit_learn():
    decisions = decide(CHANCE[None], CASES)
    roc, bins = decisions.roc, decisions.calibration
    expected = metrics.roc_curve(OUTCOME, CHANCE, drop_intermediate=False)
    assert np.allclose((roc.false_rates, roc.true_rates, roc.thresholds), expected)
    assert roc.area == pytest.approx(metrics.roc_auc_score(OUTCOME, CHANCE))
    assert np.allclose(
        (bins.observed, bins.predicted), calibration_curve(OUTCOME, CHANCE, n_bins=10, strategy="uniform")
    )
    test = binomtest(round(bins.observed[3] * bins.counts[3]), int(bins.counts[3]))
    assert (bins.low[3], bins.high[3]) == pytest.approx(tuple(test.proportion_ci(method="wilson")))


def test_below_the_threshold_a_case_gets_the_likeliest_other_class():
    predictions, outcome = (
        np.array([[0.5, 0.2, 0.3], [0.3, 0.6, 0.1], [0.1, 0.2, 0.7]]).T,
        outcomes(range(3), "classification"),
    )
    assert decide(predictions, outcome, Costs().at(0.3), 0).confusion.tolist() == [
        [1, 0, 0],
        [1, 0, 0],
        [0, 0, 1],
    ]
    assert decide(predictions, outcome, Costs().at(0.6), 0).confusion.tolist() == [
        [0, 0, 1],
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert decide(predictions, outcome, Costs().at(0.6), 0).usual_accuracy == 1


def test_a_class_without_cases_has_no_roc_curve():
    decisions = decide(np.array([[0.2, 0.7]]), outcomes([0, 0], "classification"))
    assert np.isnan([decisions.roc.area, decisions.true_rate]).all()
    assert decisions.accuracy == 0.5
