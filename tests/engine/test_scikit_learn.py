import numpy as np
import pytest

from engine import Dataset
from engine.data.previews import named_source
from engine.experiment import Experiment
from engine.reports.scikit_learn import constructor_calls


@pytest.mark.parametrize(
    ("dataset", "settings"),
    [
        ("moons", {}),
        ("moons", {"loss": "exponential", "depth": 1, "learning_rate": 0.5, "voting": "votes"}),
        ("blobs", {"min_leaf": 10, "forest_depth": 3, "features_per_split": 2}),
        ("wave", {"start": "zero", "learning_rate": 0.02, "forest_min_leaf": 20}),
        ("wave", {"loss": "absolute", "subsample": 0.7}),
        ("friedman", {"loss": "huber", "forest_depth": 4}),
    ],
)
def test_the_calls_run_and_score_like_our_models(dataset, settings):
    experiment = Experiment(named_source(dataset), iterations=40, forest_size=60, **settings)
    split = experiment.source.split(experiment.sampling)
    exec(constructor_calls(experiment, split.train), made := {})
    for key, model in experiment.models.items():
        peer = made[key].fit(split.train.columns.T, split.train.outcome)
        theirs, outcome = peer.predict(split.validation.columns.T), split.validation.outcome
        ours = model.fit(split.train, split.validation).curve().validation[-1]
        # Other bootstraps, subsamples and tied splits move a score by this much.
        if split.schema.classes:
            assert np.mean(theirs != outcome) == pytest.approx(ours, abs=0.015), key
        else:
            slack = 0.1 if key == "adaboost" else 0.05  # theirs resamples, where ours reweights
            assert np.sqrt(np.mean((theirs - outcome) ** 2)) == pytest.approx(ours, rel=slack), key


def test_automatic_features_per_split_are_written_out():
    experiment = Experiment(named_source("concrete"))
    exec(constructor_calls(experiment, experiment.source.split(experiment.sampling).train, 7), made := {})
    assert (made["random_forest"].max_features, made["random_forest"].n_estimators) == (2, 7)


def test_what_has_no_equal_is_said_and_users_text_is_left_out():
    hostile = "x\nraise SystemExit"
    train = Dataset([[hostile, 1.0], ["b", np.nan]], [hostile, "b"], "classification", target=hostile)
    code = constructor_calls(Experiment(learner="random_stump", voting="votes"), train)
    assert "SystemExit" not in code
    assert all(words in code for words in ("random stumps", "counting votes", "categories", "missing values"))
