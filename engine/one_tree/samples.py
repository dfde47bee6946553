"""How much a tree owes to chance: the same settings on other training samples."""

from collections.abc import Iterator
from dataclasses import replace

from engine.common.arrays import Floats
from engine.display.maps import Grid, prediction_map
from engine.ensembles.decision_tree import TreeFit
from engine.evidence.refitting.resampling import sampler
from engine.experiment import Experiment


def sample_trees(experiment: Experiment, fit: TreeFit, count: int) -> Iterator[TreeFit]:
    """On fresh samples of simulated data, or else on bootstrap samples. The validation cases stay the same."""
    sample = sampler(experiment, fit.train)
    for repeat in range(count):
        yield fit.model.fit(sample(repeat), fit.run.datasets.get("validation"))


def sample_map(fit: TreeFit, grid: Grid) -> Floats:
    """On the axes of the first tree's map. Each sample bins a category's levels in its own way."""
    return prediction_map(fit, replace(grid, train=fit.train))
