"""Fitting experiments, and remembering enough that a change refits only what it affects."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

from engine.common.cache import CACHE
from engine.data.source import Sampling, Source, Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.run import Run
from engine.experiment import Experiment
from engine.kernels.parallel import in_parallel
from engine.metrics import Metric

Value = TypeVar("Value")
# Whoever runs long work on a thread can set this. It says when newer work waits, and a turn then ends early.
IS_OUTDATED: ContextVar[Callable[[], bool]] = ContextVar("is_outdated", default=lambda: False)
# The first turn leaves time to draw within three frames. Later ones lengthen, since each ends with idle cores.
_SECONDS_PER_TURN, _LONGEST_TURN = 0.025, 0.5
_GLIMPSE_NANOSECONDS = 2e6
_FAMILY_LOCK = threading.Lock()


@dataclass(frozen=True, eq=False)
class Growth:
    fits: Mapping[str, Fit]  # as far as their curves are known
    share: float  # of the work; exactly 1 once every fit is whole


class Lab:
    """Any thread may call it."""

    def __init__(self) -> None:
        self._split: tuple[tuple[Source, Sampling], Split] | None = None
        self._runs: dict[Ensemble, Run] = {}  # those in use; the cache keeps the others while it has room
        self._studies: dict[Callable[[], Any], Any] = {}
        self._family = WeakSet([self])  # with its forks
        self._lock = threading.RLock()

    def split(self, experiment: Experiment) -> Split:
        key = experiment.source, experiment.effective_sampling
        with self._lock:
            if self._split is None or self._split[0] != key:
                # Each is read once and without its lock, since that lab may be busy with other data.
                held = [(data, lab._studies) for lab in self._relatives() if (data := lab._split)]
                if self._split is None or self._split[0][0] != experiment.source:
                    self._studies = next((kept for data, kept in held if data[0][0] == experiment.source), {})
                split = next((data[1] for data, _ in held if data[0] == key), None)
                del held
                self._split, self._runs = None, {}
                self._split = key, split or experiment.source.split(experiment.sampling)
            return self._split[1]

    def kept_with_source(self, make: Callable[[], Value]) -> Value:
        """One object for as long as the lab stays with its source, under any sampling."""
        with self._lock:
            kept: Value = self._studies.setdefault(make, make())
            return kept

    def fork(self) -> "Lab":
        """A lab that keeps this one's split and runs when this one turns to other data.

        For as long as it lives, either finds what the other holds. So it can fit ahead.
        """
        fork = Lab()
        with self._lock, _FAMILY_LOCK:
            fork._split, fork._runs, fork._studies = self._split, dict(self._runs), self._studies
            fork._family = self._family
            self._family.add(fork)
        return fork

    def forget(self) -> None:
        """Let go of every fit, and of whatever else any lab has stored, so that the next is made afresh."""
        with self._lock:
            self._runs = {}
            self._studies.clear()
        CACHE.clear()

    def grow(self, experiment: Experiment, models: Mapping[str, Ensemble] | None = None) -> Iterator[Growth]:
        """Fit the experiment's models, or others, on its data, yielding at least twice a second.

        Abandoning the iterator loses nothing: the next call continues the same runs.
        """
        models, metric = experiment.models if models is None else models, experiment.chosen_metric
        runs = self._runs_for(experiment, models)
        counts = {key: model.member_count for key, model in models.items()}
        # The dearest starts first, and the other threads help it once they are free.
        order = sorted(models, key=lambda key: -runs[key].member_cost)
        unfinished = dict.fromkeys(order, 0.0)  # with the seconds that each has had
        goals, start = {key: _glimpse(runs[key], counts[key], metric) for key in models}, time.perf_counter()
        seconds = _SECONDS_PER_TURN
        while True:
            # One tree of a large forest takes as long as many rounds, so it waits for the others to catch up.
            due = [key for key, spent in unfinished.items() if spent <= min(unfinished.values()) + seconds]
            take_turn = partial(_take_turn, metric, seconds, goals is not counts, IS_OUTDATED.get())
            turns = in_parallel([partial(take_turn, runs[key], goals[key]) for key in due])
            unfinished |= {key: unfinished[key] + spent for key, spent in zip(due, turns, strict=True)}
            unfinished = {
                key: spent
                for key, spent in unfinished.items()
                if not _is_whole(runs[key], counts[key], metric)
            }
            goals, seconds = (
                counts,
                min(_SECONDS_PER_TURN + (time.perf_counter() - start) / 10, _LONGEST_TURN),
            )
            reached = counts | {key: runs[key].scored(metric) for key in unfinished}
            done, whole = (
                sum(runs[key].member_cost * sizes[key] for key in models) for sizes in (reached, counts)
            )
            fits = {
                key: Fit(model, runs[key], reached[key], experiment.costs) for key, model in models.items()
            }
            yield Growth(fits, min(done / whole, 0.999) if unfinished else 1.0)
            if not unfinished:
                return

    def _runs_for(self, experiment: Experiment, models: Mapping[str, Ensemble]) -> dict[str, Run]:
        with self._lock:
            split = self.split(experiment)
            wanted = {key: model.with_count(1) for key, model in models.items()}
            for model in self._runs.keys() - wanted.values():
                keep_run(split, model, self._runs.pop(model))
            held = {
                model: run
                for lab in self._relatives()
                for model, run in lab._runs.copy().items()
                if run.datasets["train"] is split.train
            }
            self._runs |= {
                model: held.get(model) or run_of(split, model)
                for model in wanted.values()
                if model not in self._runs
            }
            return {key: self._runs[model] for key, model in wanted.items()}

    def _relatives(self) -> list["Lab"]:
        with _FAMILY_LOCK:
            return [lab for lab in self._family if lab is not self]


def run_of(split: Split, model: Ensemble) -> Run:
    """A run that was kept, or else a new one."""
    kept: Run | None = CACHE.find(split, (Run, model.with_count(1)))
    return kept or model.start_run(split.train, split.validation if len(split.validation) else None)


def keep_run(split: Split, model: Ensemble, run: Run) -> None:
    """So that undo, a slider's way back or another metric grows no tree twice."""
    CACHE.put(split, (Run, model.with_count(1)), run, is_spare=True)


def _glimpse(run: Run, count: int, metric: Metric) -> int:
    """How far to go at first. Curves that are to grow much longer are worth drawing as soon as they start to."""
    known, few = run.scored(metric), math.ceil(_GLIMPSE_NANOSECONDS / run.member_cost)
    return known + few if known and count > known + 2 * few else count


def _is_whole(run: Run, count: int, metric: Metric) -> bool:
    return run.scored(metric) >= (min(count, len(run.members)) if run.stopped else count)


def _take_turn(
    metric: Metric, seconds: float, is_first: bool, is_outdated: Callable[[], bool], run: Run, count: int
) -> float:
    """Returns the seconds that it took. It begins no batch that would end too late."""
    start = before = time.perf_counter()
    known = len(run.members)
    while run.advance(count, metric) and not is_outdated():
        now, grown = time.perf_counter(), len(run.members)
        # Work that will take several frames anyway shows its first curves sooner.
        is_long = is_first and (now - start) * (count - known) > 2 * seconds * (grown - known) > 0
        if now + (now - before) > start + (seconds / 2 if is_long else seconds):
            break
        before = now
    return time.perf_counter() - start
