"""Studies are many fits. Their pieces share the cores, can be left and resumed, and are kept once done."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from engine.common.arrays import Floats, Ints
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.data.ranges import spread_rows
from engine.ensembles.builder import output_count
from engine.experiment import Experiment
from engine.kernels.parallel import THREADS, in_parallel
from engine.lab import IS_OUTDATED, Lab
from engine.metrics import Metric, metrics_for

MOST_PREDICTIONS = 20_000  # that are kept for one model at one member count
_SECONDS_PER_TURN = 0.07


Value = TypeVar("Value")


class Piece:
    """Work that pauses wherever `steps` yields. After an error it starts afresh."""

    def __init__(self, steps: Callable[[], Iterator[None]]) -> None:
        self._start: Callable[[], Iterator[None]] | None = steps
        self._steps: Iterator[None] | None = None
        self._lock = threading.Lock()

    @property
    def is_done(self) -> bool:
        return self._start is None

    def work_until(self, deadline: float, is_outdated: Callable[[], bool] = lambda: False) -> None:
        with self._lock:
            if self._start is not None:
                steps, self._steps = self._steps or self._start(), None
                for _ in steps:
                    if time.perf_counter() > deadline or is_outdated():
                        self._steps = steps
                        return
                self._start = None  # which lets go of the data that it held

    def set_aside(self) -> None:
        """Free the memory of work that was left halfway."""
        self._steps = None


def work_through(pieces: Iterable[Piece], go_on: bool = True) -> Iterator[None]:
    """Work on the pieces in order, on every core. Yields after each short turn, and at least once."""
    waiting = list(dict.fromkeys(pieces))
    while True:
        if go_on:
            _take_turn(iter(waiting))
        waiting = [piece for piece in waiting if not piece.is_done]
        yield
        if not (waiting and go_on):
            return


def _take_turn(queue: Iterator[Piece]) -> None:
    deadline, is_outdated = time.perf_counter() + _SECONDS_PER_TURN, IS_OUTDATED.get()

    def work() -> None:
        for piece in queue:
            piece.work_until(deadline, is_outdated)
            if time.perf_counter() > deadline or is_outdated():
                return

    in_parallel([work] * THREADS)


class StudyResults:
    """What has been worked out about one source. The latest study holds its own; the cache has the rest."""

    def __init__(self) -> None:
        self._in_use: dict[Hashable, Any] = {}
        self._pieces: list[Piece] = []

    def begin_study(self) -> None:
        in_use, self._in_use = self._in_use, {}
        for key, value in list(in_use.items()):
            CACHE.put(self, key, value)

    def find(self, key: Hashable) -> Any:
        return self._in_use.get(key) or CACHE.find(self, key)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value: Value = self.find(key) or make()
        self._in_use[key] = value
        return value

    def work_through(self, pieces: Sequence[Piece], go_on: bool = True) -> Iterator[None]:
        """Whatever else was left halfway gives up its memory."""
        for piece in set(self._pieces).difference(pieces):
            piece.set_aside()
        self._pieces = list(pieces)
        return work_through(pieces, go_on)


def results_of(lab: Lab, experiment: Experiment) -> StudyResults:
    """Where every study starts. Those of another source go, so that a closed table does not stay in memory."""
    lab.split(experiment).require_validation()
    results = lab.kept_with_source(StudyResults)
    results.begin_study()
    return results


def kept_rows(cases: Dataset) -> Ints:
    """The cases whose own predictions a study keeps: all of them, unless there are very many."""
    return spread_rows(len(cases), MOST_PREDICTIONS // output_count(cases))


class KeptScores:
    """With two classes it keeps the predictions themselves, so that other costs need no refit."""

    def __init__(self, predictions: Floats, cases: Dataset, metric: Metric) -> None:
        self._scores = {each: each.score(predictions, cases) for each in {metric, *metrics_for(cases.task)}}
        self._kept, self.footprint = None, 1_000
        if len(cases.schema.classes) == 2:
            schema = replace(cases.schema, features=())
            outcomes = cases.recast(schema, cases.columns[:0].copy(), cases.observed)
            self._kept, self.footprint = (predictions, outcomes), 1_000 + 3 * predictions.nbytes

    def has(self, metric: Metric) -> bool:
        return metric in self._scores or self._kept is not None

    def by(self, metric: Metric) -> float:
        if metric not in self._scores and self._kept:
            self._scores[metric] = metric.score(*self._kept)
        return self._scores[metric]
