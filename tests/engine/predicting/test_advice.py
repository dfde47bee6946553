import numpy as np

from engine import Experiment, Lab, TableSource, finished_board
from engine.common.progress import returned
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.metrics import METRICS
from engine.reports.advice import advice
from engine.tables import parse_table
from tests.engine.predicting.examples import experiment_on, houses


def advice_on(experiment, position=None, pins=()):
    board = finished_board(experiment, Ledger().with_pins(pins), position, lab := Lab())
    return board, " ".join(returned(advice(lab, board)))


def test_it_names_the_choice_its_typical_error_and_its_drivers():
    board, text = advice_on(experiment_on(parse_table(houses(1005)), "price", iterations=150))
    leader = board.rows[0].entry
    typical = np.median(np.abs(leader.predictions[0] - board.split.validation.outcome))
    assert f"is {leader.label} with" in text
    assert "too large to be put down to chance" in text
    assert f"prediction of price is off by {METRICS['mae'].show(typical)}," in text
    assert "depend most on area, then on town" in text
    assert "agent" not in text


def test_two_classes_are_counted_at_the_threshold_of_the_costs():
    board, text = advice_on(experiment_on(parse_table(houses(1000)), "sold", iterations=40, miss_cost=4))
    called, is_yes = board.rows[0].entry.predictions[0] >= 0.2, board.split.validation.outcome == 1
    assert f"finds {called[is_yes].mean():.0%} of the “yes” cases" in text
    assert f"it is right {is_yes[called].mean():.0%} of the time" in text
    cost = np.mean(4 * (is_yes & ~called) + (called & ~is_yes))
    assert f"cost {cost:#.3g} a case, against {np.mean(~is_yes):#.3g} for" in text


def test_a_counts_errors_are_amounts_and_its_totals_follow():
    board, text = advice_on(experiment_on(parse_table(houses(1005)), "claims", iterations=40))
    cases, show = board.split.validation, METRICS["mae"].show
    expected = board.rows[0].entry.predictions[0] * cases.exposure
    assert f"is off by {show(np.median(np.abs(expected - cases.observed)))}," in text
    assert f"it expects {show(expected.sum())}, where there were {show(cases.observed.sum())}" in text


def test_noise_is_not_sold_as_a_finding():
    cells = np.random.default_rng(0).normal(size=(400, 4))
    table = parse_table("a,b,c,y\n" + "\n".join(",".join(map(str, row)) for row in cells))
    _, text = advice_on(Experiment(TableSource.guess(table), iterations=20, forest_size=20))
    assert "could be chance" in text
    assert "does not clearly beat giving every case the same answer" in text
    assert "depend most" not in text


def test_it_warns_of_models_that_the_timeline_cuts_short():
    _, text = advice_on(experiment_on(parse_table(houses()), "price"), position=2)
    assert "halted at round 2" in text


def test_the_warning_stays_when_the_same_fits_are_pinned_as_finished_models():
    pins = live_candidates(Experiment(iterations=20, forest_size=20), None)
    _, text = advice_on(Experiment(iterations=60, forest_size=20), 20, pins)
    assert "halted at round 20" in text
    assert "too large to be put down to chance" not in text
