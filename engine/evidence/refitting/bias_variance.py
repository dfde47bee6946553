"""Squared error as squared bias + variance + noise, from refits on many training samples.

For classes the error is the Brier score, so everything is on probabilities. Without a known truth,
squared bias and noise only appear as their sum.
"""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import finished, reported
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.display.maps import Grid, grid_of, map_scores, member_scores
from engine.ensembles import MODELS
from engine.ensembles.builder import output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.scoring import add_members, starting_scores
from engine.ensembles.tuning_values import log_steps
from engine.evidence.choosing.early_stopping import Ending, ending_of, find_stops, known_stop
from engine.evidence.refitting import resampling
from engine.evidence.refitting.resampling import SAMPLES, Measuring, Moments, Repeats, Sampler, Testbed
from engine.evidence.refitting.studies import results_of
from engine.experiment import Experiment
from engine.lab import Lab

LINES = 30  # how many of the fits are kept to be drawn
_STAGES = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


@dataclass(frozen=True, eq=False)
class LocalErrors:
    """Place by place, as (stages, places). `bias` is squared, and includes the noise if the truth is unknown."""

    bias: Floats | None  # None where there is neither a truth nor an outcome
    variance: Floats


@dataclass(frozen=True, eq=False)
class Decomposition:
    """One model. Arrays have an entry for each of `counts`, and are means over the validation cases."""

    model: Ensemble
    ending: Ending  # as on the experiment's own training cases; every refit ends at that round
    samples: int
    counts: tuple[int, ...]  # the stages at which the fits were measured
    bias: Floats  # squared; it includes the noise if `noise` is None
    variance: Floats
    noise: float | None
    error: Floats  # the fits' measured mean squared error
    cases: LocalErrors
    cells: LocalErrors | None  # over the grid, if there is one
    mean_line: Floats | None  # over one feature: (stages, cells) of the first output
    lines: Sequence[Floats]  # the same for some of the fits

    def stage_at(self, position: int) -> int:
        """The index of the count that is nearest to a place on the timeline, or to the ending if that is sooner."""
        return int(np.abs(np.subtract(self.counts, self.ending.count_at(position))).argmin())


@dataclass(frozen=True, eq=False)
class Decompositions:
    models: Mapping[str, Decomposition | None]  # None until a model has two samples
    cases: Dataset  # where the error is measured
    grid: Grid | None  # None with more than two features
    truth: Floats | None  # over the grid, as (outputs, cells)
    has_truth: bool
    progress: float

    def error_top(self) -> float:
        """A top for the shared axis that shows where the errors end, without the first rounds squashing them."""
        errors = [parts.bias + parts.variance + (parts.noise or 0) for parts in self.models.values() if parts]
        highest = max((float(error.max()) for error in errors), default=0)
        return 1.05 * min(highest, 3 * max((float(error[-1]) for error in errors), default=0)) or 1.0

    def map_top(self) -> float:
        """A size for the end of the maps' shared colours. It is the same all along the timeline."""
        fields = [parts.cases for parts in self.models.values() if parts]
        sizes = [part[-1] for field in fields for part in (field.bias, field.variance) if part is not None]
        return max((float(np.quantile(size, 0.97)) for size in sizes), default=0) or self.error_top()


def decompose(
    experiment: Experiment, samples: int = SAMPLES, models: Sequence[str] | None = None
) -> dict[str, Decomposition]:
    """The numbers alone, by model; "single_tree" is one of them."""
    whole = finished(grow_decompositions(Lab(), experiment, samples, models=models, with_grid=False))
    return {key: parts for key, parts in whole.models.items() if parts}


def grow_decompositions(
    lab: Lab,
    experiment: Experiment,
    samples: int = SAMPLES,
    go_on: bool = True,
    *,
    models: Sequence[str] | None = None,
    with_grid: bool = True,
) -> Iterator[Decompositions]:
    """Yields as samples come in. Without `go_on`, only what is known already."""
    split, results = lab.split(experiment), results_of(lab, experiment)
    key = experiment.effective_sampling, with_grid
    places = results.get(("places", key), partial(_Places, experiment, split, with_grid))
    sample, known = resampling.sampler(experiment, split.train), experiment.models_and_baseline
    wanted = {name: known[name] for name in models or known}
    has_truth = places.truth is not None
    report = partial(
        Decompositions, cases=places.cases, grid=places.grid, truth=places.cell_truth, has_truth=has_truth
    )
    waiting = report(dict.fromkeys(wanted), progress=0.0)
    stopping = {name: model for name, model in wanted.items() if name in experiment.models_stopping_early}
    if not go_on and not all(known_stop(experiment, split, model) for model in stopping.values()):
        yield waiting
        return
    stops = yield from reported(find_stops(experiment, split, stopping), lambda _: waiting)
    studies = {}
    for name, model in wanted.items():
        ending = ending_of(experiment, name, stops) if name in MODELS else Ending(model)
        make = partial(_Study, model, ending, sample, places, samples)
        studies[name] = results.get(("repeats", key, model, ending.picked, ending.round, samples), make)
    for share in resampling.measure_in_turn(results, list(studies.values()), go_on):
        yield report({name: study.summary() for name, study in studies.items()}, progress=share)


class _Places(Testbed):
    """The cases, and the cells of a map."""

    def __init__(self, experiment: Experiment, split: Split, with_grid: bool) -> None:
        super().__init__(experiment, split)
        self.grid = _coarse(grid_of(split)) if with_grid and len(split.train.columns) <= 2 else None
        self.cell_truth = resampling.truth_at(experiment, split, self.grid.columns) if self.grid else None
        # A study that was left unfinished holds the training rows too.
        self.footprint = self.cases.columns.nbytes + split.train.columns.nbytes + 2**20


class _Study(Repeats):
    def __init__(
        self, model: Ensemble, ending: Ending, sample: Sampler, places: _Places, samples: int
    ) -> None:
        super().__init__(partial(self._measure, sample), samples)
        self._model, self._ending, self._places = model, ending, places
        counts = {0, *log_steps(_STAGES, model.member_count), ending.round}
        self._counts = tuple(sorted(counts)) if model.key in MODELS else (1,)
        self._lines: list[Floats] = []
        self._summary: Decomposition | None = None

    def _measure(self, sample: Sampler, repeat: int) -> Measuring:
        fit = yield from resampling.refit(self._model, sample(repeat), repeat)
        measured = {"cases": (yield from _staged(fit, self._counts, self._places.cases))}
        if self._places.grid:
            grid = replace(self._places.grid, train=fit.train)
            measured["cells"] = yield from _staged(fit, self._counts, grid)
        return measured

    def absorb(self, measured: dict[str, Floats]) -> None:
        super().absorb(measured)
        if self._places.grid and not self._places.grid.y_axis and len(self._lines) < LINES:
            self._lines.append(measured["cells"][:, 0].copy())

    def summary(self) -> Decomposition | None:
        with self.lock:
            if self.count > (self._summary.samples if self._summary else 1):
                self._summary = self._summarise()
            return self._summary

    def _summarise(self) -> Decomposition:
        places, on_cases, on_cells = self._places, self.moments["cases"], self.moments.get("cells")
        truth, targets, mean = places.truth, places.targets, places.cases.mean
        cases = _local_errors(on_cases, places.aim)
        assert cases.bias is not None
        return Decomposition(
            model=self._model,
            ending=self._ending,
            samples=self.count,
            counts=self._counts,
            bias=mean(cases.bias),
            variance=mean(cases.variance),
            noise=None if truth is None else float(mean(np.square(targets - truth).sum(axis=0))),
            error=mean(on_cases.squared_distance(targets) + cases.variance),
            cases=cases,
            cells=_local_errors(on_cells, places.cell_truth) if on_cells else None,
            mean_line=on_cells.mean[:, 0].copy() if on_cells and self._lines else None,
            lines=tuple(self._lines),
        )


def _local_errors(moments: Moments, targets: Floats | None) -> LocalErrors:
    return LocalErrors(None if targets is None else moments.squared_distance(targets), moments.variance())


def _staged(fit: Fit, counts: Sequence[int], places: Dataset | Grid) -> Generator[None, None, Floats]:
    """Predictions as (stages, outputs, places). A fit that stopped early holds at its last member."""
    members, reached = fit.members.without_extra_vote(), 0  # which would show as a bias that trees remove
    scores = starting_scores(members, len(places) if isinstance(places, Dataset) else math.prod(places.shape))
    predictions = np.empty((len(counts), *scores.shape))
    for stage, count in enumerate(min(wanted, len(fit)) for wanted in counts):
        if isinstance(places, Dataset):
            add_members(members, places.columns, scores, reached, count)
        elif members.link.is_sum:
            scores += member_scores(fit, places, reached, count).reshape(scores.shape)
        else:
            scores = map_scores(fit.resized(count), places).reshape(scores.shape)
        predictions[stage], reached = members.link.predictions(scores, count), count
        yield
    return predictions


def _coarse(grid: Grid) -> Grid:
    """Fewer cells than a model's own map has, since every stage of every sample is painted."""
    cells = 300 if grid.y_axis is None else min(80, int(140 / math.sqrt(output_count(grid.train))))
    return grid.coarse(cells)
