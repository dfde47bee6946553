"""What it costs to hand a part of a job to another core. That differs between machines, and as threads are moved."""

import time
from functools import partial

import numpy as np

from engine.common.arrays import Ints
from engine.kernels.compiled import is_compiler_on, kernel, shared
from engine.kernels.instructions import latest
from engine.kernels.teams import APART, MANY_ROWS, Team, assisted, divided, make_team

_ROWS_PER_NANOSECOND = 7  # of a handover; so many repay it, and the moving of their data
_MEETINGS, _PATIENCE = 50, 300_000
_KEPT_SECONDS = 1.0
_last_measure = -np.inf, MANY_ROWS


def rows_worth_dividing() -> int:
    """How many rows one pass must take for dividing it to save time. No result depends on this."""
    global _last_measure
    measured_at, rows = _last_measure
    if time.monotonic() > measured_at + _KEPT_SECONDS and is_compiler_on():
        team = make_team(2)
        seconds = assisted(team, partial(_time_handover, team))
        if np.isfinite(seconds):
            rows = int(np.clip(seconds * 1e9 * _ROWS_PER_NANOSECOND, MANY_ROWS, 8 * MANY_ROWS))
        _last_measure = time.monotonic(), rows
    return rows


def _time_handover(team: Team) -> float:
    """The best of a few trials, or infinity if the other core is busy."""
    least = np.inf
    for _ in range(4):
        start = time.perf_counter()
        if have_met(team, np.zeros(APART, np.int64)):
            least = min(least, (time.perf_counter() - start) / _MEETINGS)
    return least


@kernel
def have_met(team: Team, arrivals: Ints) -> bool:
    meetings = 0
    for _ in range(_PATIENCE):
        meetings += _meet(team, team.least_size, arrivals, meetings + 1) > 1
        if meetings == _MEETINGS:
            break
    return bool(arrivals[0] == _MEETINGS)


@divided
@shared
def _meet(part: int, parts: int, arrivals: Ints, number: int) -> None:
    if part:
        arrivals[0] = number
    for _ in range(_PATIENCE * (parts > 1)):
        if latest(arrivals, 0) == number:
            break
