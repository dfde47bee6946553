import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.trees.binning import binning_of
from engine.trees.quantity_bins import SAMPLED_FROM
from tests.engine.makers import numbers, one_tree

NAN = np.nan


def test_a_crowded_value_takes_one_bin_and_the_tail_gets_the_rest():
    x = np.concatenate([np.zeros(9_700), np.arange(1, 301)])
    data = numbers(x[:, None], x > 150)
    bins = binning_of(data).binned.by_feature[0]
    assert len(set(bins[:9_700])) == 1
    assert len(set(bins[9_700:]) - {bins[0]}) == 254
    assert (one_tree(data, 1).predict(data.X).round() != data.y).sum() <= 1


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 255, 256, 300, 10**6]), st.floats(0, 0.95))
def test_bins_are_ordered_and_hold_their_values(seed, distinct, crowded):
    random = np.random.default_rng(seed)
    x = np.where(
        random.random(2_500) < crowded,
        random.integers(3, size=2_500) * (distinct // 3),
        random.integers(distinct, size=2_500),
    )
    binned = binning_of(numbers(x[:, None], x)).binned
    bins = binned.by_feature[0]
    assert ((binned.lowest[0, bins] <= x) & (x <= binned.highest[0, bins])).all()
    assert len(set(bins)) == binned.bin_counts[0] - 1 >= min(len(set(x)), 250)


@pytest.mark.slow_as_python
def test_bins_from_a_sample_hold_every_value_evenly_and_keep_a_rare_one_apart():
    random, rows = np.random.default_rng(0), SAMPLED_FROM + 1
    skewed = np.where(random.random(rows) < 0.1, NAN, random.lognormal(size=rows))
    X = np.column_stack([skewed, np.arange(rows) % 1_440 + random.random(rows), np.zeros(rows)])
    X[:9, 2], X[:2, 0] = np.arange(1, 10), (-np.inf, np.inf)
    binned = binning_of(numbers(X, X[:, 2])).binned
    for x, bins, lowest, highest in zip(X.T, binned.by_feature, binned.lowest, binned.highest, strict=True):
        assert ((bins == 0) == np.isnan(x)).all()
        for bin_ in np.unique(bins[bins > 0]):
            assert (x[bins == bin_].min(), x[bins == bin_].max()) == (lowest[bin_], highest[bin_])
    for bins in binned.by_feature[:2]:
        assert np.bincount(bins)[1:] == pytest.approx(np.full(255, (bins > 0).sum() / 255), rel=0.1)
    assert binned.by_feature[2, :10].tolist() == [*range(2, 11), 1]


def test_distinct_values_fill_the_bins_evenly_around_a_crowded_one():
    x = np.concatenate([np.arange(25_400), np.full(5_000, 12_699.5)])
    sizes = np.bincount(binning_of(numbers(x[:, None], x)).binned.by_feature[0])
    assert sizes.tolist() == [0] + [100] * 127 + [5_000] + [100] * 127


@settings(max_examples=60)
@given(st.lists(st.floats(), min_size=1, max_size=30), st.sampled_from([0, 255, 300]))
def test_each_value_of_a_small_table_has_its_own_bin_however_far_apart_they_lie(odd, skewed):
    x = np.concatenate([odd, np.random.default_rng(0).lognormal(0, 9, skewed)])
    ranks = 1 + np.searchsorted(np.unique(x[~np.isnan(x)]), x)
    bins = binning_of(numbers(x[:, None], np.arange(len(x)))).binned.by_feature[0]
    assert bins.tolist() == np.where(np.isnan(x), 0, ranks).tolist()
