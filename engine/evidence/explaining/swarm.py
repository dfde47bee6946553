"""The Shapley values of the validation cases, laid out as a swarm of dots for each feature."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.data.draws import shuffled
from engine.ensembles.explaining import why_no_values
from engine.ensembles.fit import Fit

_MOST_FEATURES = 30
_COLUMNS, _STACK = 110, 15  # dots across all of the swarm, and up one feature's row
_FIRST_CASES = 256
# Unless all cases are asked for: visits of a case to a node, which take a few nanoseconds, and values held.
_MOST_VISITS, _MOST_VALUES = 2e9, 2e7


class SwarmRow(NamedTuple):
    """One feature. Each array has an entry for each dot."""

    feature: int
    size: float  # the mean absolute value
    cases: Ints  # indices into the validation cases
    values: Floats
    offsets: Floats  # from −½ to ½, across the row
    ranks: Floats  # of the feature's own value, from 0 to 1; NaN for a level or a gap


@dataclass(frozen=True, eq=False)
class Swarm:
    fit: Fit
    output: int
    wanted: int  # how many cases are to be explained
    explained: int = 0
    rows: tuple[SwarmRow, ...] = ()  # the largest first
    reason: str = ""  # why there can be none

    @property
    def cases(self) -> Dataset:
        return self.fit.run.datasets["validation"]

    @property
    def progress(self) -> float:
        return self.explained / self.wanted if self.wanted else 1


def swarms(fit: Fit, output: int, is_whole: bool = False) -> Iterator[Swarm]:
    """Yields every few milliseconds, with twice the cases now and then. They come in a random order.

    What is done is kept with the run, so a new call goes on where an abandoned one stopped.
    """
    if reason := why_no_values(fit.members):
        yield Swarm(fit, output, 0, reason=reason)
        return
    cases, key = fit.run.datasets["validation"], (Swarm, len(fit), output)
    order, wanted = shuffled((0,), len(cases)), len(cases) if is_whole else _affordable(fit, cases)
    values, rows = CACHE.find(fit.run, key) or (np.empty((len(cases.columns), 0)), ())
    swarm = Swarm(fit, output, max(wanted, values.shape[1]), values.shape[1], rows)
    while (done := swarm.explained) < wanted:
        chosen = order[done : min(wanted, max(2 * done, _FIRST_CASES))]
        more = np.zeros((len(values), len(chosen)))
        for _ in fit.explainer().fill_values(cases.columns[:, chosen], output, more):
            yield swarm
        values = np.hstack([values, more])
        swarm = replace(swarm, explained=values.shape[1], rows=_laid_out(values, cases, order))
        CACHE.put(fit.run, key, (values, swarm.rows), is_spare=True)
    yield swarm


def _affordable(fit: Fit, cases: Dataset) -> int:
    """All of a large table would take a deep forest hours."""
    nodes = sum(map(len, fit.members.nodes(len(fit)))) / fit.members.trees_per_member
    most = min(_MOST_VISITS / max(nodes, 1), _MOST_VALUES / len(cases.columns))
    return min(len(cases), max(100, int(most) // 100 * 100))


def _laid_out(values: Floats, cases: Dataset, order: Ints) -> tuple[SwarmRow, ...]:
    order = order[: values.shape[1]]
    sizes = np.average(np.abs(values), axis=1, weights=cases.case_weights[order])
    low, width, rows = values.min(), np.ptp(values) or 1, []
    for feature in np.argsort(-sizes, kind="stable")[:_MOST_FEATURES].tolist():
        dots, offsets = _stacked(((values[feature] - low) / width * _COLUMNS).astype(np.uint8))
        ranks = _ranks(cases, feature, order[dots])
        size = float(sizes[feature])
        rows.append(SwarmRow(feature, size, order[dots], values[feature, dots], offsets, ranks))
    return tuple(rows)


def _stacked(columns: Ints) -> tuple[Ints, Floats]:
    """The cases that get a dot, and its offset. Crowded stacks shrink in proportion, but none vanishes."""
    counts, by_column = np.bincount(columns), np.argsort(columns, kind="stable")
    heights = np.minimum(counts, np.ceil(_STACK * counts / counts.max())).astype(np.int64)
    places = np.arange(len(columns)) - np.repeat(counts.cumsum() - counts, counts)
    is_kept = places < np.repeat(heights, counts)
    return by_column[is_kept], (places[is_kept] - (np.repeat(heights, heights) - 1) / 2) / _STACK


def _ranks(cases: Dataset, feature: int, chosen: Ints) -> Floats:
    """Among the distinct values of the dots, so that neither an outlier nor a common value takes all the colours."""
    values = cases.columns[feature, chosen]
    distinct = np.unique(values[~np.isnan(values)])
    ranks = np.searchsorted(distinct, values) / max(1, len(distinct) - 1)
    return np.where(np.isnan(values) | (cases.schema.features[feature].levels is not None), np.nan, ranks)
