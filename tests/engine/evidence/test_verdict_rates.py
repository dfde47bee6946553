"""A quick, seeded part of the simulation behind docs/verdict.md."""

import numpy as np
import pytest

from engine.evidence.judging.verdict import make_call
from tests.benchmarks.picking_rates import NOISE, OVERFITTING, past_best_rates
from tests.benchmarks.verdict_rates import (
    GAPS,
    RELATIONS,
    SCENARIOS,
    SIZES,
    WEIGHTED,
    WEIGHTS,
    clear_rates,
    rankings,
    related_rate,
    weighted_rate,
)

TRIALS = 250


def clear_rate(*setup):
    return np.mean([make_call(ranking) == "clear" for ranking in rankings(*setup)])


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_equal_candidates_are_seldom_called_clear(scenario):
    rates = [clear_rate(scenario, cases, 2, TRIALS) for cases in SIZES]
    assert max(rates) <= 0.09  # 5% and three standard errors
    assert np.mean(rates) <= 0.065


@pytest.mark.parametrize(
    "scenario", ["15% wrong", "bold against timid, 5% upsets", "lognormal costs, σ = 1.5"]
)
def test_ten_candidates_give_no_more_false_calls(scenario):
    assert clear_rate(scenario, 30, 10, TRIALS) <= 0.07


@pytest.mark.parametrize("scenario", ["bold against timid, 5% upsets", "lognormal costs, σ = 1.5"])
def test_the_skewed_scenarios_do_fool_a_plain_t_interval(scenario):
    assert clear_rates(scenario, 30, 2, TRIALS)["plain t"] > 0.15


@pytest.mark.parametrize("scenario", GAPS)
def test_a_real_gap_is_found(scenario):
    assert clear_rates(scenario, 2000, 2, 100, GAPS[scenario][-1])["verdict"] > 0.45


@pytest.mark.parametrize("weights", WEIGHTS)
def test_unequal_weights_give_no_more_false_calls_and_still_find_a_gap(weights):
    rates = [weighted_rate(scenario, 600, TRIALS, weights) for scenario in WEIGHTED]
    assert max(rates) <= 0.09
    assert np.mean(rates) <= 0.06
    assert weighted_rate("claim rates", 2000, 50, weights, 1.0) > 0.6


@pytest.mark.parametrize("relation", RELATIONS)
def test_related_cases_give_no_more_false_calls(relation):
    rates = [related_rate(scenario, relation, TRIALS) for scenario in WEIGHTED[:-1]]
    assert max(rates) <= 0.09
    assert np.mean(rates) <= 0.06


def test_groups_of_unrelated_cases_still_show_a_gap():
    assert related_rate("15% wrong", "unrelated", 100, 0.4) > 0.65


def test_normal_errors_cost_little_power_at_200_cases():
    rates = clear_rates("normal errors", 200, 2, 1000, GAPS["normal errors"][1])
    assert rates["verdict"] > rates["plain t"] - 0.09


def test_well_past_its_best_is_said_of_overfitting_and_not_of_noise():
    assert max(past_best_rates(NOISE, 40).values()) <= 0.05
    assert min(past_best_rates(OVERFITTING["wave, 300 cases"], 5).values()) >= 0.8


@pytest.mark.parametrize("cases", SIZES)
def test_the_interval_for_rmse_covers_the_true_gap(cases):
    rivals = [ranking.standings[1] for ranking in rankings("normal errors", cases, 2, TRIALS, 1.0)]
    assert np.mean([rival.low < 1 < rival.high for rival in rivals]) >= 0.93
