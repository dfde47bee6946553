"""What the Feature importance page shows, gathered on the worker's thread."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from engine.common.arrays import Floats, Ints
from engine.comparison import Comparison, compare
from engine.data.ranges import MOST_POINTS, padded_range, spread_rows
from engine.display.maps import Grid, grid_of, prediction_map
from engine.display.points import support
from engine.evidence.importance import Importance, Shuffling
from engine.experiment import Experiment
from engine.lab import Lab
from gui.plots import Range


@dataclass(frozen=True, eq=False)
class Dependence:
    grid: Grid
    curves: Mapping[str, Floats]  # (outputs, cells) for each model
    support: Floats


@dataclass(frozen=True, eq=False)
class Findings:
    comparison: Comparison
    dependence: Dependence | None = None  # None while the models grow
    importance: Importance | None = None  # also None without validation rows
    rows: Ints | None = None  # the validation cases that are plotted
    span: Range = (0, 1)  # of their outcomes

    @property
    def progress(self) -> float:
        if self.dependence is None:
            return min(self.comparison.progress, 0.999)
        return self.importance.progress if self.importance else 1


def gather_findings(
    lab: Lab, experiment: Experiment, position: int, feature: str
) -> Iterator[Findings | None]:
    for comparison in compare(lab, experiment, position):
        if comparison.progress < 1:
            yield Findings(comparison)
    split, fits = comparison.split, {key: result.shown for key, result in comparison.models.items()}
    grid, curves = grid_of(split, (feature,), dimensions=1), {}
    for key, fit in fits.items():
        yield None
        curves[key] = prediction_map(fit, grid)[:, 0]
    rows = spread_rows(len(split.validation), MOST_POINTS)
    findings = Findings(
        comparison,
        Dependence(grid, curves, support(grid)),
        None,
        rows,
        padded_range(split.validation.outcome),
    )
    if not len(rows):
        yield findings
        return
    shuffling = Shuffling(fits, comparison.metric, experiment.seed)
    for _ in shuffling.steps():
        yield replace(findings, importance=shuffling.so_far())
    yield replace(findings, importance=shuffling.so_far())
