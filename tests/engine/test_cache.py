import weakref

import numpy as np

from engine.common.cache import Cache, cached

MB = 2**20


class Owner:
    pass


def megabyte():
    return np.zeros(MB, np.uint8)


def kept(cache, owner, keys):
    return "".join(key for key in keys if cache.find(owner, key) is not None)


def test_spare_entries_go_first_and_then_those_used_longest_ago():
    cache, owner = Cache(4 * MB + 20_000), Owner()
    cache.put(owner, "t", "tiny")
    for key in "abcs":
        cache.put(owner, key, megabyte(), is_spare=key == "s")
    cache.find(owner, "a")
    cache.put(owner, "d", np.zeros(2 * MB, np.uint8))
    assert kept(cache, owner, "tabcsd") == "tacd"


def test_a_value_larger_than_the_budget_stays_only_if_it_is_in_use():
    cache, owner = Cache(MB // 2), Owner()
    cache.put(owner, "s", megabyte(), is_spare=True)
    assert kept(cache, owner, "s") == ""
    cache.put(owner, "u", megabyte())
    assert kept(cache, owner, "u") == "u"


def test_a_result_is_made_once_and_goes_with_its_owner():
    make, owner = cached(lambda owner, size: np.zeros(size)), Owner()
    result = weakref.ref(make(owner, 3))
    assert make(owner, 3) is result() is not make(owner, 4)
    del owner
    assert result() is None
