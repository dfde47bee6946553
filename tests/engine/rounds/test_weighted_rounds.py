"""Under every loss, with case weights and exposure, the working of a round is what the engine did."""

import numpy as np
import pytest

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from engine.rounds.gains import first_split_choices, gain_at
from engine.rounds.history import SHARES, margin_summary
from engine.rounds.round import round_of


def policies(rows=45, costs=False):
    random = np.random.default_rng(0)
    age, years = random.uniform(size=(rows, 1)), random.uniform(0.1, 1, rows)
    claims = random.poisson(4 * years * (age[:, 0] > 0.3)) + costs * random.uniform(size=rows)
    return Dataset(age, claims, "regression", exposure=years, weight=random.uniform(0.5, 2, rows))


def test_a_poisson_leaf_divides_its_claims_by_those_expected():
    """Three claims in three years, and one in five: the start is a rate of ½."""
    data = Dataset([[0], [0], [1]], [1, 2, 1], "regression", exposure=[0.5, 2.5, 5])
    round_ = round_of(GradientBoosting(0.5, 1, 1, "poisson").fit(data), 1)
    assert (round_.weights, round_.are_weights_rescaled) == (pytest.approx([0.5, 2.5, 5]), False)
    assert np.array(round_.node_ratios)[:, 1:] == pytest.approx(np.array([[3, 1], [1.5, 2.5]]))
    assert [round_.leaf_step(1), round_.leaf_step(2)] == pytest.approx(np.log([2, 0.4]))
    assert round_.shift == pytest.approx(np.log(4 / (1.5 * 2**0.5 + 2.5 * 0.4**0.5)))


@pytest.mark.parametrize("settings", [{}, {"splits": "newton", "l2": 2}, {"subsample": 0.7}])
@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie", "quantile", "huber", "squared"])
def test_the_sums_on_show_give_the_engines_split_and_steps(loss, settings):
    data = policies(costs=loss == "gamma")
    fit = GradientBoosting(0.4, 4, 1, loss, quantile=0.8, **settings).fit(data)
    for round_ in (round_of(fit, number) for number in (1, 4)):
        best = max(gain.value for gain in first_split_choices(round_).values())
        assert gain_at(round_, 0).value == pytest.approx(best)
        for leaf in round_.tree.leaf_order:
            step, weight, l2 = round_.leaf_step(leaf), round_.node_weights[leaf], round_.l2
            moves = (round_.after - round_.before)[0, round_.leaves == leaf]
            assert moves == pytest.approx(0.4 * step + round_.shift)
            if round_.node_ratios:
                over, under = (sums[leaf] + l2 for sums in round_.node_ratios)
                assert round_.shortened[leaf] == (over == 0 or (over == l2 and np.log(over / under) < -1))
                assert step == pytest.approx(-1 if round_.shortened[leaf] else np.log(over / under))
            elif terms := round_.step_terms(leaf):
                assert step == pytest.approx(sum(terms.values()) * weight / (weight + l2))
            else:
                assert step == pytest.approx(
                    round_.node_residuals[leaf] / (round_.node_curvatures[leaf] + l2)
                )


def test_a_weighted_forests_draws_come_out_as_expected():
    fit = RandomForest(150, 1).fit(policies(200))
    rounds = [round_of(fit, number) for number in range(1, 151)]
    drawn = np.mean([round_.draw_shares()[0][:4] for round_ in rounds], axis=0)
    assert drawn == pytest.approx(rounds[0].draw_shares()[1][:4], abs=0.008)
    assert drawn[0] > 0.39  # more than the 1 / e of equal chances
    assert rounds[0].node_means[1, 0] == pytest.approx(rounds[0].leaf_value(1, 0))


def test_margins_count_a_weight_as_so_many_cases():
    random = np.random.default_rng(1)
    X, y, copies = random.normal(size=(60, 2)), random.integers(2, size=60), random.integers(1, 5, size=60)
    weighted = Dataset(X, y, "classification", weight=copies)
    repeated = Dataset(X.repeat(copies, axis=0), y.repeat(copies), "classification")
    first, second = (
        margin_summary(round_of(AdaBoost(1, 5, 1).fit(cases), 5), 5) for cases in (weighted, repeated)
    )
    assert len(first[0]) == len(SHARES)
    assert (first[0], first[1]) == (pytest.approx(second[0]), pytest.approx(second[1]))
