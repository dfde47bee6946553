"""The live models and the pinned candidates on the same cases, ranked together."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.comparison import Comparison, compare, result_at, verdict_on
from engine.data.source import Split
from engine.ensembles.fit import Fit
from engine.evidence.choosing.candidates import Candidate, Ledger, live_candidates
from engine.evidence.choosing.sealing import SealedCases, sealed_cases
from engine.evidence.choosing.seen_cases import SeenCases, fit_digest, record_opening, seen_test_cases
from engine.evidence.judging.unjudged import unjudged
from engine.evidence.judging.verdict import Entry, Standing, Verdict
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

_NO_PINS = Ledger()


@dataclass(frozen=True, eq=False)
class _Scores:
    """What is kept of a fit: enough to rank and draw it without its trees."""

    entry: Entry  # on a board, its key is the pin's name, or else the model's key
    train_score: float
    validation_score: float
    test_score: float | None  # None until the test set is opened for it
    curve: Floats  # the validation score after each of its members


@dataclass(frozen=True, eq=False)
class PinnedCurve:
    pin: Candidate
    curve: Floats  # on the validation cases

    def label_beside(self, live: Fit) -> str:
        """The pin's name, and the settings in which it differs from the live model."""
        alike = live.model.details(live.train)
        differences = ", ".join(part for part in self.pin.model.details(live.train) if part not in alike)
        return f"{self.pin.name}: {differences}" if differences else self.pin.name


@dataclass(frozen=True, eq=False)
class BoardRow(_Scores):
    candidate: Candidate
    is_live: bool  # a live model that is pinned as it stands has one row
    standing: Standing | None = None


@dataclass(frozen=True, eq=False)
class Board:
    experiment: Experiment
    split: Split
    rows: tuple[BoardRow, ...]  # the leader first
    apart: tuple[Candidate, ...]  # pinned on other data or splits
    verdict: Verdict
    sealed: SealedCases
    ledger: Ledger
    seen: SeenCases

    @property
    def metric(self) -> Metric:
        return self.experiment.chosen_metric

    @property
    def seen_note(self) -> str:
        """Empty while the test set is sealed."""
        return self.seen.note

    def row(self, key: str) -> BoardRow:
        """The row of a pin's name or a live model's key; the leader's for any other."""
        matches = (row for row in self.rows if key in (row.entry.key, row.is_live and row.candidate.key))
        return next(matches, self.rows[0])

    def is_first_look(self, row: BoardRow) -> bool:
        looks = self.ledger.looks_at(self.sealed)
        is_first_here = bool(looks) and looks[0].candidate.is_same_fit(row.candidate)
        return is_first_here and self.seen.first_fit in ("", fit_digest(row.candidate, self.split))


def contenders(experiment: Experiment, ledger: Ledger, position: int | None = None) -> list[Candidate]:
    """The pins that got the experiment's cases, then the live models that are not among them."""
    unpinned = [live for live in live_candidates(experiment, position) if ledger.find(live) is None]
    return ledger.pins_for(experiment) + unpinned


def finished_board(
    experiment: Experiment, ledger: Ledger = _NO_PINS, position: int | None = None, lab: Lab | None = None
) -> Board:
    *_, board = weigh(lab or Lab(), experiment, ledger, position)
    assert isinstance(board, Board)
    return board


def weigh(
    lab: Lab, experiment: Experiment, ledger: Ledger, position: int | None = None
) -> Iterator[float | Board]:
    """Yields the share of the fitting that is done, and at last the board."""
    split, candidates = lab.split(experiment), contenders(experiment, ledger, position)
    live = live_candidates(experiment, position)
    opened = [candidate for candidate in candidates if ledger.opening_for(candidate)]
    scores = yield from _score(lab, experiment, candidates, opened)
    rows = [
        _row(candidate, scores[candidate], any(map(candidate.is_same_fit, live)), candidate in opened)
        for candidate in candidates
    ]
    apart = tuple(pin for pin in ledger.pins if pin not in candidates)
    for opening in ledger.openings:  # here, so that no test score is ever shown without a record
        if any(map(opening.candidate.is_same_fit, opened)):
            record_opening(opening.candidate, split)
    sealed, seen = sealed_cases(experiment.source, split), seen_test_cases(experiment, split, ledger)
    board = Board(experiment, split, tuple(rows), apart, unjudged(split), sealed, ledger, seen)
    yield _judged(board) if len(split.validation) else board


def compare_with_pins(
    lab: Lab, experiment: Experiment, position: int | None, ledger: Ledger
) -> Iterator[Comparison]:
    """Like `compare`, but goes on until `pinned_curves` has every comparable pin. Each is fitted only once."""
    seen = seen_test_cases(experiment, lab.split(experiment), ledger).note
    for comparison in compare(lab, experiment, position):
        if seen and comparison.verdict:
            comparison = replace(comparison, verdict=_noting(comparison.verdict, seen))
        yield comparison
    pins = ledger.pins_for(experiment)
    if len(pinned_curves(comparison, ledger)) < len(pins):
        for share in _score(lab, experiment, pins, ()):
            yield replace(comparison, progress=share)
        yield comparison


def pinned_curves(comparison: Comparison, ledger: Ledger) -> list[PinnedCurve]:
    """The curves of the comparable pins that have been fitted. It computes nothing."""
    pins = ledger.pins_for(comparison.experiment)
    found = ((pin, CACHE.find(comparison.split, (pin.recipe, comparison.metric))) for pin in pins)
    return [PinnedCurve(pin, scores.curve) for pin, scores in found if scores]


def _noting(verdict: Verdict, note: str) -> Verdict:
    return replace(verdict, notes=(*verdict.notes, note)) if note else verdict


def _score(
    lab: Lab, experiment: Experiment, candidates: Sequence[Candidate], opened: Sequence[Candidate]
) -> Generator[float, None, dict[Candidate, _Scores]]:
    """Yields the share done. The scores of pins are remembered, since the lab lets go of runs that are not in use."""
    split, metric, scores = lab.split(experiment), experiment.chosen_metric, dict[Candidate, _Scores]()
    for candidate in candidates:
        kept = CACHE.find(split, (candidate.recipe, metric))
        if kept and (kept.test_score is not None or candidate not in opened):
            scores[candidate] = kept
    wanted = [candidate for candidate in candidates if candidate not in scores]
    # The live models are named too, with one member each, so that the lab keeps their runs.
    models = {key: model.with_count(1) for key, model in experiment.models.items()}
    models |= {candidate.title: candidate.model for candidate in wanted}
    for progress in lab.grow(experiment, models) if wanted else ():
        if progress.share < 1:
            yield progress.share
    for candidate in wanted:
        fit = progress.fits[candidate.title]
        scores[candidate] = _scores_of(fit, candidate.count, metric, split, candidate in opened)
        if candidate.name:
            CACHE.put(split, (candidate.recipe, metric), scores[candidate])
    return scores


def _scores_of(fit: Fit, count: int, metric: Metric, split: Split, is_opened: bool) -> _Scores:
    result, test = result_at(fit, count, metric), None
    if is_opened:
        test = metric.score(result.shown.predictions(split.test.columns), split.test.outcome)
    curve = result.curve.validation[:count].copy()
    return _Scores(result.as_entry(), result.train_score, result.validation_score, test, curve)


def _row(candidate: Candidate, scores: _Scores, is_live: bool, is_opened: bool) -> BoardRow:
    entry = scores.entry
    if candidate.name:
        label = f"{entry.label.removeprefix('the ')} ({candidate.name})"
        entry = replace(entry, key=candidate.name, label=label, title=candidate.title)
    test = scores.test_score if is_opened else None
    return BoardRow(
        entry, scores.train_score, scores.validation_score, test, scores.curve, candidate, is_live
    )


def _judged(board: Board) -> Board:
    split, rows = board.split, {row.entry.key: row for row in board.rows}
    verdict = verdict_on(split, [row.entry for row in board.rows], board.metric)
    ranked = tuple(replace(rows[standing.key], standing=standing) for standing in verdict.standings)
    is_pin_clear = verdict.call == "clear" and ranked[0].candidate.name
    headline = f"{ranked[0].entry.title} is ahead" if is_pin_clear else verdict.headline
    return replace(board, rows=ranked, verdict=_noting(replace(verdict, headline=headline), board.seen_note))
