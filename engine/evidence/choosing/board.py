"""The live models and the pinned candidates on the same cases, ranked together."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from engine.common.arrays import Floats
from engine.common.wording import counted, listed
from engine.comparison import Comparison, compare, result_at, verdict_on
from engine.data.bundled import BUNDLED
from engine.data.editing import unedited
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.evidence.choosing.candidates import Candidate, Ledger, Opening, live_candidates
from engine.evidence.choosing.opening_record import OpeningRecord
from engine.evidence.choosing.sealing import SealedCases, sealed_cases
from engine.evidence.judging.unjudged import unjudged
from engine.evidence.judging.verdict import Entry, Standing, Verdict
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

_NO_PINS = Ledger()


@dataclass(frozen=True, eq=False)
class _Scores:
    """What is kept of a fit: enough to rank and draw it without its trees."""

    entry: Entry
    curve: Floats
    train: float
    validation: float
    test: float | None


@dataclass
class _Memory:
    scores: dict[tuple[tuple[Ensemble, int], Metric], _Scores] = field(default_factory=dict)
    sealed: SealedCases | None = None
    record: OpeningRecord | None = None


_memories: WeakKeyDictionary[Split, _Memory] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Ghost:
    pin: Candidate
    curve: Floats  # on the validation cases

    def label_beside(self, live: Fit) -> str:
        """The pin's name, and the settings in which it differs from the live model."""
        own, other = (model.describe(live.train).split(", ") for model in (self.pin.model, live.model))
        differences = ", ".join(part for part in own if part not in other)
        return f"{self.pin.name}: {differences}" if differences else self.pin.name


@dataclass(frozen=True, eq=False)
class Row:
    candidate: Candidate
    is_live: bool  # a live model that is pinned as it stands has one row
    entry: Entry  # its key is the pin's name, or else the model's key
    train_score: float
    validation_score: float
    test_score: float | None  # None until the test part is opened for it
    curve: Floats  # the validation score after each of its members
    standing: Standing | None = None


@dataclass(frozen=True)
class SeenCases:
    """How much of a test set has been opened: in this experiment, or ever by this user."""

    count: int = 0
    note: str = ""
    first_fit: str = ""  # in the user's record


@dataclass(frozen=True, eq=False)
class Board:
    experiment: Experiment
    split: Split
    rows: tuple[Row, ...]  # the leader first
    apart: tuple[Candidate, ...]  # pinned on other data or splits
    verdict: Verdict
    sealed: SealedCases
    ledger: Ledger
    seen: SeenCases

    @property
    def looks(self) -> tuple[Opening, ...]:
        """At any of this split's test cases."""
        return self.ledger.looks_at(self.sealed)

    @property
    def metric(self) -> Metric:
        return self.experiment.chosen_metric

    @property
    def seen_note(self) -> str:
        """Empty while the test part is sealed."""
        return self.seen.note

    def row(self, key: str) -> Row:
        """The row of a pin's name or a live model's key; the leader's for any other."""
        matches = (own for own in self.rows if key in (own.entry.key, own.is_live and own.candidate.key))
        return next(matches, self.rows[0])

    def is_first_look(self, row: Row) -> bool:
        is_first_here = bool(self.looks) and self.looks[0].candidate.is_same_fit(row.candidate)
        return is_first_here and self.seen.first_fit in ("", _digest(row.candidate, self.split))


def contenders(experiment: Experiment, ledger: Ledger, position: int | None = None) -> list[Candidate]:
    """The pins that got the experiment's cases, then the live models that are not among them."""
    pins = [pin for pin in ledger.pins if pin.shares_data(experiment)]
    return pins + [own for own in live_candidates(experiment, position) if ledger.find(own) is None]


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
    opened = [own for own in candidates if ledger.opening_for(own)]
    scores: dict[Candidate, _Scores] = {}
    yield from _score(lab, experiment, candidates, opened, scores)
    rows = [_row(own, scores[own], any(map(own.is_same_fit, live)), own in opened) for own in candidates]
    apart = tuple(pin for pin in ledger.pins if pin not in candidates)
    if record := _record(experiment, split):  # here, so that no test score is ever shown without a record
        for opening in ledger.openings:
            if any(map(opening.candidate.is_same_fit, opened)):
                record.add(_digest(opening.candidate, split), split.test.row_numbers)
    sealed, seen = _sealed(experiment, split), seen_test_cases(experiment, split, ledger)
    board = Board(experiment, split, tuple(rows), apart, unjudged(split), sealed, ledger, seen)
    yield _judged(board) if len(split.validation) else board


def compare_with_pins(
    lab: Lab, experiment: Experiment, position: int | None, ledger: Ledger
) -> Iterator[Comparison]:
    """Like `compare`, but goes on until `ghosts_of` has every comparable pin. Each is fitted only once."""
    seen = seen_test_cases(experiment, lab.split(experiment), ledger).note
    for comparison in compare(lab, experiment, position):
        if seen and comparison.verdict:
            comparison = replace(comparison, verdict=_noting(comparison.verdict, seen))
        yield comparison
    pins = [pin for pin in ledger.pins if pin.shares_data(experiment)]
    if len(ghosts_of(comparison, ledger)) < len(pins):
        for share in _score(lab, experiment, pins, (), {}):
            yield replace(comparison, progress=share)
        yield comparison


def ghosts_of(comparison: Comparison, ledger: Ledger) -> list[Ghost]:
    """The curves of the comparable pins that have been fitted. It computes nothing."""
    known = _memories.setdefault(comparison.split, _Memory()).scores
    pins = (pin for pin in ledger.pins if pin.shares_data(comparison.experiment))
    found = ((pin, known.get((pin.recipe, comparison.metric))) for pin in pins)
    return [Ghost(pin, own.curve) for pin, own in found if own]


def seen_test_cases(experiment: Experiment, split: Split, ledger: Ledger) -> SeenCases:
    record = _record(experiment, split)
    if not (record or ledger.openings):
        return SeenCases()
    cases, recorded = _sealed(experiment, split), record.read() if record else {}
    looks = ledger.looks_at(cases)
    if not (count := cases.seen_in([*(look.cases for look in looks), *recorded.values()])):
        return SeenCases()
    what = "The test set has"
    if count < cases.count:
        what = f"{count:,} of the {counted(cases.count, 'test case')} {'has' if count == 1 else 'have'}"
    names = list(dict.fromkeys(look.candidate.title for look in looks))
    when = f", for {listed(names)}" if names else " in an earlier experiment"
    note = f"{what} been seen{when}, so test scores no longer check a later choice independently."
    return SeenCases(count, note, next((fit for fit, rows in recorded.items() if cases.seen_in([rows])), ""))


def _record(experiment: Experiment, split: Split) -> OpeningRecord | None:
    source: Any = unedited(experiment.source)
    if not hasattr(source, "table") or source.title in BUNDLED.values():
        return None
    memory = _memories.setdefault(split, _Memory())
    memory.record = memory.record or OpeningRecord(source, _sealed(experiment, split).origin)
    return memory.record


def _digest(candidate: Candidate, split: Split) -> str:
    """Equal for one fit, in any launch."""
    settings = repr((candidate.recipe, split.schema.feature_names)).encode()
    return hashlib.sha256(settings + split.train.row_numbers.tobytes()).hexdigest()[:16]


def _sealed(experiment: Experiment, split: Split) -> SealedCases:
    memory = _memories.setdefault(split, _Memory())
    memory.sealed = memory.sealed or sealed_cases(experiment.source, split)
    return memory.sealed


def _noting(verdict: Verdict, note: str) -> Verdict:
    return replace(verdict, notes=(*verdict.notes, note)) if note else verdict


def _score(
    lab: Lab,
    experiment: Experiment,
    candidates: Sequence[Candidate],
    opened: Sequence[Candidate],
    scores: dict[Candidate, _Scores],
) -> Iterator[float]:
    """Fills `scores`. Those of pins are remembered, since the lab lets go of runs that are not in use."""
    split, metric = lab.split(experiment), experiment.chosen_metric
    known = _memories.setdefault(split, _Memory()).scores
    for own in candidates:
        if (kept := known.get((own.recipe, metric))) and (kept.test is not None or own not in opened):
            scores[own] = kept
    wanted = {own.title: own for own in candidates if own not in scores}
    if not wanted:
        return
    # The live models are named too, with one member each, so that the lab keeps their runs.
    models = {key: model.with_count(1) for key, model in experiment.models.items()}
    for progress in lab.grow(experiment, models | {title: own.model for title, own in wanted.items()}):
        if progress.share < 1:
            yield progress.share
    for title, own in wanted.items():
        scores[own] = _scores_of(progress.fits[title], own.count, metric, split, own in opened)
        if own.name:
            known[own.recipe, metric] = scores[own]


def _scores_of(fit: Fit, count: int, metric: Metric, split: Split, is_opened: bool) -> _Scores:
    result, test = result_at(fit, count, metric), None
    if is_opened:
        test = metric.score(result.shown.predictions(split.test.columns), split.test.outcome)
    curve = result.curve.validation[:count].copy()
    return _Scores(result.as_entry(), curve, result.train_score, result.validation_score, test)


def _row(candidate: Candidate, scores: _Scores, is_live: bool, is_opened: bool) -> Row:
    entry = scores.entry
    if candidate.name:
        label = f"{entry.label.removeprefix('the ')} ({candidate.name})"
        entry = replace(entry, key=candidate.name, label=label, title=candidate.title)
    test = scores.test if is_opened else None
    return Row(candidate, is_live, entry, scores.train, scores.validation, test, scores.curve)


def _judged(board: Board) -> Board:
    split, rows = board.split, {row.entry.key: row for row in board.rows}
    verdict = verdict_on(split, [row.entry for row in board.rows], board.metric)
    ranked = tuple(replace(rows[standing.key], standing=standing) for standing in verdict.standings)
    is_pin_clear = verdict.call == "clear" and ranked[0].candidate.name
    headline = f"{ranked[0].entry.title} is ahead" if is_pin_clear else verdict.headline
    return replace(board, rows=ranked, verdict=_noting(replace(verdict, headline=headline), board.seen_note))
