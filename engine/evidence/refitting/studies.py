"""Studies are many fits. Their pieces share the cores, can be left and resumed, and are kept once done."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from engine.common.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.ranges import spread_rows
from engine.data.source import Sampling, Source
from engine.ensembles.builder import output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.random_forest import RandomForest
from engine.ensembles.run import Run
from engine.experiment import Experiment
from engine.kernels.parallel import THREADS, in_parallel
from engine.lab import Lab

SHELF_BYTES, _SHELF_ITEMS = 256 * 2**20, 2_000
MOST_PREDICTIONS = 20_000  # that are kept for one model at one member count
_SECONDS_PER_TURN = 0.07


class Sized(Protocol):
    @property
    def footprint(self) -> int: ...


Kept = TypeVar("Kept", bound=Sized)
Result = TypeVar("Result")


class Piece:
    """Work that pauses wherever `steps` yields. After an error it starts afresh."""

    def __init__(self, steps: Callable[[], Iterator[None]]) -> None:
        self._start: Callable[[], Iterator[None]] | None = steps
        self._steps: Iterator[None] | None = None
        self._lock = threading.Lock()

    @property
    def is_done(self) -> bool:
        return self._start is None

    def work_until(self, deadline: float) -> None:
        with self._lock:
            if self._start is not None:
                steps, self._steps = self._steps or self._start(), None
                for _ in steps:
                    if time.perf_counter() > deadline:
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
        queue, deadline = iter(waiting), time.perf_counter() + _SECONDS_PER_TURN

        def take_turn(queue: Iterator[Piece] = queue, deadline: float = deadline) -> None:
            for piece in queue:
                piece.work_until(deadline)
                if time.perf_counter() > deadline:
                    return

        if go_on:
            in_parallel([take_turn] * THREADS)
        waiting = [piece for piece in waiting if not piece.is_done]
        yield
        if not (waiting and go_on):
            return


def finished(results: Iterator[Result]) -> Result:
    """Run a study to its end."""
    for result in results:  # noqa: B007
        pass
    return result


class Shelf:
    """What has been worked out about one source. What was wanted longest ago goes first."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._items: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> Any:
        return self._items.get(key)

    def put(self, key: Hashable, item: Kept) -> Kept:
        with self._lock:
            self._items.pop(key, None)
            self._items[key] = item
        return item

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """The item with this key, which is made if there is none."""
        item: Kept = self.find(key) or make()
        return self.put(key, item)

    def trim(self, in_use: Sequence[Sized]) -> None:
        """Of what is not in use, keep only finished results, and only so many."""
        with self._lock:
            wanted = set(map(id, in_use))
            spare = {key: item.footprint for key, item in self._items.items() if id(item) not in wanted}
            for key in spare:
                if set_aside := getattr(self._items[key], "set_aside", None):
                    set_aside()
            total = sum(spare.values())
            # A run only saves time later, so results outlast it.
            for key in sorted(spare, key=lambda key: not isinstance(self._items[key], Run)):
                if total <= SHELF_BYTES and len(self._items) <= _SHELF_ITEMS:
                    break
                total -= spare[key]
                del self._items[key]


_shelves: WeakKeyDictionary[Lab, Shelf] = WeakKeyDictionary()


def shelf_of(lab: Lab, experiment: Experiment) -> Shelf:
    """Where every study starts. Another source clears the shelf, so that a closed table does not stay in memory."""
    lab.split(experiment).require_validation()
    shelf = _shelves.get(lab)
    if shelf is None or shelf.source != experiment.source:
        shelf = _shelves[lab] = Shelf(experiment.source)
    return shelf


def sampling_key(experiment: Experiment) -> Sampling:
    return replace(experiment.sampling, **dict.fromkeys(experiment.source.unused_settings, 0))


def spelt_out(model: Ensemble, train: Dataset) -> Ensemble:
    """A forest with "auto" replaced by its number of features, so that equal models have equal keys."""
    return (
        replace(model, features_per_split=model.features_on(train))
        if isinstance(model, RandomForest)
        else model
    )


def kept_rows(cases: Dataset) -> Ints:
    """The cases whose own predictions a study keeps: all of them, unless there are very many."""
    return spread_rows(len(cases), MOST_PREDICTIONS // output_count(cases))


def ladder(steps: Sequence[float], top: int) -> tuple[int, ...]:
    """The whole numbers among `steps` times a power of ten that lie below `top`, and then `top`."""
    rungs = (round(step * 10**power, 6) for power in range(len(str(top))) for step in steps)
    return (*(int(rung) for rung in rungs if rung < top and rung == int(rung)), top)


def feature_counts(features: int) -> tuple[int, ...]:
    """The features per split that are worth trying: every number up to ten, and a selection beyond."""
    return tuple(range(1, features + 1)) if features <= 10 else ladder((1, 2, 3, 5), features)
