"""The training loss and the margins as the rounds pass."""

import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.data.ranges import spread_rows
from engine.ensembles.run import Run
from engine.ensembles.scoring import add_members, starting_scores
from engine.rounds.round import AdaBoostRound, ForestRound, GradientRound, Round
from engine.rounds.slopes import mean_loss
from engine.trees.binning import binning_of

MARGIN_ROWS = 20_000
SHARES = np.linspace(0, 1, 201)  # at which the margins' distribution is kept
_EVEN_STOPS, _EARLY_STOPS, _SECONDS_PER_TURN = 100, 40, 0.05


@dataclass(frozen=True, eq=False)
class History:
    """An entry for each of some member counts; a long run is sampled, most closely at its start."""

    counts: Ints
    losses: Floats  # empty for a forest
    margins: Floats  # (counts, SHARES) quantiles; empty for a number
    is_whole: bool


class _Walk:
    def __init__(self, round_: Round) -> None:
        length = len(round_.fit)
        stops = np.append(
            np.linspace(0, length, _EVEN_STOPS + 1), np.geomspace(1, max(length, 1), _EARLY_STOPS)
        )
        self.length, self.counts = length, np.unique(np.minimum(stops.round(), length)).astype(np.int64)
        self.scores = starting_scores(round_.fit.members, len(round_.train))
        self.done = 0
        self.losses: list[float] = []
        self.margins: list[Floats] = []

    def step(self, round_: Round) -> None:
        members, first, count = (
            round_.fit.members,
            int(self.counts[max(self.done - 1, 0)]),
            int(self.counts[self.done]),
        )
        add_members(members, binning_of(round_.train).columns, self.scores, first, count)
        if not isinstance(round_, ForestRound):
            last = max(count - 1, 0)
            thresholds = (
                members.record("huber_threshold", last, last + 1)
                if isinstance(round_, GradientRound)
                else [0]
            )
            self.losses.append(mean_loss(round_, self.scores, float(sum(thresholds))))
        if round_.classes:
            self.margins.append(margin_quantiles(margins_of(round_, self.scores, count)))
        self.done += 1


_walks: WeakKeyDictionary[Run, _Walk] = WeakKeyDictionary()


def advance_history(round_: Round) -> History:
    """The history of the round's fit, after a short turn's more work. Call it until it is whole."""
    walk, deadline = _walks.get(round_.fit.run), time.perf_counter() + _SECONDS_PER_TURN
    if walk is None or walk.length != len(round_.fit):
        walk = _walks[round_.fit.run] = _Walk(round_)
    while walk.done < len(walk.counts) and time.perf_counter() < deadline:
        walk.step(round_)
    margins = np.array(walk.margins).reshape(-1, len(SHARES))
    return History(walk.counts[: walk.done], np.array(walk.losses), margins, walk.done == len(walk.counts))


def margins_of(round_: Round, scores: Floats, count: int) -> Floats:
    """The true class's lead over its best rival, from −1 to 1, on at most MARGIN_ROWS training cases.

    For AdaBoost it is a share of all the learners' say (Schapire and others 1998); otherwise it is in probability.
    """
    rows = spread_rows(len(round_.train), MARGIN_ROWS)
    outcome, scores = round_.train.outcome[rows], scores[:, rows]
    if isinstance(round_, AdaBoostRound):
        support = scores / (round_.rate * np.abs(round_.fit.alpha[:count]).sum() or 1)
    else:
        support = round_.fit.members.link.predictions(scores, count)
        support = 2 * support - 1 if len(support) == 1 else support
    if len(support) == 1:
        return np.asarray((2 * outcome - 1) * support[0])
    is_true = np.arange(len(support))[:, None] == outcome
    return np.asarray((support * is_true).sum(axis=0) - np.where(is_true, -np.inf, support).max(axis=0))


def margin_quantiles(margins: Floats) -> Floats:
    """The margin that each of SHARES of the cases lies at or under."""
    ranks = np.maximum(np.ceil(SHARES * len(margins) - 1e-9).astype(np.int64) - 1, 0)
    return np.sort(margins)[ranks]


def margin_summary(round_: Round) -> tuple[Floats, float]:
    """After the round: the margins' quantiles, and the share of cases that are not on the right side."""
    margins = margins_of(round_, round_.after, round_.number)
    return margin_quantiles(margins), float((margins <= 0).mean())
