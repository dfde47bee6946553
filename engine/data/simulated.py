"""Samples from a simulated problem. Each control changes only what it names.

Every case has its own fixed uniform numbers for its place, its label, its noise and whether it is an
outlier. So more noise moves no point, and a larger sample begins with the smaller one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from engine.common.arrays import Flags, Floats, as_floats
from engine.common.errors import InputError
from engine.data import portfolio
from engine.data.dataset import Dataset, Schema, Task
from engine.data.draws import normals, uniforms
from engine.data.features import Feature
from engine.data.problems import PROBLEMS, UNIFORMS_PER_CASE, Problem
from engine.data.source import Sampling, Split

TEST_SIZE = 5_000
_TRAIN, _VALIDATION, _TEST, _REPEAT = range(4)


@dataclass(frozen=True)
class SimulatedTruth:
    name: str
    noise: float
    sampling: Sampling | None = field(default=None, compare=False)  # of the training cases

    @property
    def has_signal(self) -> bool:
        return PROBLEMS[self.name].has_signal

    @property
    def shares_unit(self) -> bool:
        return not PROBLEMS[self.name].features  # named ones are unlike things

    def without_noise(self) -> "SimulatedTruth":
        return SimulatedTruth(self.name, 0)

    def altered(self, train: Dataset) -> tuple[Flags, Flags]:
        assert self.sampling is not None
        problem, outliers = PROBLEMS[self.name], self.sampling.outliers
        columns, clean, chance = _cases(self.name, _train_key(self.sampling), self.sampling.train_size)
        outcome = _outcomes(problem, columns, clean, chance, self.noise, outliers)
        rows = np.minimum(train.row_numbers, len(outcome)) - 1
        drawn, given = np.vstack([columns, outcome])[:, rows], np.vstack([train.columns, train.observed])
        is_unedited = np.isclose(drawn, given, rtol=1e-9, atol=1e-9).all(axis=0)
        flipped, planted = (flags[rows] & is_unedited for flags in _alterations(chance, self.noise, outliers))
        return flipped & bool(problem.classes), planted

    def predictions(self, columns: Floats, metric: str, level: float = 0.5) -> Floats:
        problem = PROBLEMS[self.name]
        clean = problem.truth(columns)
        if problem.classes:
            noisy = clean * (1 - self.noise) + (1 - clean) * self.noise / (len(clean) - 1)
            return noisy[1:] if len(noisy) == 2 else noisy
        if metric not in ("mae", "pinball"):  # which are least at a quantile, and not at the mean
            return clean
        if problem.usual_loss:
            frequency, are_costs = portfolio.claim_frequency(columns), problem.usual_loss == "tweedie"
            quantiles = portfolio.rate_quantile(frequency, level, self.noise, are_costs)
            return np.asarray(clean / frequency * quantiles)
        scatter, spread = NormalDist().inv_cdf(level), _log_spread(self.noise)
        if problem.skewed:
            return np.asarray(clean * np.exp(spread * scatter - spread**2 / 2))
        return clean + self.noise * problem.spread * scatter


@dataclass(frozen=True)
class Simulated:
    name: str
    saved: tuple[tuple[Sampling, Split], ...] = ()  # a file's samples, where this machine would draw others
    is_table = False

    def __post_init__(self) -> None:
        if self.name not in PROBLEMS:
            raise InputError(f"There is no simulated data set named {self.name!r}.")

    @property
    def title(self) -> str:
        return PROBLEMS[self.name].title

    @property
    def description(self) -> str:
        return PROBLEMS[self.name].description

    @property
    def task(self) -> Task:
        return "classification" if self.class_count else "regression"

    @property
    def class_count(self) -> int:
        return len(PROBLEMS[self.name].classes)

    @property
    def feature_count(self) -> int:
        return len(PROBLEMS[self.name].ranges)

    @property
    def usual_loss(self) -> str | None:
        return PROBLEMS[self.name].usual_loss

    @property
    def unused_settings(self) -> Mapping[str, str]:
        return {}

    def split(self, sampling: Sampling) -> Split:
        if split := dict(self.saved).get(sampling):
            return split
        fresh = self._drawn(sampling)
        for _, split in self.saved:
            if nearly_equal(split.test.columns, fresh.test.columns):  # so that seen cases are recognised
                test = fresh.test.recast(fresh.schema, split.test.columns, fresh.test.observed)
                return replace(fresh, test=test)
        return fresh

    def _drawn(self, sampling: Sampling) -> Split:
        seed, noise = sampling.seed, sampling.noise
        return Split(
            self._sample(_train_key(sampling), sampling.train_size, noise, sampling.outliers),
            self._sample((seed, _VALIDATION, sampling.validation_draw), sampling.validation_size, noise, 0),
            self._sample((seed, _TEST), TEST_SIZE, noise, 0),
            truth=SimulatedTruth(self.name, noise, sampling),
            ranges=PROBLEMS[self.name].ranges,
            method="fresh samples",
        )

    def another_training_sample(self, sampling: Sampling, repeat: int) -> Dataset:
        key = (sampling.seed, _REPEAT, sampling.train_draw, repeat)
        return self._sample(key, sampling.train_size, sampling.noise, sampling.outliers)

    def _sample(self, key: tuple[int, ...], size: int, noise: float, outliers: float) -> Dataset:
        problem = PROBLEMS[self.name]
        columns, clean, chance = _cases(self.name, key, size)
        outcome = _outcomes(problem, columns, clean, chance, noise, outliers)
        names = problem.features or [f"x{index + 1}" for index in range(len(columns))]
        target = problem.target or ("class" if problem.classes else "y")
        schema = Schema(self.task, tuple(map(Feature, names)), target, problem.classes)
        if problem.usual_loss:
            schema = replace(schema, exposure="years insured")
            return Dataset.from_columns(schema, columns, outcome, exposure=portfolio.years_insured(chance))
        return Dataset.from_columns(schema, columns, outcome)


def nearly_equal(one: Floats, other: Floats) -> bool:
    """Machines differ in the last digits of a logarithm or a cosine."""
    return one.shape == other.shape and bool(np.allclose(one, other, rtol=1e-9, atol=1e-9))


def _train_key(sampling: Sampling) -> tuple[int, ...]:
    return sampling.seed, _TRAIN, sampling.train_draw


@lru_cache(maxsize=8)
def _cases(name: str, key: tuple[int, ...], size: int) -> tuple[Floats, Floats, Floats]:
    """Columns, the truth at them, and the uniforms that decide each case's outcome."""
    drawn = uniforms(key, size, UNIFORMS_PER_CASE + 5)
    columns = PROBLEMS[name].columns(drawn[5:])
    # No feature takes these.
    spare = drawn[-portfolio.COST_UNIFORMS :] if PROBLEMS[name].usual_loss else drawn[:0]
    return columns, PROBLEMS[name].truth(columns), np.vstack([drawn[:5], spare])


def _outcomes(
    problem: Problem, columns: Floats, clean: Floats, chance: Floats, noise: float, outliers: float
) -> Floats:
    if not problem.usual_loss:
        return (_labels if problem.classes else _numbers)(problem, clean, chance, noise, outliers)
    frequency = portfolio.claim_frequency(columns)[0]
    counts = portfolio.claim_counts(frequency, chance, noise, outliers)
    if problem.usual_loss == "poisson":
        return counts
    return np.asarray(clean[0] / frequency * portfolio.claim_costs(counts, chance))


def _alterations(chance: Floats, noise: float, outliers: float) -> tuple[Flags, Flags]:
    """The cases whose labels, if they have any, are flipped; and the outliers."""
    is_outlier = chance[3] < outliers
    return (chance[2] < noise) & ~is_outlier, is_outlier


def _labels(problem: Problem, probabilities: Floats, chance: Floats, noise: float, outliers: float) -> Floats:
    classes = len(problem.classes)
    label = (chance[0] > np.cumsum(probabilities[:-1], axis=0)).sum(axis=0)
    other = (label + 1 + (chance[1] * (classes - 1)).astype(np.int64)) % classes
    # An outlier gets the class that is least likely where it stands.
    wrong = np.where(np.ptp(probabilities, axis=0) > 0, probabilities.argmin(axis=0), other)
    is_flipped, is_outlier = _alterations(chance, noise, outliers)
    return as_floats(np.where(is_outlier, wrong, np.where(is_flipped, other, label)))


def _numbers(problem: Problem, means: Floats, chance: Floats, noise: float, outliers: float) -> Floats:
    scatter, is_outlier = normals(chance[0], chance[1]), _alterations(chance, noise, outliers)[1]
    if problem.skewed:
        spread = _log_spread(noise)
        surge = 1 + is_outlier * (10 + 10 * chance[2])
        return np.asarray(means[0] * np.exp(spread * scatter - spread**2 / 2) * surge)
    jump = np.where(chance[4] < 0.5, -1, 1) * (1 + chance[2]) * problem.spread
    return np.asarray(means[0] + noise * problem.spread * scatter + is_outlier * jump)


def _log_spread(noise: float) -> float:
    return float(3 * np.sqrt(noise))
