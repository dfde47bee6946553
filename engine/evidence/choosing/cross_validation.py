"""Refitting candidates on fold after fold, to see how often the winner changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.common.progress import last_of, reported
from engine.common.wording import counted, listed
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.choosing.contenders import Contender, distinct, resolve
from engine.evidence.choosing.folds import plan_folds
from engine.evidence.judging.standings import ROUNDING
from engine.evidence.refitting.studies import KeptScores, Piece, work_through
from engine.experiment import Experiment
from engine.metrics import Metric

REPEATS = 5


@dataclass(frozen=True, eq=False)
class CrossValidation:
    asked: Sequence[Candidate]
    candidates: Sequence[Candidate]  # those of them that are different fits
    metric: Metric
    scores: Floats  # (folds done, candidates)
    folds_per_repeat: int
    planned: int  # folds
    can_repeat: bool
    method: str

    @property
    def progress(self) -> float:
        return len(self.scores) / self.planned

    @property
    def means(self) -> Floats:
        return self.scores.mean(axis=0) if len(self.scores) else np.full(len(self.candidates), np.nan)

    @property
    def fold_wins(self) -> Floats:
        """(folds, candidates): each fold's win, shared among those that tie."""
        return _shared_wins(self.scores)

    @property
    def wins(self) -> Floats:
        return np.asarray(self.fold_wins.sum(axis=0))

    @property
    def repeat_wins(self) -> Floats:
        """How many whole repeats each candidate won, by its mean over their folds."""
        repeats = len(self.scores) // self.folds_per_repeat
        whole = self.scores[: repeats * self.folds_per_repeat]
        means = whole.reshape(repeats, self.folds_per_repeat, len(self.candidates)).mean(axis=1)
        return np.asarray(_shared_wins(means).sum(axis=0))

    @property
    def summary(self) -> str:
        if not len(self.scores):
            return ""
        leaders = np.flatnonzero(np.isclose(self.wins, self.wins.max())).tolist()
        names = listed([self.candidates[at].title for at in leaders])
        folds = counted(len(self.scores), "fold")
        if len(leaders) > 1:
            return f"{names} win equally often in {folds}."
        won = self.fold_wins[:, leaders[0]]
        outright, tied, lost = (int(flags.sum()) for flags in (won == 1, (won > 0) & (won < 1), won == 0))
        text = f"{names} wins {outright} of {folds}" + f" and ties in {tied}" * (tied > 0)
        text += f"; another candidate wins {lost}." if lost else "."
        if (repeats := round(self.repeat_wins.sum())) > 1:
            text += f" It has the best mean in {self.repeat_wins[leaders[0]]:.3g} of {repeats} repeats."
        return text


def cross_validate(
    experiment: Experiment,
    split: Split,
    candidates: Sequence[Candidate],
    repeats: int = REPEATS,
    *,
    may_fit: bool = True,
) -> Iterator[CrossValidation | None]:
    """Yields after every fold that took fitting, and None in between; the last result is whole.

    Without `may_fit` it yields only the folds that are already known. A booster that stops early is refitted
    with the rounds that it stopped at.
    """
    contenders = distinct((yield from reported(resolve(experiment, split, candidates), lambda _: None)))
    plans = {
        cases: plan_folds(source, cases, experiment.seed)
        for cases, source in {each.split: each.experiment.source for each in contenders}.items()
    }
    plan, metric = plans[contenders[0].split], experiment.chosen_metric  # they differ only in their columns
    # By repeat, fold and fit, so that a run that was stopped goes on, and a new pin costs only its own fits.
    known: dict[tuple[int, int], dict[object, KeptScores]] = CACHE.get(split, cross_validate, dict)
    repeats, done = repeats if plan.can_repeat else 1, list[list[float]]()

    def so_far() -> CrossValidation:
        scores = np.array(done).reshape(len(done), len(contenders))
        ranked, planned = [each.candidate for each in contenders], repeats * plan.count
        return CrossValidation(
            candidates, ranked, metric, scores, plan.count, planned, plan.can_repeat, plan.method
        )

    for repeat, number in np.ndindex(repeats, plan.count):
        kept = known.setdefault((repeat, number), {})
        if missing := [
            each for each in contenders if not (each.identity in kept and kept[each.identity].has(metric))
        ]:
            yield so_far()
            if not may_fit:
                return
            fold = plan.folds(repeat)[number]
            for columns, sharing in groupby(missing, lambda each: each.split):
                train, held_out = map(plans[columns].cases.take, (fold.train, fold.held_out))
                # A forest is first, since whichever core is free can then help with its trees.
                yield from work_through(
                    Piece(partial(_score_fold, each, train, held_out, metric, kept))
                    for each in sorted(sharing, key=lambda each: each.model.is_boosted)
                )
            CACHE.put(split, cross_validate, known)
        done.append([kept[each.identity].by(metric) for each in contenders])
        if np.isnan(done[-1]).any():
            raise InputError(
                f"{metric.label} needs both classes, but a fold has only one. Choose another metric."
            )
    yield so_far()


def _score_fold(
    contender: Contender, train: Dataset, held_out: Dataset, metric: Metric, kept: dict[object, KeptScores]
) -> Iterator[None]:
    fit = yield from last_of(contender.model.grow_without_curves(train))
    predictions = fit.resized(contender.count).predictions(held_out.columns)
    kept[contender.identity] = KeptScores(predictions, held_out, metric)


def _shared_wins(scores: Floats) -> Floats:
    is_best = scores <= scores.min(axis=1, keepdims=True) * (1 + ROUNDING)
    return np.asarray(is_best / is_best.sum(axis=1, keepdims=True))
