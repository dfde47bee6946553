"""What each tree of an average says about one case, and where counting votes gives another class than averaging."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.data.costs import every_class
from engine.display.maps import Grid, map_scores
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.model import Model
from engine.ensembles.random_forest import bootstrap_counts
from engine.rounds.case import answers_to

_TIE = 1e-9


def counts_votes(model: Model) -> bool:
    return getattr(model, "voting", "") == "votes"


def combined_otherwise(model: Ensemble) -> Ensemble | None:
    """The same trees, with votes in their leaves in place of probabilities, or the other way round."""
    voting = "probabilities" if counts_votes(model) else "votes"
    return model.changed(voting=voting) if hasattr(model, "voting") else None


@dataclass(frozen=True, eq=False)
class Poll:
    """At least one tree's answers for one case."""

    answers: Floats  # (classes, trees) probabilities, or (1, trees) numbers
    ties_go_last: bool = False

    @cached_property
    def means(self) -> Floats:
        """The plain average of the trees, without a forest's extra vote."""
        return np.asarray(self.answers.mean(axis=1))

    @cached_property
    def votes(self) -> Ints:
        """The class that each tree votes for."""
        is_largest = self.answers >= self.answers.max(axis=0) - 1e-12
        last = len(is_largest) - 1 - is_largest[::-1].argmax(axis=0)
        return np.asarray(last if self.ties_go_last else is_largest.argmax(axis=0))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.votes, minlength=len(self.answers))

    @property
    def shares(self) -> Floats:
        return self.counts / len(self.votes)

    @property
    def winners(self) -> tuple[int | None, int | None]:
        """By votes, and by mean probability. None is a tie."""
        return _winner(self.shares), _winner(self.means)

    @property
    def deviation(self) -> float:
        return float(self.answers.std())

    def sureness(self, labels: list[int]) -> Floats:
        """For each tree that votes for one of these classes, its probability of that class; the surest first."""
        return -np.sort(-self.answers.max(axis=0)[np.isin(self.votes, labels)])

    def stacks(self, low: float, high: float, bins: int) -> tuple[Ints, Ints]:
        """A dot plot of numbers: each tree's bin, and how many earlier trees lie in it."""
        places = np.clip((self.answers[0] - low) / (high - low) * bins, 0, bins - 1).astype(np.int64)
        order, heights = np.argsort(places, kind="stable"), np.empty_like(places)
        heights[order] = np.arange(len(places)) - np.searchsorted(places[order], places[order])
        return places, heights


def poll(fit: Fit, row: Floats) -> Poll:
    """A forest that counts votes keeps no probabilities: for those, ask it `combined_otherwise`."""
    answers = answers_to(fit, row).T
    if not fit.classes:
        return Poll(answers)
    return Poll(every_class(answers), len(fit.classes) == 2 and not fit.schema.is_reversed)


def mean_map(fit: Fit, grid: Grid) -> Floats:
    """The plain average of at least one tree, as (outputs, y cells, x cells)."""
    return (map_scores(fit, grid) - fit.members.start[:, None, None]) / len(fit)


def draws_of(fit: Fit, tree: int, cases: Ints) -> tuple[Floats, float]:
    """How often a tree's bootstrap sample holds these cases, and the share of all cases that are in it."""
    draws = bootstrap_counts(fit.train, fit.model.seed, tree)
    return draws[cases], np.count_nonzero(draws) / len(draws)


@dataclass(frozen=True, eq=False)
class Disagreement:
    cells: Flags  # (y cells, x cells); a tie is no disagreement
    plainest: list[float]  # how far along each axis it is clearest; empty if there is none

    @property
    def share(self) -> float:
        return float(self.cells.mean())


def disagreement(one: Fit, other: Fit, grid: Grid) -> Disagreement:
    """Where the same trees, combined in the two ways, give different classes."""
    first, second = (every_class(mean_map(fit, grid)) for fit in (one, other))
    clearness = np.minimum(_lead(first), _lead(second)) * (first.argmax(axis=0) != second.argmax(axis=0))
    cell = np.unravel_index(clearness.argmax(), grid.shape)
    place = [(int(at) + 0.5) / count for at, count in zip(cell, grid.shape, strict=True)][::-1]
    return Disagreement(clearness > _TIE, place[: len(grid.axes)] if clearness.max() > _TIE else [])


def _winner(shares: Floats) -> int | None:
    return int(shares.argmax()) if _lead(shares) > _TIE else None


def _lead(shares: Floats) -> Floats:
    """Of the largest class over the next."""
    if len(shares) == 2:
        return np.asarray(np.abs(shares[1] - shares[0]))
    second, first = np.partition(shares, -2, axis=0)[-2:]
    return np.asarray(first - second)
