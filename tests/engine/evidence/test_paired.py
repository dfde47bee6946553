import numpy as np
import pytest
from scipy import stats

from engine.evidence.judging.paired import deciding_cases, margins, t_quantile, unseen_tail


@pytest.mark.parametrize("degrees", [20, 29, 199, 200_000])
def test_t_quantile_matches_scipy(degrees):
    assert t_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), abs=2e-5)


@pytest.mark.parametrize(("cases", "most"), [(30, 3), (2000, 1.03), (200_000, 1.001)])
def test_the_interval_holds_the_plain_t_interval_and_tends_to_it(cases, most):
    differences = np.random.default_rng(0).normal(size=cases)
    plain = stats.ttest_1samp(differences, 0).confidence_interval().high - differences.mean()
    assert all(
        plain < margin < most * plain
        for margin in margins(differences, unseen=(unseen_tail(differences),) * 2)
    )


def test_only_many_light_tailed_errors_are_trusted_to_have_shown_their_worst():
    rng = np.random.default_rng(0)
    assert unseen_tail(rng.uniform(size=200)) < 1.1
    assert unseen_tail(rng.lognormal(size=200)) == pytest.approx(150 ** (1 / 6))
    assert unseen_tail(rng.uniform(size=30)) == pytest.approx(1000 ** (1 / 6))
    assert unseen_tail(rng.lognormal(size=30_000)) == 1


def test_the_interval_reaches_further_towards_a_long_tail():
    differences = np.random.default_rng(0).lognormal(size=100) - 1
    below, above = margins(differences, unseen=(2, 2))
    assert above > below
    assert margins(-differences, unseen=(2, 2)) == pytest.approx((above, below))


@pytest.mark.parametrize("cases", [30, 200, 2000])
@pytest.mark.parametrize("disagreeing", [0.005, 0.02, 0.1, 0.3, 0.6])
def test_equal_error_rates_are_separated_about_5_percent_of_the_time_at_most(cases, disagreeing):
    """Exact binomial tails, averaged over quantiles of the number of disagreements."""
    rate = 0.0
    spread = stats.binom(cases, disagreeing)
    counts = np.unique(spread.ppf(np.linspace(0.01, 0.99, 25)), return_counts=True)
    for count, weight in zip(counts[0].astype(int), counts[1] / 25, strict=True):
        for wins in range(count // 2 + 1, count + 1):
            differences = np.repeat([1.0, -1.0, 0.0], [wins, count - wins, cases - count])
            if differences.mean() > margins(differences, (1, 1))[0]:
                rate += weight * 2 * stats.binom.sf(wins - 1, count, 0.5)
                break
    assert rate < 0.055


@pytest.mark.parametrize(
    ("differences", "expected"),
    [([9, -1, -1], 1), ([1, 1, 1, -1], 2), ([1, 1, 1, 0], 3), ([1, 1, 1, 1], None), ([1, -1], None)],
)
def test_deciding_cases(differences, expected):
    assert deciding_cases(np.array(differences, float)) == expected
