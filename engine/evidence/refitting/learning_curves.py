"""Training and validation scores against the number of training cases. The test rows are never read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import finished, last_of, reported
from engine.data.dataset import Dataset
from engine.data.draws import shuffled
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.ensembles.tuning_values import log_steps
from engine.evidence.choosing.early_stopping import ending_of, find_stops, stop_key
from engine.evidence.refitting.studies import KeptScores, Piece, results_of
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

# Small samples differ so much that one alone would make the curve jump about.
REPEATS, REPEATED_UP_TO = 5, 1_000
_SIMULATED_TOPS = (2_000, 5_000, 10_000, 20_000)
_STREAM = 71  # keeps these random numbers apart from any others of the same seed


@dataclass(frozen=True, eq=False)
class LearningCurves:
    """Each array has a mean score for each of `sizes`; NaN where it is not known yet."""

    metric: Metric
    sizes: tuple[int, ...]
    repeats: tuple[int, ...]  # how many samples each mean is over
    train: Mapping[str, Floats]  # by model
    validation: Mapping[str, Floats]
    progress: float


class _Point(Piece):
    """A booster that stops early finds its stop on each sample, since fewer cases bear fewer rounds."""

    def __init__(self, experiment: Experiment, key: str, sample: Callable[[], Split]) -> None:
        super().__init__(partial(self._fit, experiment, key, sample))
        self._parts: list[KeptScores] = []

    @property
    def footprint(self) -> int:
        return sum(part.footprint for part in self._parts)

    def scores(self, metric: Metric) -> list[float]:
        """On the training and the validation cases."""
        return [part.by(metric) for part in self._parts] or [np.nan, np.nan]

    def _fit(self, experiment: Experiment, key: str, sample: Callable[[], Split]) -> Iterator[None]:
        split, model = sample(), experiment.models[key]
        stopping = {key: model} if key in experiment.models_stopping_early else {}
        stops = yield from reported(find_stops(experiment, split, stopping), lambda _: None)
        ended = model.with_count(ending_of(experiment, key, stops).round)
        fit = yield from last_of(ended.grow(split.train, split.validation))
        parts, metric = fit.run.datasets.items(), experiment.chosen_metric
        self._parts = [KeptScores(fit.predictions_on(part), cases, metric) for part, cases in parts]


def learning_curves(experiment: Experiment) -> LearningCurves:
    return finished(grow_learning_curves(Lab(), experiment))


def grow_learning_curves(lab: Lab, experiment: Experiment, go_on: bool = True) -> Iterator[LearningCurves]:
    """Yields as the curves fill, from the smallest size. Without `go_on`, only what is known already."""
    split, results, metric = lab.split(experiment), results_of(lab, experiment), experiment.chosen_metric
    data = replace(experiment.effective_sampling, train_size=0)
    sizes, repeats = _plan(experiment, split.train)

    def point(key: str, size: int, repeat: int) -> _Point:
        def sample() -> Split:
            train = _sample(experiment, split.train, size, repeat)
            return split if train is split.train else Split(train, split.validation, train.take(slice(0)))

        model, scored_by = experiment.models[key], len(split.schema.classes) == 2 or metric
        stops = key in experiment.models_stopping_early
        ending = stop_key(experiment, model) if stops else experiment.picked_round(key)
        make = partial(_Point, experiment, key, sample)
        return results.get(("size", data, model, ending, scored_by, size, repeat), make)

    plan = list(zip(sizes, repeats, strict=True))
    points = {
        key: [[point(key, size, at) for at in range(count)] for size, count in plan]
        for key in experiment.models
    }
    pieces = [piece for at in range(len(sizes)) for by_size in points.values() for piece in by_size[at]]
    weights = np.repeat(sizes, np.multiply(repeats, len(points)))
    for _ in results.work_through(pieces, go_on):
        means = {
            key: np.array([np.mean([piece.scores(metric) for piece in group], axis=0) for group in by_size]).T
            for key, by_size in points.items()
        }
        train, validation = ({key: mean[part] for key, mean in means.items()} for part in (0, 1))
        share = float(np.average([piece.is_done for piece in pieces], weights=weights))
        yield LearningCurves(metric, sizes, repeats, train, validation, share)


def _plan(experiment: Experiment, train: Dataset) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The sizes, and how many samples of each. Simulated data can go beyond the current size."""
    is_simulated = isinstance(experiment.source, Simulated)
    top = next(size for size in _SIMULATED_TOPS if size >= len(train)) if is_simulated else len(train)
    steps = (1, 2, 3, 5) if top <= 20_000 else (1, 3)
    least = max(2, min(10, top / 4))
    sizes = (*(size for size in log_steps(steps, top) if least <= size < 0.85 * top), top)
    return sizes, tuple(REPEATS if size <= REPEATED_UP_TO and size < top else 1 for size in sizes)


def _sample(experiment: Experiment, train: Dataset, size: int, repeat: int) -> Dataset:
    """Within one repeat, a larger sample holds every smaller one."""
    if isinstance(experiment.source, Simulated):
        sampling = replace(experiment.sampling, train_size=size)
        return experiment.source.another_training_sample(sampling, repeat)
    if size == len(train):
        return train
    return train.take(np.sort(shuffled((experiment.seed, _STREAM, repeat), len(train))[:size]))
