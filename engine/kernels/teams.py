"""Dividing a loop between threads, from within a kernel.

Such a job takes microseconds, far too short to wake a thread for. So assistants watch for offers while the kernel
runs. Its own thread does every part that nobody has taken, so it never waits for an assistant that has not come.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np

from engine.common.arrays import Ints, Rows
from engine.kernels import parallel
from engine.kernels.compiled import inlined, is_compiler_on, kernel, shared
from engine.kernels.entries import MOST_WORDS, entry_to, fails, words_of
from engine.kernels.instructions import latest, swap_if

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

APART = 16  # spare entries, so that no two threads write to one cache line
_LEAST_SIZE = 3_000  # of a job that repays its handing over
_MOST_JOBS = 20  # any more jobs share rows of Team.arguments, which only costs time
_JOB_NUMBERS = itertools.count()
_IS_OPEN, _ASSISTANTS, _IS_BUSY = 0, 1, APART // 2  # the last is away from what the assistants watch
_STATE, _PARTS, _CODE, _ARGUMENTS = range(4)
_DONE, _OFFERED, _TAKEN = range(3)
_FAILED = "A part of a divided job failed."


class Team(NamedTuple):
    signals: Ints  # row 0 is the kernel's own, and each later row is one assistant's
    arguments: Ints  # a row for each job, as it was last called

    @property
    def size(self) -> int:
        return len(self.signals)


def make_team(threads: int) -> Team:
    size = min(threads, parallel.THREADS)
    arguments = np.zeros((_MOST_JOBS * (size > 1), MOST_WORDS), np.int64)
    return Team(np.zeros((size, APART), np.int64), arguments)


def assisted(team: Team, work: Callable[[], Result]) -> Result:
    """Call `work`, whose kernels use this team, with the help of any threads that fall idle."""
    assistants = min(parallel.THREADS, team.size) - 1
    if not assistants or not is_compiler_on():
        return work()

    def work_and_close() -> Result:
        try:
            return work()
        finally:
            team.signals[0, _IS_OPEN] = False

    team.signals[0, _IS_OPEN], team.signals[0, _ASSISTANTS] = True, 0
    helping: list[Callable[[], Any]] = [partial(assist, team.signals)] * assistants
    return parallel.in_parallel([work_and_close, *helping])[0]


@kernel
def assist(signals: Ints) -> None:
    part, has_failed = 1, False
    while not swap_if(signals[0], _ASSISTANTS, part - 1, part):
        part += 1
    while latest(signals[0], _IS_OPEN):
        offer = signals[part]
        if latest(offer, _STATE) == _OFFERED and swap_if(offer, _STATE, _OFFERED, _TAKEN):
            has_failed |= fails(offer[_CODE], offer[_ARGUMENTS], part, offer[_PARTS])
            swap_if(offer, _STATE, _TAKEN, _DONE)
    if has_failed:
        raise RuntimeError(_FAILED)


def divided(
    job: Callable[Concatenate[int, int, Arguments], None],
) -> Callable[Concatenate[Team, int, Arguments], int]:
    """Turn a compiled `job(part, parts, ...)` into `job(team, size, ...)`, which does every part.

    A job's size is the number of rows over which one pass would take as long.
    It returns the number of parts. That varies from call to call, so no result may depend on it.
    A job within a part of another is done whole.
    """
    number, entry = next(_JOB_NUMBERS) % _MOST_JOBS, entry_to(job, takes_part=True)

    def do_every_part(team: Team, size: int, *arguments: Any) -> int:
        parts = 1 + latest(team.signals[0], _ASSISTANTS) if has_help(team, size) else 1
        if parts == 1:
            job(0, 1, *arguments)  # type: ignore[call-arg]
        else:
            _do_together(team.signals, parts, team.arguments[number], entry(arguments), *words_of(arguments))
        return parts

    return inlined(do_every_part)  # type: ignore[return-value]


@inlined
def has_help(team: Team, size: int) -> bool:
    """Whether a job of this size would be divided now."""
    signals = team.signals[0]
    return size >= _LEAST_SIZE and not signals[_IS_BUSY] and latest(signals, _ASSISTANTS) > 0


@inlined
def part_of(count: int, part: int, parts: int) -> tuple[int, int]:
    """Where one of several even parts of range(count) starts and stops."""
    return (0, count) if parts == 1 else (count * part // parts, count * (part + 1) // parts)


@inlined
def in_table_order(rows: Rows, part: int, parts: int) -> int:
    """Which piece of an ordered list a part takes. Be it rising or falling, a core gets the rows that it has cached."""
    return part if parts == 1 or not len(rows) or rows[0] <= rows[-1] else parts - 1 - part


@shared
def _do_together(signals: Ints, parts: int, kept: Ints, code: int, words: Any, count: int) -> None:
    for at in range(count):
        if kept[at] != words[at]:  # most never change, and so stay in the assistants' caches
            kept[at] = words[at]
    signals[0, _IS_BUSY] = True
    for part in range(1, parts):
        signals[part, _PARTS], signals[part, _CODE], signals[part, _ARGUMENTS] = parts, code, kept.ctypes.data
        swap_if(signals[part], _STATE, _DONE, _OFFERED)
    has_failed = False
    for part in range(parts):
        if part == 0 or swap_if(signals[part], _STATE, _OFFERED, _DONE):
            has_failed |= fails(code, kept.ctypes.data, part, parts)
    for part in range(1, parts):
        while latest(signals[part], _STATE) != _DONE:
            pass
    signals[0, _IS_BUSY] = False
    if has_failed:
        raise RuntimeError(_FAILED)
