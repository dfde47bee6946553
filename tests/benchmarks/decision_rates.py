"""How often the verdict by expected cost or by AUC says "clear". Prints the table in docs/costs.md.

python -m tests.benchmarks.decision_rates [--trials N]

With a `gap` of 0 both candidates have exactly the same expected score, so each "clear" is a false one.
"""

import argparse
from functools import partial

import numpy as np
from scipy import special, stats

from engine.data.costs import Costs
from engine.evidence.judging.standings import Entry, Ranking
from engine.evidence.judging.verdict import make_call
from engine.metrics import METRICS
from tests.benchmarks.verdict_rates import plain_t
from tests.engine.makers import outcomes


def calls(rng, is_positive, share, gap, *, misses):
    """The candidate that misses more raises fewer false alarms, so that at 9 to 1 their costs are equal."""
    misses = np.array(misses)[:, None]
    alarms = 0.05 + 9 * share * (misses.max() - misses) / (1 - share)
    rates = np.where(is_positive, misses, alarms) * [[1], [1 + gap]]
    return is_positive ^ (rng.random(rates.shape) < rates)


def noisy_ranks(rng, is_positive, share, gap):
    """As with real fits, most of the noise is in the case and is shared."""
    noise = rng.normal(0, 0.5, (2, len(is_positive))) * [[1], [1 + gap]]
    return special.expit(1.5 * is_positive + rng.normal(size=len(is_positive)) + noise)


def blind_spot(rng, is_positive, share, gap, *, blind=0.05):
    """The first is perfect but for a few positive cases, which it ranks last. The second is evenly unsure."""
    first = np.where(is_positive, np.where(rng.random(len(is_positive)) < blind, -9, 9), 0)
    second = is_positive * 2**0.5 * stats.norm.ppf(1 - blind * (1 + gap))
    return special.expit(np.array([first, second]) + rng.normal(size=(2, len(is_positive))))


SCENARIOS = {
    "alike": ("cost", partial(calls, misses=(0.2, 0.2))),
    "misses against false alarms": ("cost", partial(calls, misses=(0.15, 0.05))),
    "shared noise": ("auc", noisy_ranks),
    "a blind spot against even doubt": ("auc", blind_spot),
}
SIZES = [(200, 0.3), (2000, 0.3), (500, 0.03), (2000, 0.01), (5000, 0.02)]


def clear_rates(scenario, cases, share, trials, gap=0.0, weighted=False):
    """The verdict's, and a plain paired interval's, which for AUC is DeLong's."""
    name, draw = SCENARIOS[scenario]
    rng, metric, counts = np.random.default_rng(cases), METRICS[name].under(Costs(9, 1)), np.zeros(2)
    for _ in range(trials):
        is_positive = np.append([True, False], rng.random(cases - 2) < share)
        entries = [
            Entry(str(key), "", "", row[None] * 1.0)
            for key, row in enumerate(draw(rng, is_positive, share, gap))
        ]
        weight = rng.lognormal(0, 0.7, cases) if weighted else None
        ranking = Ranking(entries, outcomes(is_positive * 1.0, "classification", weight), metric)
        if not gap or ranking.entries[0].key == "0":
            differences = ranking.weighted(ranking.losses[1] - ranking.losses[0])
            counts += make_call(ranking) == "clear", plain_t(differences)
    return counts / trials


def main():
    parser = argparse.ArgumentParser(description="Simulate false calls by expected cost and by AUC.")
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print(
        "| Metric | Scenario | "
        + " | ".join(f"{cases:,} cases, {share:.0%}" for cases, share in SIZES)
        + " |"
    )
    print("|---" * (2 + len(SIZES)) + "|")
    rows = [(name, "", {}) for name in SCENARIOS]
    rows += [(name, ", weighted", {"weighted": True}) for name in ("alike", "shared noise")]
    rows += [(name, ", one truly better", {"gap": 0.6}) for name in ("alike", "shared noise")]
    for name, remark, options in rows:
        cells = (100 * clear_rates(name, cases, share, trials, **options) for cases, share in SIZES)
        figures = " | ".join("{:.1f} ({:.1f})".format(*cell) for cell in cells)
        print(f"| {METRICS[SCENARIOS[name][0]].label} | {name}{remark} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
