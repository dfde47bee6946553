import numpy as np

from engine.tables import Column
from engine.tables.summaries import summarise


def test_a_histogram_matches_numpy():
    values = np.random.default_rng(0).normal(size=300)
    summary = summarise(Column("x", "number", [*values, *[np.nan] * 100]))
    counts, edges = np.histogram(values, 20)
    assert (summary.counts.tolist(), summary.missing_share) == (counts.tolist(), 0.25)
    np.testing.assert_allclose(summary.edges, edges)


def test_a_few_whole_numbers_get_a_bar_each():
    summary = summarise(Column("x", "number", [3, 5, 5]))
    assert (summary.labels, summary.counts.tolist(), summary.text) == (("3", "4", "5"), [1, 0, 2], "3 to 5")


def test_rare_levels_share_the_last_bar():
    summary = summarise(Column("x", "category", [0, 1, 1, 1, 2, 2, 3], "abcd"), bars=3)
    assert (summary.labels, summary.counts.tolist()) == (("b", "c", "2 others"), [3, 2, 2])


def test_evenly_spread_whole_numbers_make_even_bars():
    summary = summarise(Column("hour", "number", np.arange(240) % 24))
    assert summary.counts.tolist() == [20] * 12
    assert summary.labels[-1] == "22 to 23"
