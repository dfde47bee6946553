"""Fitting experiments, and remembering enough that a change refits only what it affects."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from engine.data.source import Sampling, Source, Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.run import Run
from engine.experiment import Experiment
from engine.kernels.parallel import in_parallel

_SECONDS_PER_TURN = 0.04
# What is kept besides the fits in use, so that undo and a slider's way back cost nothing.
_SPARE_RUNS, _SPARE_BYTES = 24, 100 * 2**20


@dataclass(frozen=True, eq=False)
class Progress:
    fits: Mapping[str, Fit]  # as far as their curves are known
    share: float  # of the work; exactly 1 once every fit is whole


class Lab:
    """Any thread may call it."""

    def __init__(self) -> None:
        self._split: tuple[tuple[Source, Sampling], Split] | None = None
        self._runs: dict[Ensemble, Run] = {}  # on that split, the most recently used last
        self._lock = threading.RLock()

    def split(self, experiment: Experiment) -> Split:
        source, sampling = experiment.source, experiment.sampling
        key = source, replace(sampling, **dict.fromkeys(source.unused_settings, 0))
        with self._lock:
            if self._split is None or self._split[0] != key:
                self._split, self._runs = None, {}
                self._split = key, source.split(sampling)
            return self._split[1]

    def fork(self) -> "Lab":
        """A lab that starts with this one's split and runs, and keeps them when this one turns to other data."""
        fork = Lab()
        with self._lock:
            fork._split, fork._runs = self._split, dict(self._runs)
        return fork

    def grow(
        self, experiment: Experiment, models: Mapping[str, Ensemble] | None = None
    ) -> Iterator[Progress]:
        """Fit the experiment's models, or others, on its data, yielding about ten times a second.

        Abandoning the iterator loses nothing: the next call continues the same runs.
        """
        models, metric = experiment.models if models is None else models, experiment.chosen_metric.name
        runs = self._runs_for(experiment, models)
        counts = {key: model.member_count for key, model in models.items()}
        unfinished = dict.fromkeys(models, 0.0)  # with the seconds that each has had
        while True:
            # One tree of a large forest takes as long as many rounds, so it waits for the others to catch up.
            due = [
                key
                for key, spent in unfinished.items()
                if spent <= min(unfinished.values()) + _SECONDS_PER_TURN
            ]
            turns = in_parallel([partial(_take_turn, runs[key], counts[key], metric) for key in due])
            unfinished |= {key: unfinished[key] + seconds for key, seconds in zip(due, turns, strict=True)}
            unfinished = {key: spent for key, spent in unfinished.items() if spent < math.inf}
            reached = counts | {key: runs[key].scored(metric) for key in unfinished}
            done, whole = (
                sum(runs[key].member_cost * own[key] for key in models) for own in (reached, counts)
            )
            fits = {key: Fit(model, runs[key], reached[key]) for key, model in models.items()}
            yield Progress(fits, min(done / whole, 0.999) if unfinished else 1.0)
            if not unfinished:
                return

    def _runs_for(self, experiment: Experiment, models: Mapping[str, Ensemble]) -> dict[str, Run]:
        with self._lock:
            split = self.split(experiment)
            wanted = {key: model.with_count(1) for key, model in models.items()}
            validation = split.validation if len(split.validation) else None
            for model in wanted.values():
                is_known = model in self._runs
                self._runs[model] = (
                    self._runs.pop(model) if is_known else model.start_run(split.train, validation)
                )
            spare = [model for model in self._runs if model not in wanted.values()]
            while (
                len(spare) > _SPARE_RUNS or sum(self._runs[model].footprint for model in spare) > _SPARE_BYTES
            ):
                del self._runs[spare.pop(0)]
            return {key: self._runs[model] for key, model in wanted.items()}


def _take_turn(run: Run, count: int, metric: str) -> float:
    """The seconds that it took, or infinity if the run needs no further turn."""
    start = time.perf_counter()
    while run.advance(count, metric):
        if (seconds := time.perf_counter() - start) > _SECONDS_PER_TURN:
            return seconds
    return math.inf
