"""The fits and studies behind a scene's readings. Each is made when it is first asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.comparison import ModelResult, result_at
from engine.data.dataset import Dataset
from engine.data.simulated import Simulated
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.evidence.choosing.board import Board, contenders, weigh
from engine.evidence.choosing.candidates import Candidate, Ledger, live_candidates
from engine.evidence.refitting.bias_variance import Decomposition, grow_decompositions
from engine.evidence.refitting.resampling import SAMPLES
from engine.evidence.refitting.tree_correlation import TreeCorrelation, grow_tree_correlation
from engine.lab import Lab
from engine.lessons.lesson import Scene
from engine.rounds.round import Round, round_of

MODELS = {"ada": "adaboost", "boost": "gradient_boosting", "forest": "random_forest"}
_REDRAWS, _FEWEST_REDRAWS, _REDRAWN_CASES = 100, 5, 10_000
_UNUSED_REPEAT = 10**6  # no study trains on this sample

Item = TypeVar("Item")


class NoReadingError(InputError):
    """The scene, as it now stands, has no such number."""


class Bench:
    """`pause` is called about ten times a second, and may raise to abandon the work."""

    def __init__(self, lab: Lab, scene: Scene, pause: Callable[[], None] = lambda: None) -> None:
        self.lab, self.scene, self.experiment, self._pause = lab, scene, scene.experiment, pause
        self.split, self.metric = lab.split(scene.experiment), scene.experiment.chosen_metric
        self.position = self.experiment.longest if scene.position is None else scene.position
        self._subjects: dict[str, Subject] = {}

    def finish(self, work: Iterator[Item]) -> Item:
        for item in work:  # noqa: B007
            self._pause()
        return item

    def subject(self, name: str) -> "Subject":
        if name not in self._subjects:
            if name == "tree":
                self._subjects[name] = Subject(self, self.experiment.single_tree, 1)
            elif name in MODELS and MODELS[name] in self.experiment.models:
                self._subjects[name] = Subject(self, self.experiment.models[MODELS[name]], self.position)
            else:
                self._subjects[name] = self.subject_of(self._candidate(name))
        return self._subjects[name]

    def subject_of(self, candidate: Candidate) -> "Subject":
        return Subject(self, candidate.model, candidate.count)

    @property
    def simulated(self) -> Simulated:
        if not isinstance(self.experiment.source, Simulated):
            raise NoReadingError("it needs simulated data")
        return self.experiment.source

    @property
    def samples(self) -> int:
        count = self.scene.options.get("bias_variance_samples")
        return count if type(count) is int else SAMPLES

    @cached_property
    def board(self) -> Board:
        self.split.require_validation()
        board = self.finish(weigh(self.lab, self.experiment, Ledger(self.scene.pins), self.position))
        assert isinstance(board, Board)
        return board

    @cached_property
    def trees(self) -> TreeCorrelation:
        return self.finish(grow_tree_correlation(self.lab, self.experiment, self.samples))

    @cached_property
    def clean_outcome(self) -> Floats:
        """The training outcomes as they were before any outlier was planted."""
        return self.simulated.split(replace(self.experiment.sampling, outliers=0.0)).train.outcome

    @cached_property
    def redrawn_losses(self) -> Floats:
        """(candidates, redraws): mean losses on fresh validation samples of the present size."""
        size, sampling = self.experiment.validation_size, self.experiment.sampling
        count = min(_REDRAWS, max(_FEWEST_REDRAWS, _REDRAWN_CASES // size))
        pooled = replace(sampling, train_size=count * size, outliers=0.0)
        cases = self.simulated.another_training_sample(pooled, _UNUSED_REPEAT)
        candidates = contenders(self.experiment, Ledger(self.scene.pins), self.position)
        losses = np.array([self.subject_of(own).losses_on(cases) for own in candidates])
        return np.asarray(losses.reshape(-1, count, size).mean(axis=2))

    def _candidate(self, name: str) -> Candidate:
        if name == "leader":
            return self.board.rows[0].candidate
        for pin in self.scene.pins:
            if pin.name.replace(" ", "") == name and pin.shares_data(self.experiment):
                return pin
        raise NoReadingError(f"there is no {name} on this data")


@dataclass
class Subject:
    """One model, with as many members as are on show."""

    bench: Bench
    model: Ensemble
    count: int

    @cached_property
    def result(self) -> ModelResult:
        bench, key = self.bench, self.model.key
        fit = bench.finish(bench.lab.grow(bench.experiment, {key: self.model})).fits[key]
        return result_at(fit, self.count, bench.metric)

    @property
    def fit(self) -> Fit:
        return self.result.shown

    @cached_property
    def round(self) -> Round:
        return round_of(self.result.fit, self.count)

    @property
    def curve(self) -> Floats:
        """The validation score after each member on show."""
        if not len(curve := self.result.curve.validation[: len(self.fit)]):
            raise NoReadingError("it needs validation cases and at least one round")
        return curve

    @property
    def live(self) -> "Subject":
        """The model of the same kind that the controls set."""
        candidates = live_candidates(self.bench.experiment, self.bench.position)
        return self.bench.subject_of(next(own for own in candidates if own.key == self.model.key))

    @cached_property
    def parts(self) -> Decomposition:
        bench, key = self.bench, self.model.key
        _ = bench.simulated  # without a known truth, bias cannot be told from noise
        work = grow_decompositions(bench.lab, bench.experiment, bench.samples, models=[key], with_grid=False)
        parts = bench.finish(work).models[key]
        assert parts is not None
        return parts

    def losses_on(self, cases: Dataset) -> Floats:
        return self.bench.metric.case_losses(self.fit.predictions(cases.columns), cases.outcome)
