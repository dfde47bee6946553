"""The training loss and the margins as the rounds pass."""

import time
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import CACHE
from engine.data.ranges import spread_rows
from engine.ensembles.scoring import add_members, starting_scores
from engine.rounds.general import Round

MARGIN_ROWS = 20_000
SHARES = np.linspace(0, 1, 201)  # at which the margins' distribution is kept
_EVEN_STOPS, _EARLY_STOPS, _SECONDS_PER_TURN = 100, 40, 0.05


@dataclass(frozen=True, eq=False)
class History:
    """An entry for each of some member counts; a long run is sampled, most closely at its start."""

    counts: Ints
    losses: Floats  # NaN unless the model is a booster
    margins: Floats  # (counts, SHARES) quantiles; empty for a number
    is_whole: bool


NO_HISTORY = History(np.empty(0, np.int64), np.empty(0), np.empty((0, len(SHARES))), is_whole=False)


class _Walk:
    def __init__(self, round_: Round) -> None:
        length = len(round_.fit)
        even, early = np.linspace(0, length, _EVEN_STOPS + 1), np.geomspace(1, max(length, 1), _EARLY_STOPS)
        self.counts = np.unique(np.minimum(np.append(even, early).round(), length)).astype(np.int64)
        self.scores = starting_scores(round_.fit.members, len(round_.train))
        self.footprint = self.scores.nbytes + len(self.counts) * SHARES.nbytes
        self.losses: list[float] = []
        self.margins: list[Floats] = []

    def step(self, round_: Round) -> None:
        done = len(self.losses)
        first, count = int(self.counts[max(done - 1, 0)]), int(self.counts[done])
        add_members(round_.fit.members, round_.train.columns, self.scores, first, count)
        self.losses.append(round_.mean_loss(self.scores, count))
        if round_.classes:
            self.margins.append(_quantiles(round_, margins_of(round_, self.scores, count)))


def advance_history(round_: Round) -> History:
    """The history of the round's fit, after a short turn's more work. Call it until it is whole."""
    walk = CACHE.get(round_.fit.run, (History, len(round_.fit)), lambda: _Walk(round_))
    deadline = time.perf_counter() + _SECONDS_PER_TURN
    while (done := len(walk.losses)) < len(walk.counts) and time.perf_counter() < deadline:
        walk.step(round_)
    margins = np.array(walk.margins).reshape(-1, len(SHARES))
    return History(walk.counts[:done], np.array(walk.losses), margins, done == len(walk.counts))


def margins_of(round_: Round, scores: Floats, count: int) -> Floats:
    """The true class's lead over its best rival, from −1 to 1, on at most MARGIN_ROWS training cases."""
    rows = spread_rows(len(round_.train), MARGIN_ROWS)
    outcome, support = round_.train.outcome[rows], round_.support(scores[:, rows], count)
    if len(support) == 1:
        return np.asarray((2 * outcome - 1) * support[0])
    is_true = np.arange(len(support))[:, None] == outcome
    return np.asarray((support * is_true).sum(axis=0) - np.where(is_true, -np.inf, support).max(axis=0))


def _margin_weights(round_: Round) -> Floats:
    return round_.train.case_weights[spread_rows(len(round_.train), MARGIN_ROWS)]


def _quantiles(round_: Round, margins: Floats) -> Floats:
    """The margin that each of SHARES of the cases' weight lies at or under."""
    order = np.argsort(margins)
    reached = _margin_weights(round_)[order].cumsum()
    return np.asarray(margins[order[np.searchsorted(reached, (SHARES - 1e-12) * reached[-1])]])


def margin_summary(round_: Round, count: int) -> tuple[Floats, float]:
    """Before or after the round: the margins' quantiles, and the share of cases that are not on the right side."""
    margins = margins_of(round_, round_.after if count == round_.number else round_.before, count)
    return _quantiles(round_, margins), float(np.average(margins <= 0, weights=_margin_weights(round_)))
