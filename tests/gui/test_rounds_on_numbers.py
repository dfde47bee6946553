"""AdaBoost.R2, the losses for counts and costs, and weighted cases, as the Rounds tab shows them."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from engine import Dataset, Experiment
from engine.data.pairs import read_pairs
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.display import options
from gui.views.rounds.explanations import EXPLANATIONS


@dataclass(frozen=True)
class Policies(Simulated):
    """Three claims in three years at x = 0, and one in five years at x = 1."""

    def split(self, sampling):
        cases = Dataset([[0], [0], [1]], [1, 2, 1], "regression", exposure=[0.5, 2.5, 5], target="claims")
        cases.schema = replace(cases.schema, exposure="years")
        return Split(cases, cases, cases.take(slice(0)))


def rounds_of(open_window, source, model, position, **settings):
    user = open_window(
        Experiment(source, depth=1, learning_rate=0.5, iterations=2, forest_size=3, **settings), "rounds"
    )
    assert user.view.frame.round.fit.model.key == "gradient_boosting"
    user.click(f"Rounds of {model}")
    user.session.set_position(position)
    user.settle()
    return user


@pytest.fixture
def stumps(open_window):
    pairs = "\n".join(f"{x},{y}" for x, y in enumerate([0, 1, 5, 20, 20, 20, 20, 20]))
    user = rounds_of(open_window, read_pairs(pairs), "AdaBoost", 1)
    user.session.set_option(options.ROUNDS_CASE, 1)
    return user


def test_adaboost_on_a_number_can_be_followed_with_a_pencil(stumps):
    pictures = stumps.click("Losses and weights page").pictures
    assert pictures.rule.text().endswith("α₁ = ½ ln (1 − 0.25)/(0.25) = 0.5493")
    assert "L = |0 − 2| / 3 = 0.6667" in pictures.sum.text()
    sums, first, *_ = stumps.find("Each case's loss and weight").cells.rows
    assert (sums[6], first) == ("ε = 0.25", ("1", "0", "0.125", "2", "2", "0.6667", "0.08333", "0.1538"))
    assert np.flatnonzero(pictures.maps[1].marking.ringed).tolist() == [2]

    stumps.session.set_position(2)
    stumps.click("Weighted median page")
    trees = stumps.find("The trees by their answers")
    assert [(row[0], row[3]) for row in trees.cells.rows] == [("1", "67.28%"), ("2", "100.00%")]
    assert (trees.chosen, stumps.find("The weighted median").spec.marks[1].x) == (0, 2)
    assert pictures.sum.text().endswith("F₂ = 2")


def test_each_stage_reveals_only_its_own_columns(stumps):
    stumps.click("Losses and weights page")
    for stage, hidden in zip(options.STAGES, (5, 1, 1, 0), strict=True):
        stumps.session.set_option(options.ROUNDS_STAGE, stage)
        view = stumps.settle()
        assert stumps.find("Each case's loss and weight").cells.rows[1].count("?") == hidden
        assert ("0.5493" in view.pictures.rule.text()) == (stage == "step")


def test_a_poisson_round_under_an_exposure_shows_its_sums_and_shift(open_window):
    user = rounds_of(open_window, Policies("wave"), "Gradient boosting", 1, loss="poisson")
    user.session.set_option(options.ROUNDS_CASE, 1)
    pictures = user.click("Arithmetic page").pictures
    assert [row[1:4] for row in user.find("The leaves' steps").cells.rows] == [
        ("3", "ln(3 / 1.5)", "0.6931"),
        ("5", "ln(1 / 2.5)", "−0.9163"),
    ]
    assert "(claims / years = 1 / 0.5)" in pictures.sum.text()
    assert "−0.6931 + 0.5 × 0.6931 + 0.0773 = −0.2693" in pictures.sum.text()
    assert "w is years, and y is the rate" in pictures.note.text()
    user.click("Loss page")
    assert "μ = exp(F)" in user.find("The loss and its slope").text()


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("AdaBoost", {}),
        ("Random forest", {}),
        ("Gradient boosting", {"loss": "gamma"}),
        ("Gradient boosting", {"loss": "tweedie", "splits": "newton"}),
        ("Gradient boosting", {"loss": "quantile", "splits": "newton"}),
    ],
)
def test_every_page_and_stage_works_on_rates(open_window, model, settings):
    user = rounds_of(open_window, Policies("wave"), model, 0, **settings)
    pages = EXPLANATIONS[user.view.frame.round.fit.model.method_for("regression")].pages
    visits = [(page, at, "whole") for page in pages for at in (0, 1)] + [
        ("case", 1, at) for at in options.STAGES
    ]
    for page, position, stage in visits:
        user.session.set_options({options.ROUNDS_PAGE: page, options.ROUNDS_STAGE: stage})
        user.session.set_position(position)
        view = user.settle()
        shown = (view.pictures.rule, view.pictures.sum, view.pictures.note, view.details.caption)
        assert view.frame.round.number == position
        assert not {"nan", "inf"} & {word.strip("−(),.") for line in shown for word in line.text().split()}
