"""The fits and studies behind a set-up's quantities. Each is made when it is first asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.errors import InputError
from engine.common.progress import Progress, finished, ignore_progress, returned
from engine.comparison import ModelResult, result_at
from engine.data.dataset import Dataset
from engine.data.simulated import Simulated
from engine.display import options
from engine.display.maps import grid_of
from engine.display.slices import slice_of
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.evidence.choosing.board import Board, weigh
from engine.evidence.choosing.candidates import Candidate, Ledger, live_candidates
from engine.evidence.choosing.contenders import comparable, resolve
from engine.evidence.choosing.early_stopping import Ending
from engine.evidence.judging.baselines import Baselines, baselines_of
from engine.evidence.refitting.bias_variance import Decomposition, grow_decompositions
from engine.evidence.refitting.tree_correlation import TreeCorrelation, averaging_model, grow_tree_correlation
from engine.lab import Lab
from engine.lessons.lesson import StepSetup
from engine.one_tree.shown import ShownTree, show_tree
from engine.rounds import votes
from engine.rounds.general import Round
from engine.rounds.gradient import GradientRound
from engine.rounds.reweighting import ReweightingRound, WeightedRound
from engine.rounds.round import round_of

_REDRAWS, _FEWEST_REDRAWS, _REDRAWN_CASES = 100, 5, 10_000
_UNUSED_REPEAT = 10**6  # no study trains on this sample

Item = TypeVar("Item")


def require(condition: object, need: str) -> None:
    if not condition:
        raise InputError(f"it needs {need}")


def given(item: Item | None, need: str) -> Item:
    require(item is not None, need)
    return cast(Item, item)


def _as_kind(item: object, kind: type[Item], need: str) -> Item:
    return given(item if isinstance(item, kind) else None, need)


class StepFits:
    """`progress` is called about ten times a second, and may raise to abandon the work."""

    def __init__(self, lab: Lab, setup: StepSetup, progress: Progress = ignore_progress) -> None:
        self.lab, self.setup, self.experiment, self._progress = lab, setup, setup.experiment, progress
        self.split, self.metric = lab.split(setup.experiment), setup.experiment.chosen_metric
        self.position = self.experiment.longest if setup.position is None else setup.position
        self._models: dict[str, ShownModel] = {}

    def finish(self, work: Iterator[Item]) -> Item:
        return finished(work, self._progress)

    def model(self, name: str) -> "ShownModel":
        if name not in self._models:
            if name == "tree":
                self._models[name] = ShownModel(self, self.experiment.single_tree, 1)
            elif name == "rival":
                forest = self.model(averaging_model(self.experiment).key)
                rival = forest.model.rival_on(len(self.split.train.columns))
                self._models[name] = replace(forest, model=given(rival, "at least two features"))
            elif model := self.setup.live_models.get(name):
                ending = self._ending(Candidate(self.experiment, model.key, model.member_count))
                self._models[name] = ShownModel(self, model, self.position, ending)
            else:
                self._models[name] = self.model_of(self._candidate(name))
        return self._models[name]

    def model_of(self, candidate: Candidate) -> "ShownModel":
        return ShownModel(self, candidate.model, candidate.count, self._ending(candidate))

    def _ending(self, candidate: Candidate) -> Ending:
        (contender,) = returned(resolve(self.experiment, self.split, [candidate]), self._progress)
        return contender.ending

    @property
    def simulated(self) -> Simulated:
        return _as_kind(self.experiment.source, Simulated, "simulated data")

    @property
    def samples(self) -> int:
        return options.BIAS_VARIANCE_SAMPLES.value_in(self.setup.options)

    @cached_property
    def board(self) -> Board:
        self.split.require_validation()
        return returned(
            weigh(self.lab, self.experiment, Ledger(self.setup.pins), self.position), self._progress
        )

    @cached_property
    def trees(self) -> TreeCorrelation:
        return self.finish(grow_tree_correlation(self.lab, self.experiment, self.samples))

    @cached_property
    def shown_tree(self) -> ShownTree:
        return returned(show_tree(self.experiment, self.split, self.setup.options), self._progress)

    @cached_property
    def poll(self) -> tuple[votes.Poll, votes.Disagreement]:
        """The trees' answers at the Rounds tab's place, and where votes and probabilities disagree."""
        forest, shown = self.model(averaging_model(self.experiment).key), self.setup.options
        require(len(forest.fit) and forest.fit.classes, "classes, and at least one tree")
        other = replace(forest, model=given(votes.combined_otherwise(forest.model), "trees that vote"))
        case = forest.round.find_case(options.ROUNDS_CASE.value_in(shown))
        slice_ = slice_of(grid_of(self.split, tuple(options.MAP_FEATURES.value_in(shown))), case)
        differing = votes.disagreement(forest.fit, other.fit, slice_.painted)
        place = options.FOREST_PLACE.value_in(shown)
        if not place and options.FOREST_DISAGREEMENT.value_in(shown):
            place = differing.plainest
        asked = other if votes.counts_votes(forest.model) else forest
        return votes.poll(asked.fit, slice_.row_at(place or [0.5, 0.5] * (case is None))), differing

    @property
    def baselines(self) -> Baselines:
        return baselines_of(self.split, self.metric)

    @cached_property
    def outliers(self) -> Flags:
        """The training cases whose outcomes differ from what they were before any outlier was planted."""
        clean = self.simulated.split(replace(self.experiment.sampling, outliers=0.0))
        planted: Flags = self.split.train.outcome != clean.train.outcome
        require(planted.any(), "outliers")
        return planted

    @cached_property
    def redrawn_losses(self) -> Floats:
        """(candidates, redraws): mean losses on fresh validation samples of the present size."""
        size, sampling = self.experiment.validation_size, self.experiment.sampling
        count = min(_REDRAWS, max(_FEWEST_REDRAWS, _REDRAWN_CASES // size))
        pooled = replace(sampling, train_size=count * size, outliers=0.0)
        cases = self.simulated.another_training_sample(pooled, _UNUSED_REPEAT)
        candidates = comparable(self.experiment, Ledger(self.setup.pins), self.position)
        losses = np.array([self.model_of(candidate).losses_on(cases) for candidate in candidates])
        return np.asarray(losses.reshape(-1, count, size).mean(axis=2))

    def _candidate(self, name: str) -> Candidate:
        if name == "leader":
            return self.board.rows[0].candidate
        for pin in self.setup.pins:
            if pin.name.replace(" ", "") == name and pin.shares_data(self.experiment):
                return pin
        raise InputError(f"there is no {name} on this data")


@dataclass
class ShownModel:
    """One model, with as many members as are on show."""

    fits: StepFits
    model: Ensemble
    count: int
    ending: Ending | None = None

    @cached_property
    def result(self) -> ModelResult:
        fits, key = self.fits, self.model.key
        fit = fits.finish(fits.lab.grow(fits.experiment, {key: self.model})).fits[key]
        return result_at(fit, self.count, fits.metric, self.ending)

    @property
    def fit(self) -> Fit:
        return self.result.shown

    @cached_property
    def round(self) -> Round:
        return round_of(self.result.fit, self.count)

    @property
    def weighted(self) -> WeightedRound:
        require(self.round.number, "at least one round")
        return _as_kind(self.round, WeightedRound, "AdaBoost")  # type: ignore[type-abstract]

    @property
    def reweighting(self) -> ReweightingRound:
        return _as_kind(self.weighted, ReweightingRound, "classes")

    @property
    def gradient(self) -> GradientRound:
        return _as_kind(self.round, GradientRound, "gradient boosting")

    @property
    def curve(self) -> Floats:
        """The validation score after each member on show."""
        curve = self.result.curve.validation[: len(self.fit)]
        require(len(curve), "validation cases and at least one round")
        return curve

    @property
    def live(self) -> "ShownModel":
        """The model of the same kind that the controls set."""
        candidates = live_candidates(self.fits.experiment, self.fits.position)
        return self.fits.model_of(next(live for live in candidates if live.key == self.model.key))

    @cached_property
    def decomposition(self) -> Decomposition:
        fits, key = self.fits, self.model.key
        _ = fits.simulated  # without a known truth, bias cannot be told from noise
        work = grow_decompositions(fits.lab, fits.experiment, fits.samples, models=[key], with_grid=False)
        return given(fits.finish(work).models[key], "two samples")

    def losses_on(self, cases: Dataset) -> Floats:
        return self.fits.metric.case_losses(self.fit.predictions(cases.columns), cases.outcome)
