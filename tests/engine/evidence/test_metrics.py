import numpy as np
import pytest
from sklearn import metrics as peer

from engine.common.errors import InputError
from engine.data.costs import Costs
from engine.metrics import METRICS, find_metric
from tests.engine.makers import outcomes

WORKED_BY_HAND = [
    ("rmse", [10, 20, 30, 40], [12, 18, 33, 37], 2.5495),
    ("rmse", [10, 20, 30, 40], [11, 21, 28, 42], 1.5811),
    ("rmse", [8, 10, 12, 14], [7, 9, 11, 13], 1.0),
    ("rmse", [8, 10, 12, 14], [8, 11, 12, 15], 0.7071),
    ("rmse", [8, 10, 12, 14], [8, 12, 13, 17], 1.8708),
    ("rmse", [4, 8, 12], [5, 7, 13], 1.0),
    ("rmse", [4, 8, 12], [4, 9, 11], 0.8165),
    ("error", [1, 1, 0, 0], [0.7, 0.6, 0.4, 0.3], 0.0),
    ("error", [1, 1, 0, 0], [0.9, 0.4, 0.1, 0.2], 0.25),
    ("log_loss", [1, 1, 0, 0], [0.7, 0.6, 0.4, 0.3], 0.4338),
    ("log_loss", [1, 1, 0, 0], [0.9, 0.4, 0.1, 0.2], 0.3375),
    ("error", [1, 0, 1, 0], [0.8, 0.2, 0.8, 0.2], 0.0),
    ("error", [1, 0, 1, 0], [0.6, 0.1, 0.6, 0.1], 0.0),
    ("log_loss", [1, 0, 1, 0], [0.8, 0.2, 0.8, 0.2], 0.2231),
    ("log_loss", [1, 0, 1, 0], [0.6, 0.1, 0.6, 0.1], 0.3081),
]


def score(name, predictions, outcome, threshold=None):
    metric = METRICS[name].under(Costs().at(threshold))
    return metric.score(np.array(predictions, float), outcomes(outcome, metric.task))


@pytest.mark.parametrize(("name", "outcome", "predictions", "expected"), WORKED_BY_HAND)
def test_scores_worked_by_hand(name, outcome, predictions, expected):
    assert score(name, predictions, outcome) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "reference"), [("rmse", peer.root_mean_squared_error), ("mae", peer.mean_absolute_error)]
)
def test_regression_scores_match_scikit_learn(name, reference):
    outcome, predictions = np.random.default_rng(0).lognormal(size=(2, 501))
    assert score(name, predictions, outcome) == pytest.approx(reference(outcome, predictions), rel=1e-12)


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_classification_scores_match_scikit_learn(classes):
    rng = np.random.default_rng(classes)
    outcome, table = rng.integers(classes, size=501), rng.dirichlet(np.ones(classes), 501)
    predictions = table.T[1:] if classes == 2 else table.T
    expected = {
        "error": peer.zero_one_loss(outcome, table.argmax(axis=1)),
        "log_loss": peer.log_loss(outcome, table),
        "brier": peer.brier_score_loss(outcome, table),
    }
    assert {name: score(name, predictions, outcome) for name in expected} == pytest.approx(
        expected, rel=1e-11
    )
    assert np.array_equal(Costs().classes(predictions), table.argmax(axis=1))


def test_a_probability_at_the_threshold_means_the_second_class():
    assert score("error", [0.5, 0.3], [1, 0]) == 0
    assert score("error", [0.5, 0.3], [1, 0], threshold=0.3) == 0.5


@pytest.mark.parametrize(("predictions", "outcome"), [([0], [1]), ([1], [0]), ([[0], [1], [0]], [2])])
def test_log_loss_clips_a_certain_mistake(predictions, outcome):
    assert score("log_loss", predictions, outcome) == pytest.approx(15 * np.log(10))


def test_a_metric_must_suit_the_task():
    assert [find_metric(None, task).name for task in ("classification", "regression")] == ["error", "rmse"]
    with pytest.raises(InputError, match="choose rmse or mae"):
        find_metric("brier", "regression")
