import numpy as np
import pytest

from engine import Dataset
from engine.data.ranges import colour_range, rare_share
from engine.data.simulated import Simulated
from engine.display.points import telling_rows
from engine.evidence.scorecards.scorecard import CellError, scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, table_of
from engine.evidence.scorecards.working import work_out
from engine.evidence.totals import bands_of, totals_of
from engine.experiment import Experiment
from engine.metrics import METRICS


def cases_of(y, task="regression", **amounts):
    return Dataset(np.zeros((len(y), 1)), y, task, **amounts)


def portfolio(name="motor", **settings):
    experiment = Experiment(Simulated(name), **{"validation_size": 20_000} | settings)
    return experiment.source.split(experiment.sampling)


def test_totals_are_in_claims_and_bands_in_rates():
    cases = cases_of([1, 2] * 5, exposure=[0.5, 2.5] * 5)
    totals = totals_of(np.full(10, 0.8), cases)
    assert (totals.observed, totals.expected, totals.gap_text) == (15, pytest.approx(12), "20% low")
    bands = bands_of(np.full(10, 0.8), cases)
    assert (bands.cases.tolist(), bands.observed.tolist()) == ([10], [1])


def test_the_truth_is_within_chance_about_as_often_as_promised_and_half_of_it_is_far_off():
    totals, bands = [], []
    for seed in range(100):
        split = portfolio(seed=seed, validation_size=2_000)
        truth = split.truth.predictions(split.validation.columns, "poisson")[0]
        totals.append(totals_of(truth, split.validation))
        found = bands_of(truth, split.validation)
        bands += list(abs(found.observed - found.expected) <= found.reach)
        assert totals_of(truth / 2, split.validation).is_far_off
    assert 0.88 <= np.mean([each.is_within_chance for each in totals]) < 1
    assert 0.88 <= np.mean(bands) < 0.98
    assert sum(each.is_far_off for each in totals) <= 2


def test_the_portfolio_has_the_costs_and_the_quantiles_that_its_truth_says():
    counts, costs = portfolio(), portfolio("motor_costs")
    assert np.array_equal(counts.train.y > 0, costs.train.y > 0)
    cases = costs.validation
    assert totals_of(costs.truth.predictions(cases.columns, "tweedie")[0], cases).ratio == pytest.approx(
        1, abs=0.06
    )
    best, pinball = costs.truth.predictions(cases.columns, "pinball", 0.9), METRICS["pinball"]
    assert pinball.score(best, cases) < min(pinball.score(best * factor, cases) for factor in (0.6, 1.5))


def test_the_scatter_keeps_the_worst_cases():
    y = np.random.default_rng(0).lognormal(0, 2, 30_000)
    rows, share = telling_rows(np.ones(len(y)), cases_of(y))
    assert len(rows) == 1_500
    assert set(np.argsort(y)[-100:]) <= set(rows)
    assert share == pytest.approx(np.square(y[rows] - 1).sum() / np.square(y - 1).sum())


def test_colours_are_scaled_to_a_rate_or_a_rare_class():
    assert colour_range(cases_of([0] * 98 + [1, 1])) == (0, 0.06)
    assert rare_share(cases_of([0] * 98 + [1, 1], "classification")) == 0.02
    assert rare_share(cases_of([0] * 7 + [1] * 3, "classification")) is None


@pytest.mark.parametrize(
    ("metric", "outcomes", "predictions", "line"),
    [
        ("poisson", "0 1 3", "0.5 1 2", "Poisson deviance = (1 + 0 + 0.4328) / 3 = 1.4328 / 3 = 0.4776"),
        ("gamma", "1 2 4", "2 2 2", "Gamma deviance = (0.3863 + 0 + 0.6137) / 3 = 1 / 3 = 0.3333"),
        ("tweedie", "0 1 4", "1 1 2", "Tweedie deviance = (4 + 0 + 0.9706) / 3 = 4.9706 / 3 = 1.6569"),
        ("pinball", "0 0", "1 -1", "Pinball loss = (0.1 + 0.9) / 2 = 1 / 2 = 0.5"),
    ],
)
def test_the_scorecard_works_out_each_metric(metric, outcomes, predictions, line):
    sheet = [["y", "A"], *map(list, zip(outcomes.split(), predictions.split(), strict=True))]
    card = scorecard_of(table_of(sheet), "y", "regression")
    assert work_out(card, card.entries[0], metric=METRICS[metric]).lines[-1] == line


def test_the_scorecard_takes_weights_and_exposures():
    card = scorecard_of(
        table_of([["y", "Weight", "A"], ["1", "3", "2"], ["5", "1", "2"], ["9", "0", "2"]]), "y"
    )
    assert work_out(card, card.entries[0]).lines[-1] == "MAE = (3 × 1 + 1 × 3) / 4 = 6 / 4 = 1.5"
    card = scorecard_of(table_of(PRESETS["Claims over an exposure"]), "outcome")
    deviance = 2 * (np.log(1 / 0.8) + 3 * np.log(3 / 2.5))  # of the counts, whose two totals are equal
    assert card.scores(card.metric(None))["A"] == pytest.approx(deviance / 4.5)
    with pytest.raises(CellError, match="Row 2, column 'weight': -1 is negative"):
        scorecard_of(table_of([["y", "weight", "A"], ["1", "3", "2"], ["5", "-1", "2"]]), "y")


def test_copies_of_a_case_make_a_total_no_surer():
    y, copies = np.random.default_rng(0).poisson(3, 200), np.tile(np.arange(200), 8)
    cases, alike = cases_of(y), cases_of(y[copies]).in_groups(copies)
    once, repeated = (totals_of(np.full(len(each), 3.2), each) for each in (cases, alike))
    assert repeated.reach / 8 == pytest.approx(once.reach, rel=0.01)
    once, repeated = (bands_of(np.full(len(each), 3.2), each) for each in (cases, alike))
    assert repeated.reach == pytest.approx(once.reach, rel=0.01)


@pytest.mark.parametrize("kind", ["overdispersed", "skewed", "subjects"])
def test_the_training_mean_is_seldom_beyond_chance(kind):
    rng, whose = np.random.default_rng(0), np.arange(400) // (8 if kind == "subjects" else 1)

    def drawn():
        risk = rng.lognormal(0, 1, 400)[whose]
        return cases_of(risk if kind == "skewed" else rng.poisson(2 * risk)).in_groups(whose)

    samples = ((drawn(), drawn()) for _ in range(300))
    totals = [totals_of(np.full(400, train.y.mean()), cases, train) for train, cases in samples]
    assert 0.91 <= np.mean([each.is_within_chance for each in totals]) < 0.99
