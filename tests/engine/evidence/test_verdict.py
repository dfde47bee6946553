import json
from dataclasses import replace

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.data.costs import Costs
from engine.evidence.judging.standings import BestRound
from engine.evidence.judging.verdict import Entry, judge
from engine.metrics import METRICS
from tests.engine.makers import outcomes

NAMES = [
    ("ada", "AdaBoost", "AdaBoost"),
    ("boost", "gradient boosting", "Gradient boosting"),
    ("forest", "the random forest", "Random forest"),
]


def entries(*predictions):
    return [Entry(*name, np.atleast_2d(own) * 1.0) for name, own in zip(NAMES, predictions, strict=False)]


def verdict(metric, outcome, candidates, **options):
    cases = outcomes(outcome, METRICS[metric].task, target="price")
    return judge(candidates, cases, METRICS[metric].under(options.get("costs", Costs())), **options)


def wrong_on(*spans, cases=2000):
    """Alternating classes, and for each (start, stop) a model that is wrong on just those cases."""
    rows = np.arange(cases)
    outcome = rows % 2
    return outcome, entries(*(0.1 + 0.8 * (outcome ^ ((a <= rows) & (rows < b))) for a, b in spans))


def best_at(entry, number, span):
    """The entry, with a best round among 300 that is wrong on just that span."""
    _, (best,) = wrong_on(span)
    return replace(entry, best_round=BestRound(number, 300, best.predictions))


def noisy(*spreads, cases=200):
    rng = np.random.default_rng(0)
    outcome = rng.normal(size=cases)
    return outcome, [outcome + rng.normal(0, spread, cases) for spread in spreads]


def test_a_clear_lead_in_words_and_json():
    result = verdict("error", *wrong_on((0, 200), (0, 300), (20, 260)))
    assert [standing.key for standing in result.standings] == ["ada", "forest", "boost"]
    assert result.headline == "This AdaBoost fit is ahead"
    # 20 and 60 disagreements: 1.961 × √(80 + 2 − 40²/2000) / 2000 = 0.88 points.
    assert result.summary == (
        "AdaBoost leads the random forest by 2.0 points in error rate "
        "(95% interval 1.1 to 2.9) on 2,000 cases."
    )
    assert result.as_json() == {
        "call": "clear",
        "leader": "ada",
        "runner_up": "forest",
        "difference": pytest.approx(0.02),
        "interval": pytest.approx([0.01116, 0.02884], abs=1e-5),
        "text": f"{result.headline}. {result.summary}",
    }


def test_the_leader_must_beat_every_rival_and_a_note_says_which_it_did_not():
    result = verdict("error", *wrong_on((0, 200), (0, 210), (300, 515)))
    assert (result.call, result.runner_up) == ("close", "boost")
    assert result.interval[0] > 0
    assert result.notes == ("The lead over the random forest is less sure, and could be chance.",)


@pytest.mark.parametrize("extra", range(1, 10))
def test_unanswered_wins_are_clear_just_when_the_exact_sign_test_says_so(extra):
    result = verdict("error", *wrong_on((0, 50), (0, 50 + extra)))
    assert (result.call == "clear") == (2 * 0.5**extra < 0.05)
    assert any("whole lead rests" in note for note in result.notes) == (extra <= 3)


def test_one_outlier_does_not_decide_it():
    outcome, (first,) = noisy(1)
    second = first + 1000 * (np.arange(200) == 7)
    result = verdict("rmse", outcome, entries(first, second))
    assert result.call == "close"
    assert "The whole lead rests on 1 case." in result.notes


def test_a_bold_model_that_has_only_been_lucky_is_not_clear():
    def call(cases):
        return verdict("log_loss", np.ones(cases), entries(np.full(cases, 0.9999), np.full(cases, 0.8))).call

    assert (call(30), call(300)) == ("close", "clear")


def test_few_cases_give_a_ranking_and_no_interval():
    result = verdict("rmse", [10, 20, 30, 40], entries([12, 18, 33, 37], [11, 21, 28, 42]))
    assert (result.call, result.leader) == ("too_few_cases", "boost")
    assert result.difference == pytest.approx(2.5495 - 1.5811, abs=1e-4)
    assert result.as_json()["interval"] == [None, None]
    assert result.summary == (
        "Gradient boosting leads AdaBoost by 0.97 in RMSE of price on 4 cases. A call needs 30."
    )


@pytest.mark.parametrize(("cases", "call"), [(1, "too_few_cases"), (29, "too_few_cases"), (30, "clear")])
def test_thirty_cases_are_enough(cases, call):
    assert verdict("error", *wrong_on((0, 0), (0, 20), cases=cases)).call == call


def test_a_quantity_that_never_varied_gets_no_call():
    result = verdict("rmse", np.zeros(40), entries(np.full(40, 0.5), np.full(40, 1.5)))
    assert result.call == "too_few_cases"
    assert result.summary.endswith("on 40 cases, all with the same outcome.")


def test_one_entry():
    result = verdict("error", *wrong_on((0, 200)))
    assert result.text == "Nothing to compare with. AdaBoost scores 10.0% in error rate on 2,000 cases."
    assert (result.call, result.runner_up, result.as_json()["difference"]) == ("close", None, None)


def test_a_tie_keeps_the_order_given():
    result = verdict("error", *wrong_on((0, 200), (100, 300)))
    assert (result.call, result.leader, result.difference) == ("close", "ada", 0)
    assert result.summary.startswith("AdaBoost and gradient boosting tie at 10.0% in error rate")


@pytest.mark.parametrize("metric", METRICS)
def test_identical_perfect_predictions(metric):
    outcome = np.arange(100) % 2 + (metric == "gamma")
    result = verdict(metric, outcome, entries(outcome, outcome))
    assert (result.call, result.difference, result.notes) == ("close", 0, ())
    assert result.summary.endswith("Their predictions are identical.")


def test_rounding_error_is_no_lead():
    outcome = np.linspace(1, 2, 500)
    result = verdict("mae", outcome, entries(np.nextafter(outcome, 3), outcome))
    assert (result.call, result.difference) == ("close", 0)


@pytest.mark.parametrize("metric", ["rmse", "mae"])
@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1e6, 1e30])
def test_the_verdict_scales_with_the_target(metric, scale):
    outcome, predictions = noisy(1, 2)
    plain = verdict(metric, outcome, entries(*predictions))
    scaled = verdict(metric, outcome * scale, entries(*(own * scale for own in predictions)))
    assert scaled.call == plain.call == "clear"
    assert np.array(scaled.interval) / scale == pytest.approx(plain.interval)
    assert len(scaled.summary) < 125
    assert not any(power in scaled.summary for power in ("e-", "e−", "e+"))


@pytest.mark.parametrize("metric", METRICS)
def test_call_interval_and_notes_agree(metric):
    rng, calls = np.random.default_rng(1), set()
    for _ in range(150):
        outcome = rng.integers(2, size=rng.integers(30, 300))
        log_odds = rng.normal(2 * outcome - 1, rng.uniform(0.3, 2, (3, 1)), (3, len(outcome)))
        least = metric == "gamma"  # it takes no 0
        candidates, outcome = entries(*(least + 1 / (1 + np.exp(-log_odds)))), outcome + least
        result = verdict(metric, outcome, candidates)
        calls.add(result.call)
        low, high = result.interval
        assert low < result.difference < high
        assert (result.call == "clear") == (low > 0 and "less sure" not in result.text)
        assert ("interval −" in result.summary) == (low < 0)
        assert not (result.call == "clear" and "whole lead" in result.text)
        assert verdict(metric, outcome, candidates[::-1]).call == result.call
        assert len(result.headline) <= 32
        json.dumps(result.as_json(), allow_nan=False)
    assert calls == {"clear", "close"}


@pytest.mark.parametrize("metric", ["error", "log_loss", "brier"])
def test_several_classes(metric):
    outcome = np.arange(300) % 3
    constant = np.full((3, 1), 1 / 3)
    right = 0.1 + 0.7 * np.eye(3)[:, outcome]
    result = verdict(metric, outcome, entries(np.tile(constant, 300), right), constant=constant)
    assert (result.call, result.leader, result.notes) == ("clear", "boost", ())


@pytest.mark.parametrize(
    ("wrong", "notes"),
    [
        (1100, ("Nothing beats a constant prediction, which scores 50.0%.",)),
        (1000, ("Nothing beats a constant prediction, which scores 50.0%.",)),
        (990, ("Nothing clearly beats a constant prediction, which scores 50.0%.",)),
        (800, ()),
    ],
)
def test_the_constant_baseline(wrong, notes):
    assert verdict("error", *wrong_on((0, wrong)), constant=np.full((1, 2000), 0.6)).notes == notes


def test_a_tenth_of_the_constants_error_beats_it_however_skewed_the_target():
    outcome = np.append(np.linspace(100, 1500, 47), 5500)
    constant = np.full((1, 1), 900.0)
    assert verdict("rmse", outcome, entries(0.9 * outcome + 90), constant=constant).notes == ()


def test_only_a_booster_well_past_its_best_is_mentioned():
    outcome, (first, second) = wrong_on((0, 200), (0, 300))
    candidates = [best_at(first, 54, (0, 196)), best_at(second, 17, (0, 232))]
    result = verdict("error", outcome, candidates, leakage=["refund"])
    assert result.notes == (
        "“refund” may give price away and flatter every score.",
        "Gradient boosting is well past its best (11.6% at round 17).",
    )


@pytest.mark.parametrize(("best", "is_past"), [((0, 260), True), ((160, 420), False)])
def test_a_dip_that_the_luckiest_round_could_show_is_no_best(best, is_past):
    """Both are 40 cases better. The second disagrees on 280: 2.4 standard errors, which one round in 300 may be."""
    outcome, (entry,) = wrong_on((0, 300))
    assert ("well past" in verdict("error", outcome, [best_at(entry, 9, best)]).text) == is_past


@pytest.mark.parametrize(("wrong", "is_past"), [(800, True), (990, False)])
def test_a_booster_that_never_beat_a_constant_had_no_best(wrong, is_past):
    outcome, (entry,) = wrong_on((0, 1100))
    result = verdict("error", outcome, [best_at(entry, 9, (0, wrong))], constant=np.full((1, 1), 0.6))
    assert ("well past" in result.text) == is_past


@pytest.mark.parametrize(("wrong", "call"), [((160, 460), "close"), ((100, 500), "clear")])
def test_a_picked_leader_needs_a_surer_lead_and_a_note_says_so(wrong, call):
    outcome, (first, second) = wrong_on((0, 256), wrong)
    plain = verdict("error", outcome, [first, second])
    picked = verdict("error", outcome, [replace(first, picked_among=420), second])
    assert (plain.call, picked.call) == ("clear", call)
    assert picked.interval[0] < plain.interval[0] < plain.interval[1] == picked.interval[1]
    assert picked.notes == (
        "AdaBoost was picked among 420 settings on these same cases, which flatters its score; "
        "the intervals allow for that.",
    )


def test_a_picked_rival_may_be_further_behind_but_no_nearer():
    outcome, (first, second) = wrong_on((0, 256), (160, 460))
    low, high = verdict("error", outcome, [first, second]).interval
    picked = verdict("error", outcome, [first, replace(second, picked_among=420)])
    assert low == picked.interval[0] < high < picked.interval[1]


def test_metrics_that_disagree():
    result = verdict("error", [1, 1, 0, 0], entries([0.7, 0.6, 0.4, 0.3], [0.9, 0.4, 0.1, 0.2]))
    assert result.leader == "ada"
    assert result.notes == ("By log loss and Brier score, gradient boosting leads instead.",)


def test_the_log_loss_clip_is_mentioned():
    result = verdict("log_loss", [1, 0], entries([0.6, 0.4], [0.0, 0.4]))
    assert result.notes == (
        "Gradient boosting was certain and wrong on 1 case; log loss clips the probability at 1×10⁻¹⁵.",
    )


def test_the_threshold_is_used_and_named_with_the_settings():
    first, second = entries([0.6, 0.4], [0.4, 0.2])
    result = verdict("error", [1, 0], [replace(first, settings="depth 3"), second], costs=Costs().at(0.3))
    assert result.leader == "boost"
    assert result.text.endswith("not the methods: AdaBoost with depth 3; a threshold of 0.3.")


@pytest.mark.parametrize("name", ["pH", "the old one", "<b>x</b>", "a very long column name from a table"])
def test_a_column_name_is_never_altered(name):
    outcome, (first, second) = wrong_on((0, 10), (0, 300))
    result = verdict("error", outcome, [replace(first, label=name, title=name), second])
    assert result.summary.startswith(f"{name} leads")
    assert result.headline in (f"This {name} fit is ahead", "One fit is clearly ahead")


@pytest.mark.parametrize(
    ("outcome", "candidates", "message"),
    [
        ([1], [], "at least one model"),
        ([], entries([]), "one case"),
        ([1, 0], entries([1, 0, 1]), "3 predictions for 2 cases"),
        ([1, 0], entries([1, np.nan]), "missing or infinite"),
    ],
)
def test_bad_input_is_refused(outcome, candidates, message):
    with pytest.raises(InputError, match=message):
        verdict("error", outcome, candidates)


def test_of_models_that_make_equally_many_mistakes_the_one_with_better_probabilities_leads():
    outcome, (cautious,) = wrong_on((0, 200))
    result = verdict("error", outcome, entries(cautious.predictions.round(), cautious.predictions))
    assert (result.call, result.leader, result.difference, result.notes) == ("close", "boost", 0, ())


def test_a_constant_that_is_well_behind_on_a_skewed_target_raises_no_doubt():
    signal, noise = np.random.default_rng(0).lognormal(0, 1, (2, 60))
    outcome, constant = signal + noise, np.array([[3.3]])
    assert verdict("rmse", outcome, entries(signal + 1.6), constant=constant).notes == ()
