"""Compare, Tuning and Bias & variance follow the registered models."""

from dataclasses import dataclass
from typing import ClassVar

import pytest

from engine import GradientBoosting, RandomForest
from engine.display import options
from engine.ensembles import MODELS
from engine.experiment import Experiment

SMALL = {"train_size": 60, "validation_size": 100, "iterations": 10, "forest_size": 5}


def open_with(base, tuned, monkeypatch, open_window):
    @dataclass(frozen=True)
    class Fourth(base):
        key, title, label = "fourth", "Fourth", "the fourth"
        colours: ClassVar = {"light": "#123456", "dark": "#abcdef"}

        def tuning_values(self, train):
            return tuned

    monkeypatch.setitem(MODELS, "fourth", Fourth)
    user = open_window(Experiment(**SMALL))
    user.session.options |= {"tuning_rounds": 100, "tuning_trees": 50, "bias_variance_samples": 10}
    return user


def test_a_fourth_model_gets_its_cards_and_curves(monkeypatch, open_window):
    user = open_with(RandomForest, {}, monkeypatch, open_window)
    assert user.find("Fourth map").predictions is not None
    assert user.find("Fourth curves").spec.strokes[-1].colour == "#123456"
    user.session.set_option(options.TAB, "tuning")
    user.click("Training size page")
    assert len(user.find("Fourth learning curves").spec.strokes) == 2
    user.session.set_option(options.TAB, "bias_variance")
    user.settle()
    assert user.find("Fourth variance map").sizes.max() > 0


@pytest.mark.parametrize(
    ("base", "page", "tuned"),
    [
        (RandomForest, "forest", {}),
        (RandomForest, "forest", {"min_leaf": (1, 2, 5)}),
        (GradientBoosting, "boosting", {"subsample": (0.5, 1.0), "depth": (1, 2), "min_leaf": (1, 5)}),
    ],
)
def test_a_fourth_model_gets_a_map_for_each_setting_that_it_tunes(
    base, page, tuned, monkeypatch, open_window
):
    user = open_with(base, tuned, monkeypatch, open_window)
    user.session.set_option(options.TUNING_PAGE, page)
    user.session.set_option(options.TAB, "tuning")
    user.settle()
    cards = [card for card in user.pick("Booster to tune", "Fourth").pages.chosen.cards if card.isVisible()]
    assert [(card.sweep.model.key, card.sweep.values) for card in cards] == [
        ("fourth", values) for values in tuned.values()
    ]
