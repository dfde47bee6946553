import threading

import pytest

from engine.common.errors import InputError
from engine.experiment import Experiment
from gui.state.session import Session
from gui.state.task import CancelledError, Task


@pytest.fixture
def parts(qapp):
    session = Session(Experiment())
    yield Task("work", session), session.notices, session.activity
    session.activity.close()


def test_progress_shows_until_cancel_stops_the_work(parts, qtbot):
    (task, notices, activity), stopped, results = parts, threading.Event(), []

    def work(progress):
        try:
            while not stopped.wait(0.001):
                progress(0.25)
        except CancelledError:
            stopped.set()

    task.start("Working…", work, results.append)
    qtbot.waitUntil(lambda: notices.topic == "work" and notices.messages["work"].share == 0.25)
    notices.messages["work"].actions["Cancel"]()
    assert stopped.wait(60)
    assert (results, notices.messages, activity.is_busy) == ([], {}, False)


def test_steps_get_each_jobs_last_result_and_the_window_is_busy_throughout(parts, qtbot):
    (task, _, activity), results, busy = parts, [], []
    activity.changed.connect(lambda: busy.append(activity.is_busy))

    def steps():
        first = yield None, lambda: iter([1, 2])
        return (yield 0.5, lambda: iter([10 * first]))

    task.start_steps("Working…", steps(), results.append)
    qtbot.waitUntil(lambda: not task.is_running)
    assert (results, busy.index(False)) == ([20], len(busy) - 1)


def test_a_failure_is_said(parts, qtbot):
    task, notices, _ = parts

    def work(progress):
        raise InputError("No such file.")

    task.start("Working…", work, pytest.fail)
    qtbot.waitUntil(lambda: not task.is_running)
    assert notices.messages["work"].text == "No such file."
