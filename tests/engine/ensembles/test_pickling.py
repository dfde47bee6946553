import pickle

import numpy as np
import pytest

from engine import AdaBoost, DecisionTree, GradientBoosting, RandomForest
from tests.engine.makers import classes, noisy

MODELS = AdaBoost(iterations=12), GradientBoosting(iterations=12, subsample=0.7), RandomForest(size=12)


def revived(fit):
    return pickle.loads(pickle.dumps(fit))


@pytest.mark.parametrize("kind", [0, 2, 3])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.key)
@pytest.mark.slow_as_python
def test_a_pickled_fit_predicts_and_resizes_as_the_original_does(model, kind):
    train, validation = noisy(kind), noisy(kind, seed=1)
    fit = model.fit(train, validation).resized(9)
    copy = revived(revived(fit))
    assert (len(copy), copy.model) == (9, model)
    for count in (9, 4, 30):
        ours, theirs = copy.resized(count), fit.resized(count)
        assert np.array_equal(ours.predictions(validation.columns), theirs.predictions(validation.columns))
        assert ours.curve().validation == pytest.approx(theirs.curve().validation, rel=1e-12)
        assert ours.curve().train == pytest.approx(theirs.curve().train, rel=1e-12)


def test_a_fit_that_ended_early_still_says_why():
    fit = AdaBoost().fit(classes([1, 2, 3, 4], ["a", "a", "b", "b"]))
    copy = revived(fit)
    assert copy.stopped == copy.resized(20).stopped == fit.stopped is not None
    assert len(copy.resized(20)) == 1


def test_a_pickled_tree_can_be_pruned():
    tree = DecisionTree().fit(data := noisy(0))
    assert np.array_equal(revived(tree).pruned(0.02).predict(data), tree.pruned(0.02).predict(data))
