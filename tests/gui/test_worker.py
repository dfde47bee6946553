import threading

import pytest
import shiboken6
from PySide6.QtWidgets import QApplication

from engine.lab import IS_OUTDATED
from gui.state.worker import Worker


@pytest.fixture
def worker(protected_application):
    worker = Worker()
    yield worker
    worker.cancel()


def gated(name, started, gate):
    def job():
        started.set()
        gate.wait()
        yield f"{name} begun"
        yield f"{name} done"

    return job


def test_a_running_job_is_abandoned_and_only_the_last_waiting_one_runs(worker, qtbot):
    started, gate, results, ran = threading.Event(), threading.Event(), [], []
    worker.submit(gated("first", started, gate), results.append)
    started.wait()
    for name in ("second", "third"):
        worker.submit(lambda name=name: iter([ran.append(name) or name]), results.append)
    gate.set()
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert ran == ["third"]
    assert results in (["first begun", "third"], ["third"])


def test_a_job_that_outlives_its_worker_ends_quietly(protected_application, monkeypatch):
    started, gate, errors = threading.Event(), threading.Event(), []
    monkeypatch.setattr(threading, "excepthook", errors.append)
    before = set(threading.enumerate())
    (worker := Worker()).submit(gated("first", started, gate), print)
    (thread,) = set(threading.enumerate()) - before
    started.wait()
    shiboken6.delete(worker)
    gate.set()
    thread.join()
    assert not errors


def test_a_cancelled_job_delivers_nothing(worker, qtbot):
    started, gate, results = threading.Event(), threading.Event(), []
    worker.submit(gated("first", started, gate), results.append)
    started.wait()
    worker.cancel()
    assert not worker.is_busy
    gate.set()
    worker.submit(lambda: iter([None]), results.append)
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert results == []


def test_a_failure_is_reported_and_the_worker_lives_on(worker, qtbot):
    results = []
    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit(lambda: iter([1 / 0]), results.append)
    assert isinstance(failure.args[0], ZeroDivisionError)
    worker.submit(lambda: iter(["fine"]), results.append)
    qtbot.waitUntil(lambda: results == ["fine"] and not worker.is_busy)


def test_a_job_that_is_submitted_on_hearing_of_another_takes_its_place(worker, qtbot):
    results = []

    def follow(is_busy):
        if is_busy:
            worker.submit(lambda: iter(["second"]), results.append)

    worker.busy_changed.connect(follow)
    worker.submit(lambda: iter(["first"]), results.append)
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert results[-1] == "second"


def test_a_job_that_is_cancelled_on_hearing_of_it_delivers_nothing(worker, qtbot):
    results = []
    worker.busy_changed.connect(lambda is_busy: is_busy and worker.cancel())
    worker.submit(lambda: iter(["first"]), results.append)
    qtbot.waitUntil(lambda: worker._thread is None)
    QApplication.processEvents()
    assert results == []


@pytest.mark.parametrize("results_before", [0, 1])
def test_a_job_hears_that_another_waits_but_only_after_its_first_result(worker, qtbot, results_before):
    started, gate, heard = threading.Event(), threading.Event(), []

    def job():
        yield from ["begun"] * results_before
        started.set()
        gate.wait()
        heard.append(IS_OUTDATED.get()())
        yield "done"

    worker.submit(job, lambda _: None)
    started.wait()
    worker.submit(lambda: iter(["next"]), lambda _: None)
    gate.set()
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert heard == [bool(results_before)]
