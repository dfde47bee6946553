"""Quantiles from a random forest's leaves, and the leaf size and levels that give it the best band."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from engine.common.arrays import Floats, Ints, as_floats
from engine.data.dataset import Dataset
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.members import Batch, Members
from engine.ensembles.scoring import add_members
from engine.settings import FOREST_MIN_LEAF
from engine.trees.binning import EXACT_ROWS
from engine.trees.storage import Trees

_ROWS_AT_ONCE = 2_500
_NO_SAY = 1e-9  # a share that is only rounding
_SMALLEST_LEAF, _LEAF_STEP, _FEWEST_LEAVES = 5, 2, 6
_BAND_TREES, CHECKED_ROWS = 60, 1_000  # more would cost time and hardly move the limits


def forest_quantiles(fit: Fit, levels: Sequence[float], columns: Floats) -> Floats:
    """(levels, rows), by Meinshausen (2006). Each tree shares its say among the training cases in a row's leaf."""
    values, ranks = _ranked(fit.train)
    quantiles = np.empty((len(levels), columns.shape[1]))
    for first in range(0, columns.shape[1], _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        below = _shares(fit, ranks, len(values), as_floats(columns[:, rows])).cumsum(axis=1)
        quantiles[:, rows] = values[_ranks_at(below, levels)]
    return quantiles


def calibrated(fit: Fit, levels: tuple[float, float]) -> tuple[Fit, tuple[float, float]]:
    """The forest and the levels whose band does best out of bag.

    A leaf of one case shows no spread, so leaves are doubled for as long as that improves the band.
    """
    if not len(fit):
        return fit, levels
    model, largest = fit.model.with_count(min(len(fit), _BAND_TREES)), len(fit.train) / _FEWEST_LEAVES
    leaf = max(model.automatic_values(fit.train)["min_leaf"], _SMALLEST_LEAF)
    best, least = (fit, levels), np.inf
    while True:
        forest = cast(Ensemble, model.changed(min_leaf=leaf)).fit(fit.train)
        tail, loss = _out_of_bag_band(forest, levels[0])
        if loss > least:
            return best
        best, least, leaf = (forest, (tail, 1 - tail)), loss, leaf * _LEAF_STEP
        if leaf > min(largest, FOREST_MIN_LEAF.high):
            return best


def _out_of_bag_band(fit: Fit, promised_tail: float) -> tuple[float, float]:
    """The share to cut off each end so that the band keeps its promise on unseen cases, and its pinball loss."""
    train, (values, ranks) = fit.train, _ranked(fit.train)
    rows = np.random.default_rng(0).permutation(len(train))[:CHECKED_ROWS]
    columns = np.array(train.columns[:, rows], order="C")
    shares = _shares(fit, ranks, len(values), columns, rows)
    is_judged = shares.sum(axis=1) > _NO_SAY
    if not is_judged.any():
        return promised_tail, np.inf
    rows, shares = rows[is_judged], shares[is_judged] / shares[is_judged].sum(axis=1, keepdims=True)
    below = shares.cumsum(axis=1)
    cells = (np.arange(len(rows)), ranks[rows])
    weights = train.case_weights[rows]
    # A case lies in the band for as long as less than this is cut off.
    depths = np.minimum(below[cells], 1 - below[cells] + shares[cells])
    tail = float(np.quantile(depths, 2 * promised_tail, weights=weights, method="inverted_cdf")) - _NO_SAY
    if tail < _NO_SAY:  # even all of a case's neighbours span too little
        return _NO_SAY, np.inf
    # Where many outcomes tie, as counts do, a band may hold more than it promises. Its ends must not cross.
    tail = min(tail, 0.5)
    lower, upper = values[_ranks_at(below, (tail, 1 - tail))]
    misses = np.abs(train.outcome[rows] - np.clip(train.outcome[rows], lower, upper))
    return tail, float(weights @ (promised_tail * (upper - lower) + misses))


def _ranked(train: Dataset) -> tuple[Floats, Ints]:
    """The different outcomes in order, and each case's place among them."""
    values = np.unique(train.outcome)
    if len(values) > EXACT_ROWS:
        values = np.unique(np.quantile(train.outcome, np.linspace(0, 1, EXACT_ROWS), method="nearest"))
    return values, np.searchsorted(values[:-1] / 2 + values[1:] / 2, train.outcome)


def _ranks_at(below: Floats, levels: Sequence[float]) -> Ints:
    return np.array([(below >= (level - 1e-12) * below[:, -1:]).argmax(axis=1) for level in levels])


def _shares(fit: Fit, ranks: Ints, count: int, columns: Floats, cases: Ints | None = None) -> Floats:
    """(rows, ranks): the say that each of `count` outcomes has for each row. With no tree, all cases have theirs.

    If the rows are these training `cases`, each hears only the trees that did not see it, and not itself.
    """
    weights, shares = fit.train.case_weights, np.zeros((columns.shape[1], count))
    if not len(fit):
        return shares + np.bincount(ranks, weights, count)
    for batch, start, end in fit.members.between(0, len(fit)):
        numbered = _numbered(fit.members, batch)
        for tree in range(start, end):
            homes, leaves = (_leaves(numbered, tree, each) for each in (fit.train.columns, columns))
            asking, held = np.arange(len(leaves)), as_floats(np.bincount(homes, weights)[leaves])
            if cases is not None:
                bits = batch.records["out_of_bag"][tree, cases >> 6] >> (cases & 63).astype(np.uint64)
                asking, held = np.flatnonzero(bits & 1), held - weights[cases]
                shares[asking, ranks[cases[asking]]] -= weights[cases[asking]] / held[asking]
            leaves = leaves[asking]
            near = np.flatnonzero(np.isin(homes, leaves, kind="table"))
            cells, places = np.unique(homes[near] * count + ranks[near], return_inverse=True)
            # Sorted, each leaf's cells lie together.
            firsts, stops = np.searchsorted(cells, [leaves * count, (leaves + 1) * count])
            rows = np.repeat(asking, stops - firsts)
            taken = np.arange(len(rows)) + np.repeat(stops - np.cumsum(stops - firsts), stops - firsts)
            shares[rows, cells[taken] % count] += np.bincount(places, weights[near])[taken] / held[rows]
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
