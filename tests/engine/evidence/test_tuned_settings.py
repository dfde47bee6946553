from engine import Experiment, Lab, compare, named_source
from engine.evidence.choosing.tuning import tune
from engine.evidence.refitting.studies import finished


def test_a_picked_round_gives_way_to_the_early_stop():
    tuned = tune(tune(Experiment(train_size=80, forest_size=20)))
    again = tune(tuned)
    assert again.models["adaboost"] == tuned.models["adaboost"]  # so the round would not lapse by itself
    assert tune(tuned.changed(adaboost_round=3)) == again


def test_a_booster_that_ends_at_once_is_not_slowed_to_near_a_constant():
    tuned = tune(Experiment(named_source("penguins"), metric="log_loss", forest_size=5))
    result = finished(compare(Lab(), tuned)).models["adaboost"]
    assert len(result.fit) < 20
    assert result.validation_score < 0.3  # at the slowest rate it is 0.81


def test_what_the_data_leaves_no_choice_in_is_left_alone():
    tuned = tune(Experiment(named_source("wave"), train_size=80))
    assert (tuned.boosting_features, tuned.features_per_split) == (None, None)
