import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from engine.kernels import parallel
from engine.kernels.parallel import in_parallel


@pytest.fixture(autouse=True)
def pool(monkeypatch):
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(parallel, "_pool", pool)
        monkeypatch.setattr(parallel, "THREADS", 2)
        yield pool


def test_tasks_within_tasks_each_run_once_and_answer_in_order():
    calls = []

    def branch(path):
        calls.append(path)
        return (
            path
            if len(path) == 4
            else " ".join(in_parallel([partial(branch, path + side) for side in "abc"]))
        )

    answers = branch("").split()
    assert answers == sorted(set(answers))
    assert (len(answers), len(calls), len(set(calls))) == (81, 121, 121)


def test_a_waiting_caller_helps_with_the_tasks_of_its_tasks():
    """Each meeting needs both threads, and the second is handed out by the pool's only one."""
    meet = partial(threading.Barrier(2).wait, timeout=30)

    def meet_and_hand_out():
        meet()
        return in_parallel([meet, meet])

    assert sorted(in_parallel([meet, meet_and_hand_out])[1]) == [0, 1]


def test_the_first_tasks_error_is_raised_even_if_a_later_one_fails_sooner():
    has_failed = threading.Event()

    def fail_late():
        has_failed.wait(30)
        raise KeyError

    def fail_at_once():
        has_failed.set()
        raise ValueError

    with pytest.raises(KeyError):
        in_parallel([fail_late, fail_at_once])


def test_no_task_begins_after_an_earlier_one_has_failed(pool):
    is_free, begun = threading.Event(), []
    pool.submit(is_free.wait, 30)
    with pytest.raises(ZeroDivisionError):
        in_parallel([partial(begun.append, 0), lambda: 1 / 0, partial(begun.append, 2)])
    is_free.set()
    pool.shutdown()
    assert begun == [0]


def test_an_offer_that_a_busy_pool_has_not_reached_holds_no_data(pool):
    is_free, data = threading.Event(), np.ones(3)
    pool.submit(is_free.wait, 30)
    kept = weakref.ref(data)
    assert all(each is kept() for each in in_parallel([partial(np.asarray, data)] * 2))
    del data
    assert kept() is None
    is_free.set()
