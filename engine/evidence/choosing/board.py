"""The live models and the pinned candidates on the same cases, ranked together."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.common.progress import reported, returned
from engine.comparison import Comparison, compare, qualified, result_at, verdict_on
from engine.data.source import Split
from engine.ensembles.fit import Fit
from engine.evidence.choosing.candidates import Candidate, Ledger, live_candidates
from engine.evidence.choosing.contenders import Contender, distinct, resolve
from engine.evidence.choosing.early_stopping import EarlyStop
from engine.evidence.choosing.sealing import SealedCases, sealed_cases
from engine.evidence.choosing.seen_cases import SeenCases, fit_digest, record_opening, seen_test_cases
from engine.evidence.judging.verdict import Entry, Standing, Verdict, unjudged
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import Metric

_NO_PINS = Ledger()


@dataclass(frozen=True, eq=False)
class _Scores:
    """What is kept of a fit: enough to rank and draw it without its trees."""

    entry: Entry  # on a board, its key is the pin's name, or else the model's key
    members: int
    train_score: float
    validation_score: float
    test_score: float | None  # None until the test set is opened for it
    curve: Floats  # the validation score after each of its members


@dataclass(frozen=True, eq=False)
class PinnedCurve:
    pin: Candidate
    curve: Floats  # on the validation cases
    columns: Sequence[str]  # how its columns differ from the live models'

    def label_beside(self, live: Fit) -> str:
        """The pin's name, and the settings in which it differs from the live model."""
        alike = live.model.details(live.train)
        settings = [part for part in self.pin.model.details(live.train) if part not in alike]
        differences = ", ".join(self.columns or settings)
        return f"{self.pin.name}: {differences}" if differences else self.pin.name


@dataclass(frozen=True, eq=False)
class BoardRow(_Scores):
    contender: Contender
    is_live: bool  # a live model that is pinned as it stands has one row
    standing: Standing | None = None

    @property
    def candidate(self) -> Candidate:
        return self.contender.candidate


@dataclass(frozen=True, eq=False)
class Board:
    experiment: Experiment
    position: int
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

    @property
    def pin_rows(self) -> list[BoardRow]:
        """In the order of the pins."""
        return [row for pin in self.ledger.pins for row in self.rows if row.candidate is pin]

    def row(self, key: str) -> BoardRow:
        """The row of a pin's name or a live model's key; the leader's for any other."""
        matches = (row for row in self.rows if key in (row.entry.key, row.is_live and row.candidate.key))
        return next(matches, self.rows[0])

    def is_first_look(self, row: BoardRow) -> bool:
        looks = self.ledger.looks_at(self.sealed)
        is_first_here = bool(looks) and looks[0].is_scored and looks[0].candidate.is_same_fit(row.candidate)
        return is_first_here and self.seen.first_fit in ("", fit_digest(row.candidate, self.split))


def finished_board(
    experiment: Experiment, ledger: Ledger = _NO_PINS, position: int | None = None, lab: Lab | None = None
) -> Board:
    return returned(weigh(lab or Lab(), experiment, ledger, position))


def weigh(
    lab: Lab, experiment: Experiment, ledger: Ledger, position: int | None = None
) -> Generator[float, None, Board]:
    """Yields the share of the fitting that is done."""
    split = lab.split(experiment)
    position = experiment.longest if position is None else min(position, experiment.longest)
    pins = yield from resolve(experiment, split, ledger.pins_for(experiment))
    live = yield from resolve(experiment, split, live_candidates(experiment, position))
    pinned, on_show = ({each.identity: each for each in group} for group in (pins, live))
    contenders = pins + [each for each in live if each.identity not in pinned]
    opened = [each for each in contenders if ledger.opening_for(each.candidate)]
    scores = yield from _score(lab, experiment, contenders, opened)
    rows = [
        _row(each, scores[each], experiment, on_show.get(each.identity), each in opened)
        for each in contenders
    ]
    apart = tuple(pin for pin in ledger.pins if pin not in [each.candidate for each in pins])
    for each in opened:  # here, so that no test score is ever shown without a record
        record_opening(each.candidate, split, ledger)
    sealed, seen = sealed_cases(experiment.source, split), seen_test_cases(experiment, split, ledger)
    board = Board(experiment, position, split, tuple(rows), apart, unjudged(split), sealed, ledger, seen)
    return _judged(board, live) if len(split.validation) else board


def compare_with_pins(
    lab: Lab,
    experiment: Experiment,
    position: int | None,
    ledger: Ledger,
    earlier_stops: Mapping[str, EarlyStop] | None = None,
    races: bool = False,
) -> Iterator[Comparison]:
    """Like `compare`, but goes on until `pinned_curves` has every comparable pin. Each is fitted only once."""
    seen = seen_test_cases(experiment, lab.split(experiment), ledger).note
    for comparison in compare(lab, experiment, position, earlier_stops, races):
        if seen and comparison.verdict:
            comparison = replace(comparison, verdict=comparison.verdict.noting(seen))
        yield comparison
    pins = ledger.pins_for(experiment)
    if len(pinned_curves(comparison, ledger)) < len(pins):

        def so_far(share: float) -> Comparison:
            return replace(comparison, progress=share)

        contenders = yield from reported(resolve(experiment, comparison.split, pins), so_far)
        yield from reported(_score(lab, experiment, contenders, ()), so_far)
        yield comparison


def pinned_curves(comparison: Comparison, ledger: Ledger) -> list[PinnedCurve]:
    """The curves of the comparable pins that have been fitted. It computes nothing."""
    experiment = comparison.experiment
    return [
        PinnedCurve(pin, scores.curve, pin.how_columns_differ(experiment))
        for pin in ledger.pins_for(experiment)
        if (scores := CACHE.find(comparison.split, _scores_key(pin, comparison.metric)))
    ]


def _scores_key(candidate: Candidate, metric: Metric) -> object:
    return candidate.recipe, candidate.columns, metric


def _score(
    lab: Lab, experiment: Experiment, contenders: Sequence[Contender], opened: Sequence[Contender]
) -> Generator[float, None, dict[Contender, _Scores]]:
    """Yields the share done. The scores of pins are remembered, since the lab lets go of runs that are not in use."""
    split, metric, scores = lab.split(experiment), experiment.chosen_metric, dict[Contender, _Scores]()
    wanted: dict[Split, list[Contender]] = {}
    for each in contenders:
        kept = CACHE.find(split, _scores_key(each.candidate, metric))
        if kept and (kept.test_score is not None or each not in opened):
            scores[each] = kept
        else:
            wanted.setdefault(each.split, []).append(each)
    for cases, sharing in wanted.items():
        models = {each.candidate.title: each.model for each in sharing}
        if cases is split:
            # The live models are named too, with one member each, so that the lab keeps their runs.
            live = {key: model.with_count(1) for key, model in experiment.models.items()}
            growth = lab.grow(experiment, live | models)
        else:
            growth = Lab().grow(sharing[0].experiment, models)
        for progress in growth:
            if progress.share < 1:
                yield progress.share
        for each in sharing:
            scores[each] = _scores_of(progress.fits[each.candidate.title], each, metric, each in opened)
            if each.candidate.name:
                CACHE.put(split, _scores_key(each.candidate, metric), scores[each])
    return scores


def _scores_of(fit: Fit, contender: Contender, metric: Metric, is_opened: bool) -> _Scores:
    result, cases = result_at(fit, contender.count, metric), contender.split.test
    test = metric.score(result.shown.predictions(cases.columns), cases) if is_opened else None
    members = len(result.shown)
    curve = result.curve.validation[:members].copy()
    return _Scores(result.as_entry(), members, result.train_score, result.validation_score, test, curve)


def _row(
    contender: Contender, scores: _Scores, experiment: Experiment, live: Contender | None, is_opened: bool
) -> BoardRow:
    candidate, size = contender.candidate, contender.ending.size_text(scores.members)
    columns = candidate.how_columns_differ(experiment)
    details = [size, *columns, contender.model.describe(contender.split.train)]
    among = max(_picked_among(contender), experiment.picked_among(candidate.key) if live else 1)
    entry = replace(scores.entry, settings=", ".join(details), picked_among=among)
    if candidate.name:
        label = f"{entry.label.removeprefix('the ')} ({candidate.name})"
        entry = replace(entry, key=candidate.name, label=label, title=candidate.title)
    test = scores.test_score if is_opened else None
    numbers = scores.members, scores.train_score, scores.validation_score, test, scores.curve
    return BoardRow(entry, *numbers, contender, live is not None)


def _picked_among(contender: Contender) -> int:
    """A booster that was pinned partway along its validation curve was picked on it, as by its best-round dot."""
    candidate, ending = contender.candidate, contender.ending
    is_partway = candidate.name and ending.model.is_boosted and 0 < contender.count < ending.round
    among = candidate.experiment.picked_among(candidate.key)
    return max(among, ending.model.member_count) if is_partway else among


def _judged(board: Board, live: Sequence[Contender]) -> Board:
    contenders = [row.contender for row in board.rows]
    firsts = distinct(contenders)
    rivals = {row.entry.key: row for row in board.rows if row.contender in firsts}
    # A pin may hold a column that gives the target away, although the live models have lost it.
    leakage = tuple(dict.fromkeys(name for each in contenders for name in each.split.leakage))
    verdict = verdict_on(board.experiment, board.split, [row.entry for row in rivals.values()], leakage)
    ranked = tuple(
        replace(row, standing=standing)
        for standing in verdict.standings
        for row in board.rows
        if row.contender.identity == rivals[standing.key].contender.identity
    )
    if verdict.call == "clear" and ranked[0].candidate.name:
        verdict = replace(verdict, headline=f"{ranked[0].entry.title} is ahead")
    # One that has fewer members than it was allowed has ended by itself.
    unfinished = [
        each.model.label_on(board.experiment.source.feature_count)
        for each in live
        if board.row(each.candidate.key).members == each.count < each.ending.round
    ]
    falling = {key: row.entry.title for key, row in rivals.items() if row.contender.ending.is_still_falling}
    verdict = qualified(verdict, board.position, unfinished, falling)
    return replace(board, rows=ranked, verdict=verdict.noting(board.seen_note))
