"""How often the verdict says "clear", beside other methods. Prints the tables in docs/verdict.md.

python -m tests.benchmarks.verdict_rates [--trials N]

A scenario draws outcomes and the candidates' predictions. With `gap` 0 every candidate has exactly the same
expected loss, so each "clear" is a false one; with a positive `gap` the first candidate is truly the best.
"""

import argparse
from collections import Counter
from functools import cache, partial

import numpy as np
from scipy import optimize, stats

from engine.evidence.judging.standings import Entry, Ranking
from engine.evidence.judging.verdict import make_call
from engine.metrics import METRICS
from tests.engine.makers import outcomes

SIZES = (30, 200, 2000)
JITTER = 0.2


def handicaps(candidates, gap):
    """1 for the first candidate, and more for the others."""
    return 1 + gap * (np.arange(candidates) > 0)[:, None]


def mistakes(rng, cases, candidates, gap, *, rate):
    outcome = rng.integers(2, size=cases)
    is_wrong = rng.random((candidates, cases)) < rate * handicaps(candidates, gap)
    return outcome, outcome ^ is_wrong


def noisy_odds(rng, cases, candidates, gap):
    log_odds = rng.normal(0, 2, cases)
    noise = rng.normal(size=(candidates, cases)) * handicaps(candidates, gap)
    return rng.logistic(size=cases) < log_odds, 1 / (1 + np.exp(-log_odds - noise))


@cache
def matching_boldness(timid, upsets):
    """The overconfident log-odds whose expected loss equals that of the timid ones."""

    def loss(centre):
        log_odds = centre + np.array([-JITTER, JITTER])
        return (np.logaddexp(0, -log_odds) + upsets * log_odds).mean()

    return optimize.brentq(lambda bold: loss(bold) - loss(timid), np.log(1 / upsets - 1), 30)


def bold_and_timid(rng, cases, candidates, gap, *, upsets, timid):
    centres = timid / handicaps(candidates, gap)
    centres[0] = matching_boldness(timid, upsets)
    log_odds = centres + rng.choice([-JITTER, JITTER], (candidates, cases))
    return rng.random(cases) > upsets, 1 / (1 + np.exp(-log_odds))


def normal_errors(rng, cases, candidates, gap):
    outcome = rng.normal(size=cases)
    return outcome, outcome + rng.normal(size=(candidates, cases)) * handicaps(candidates, gap)


def lognormal_costs(rng, cases, candidates, gap, *, sigma):
    """The first candidate aims as far below the mean cost, 1, as the others aim above it."""
    bias = 0.5 * handicaps(candidates, gap)
    bias[0] *= -1
    return rng.lognormal(-(sigma**2) / 2, sigma, cases), rng.normal(1 + bias, JITTER, (candidates, cases))


def lognormal_errors(rng, cases, candidates, gap):
    """The first candidate is usually nearer than the others, and now and then far out."""
    errors = rng.normal(size=(candidates, cases)) * handicaps(candidates, gap)
    errors[0] = np.sign(errors[0]) * rng.lognormal(-1, 1, cases)
    outcome = rng.normal(size=cases)
    return outcome, outcome + errors


def gamma_claims(rng, cases, candidates, gap, *, claiming):
    """As lognormal costs, but most cases cost nothing."""
    _, predictions = lognormal_costs(rng, cases, candidates, gap, sigma=1.0)
    return (rng.random(cases) < claiming) * rng.gamma(2, 0.5 / claiming, cases), predictions


def shared_noise(rng, cases, candidates, gap, *, noise):
    """As with real fits, most of each error is noise in the outcome that no candidate can foresee."""
    return noise(rng, cases), rng.normal(0, 0.5, (candidates, cases)) * handicaps(candidates, gap)


def against_normal(rng, cases, candidates, gap, *, errors):
    """The first candidate's errors have another shape, but the same mean square of 1."""
    outcome, predictions = normal_errors(rng, cases, candidates, gap)
    predictions[0] = outcome + errors(rng, cases)
    return outcome, predictions


def skewed_outcome(rng, cases, candidates, gap, *, draw):
    """As lognormal costs, for any outcome whose mean is 1."""
    return draw(rng, cases), lognormal_costs(rng, cases, candidates, gap, sigma=1.0)[1]


def blunders(rng, cases):
    return rng.normal(size=cases) * np.where(rng.random(cases) < 0.02, 5, 1) / 1.48**0.5


SCENARIOS = {
    "15% wrong": ("error", partial(mistakes, rate=0.15)),
    "2% wrong": ("error", partial(mistakes, rate=0.02)),
    "noisy log-odds": ("log_loss", noisy_odds),
    "bold against timid, 5% upsets": ("log_loss", partial(bold_and_timid, upsets=0.05, timid=1.1)),
    "bold against timid, 1% upsets": ("log_loss", partial(bold_and_timid, upsets=0.01, timid=2.0)),
    "normal errors": ("rmse", normal_errors),
    "lognormal costs, σ = 1": ("rmse", partial(lognormal_costs, sigma=1.0)),
    "lognormal costs, σ = 1.5": ("rmse", partial(lognormal_costs, sigma=1.5)),
    "lognormal against normal errors": ("rmse", lognormal_errors),
    "claims, 80% of them zero": ("rmse", partial(gamma_claims, claiming=0.2)),
    "claims, 95% of them zero": ("rmse", partial(gamma_claims, claiming=0.05)),
}
# Further numeric scenarios, for two candidates. The interval's constants were chosen with the first three in view.
FURTHER = {
    "shared logistic noise": ("rmse", partial(shared_noise, noise=lambda rng, n: rng.logistic(0, 0.55, n))),
    "t against normal errors": (
        "rmse",
        partial(against_normal, errors=lambda rng, n: rng.standard_t(4, n) / 2**0.5),
    ),
    "2% blunders against normal errors": ("rmse", partial(against_normal, errors=blunders)),
    "shared uniform noise": ("rmse", partial(shared_noise, noise=lambda rng, n: rng.uniform(-2, 2, n))),
    "shared t noise, 3 degrees": ("rmse", partial(shared_noise, noise=lambda rng, n: rng.standard_t(3, n))),
    "Laplace against normal errors": (
        "rmse",
        partial(against_normal, errors=lambda rng, n: rng.laplace(0, 0.5**0.5, n)),
    ),
    "exponential waits": ("rmse", partial(skewed_outcome, draw=lambda rng, n: rng.exponential(1, n))),
    "Poisson counts": ("rmse", partial(skewed_outcome, draw=lambda rng, n: rng.poisson(1, n))),
    "Pareto costs": ("rmse", partial(skewed_outcome, draw=lambda rng, n: 1.5 * rng.pareto(2.5, n))),
    "independent normal errors": ("mae", normal_errors),
}
# For each size, gaps that a plain t interval finds most of the time.
GAPS = {
    "15% wrong": (2.4, 0.8, 0.23),
    "noisy log-odds": (3.0, 0.8, 0.22),
    "normal errors": (0.7, 0.22, 0.065),
    "lognormal costs, σ = 1": (2.0, 1.0, 0.33),
}
FURTHER_GAPS = {"shared logistic noise": 0.65, "shared uniform noise": 0.7, "independent normal errors": 0.22}


def claim_rates(rng, cases, candidates, gap, *, years):
    """A rate scatters more over a short exposure."""
    rates = 0.2 * rng.lognormal(0, 0.5, cases)
    errors = 0.3 * handicaps(candidates, gap) * rng.normal(size=(candidates, cases))
    return rng.poisson(rates * years) / years, rates * np.exp(errors)


WEIGHTS = {
    "uniform": lambda rng, cases: rng.uniform(0.003, 1, cases),
    "lognormal, σ = 1": lambda rng, cases: rng.lognormal(0, 1, cases),
    "5% weigh 20": lambda rng, cases: np.where(rng.random(cases) < 0.05, 20.0, 1.0),
}
RATES = {"claim rates": ("poisson", claim_rates)}
WEIGHTED = ["15% wrong", "bold against timid, 5% upsets", "normal errors", "lognormal costs, σ = 1", *RATES]


def rankings(scenario, cases, candidates, trials, gap=0.0, weights=None):
    metric, draw = (SCENARIOS | FURTHER | RATES)[scenario]
    rng = np.random.default_rng([cases, candidates])
    for _ in range(trials):
        weight = WEIGHTS[weights](rng, cases) if weights else None
        exposure = {"years": weight} if scenario in RATES else {}
        outcome, predictions = draw(rng, cases, candidates, gap, **exposure)
        entries = [Entry(str(key), "", "", row[None] * 1.0) for key, row in enumerate(predictions)]
        yield Ranking(entries, outcomes(outcome * 1.0, METRICS[metric].task, weight), METRICS[metric])


def subjects(rng, count=100):
    """Each row's source, and its group. A subject has 1 to 15 rows."""
    groups = np.repeat(np.arange(count), rng.integers(1, 16, count))
    return groups, groups


def half_shared(rng):
    sources, groups = subjects(rng)
    return np.where(rng.random(len(groups)) < 0.5, sources, 100 + np.arange(len(groups))), groups


def unrelated(rng):
    groups = subjects(rng)[1]
    return np.arange(len(groups)), groups


def spells(rng, cases=800):
    """In time order, each row repeats the last with a chance of 0.8."""
    return np.cumsum(rng.random(cases) < 0.2), np.arange(cases) * 40 // cases


RELATIONS = {"copies": subjects, "half shared": half_shared, "unrelated": unrelated, "spells in time": spells}


def related_rate(scenario, relation, trials, gap=0.0, knows_groups=True):
    """Rows with the same source have the same outcome and predictions."""
    (metric, draw), rng, clear = SCENARIOS[scenario], np.random.default_rng(0), 0
    for _ in range(trials):
        sources, groups = RELATIONS[relation](rng)
        outcome, predictions = draw(rng, sources.max() + 1, 2, gap)
        entries = [Entry(str(key), "", "", row[None, sources] * 1.0) for key, row in enumerate(predictions)]
        cases = outcomes(outcome[sources] * 1.0, METRICS[metric].task)
        ranking = Ranking(entries, cases.in_groups(groups) if knows_groups else cases, METRICS[metric])
        clear += make_call(ranking) == "clear" and not (gap and ranking.entries[0].key != "0")
    return clear / trials


def print_related(trials):
    print("\nRelated cases: verdict (if rows were taken as independent)\n")
    print("| Scenario | " + " | ".join(RELATIONS) + " |\n" + "|---" * (1 + len(RELATIONS)) + "|")
    for scenario, gap in [
        *((name, 0.0) for name in WEIGHTED[:-1]),
        ("15% wrong", 0.4),
        ("normal errors", 0.12),
    ]:
        cells = (
            [100 * related_rate(scenario, name, trials, gap, knows) for knows in (True, False)]
            for name in RELATIONS
        )
        figures = " | ".join("{:.1f} ({:.1f})".format(*cell) for cell in cells)
        print(f"| {scenario}{', a real gap' * bool(gap)} | {figures} |")


@cache
def critical_t(cases):
    return stats.t.ppf(0.975, cases - 1)


def plain_t(differences):
    cases = len(differences)
    return differences.mean() > critical_t(cases) * differences.std(ddof=1) / cases**0.5


def skew_corrected_t(differences):
    """Hall's cubic transformation of t."""
    cases, mean, spread = len(differences), differences.mean(), differences.std(ddof=1)
    if spread == 0:
        return mean > 0
    scaled = (differences - mean) / spread
    ratio, skew = mean / spread, (scaled * scaled * scaled).mean()
    corrected = ratio + skew * ratio**2 / 3 + skew**2 * ratio**3 / 27 + skew / (6 * cases)
    return corrected * cases**0.5 > critical_t(cases)


def trimmed_t(differences):
    return plain_t(np.sort(differences)[:-3])


METHODS = {"plain t": plain_t, "skew-corrected t": skew_corrected_t, "t without the best 3": trimmed_t}


def clear_rates(scenario, cases, candidates, trials, gap=0.0):
    """For each method, the share of trials called clear. Given a gap, only the right leader counts."""
    counts = Counter()
    for ranking in rankings(scenario, cases, candidates, trials, gap):
        if gap and ranking.entries[0].key != "0":
            continue
        counts["verdict"] += make_call(ranking) == "clear"
        leader, *rivals = ranking.losses
        for name, is_beaten in METHODS.items():
            counts[name] += all(is_beaten(rival - leader) for rival in rivals)
    return {name: counts[name] / trials for name in ("verdict", *METHODS)}


def print_table(title, rows):
    print(f"\n{title}: verdict (plain t)\n")
    print("| Metric | Scenario | " + " | ".join(f"{cases:,} cases" for cases in SIZES) + " |")
    print("|---" * (2 + len(SIZES)) + "|")
    for scenario, cells in rows.items():
        figures = " | ".join(f"{100 * cell['verdict']:.1f} ({100 * cell['plain t']:.1f})" for cell in cells)
        print(f"| {METRICS[SCENARIOS[scenario][0]].label} | {scenario} | {figures} |", flush=True)


def print_further(trials, cases=200):
    print(
        f"\nFurther scenarios, {cases} cases\n\n| Metric | Scenario | False calls | Power |\n|---|---|---|---|"
    )
    for name, (metric, _) in FURTHER.items():
        gaps = (0.0, FURTHER_GAPS[name]) if name in FURTHER_GAPS else (0.0,)
        cells = (clear_rates(name, cases, 2, trials, gap) for gap in gaps)
        figures = " | ".join(f"{100 * cell['verdict']:.1f} ({100 * cell['plain t']:.1f})" for cell in cells)
        print(f"| {METRICS[metric].label} | {name} | {figures} |{' |' * (len(gaps) == 1)}")


def weighted_rate(scenario, cases, trials, weights, gap=0.0):
    found = rankings(scenario, cases, 2, trials, gap, weights)
    return np.mean(
        [make_call(each) == "clear" and not (gap and each.entries[0].key != "0") for each in found]
    )


def print_weighted(trials, sizes=(200, 2000)):
    print(f"\nFalse calls under weights, at {sizes} cases\n\n| Scenario | " + " | ".join(WEIGHTS) + " |")
    print("|---" * (1 + len(WEIGHTS)) + "|")
    for scenario in WEIGHTED:
        cells = ([100 * weighted_rate(scenario, cases, trials, name) for cases in sizes] for name in WEIGHTS)
        print(f"| {scenario} | " + " | ".join("{:.1f}, {:.1f}".format(*cell) for cell in cells) + " |")


def main():
    parser = argparse.ArgumentParser(description="Simulate the verdict's false calls and its power.")
    parser.add_argument("--trials", type=int, default=3000)
    trials = parser.parse_args().trials
    two, ten = (
        {name: [clear_rates(name, cases, candidates, trials) for cases in SIZES] for name in SCENARIOS}
        for candidates in (2, 10)
    )
    power = {
        name: [clear_rates(name, cases, 2, trials, gap) for cases, gap in zip(SIZES, gaps, strict=True)]
        for name, gaps in GAPS.items()
    }
    print_table("False calls, two candidates", two)
    print_table("False calls, ten candidates", ten)
    print_table("Power", power)
    print_further(trials)
    print_weighted(trials)
    print_related(trials // 3)
    print("\n| Method | Worst false calls | Mean power |\n|---|---|---|")
    for method in ("verdict", *METHODS):
        worst = max(cell[method] for cells in (*two.values(), *ten.values()) for cell in cells)
        found = np.mean([cell[method] for cells in power.values() for cell in cells])
        print(f"| {method} | {100 * worst:.1f} | {100 * found:.1f} |")


if __name__ == "__main__":
    main()
