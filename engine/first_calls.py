"""Small fits that between them call every kernel, with every set of types that it is ever given.

They say what a first launch compiles, and what a bundle ships. The tests fail if they miss anything.
"""

import pkgutil
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import engine
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.ensembles.fit import Fit
from engine.ensembles.learner_weight import learner_weight
from engine.ensembles.link import SUM, Link
from engine.ensembles.members import Batch, Members
from engine.ensembles.scoring import add_members
from engine.experiment import Experiment
from engine.kernels.compiled import KERNELS
from engine.kernels.teams import assist, make_team
from engine.lab import Lab
from engine.rounds.case import trace_of
from engine.rounds.round import round_of
from engine.trees.binning import LevelBins
from engine.trees.storage import LEAF, NODE, Trees

Step = Callable[[], object]


class Steps(NamedTuple):
    """What one process compiles."""

    first: tuple[Step, ...]  # what the first screen needs, with classes to predict
    rest: tuple[Step, ...]


def _sample(problem: str) -> tuple[Experiment, Split]:
    experiment = Experiment(Simulated(problem), train_size=20, validation_size=20, subsample=0.5)
    return experiment, Lab().split(experiment)


def _grow(problem: str, is_gradient: bool) -> list[Fit]:
    """A round of the models with that method, whose losses take half of the time, or of the others."""
    experiment, split = _sample(problem)
    models = [model for model in experiment.models.values() if (model.method == "gradient") == is_gradient]
    runs = [model.start_run(split.train, None) for model in models]
    for run in runs:
        run.grow(2)
    return [Fit(model, run, len(run.members)) for model, run in zip(models, runs, strict=True)]


def _start(problem: str) -> None:
    """No round at all, which compiles each booster's own kernel while the other process compiles the grower."""
    experiment, split = _sample(problem)
    for model in experiment.models.values():
        if model.is_boosted:
            model.builder(split.train).add(0, 0)


def _replay_a_leaf() -> None:
    """The same for scoring."""
    leaf = Trees(
        np.arange(2), np.array([(0, LEAF, 0, 0, 0, 0)], NODE), np.empty((0, 0), np.uint64), np.zeros((1, 1))
    )
    members = Members(np.zeros(1), Link(SUM), LevelBins({}), 1, (Batch(0, 1, leaf),))
    add_members(members, np.zeros((1, 1)), np.zeros((1, 1)), 0, 1)


def _score(problem: str) -> None:
    experiment, split = _sample(problem)
    for fit in _grow(problem, is_gradient=False):
        fit.curve()
        experiment.chosen_metric.score(fit.predictions_on("train"), split.train)


def _map(problem: str, is_gradient: bool) -> None:
    for fit in _grow(problem, is_gradient):
        prediction_map(fit, grid_of(_sample(problem)[1]))


def _read_rounds(problem: str, is_gradient: bool) -> None:
    for fit in _grow(problem, is_gradient):
        (round_ := round_of(fit, len(fit))).prepare()
        trace_of(round_, 0)


def _explain() -> None:
    for fit in _grow("moons", is_gradient=True):
        fit.explain(fit.train)


def _call_the_others() -> None:
    """Those that no small fit calls from Python."""
    assist(make_team(1).signals)
    learner_weight(0.25, 2)
    LevelBins({0: np.ones(1, np.int64)}).of(0, np.zeros(1))


PROCESSES = (
    Steps(
        first=(partial(_start, "moons"), _replay_a_leaf),
        rest=(
            partial(_start, "wave"),
            partial(_read_rounds, "moons", True),
            _explain,
            partial(_read_rounds, "moons", False),
        ),
    ),
    Steps(
        first=(partial(_grow, "moons", False), partial(_map, "moons", True), partial(_score, "moons")),
        rest=(
            partial(_score, "wave"),
            partial(_map, "wave", False),
            partial(_read_rounds, "wave", False),
            _call_the_others,
        ),
    ),
)


def call_every_kernel() -> dict[Any, list[Any]]:
    """Each of the engine's kernels, with the signatures that it then has. One that was missed has none.

    Compile them first, in another process: compiling one kernel here gives a signature to those that it calls.
    """
    for module in pkgutil.walk_packages(engine.__path__, "engine."):
        import_module(module.name)
    for steps in PROCESSES:
        for step in (*steps.first, *steps.rest):
            step()
    return {kernel: kernel.signatures for kernel in KERNELS if kernel.__module__.startswith("engine.")}
