"""Measuring a model on many training samples, and keeping only running means and variances."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.progress import last_of
from engine.data.dataset import Dataset
from engine.data.draws import uniforms
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.evidence.refitting.studies import Piece, StudyResults, kept_rows
from engine.experiment import Experiment

SAMPLES = 50
_STREAM = 72  # keeps these random numbers apart from any others of the same seed

Sampler = Callable[[int], Dataset]
# It yields where it can pause, and returns named arrays shaped (..., outputs, places).
Measuring = Generator[None, None, dict[str, Floats]]


def sampler(experiment: Experiment, train: Dataset) -> Sampler:
    """Fresh samples of simulated data; for any other source, bootstrap samples of its training rows."""
    source = experiment.source

    @lru_cache(maxsize=2 if len(train) <= 20_000 else 0)  # so that models share a sample and its binning
    def sample(repeat: int) -> Dataset:
        if isinstance(source, Simulated):
            return source.another_training_sample(experiment.sampling, repeat)
        chances = uniforms((experiment.seed, _STREAM, experiment.train_draw, repeat), len(train), 1)[0]
        return train.take(np.sort((chances * len(train)).astype(np.int64)))

    return sample


def truth_at(experiment: Experiment, split: Split, columns: Floats) -> Floats | None:
    """The true mean or class probabilities, if the samples are drawn from them."""
    is_known = isinstance(experiment.source, Simulated)
    return split.truth.predictions(columns, "rmse") if is_known and split.truth else None


class Testbed:
    """The validation cases at which refits are measured, and what is true there."""

    def __init__(self, experiment: Experiment, split: Split) -> None:
        self.cases = split.validation.take(kept_rows(split.validation))
        self.targets, self.truth = _targets_of(self.cases), truth_at(experiment, split, self.cases.columns)

    @property
    def aim(self) -> Floats:
        """What bias is measured from."""
        return self.targets if self.truth is None else self.truth


def _targets_of(cases: Dataset) -> Floats:
    """The outcomes in the shape of predictions: numbers, or 1 for the class that was observed."""
    classes = len(cases.schema.classes)
    return 1.0 * (cases.outcome == np.arange(classes)[:, None]) if classes > 2 else cases.outcome[None]


def refit(model: Ensemble, sample: Dataset, repeat: int) -> Generator[None, None, Fit]:
    """A fit without curves. Each repeat has its own seed, since a model's own chance is part of its variance."""
    model = model.changed(seed=(model.seed + 0x85EBCA6B * (repeat + 1)) % 2**32)
    return last_of(model.grow_without_curves(sample))


class Moments:
    """Welford's running mean and variance, which lose no digits to a large offset."""

    def __init__(self, first: Floats) -> None:
        self.count, self.mean, self._squares = 1, first.copy(), np.zeros_like(first)

    def add(self, values: Floats) -> None:
        self.count += 1
        step = values - self.mean
        step /= self.count
        self.mean += step
        step *= step
        step *= self.count * (self.count - 1)
        self._squares += step

    def variance(self) -> Floats:
        """At each place, summed over the outputs."""
        return np.asarray(self._squares.sum(axis=-2) / (self.count - 1))

    def squared_distance(self, targets: Floats) -> Floats:
        """From the mean of endless samples to `targets`. The mean of these few is further off by variance / count."""
        return np.asarray(np.square(self.mean - targets).sum(axis=-2) - self.variance() / self.count)


class Repeats:
    """One measurement on each sample. They are taken in by number, so that no result depends on the threads."""

    def __init__(self, measure: Callable[[int], Measuring], samples: int) -> None:
        if samples < 2:
            raise InputError(f"A variance takes at least 2 samples, not {samples}.")
        self.count = 0
        self.moments: dict[str, Moments] = {}
        self.lock = threading.Lock()
        self.pieces = [Piece(partial(self._take, measure, repeat)) for repeat in range(samples)]
        self._early: dict[int, dict[str, Floats]] = {}

    def _take(self, measure: Callable[[int], Measuring], repeat: int) -> Iterator[None]:
        measured = yield from measure(repeat)
        with self.lock:
            self._early[repeat] = measured
            while self.count in self._early:
                self.absorb(self._early.pop(self.count))

    def absorb(self, measured: dict[str, Floats]) -> None:
        for name, values in measured.items():
            if self.count:
                self.moments[name].add(values)
            else:
                self.moments[name] = Moments(values)
        self.count += 1

    @property
    def footprint(self) -> int:
        """Its moments, and a summary about as large again."""
        return 10_000 + sum(4 * moments.mean.nbytes for moments in list(self.moments.values()))


def measure_in_turn(results: StudyResults, studies: Sequence[Repeats], go_on: bool) -> Iterator[float]:
    """Sample by sample, so that the studies advance together. Yields the share that is done."""
    pieces = [piece for turn in zip(*(study.pieces for study in studies), strict=True) for piece in turn]
    for _ in results.work_through(pieces, go_on):
        yield sum(study.count for study in studies) / len(pieces)
