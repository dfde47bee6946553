import numpy as np

from engine import Experiment, Lab, compare, named_source
from engine.common.progress import finished
from engine.evidence.choosing.tuning import tune
from tests.engine.tables.test_source import A, B, source_of


def test_a_picked_round_gives_way_to_the_early_stop():
    tuned = tune(tune(Experiment(train_size=80, forest_size=20)))
    again = tune(tuned)
    assert again.models["adaboost"] == tuned.models["adaboost"]  # so the round would not lapse by itself
    assert tune(tuned.changed(adaboost_round=3)) == again


def test_a_booster_that_ends_at_once_is_not_slowed_to_near_a_constant():
    source = source_of(a=A + np.sign(A), b=B, y=A > 0)  # a stump makes no mistakes
    tuned = tune(Experiment(source, metric="log_loss", forest_size=5))
    result = finished(compare(Lab(), tuned)).models["adaboost"]
    assert len(result.fit) < 20
    assert result.validation_score < 0.3  # at the slowest rate it is 0.49


def test_tuned_adaboost_is_more_than_one_deep_tree():
    untuned = Experiment().with_source(named_source("penguins")).changed(metric="log_loss", forest_size=5)
    before, after = (finished(compare(Lab(), each)).models["adaboost"] for each in (untuned, tune(untuned)))
    assert len(after.fit) > 20
    assert after.validation_score < before.validation_score


def test_what_the_data_leaves_no_choice_in_is_left_alone():
    tuned = tune(Experiment(named_source("wave"), train_size=80))
    assert (tuned.boosting_features, tuned.features_per_split) == (None, None)
