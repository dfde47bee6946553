"""A range that should hold a given share of the outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Floats, Ints, as_floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.members import Batch, Members
from engine.ensembles.scoring import add_members
from engine.settings import Number
from engine.trees.binning import EXACT_ROWS, binning_of
from engine.trees.storage import Trees

COVERAGE = Number(
    "coverage", "Coverage", "The share of outcomes that a band should hold.", 0.01, 0.99, whole=False
)
_ROWS_AT_ONCE = 2_500


@dataclass(frozen=True, eq=False)
class PredictionBand:
    fit: Fit
    promised: float
    limits: Callable[[Floats], Floats]  # lower and upper, as (2, rows), for columns laid out like a Dataset's

    def predict(self, X: ArrayLike | Dataset) -> Floats:
        """(rows, 2): the lower and the upper limit."""
        return self.limits(self.fit.columns_of(X)).T

    def coverage(self, cases: Dataset) -> float:
        """The share of these cases' weight that it holds."""
        lower, upper = self.predict(cases).T
        slack = 1e-12 * np.abs(cases.outcome)  # a limit that lies on an outcome may be a rounded sum
        return float(cases.mean(1.0 * ((lower - slack <= cases.outcome) & (cases.outcome <= upper + slack))))


def prediction_band(fit: Fit, coverage: float = 0.8) -> PredictionBand:
    """A booster is fitted again for each limit, with as many rounds. An average of trees needs no new fit."""
    COVERAGE.check(coverage)
    if fit.classes:
        raise InputError("A prediction band needs a number, and this target has classes.")
    levels = round((1 - coverage) / 2, 12), round((1 + coverage) / 2, 12)
    if fit.model.has_out_of_bag:
        return PredictionBand(fit, coverage, partial(forest_quantiles, fit, levels))
    sides = []
    for level in levels:
        if not isinstance(model := fit.model.for_quantile(level), Ensemble):
            raise InputError(f"{fit.title} cannot predict a quantile.")
        sides.append(model.with_count(max(1, len(fit))).fit(fit.train).resized(len(fit)))
    # Separate fits can cross.
    return PredictionBand(
        fit, coverage, lambda columns: np.sort([side.predictions(columns)[0] for side in sides], 0)
    )


def forest_quantiles(fit: Fit, levels: Sequence[float], columns: Floats) -> Floats:
    """(levels, rows), by Meinshausen (2006). Each tree shares its say among the training cases in a row's leaf."""
    values, columns = np.unique(fit.train.outcome), fit.members.levels.apply(columns)
    if len(values) > EXACT_ROWS:
        values = np.unique(np.quantile(fit.train.outcome, np.linspace(0, 1, EXACT_ROWS), method="nearest"))
    ranks = np.searchsorted(values[:-1] / 2 + values[1:] / 2, fit.train.outcome)
    quantiles = np.empty((len(levels), columns.shape[1]))
    for first in range(0, columns.shape[1], _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        below = _shares(fit, ranks, len(values), np.array(columns[:, rows], order="C")).cumsum(axis=1)
        for at, level in enumerate(levels):
            quantiles[at, rows] = values[(below >= (level - 1e-12) * below[:, -1:]).argmax(axis=1)]
    return quantiles


def _shares(fit: Fit, ranks: Ints, count: int, columns: Floats) -> Floats:
    """(rows, ranks): the say that each of `count` outcomes has for each row. With no tree, all cases have theirs."""
    weights, shares = fit.train.case_weights, np.zeros((columns.shape[1], count))
    if not len(fit):
        return shares + np.bincount(ranks, weights, count)
    for batch, start, end in fit.members.between(0, len(fit)):
        numbered = _numbered(fit.members, batch)
        for tree in range(start, end):
            homes, leaves = (
                _leaves(numbered, tree, each) for each in (binning_of(fit.train).columns, columns)
            )
            near = np.flatnonzero(np.isin(homes, leaves, kind="table"))
            cells, places = np.unique(homes[near] * count + ranks[near], return_inverse=True)
            say = np.bincount(places, weights[near] / np.bincount(homes, weights)[homes[near]])
            # Sorted, each leaf's cells lie together.
            firsts, stops = np.searchsorted(cells, [leaves * count, (leaves + 1) * count])
            rows = np.repeat(np.arange(len(leaves)), stops - firsts)
            taken = np.arange(len(rows)) + (stops - np.cumsum(stops - firsts))[rows]
            shares[rows, cells[taken] % count] += say[taken]
    return shares


def _numbered(members: Members, batch: Batch) -> Members:
    """The batch's trees, with each leaf holding its own number."""
    trees = batch.trees
    numbers = np.arange(len(trees.nodes)) - np.repeat(trees.roots[:-1], np.diff(trees.roots))
    alike = Trees(trees.roots, trees.nodes, trees.left_levels, as_floats(numbers[:, None]))
    return Members(np.zeros(1), members.link, members.levels, 1, (Batch(0, batch.count, alike),))


def _leaves(numbered: Members, tree: int, columns: Floats) -> Ints:
    add_members(numbered, columns, leaves := np.zeros((1, columns.shape[1])), tree, tree + 1)
    return np.asarray(leaves[0], np.int64)
