"""How much of a test set has been seen, by the experiment's ledger and the user's private record together."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from engine.common.arrays import Flags, Ints
from engine.common.cache import CACHE
from engine.common.user_state import state_folder, write_state
from engine.common.wording import counted, listed
from engine.data.editing import unedited
from engine.data.source import Split
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.evidence.choosing.row_digests import RowDigests, mixed, name_digest, row_digests
from engine.evidence.choosing.sealing import SealedCases, sealed_cases
from engine.experiment import Experiment

if TYPE_CHECKING:
    from engine.tables import TableSource


@dataclass(frozen=True)
class SeenCases:
    count: int = 0
    note: str = ""
    first_fit: str = ""  # in the user's record


def seen_test_cases(experiment: Experiment, split: Split, ledger: Ledger) -> SeenCases:
    record = _record(experiment, split, ledger)
    if not (record or ledger.openings):
        return SeenCases()
    cases, recorded = sealed_cases(experiment.source, split), record.read() if record else {}
    looks = ledger.looks_at(cases)
    if not (count := cases.seen_in([*(look.cases for look in looks), *recorded.values()])):
        return SeenCases()
    what = "The test set has"
    if count < cases.count:
        what = f"{count:,} of the {counted(cases.count, 'test case')} {'has' if count == 1 else 'have'}"
    names = list(dict.fromkeys(look.candidate.title if look.is_scored else "predictions" for look in looks))
    when = f", for {listed(names)}" if names else " in an earlier experiment"
    note = f"{what} been seen{when}, so test scores no longer check a later choice independently."
    return SeenCases(count, note, next((fit for fit, rows in recorded.items() if cases.seen_in([rows])), ""))


def record_opening(candidate: Candidate, split: Split, ledger: Ledger) -> None:
    record, fit = _record(candidate.experiment, split, ledger), fit_digest(candidate, split)
    if record and fit not in record.read():
        record.add(fit, split.test.row_numbers)


def places_in_record(experiment: Experiment, split: Split) -> "RecordPlaces":
    """Of a table's test rows."""
    return _table_record(experiment, split).places_of(split.test.row_numbers)


def fit_digest(candidate: Candidate, split: Split) -> str:
    """Equal for one fit, in any launch."""
    features = getattr(candidate.experiment.source, "feature_names", split.schema.feature_names)
    settings = repr((candidate.recipe, features)).encode()
    cases = split.train.row_numbers.tobytes()
    if split.truth:  # every sample has the same row numbers
        cases = split.train.columns.tobytes() + split.train.outcome.tobytes()
    return hashlib.sha256(settings + cases).hexdigest()[:16]


def _record(experiment: Experiment, split: Split, ledger: Ledger) -> "_TableRecord | _SampleRecord | None":
    """A lesson's own cases have none, so that it can be given again."""
    if experiment.source.is_table:
        return _table_record(experiment, split)
    if not len(split.test) or experiment.seed == ledger.lesson_seed:
        return None
    return _SampleRecord(sealed_cases(experiment.source, split))


def _table_record(experiment: Experiment, split: Split) -> "_TableRecord":
    source: Any = unedited(experiment.source)
    return CACHE.get(split, _TableRecord, lambda: _TableRecord(source, sealed_cases(source, split).origin))


class _SortedRows(msgspec.Struct):
    """Row bits in an order that only the contents of some columns decide, so that sorting the file changes nothing."""

    columns: set[str]
    rows: bytes


class _StoredOpening(msgspec.Struct):
    origin: str
    rows: bytes  # in the file's order
    by_content: list[_SortedRows]


class RecordPlaces(msgspec.Struct):
    """Where some rows of a table stand in its record, so that they can be marked as seen even without the table."""

    folder: str
    origin: str
    size: int  # of the table
    columns: list[list[str]]  # that decide each order by content
    places: bytes  # (orders, rows), the file's order first
    target: str  # a digest of its name, which a changed table still shares
    by_cells: RowDigests

    def has(self, fit: str) -> bool:
        return any(_folder(self.folder).glob(f"*-{fit}.json"))

    def mark(self, fit: str, is_seen: Flags) -> None:
        """`fit` is a digest of what was tested."""
        orders = np.frombuffer(self.places, np.int64).reshape(-1, len(is_seen))
        in_file, *others = (
            _packed(np.bincount(places[is_seen], minlength=self.size) > 0) for places in orders
        )
        by_content = [_SortedRows(set(names), rows) for names, rows in zip(self.columns, others, strict=True)]
        stored = _StoredOpening(self.origin, in_file, by_content)
        _write_opening(self.folder, fit, msgspec.json.encode(stored))
        _write_opening(self.target, fit, msgspec.json.encode(self.by_cells.only(is_seen)))


def _folder(name: str) -> Path:
    return state_folder() / "opened-test-sets" / name


def _write_opening(folder: str, fit: str, content: bytes) -> None:
    """Each is a file of its own, so windows never overwrite each other's."""
    write_state(_folder(folder) / f"{time.time_ns()}-{fit}.json", content)


def _fit_in(opening: Path) -> str:
    return opening.stem.partition("-")[2]


@dataclass(frozen=True)
class _SampleRecord:
    """Which fits have been tested on some simulated cases. Those are only ever opened whole."""

    cases: SealedCases

    def read(self) -> dict[str, SealedCases]:
        with suppress(OSError):
            return {_fit_in(path): self.cases for path in sorted(_folder(self._name).glob("*-*.json"))}
        return {}

    def add(self, fit: str, rows: Ints) -> None:
        _write_opening(self._name, fit, b"{}")

    @property
    def _name(self) -> str:
        return self.cases.origin[:16]


class _TableRecord:
    """Which test rows of one table and target have been opened, remembered from one launch to the next.

    It holds digests and row bits, and no name or value. A changed table has those of its rows that it can find.
    """

    def __init__(self, source: "TableSource", origin: str) -> None:
        self._source, self._origin = source, origin
        self._target = mixed(source.table[source.target].values, 0)
        self._folder = _folder(f"{self._target.sum():016x}")
        self._known: dict[Path, SealedCases] = {}

    def read(self) -> dict[str, SealedCases]:
        """The rows that each fit was tested on, the earliest first. Another window may have added some."""
        self._take_in(self._folder, self._rows_of)
        self._take_in(_folder(name_digest(self._source.target)), self._rows_by_cells)
        return self._by_fit()

    def add(self, fit: str, rows: Ints) -> None:
        self.places_of(rows).mark(fit, np.ones(len(rows), np.bool_))

    def places_of(self, rows: Ints) -> RecordPlaces:
        """Rows are counted from 1."""
        # An experiment file keeps only the columns in use, so those must be enough to know the rows by.
        keys = [self._source.table.names, [*self._source.feature_names, self._source.target]]
        places = np.array([rows - 1, *(np.argsort(self._order(names))[rows - 1] for names in keys)], np.int64)
        columns = [sorted({self._digests[name] for name in names}) for names in keys]
        by_cells = name_digest(self._source.target), RowDigests.of(self._source.table, keys[1], rows - 1)
        size = len(self._target)
        return RecordPlaces(self._folder.name, self._origin, size, columns, places.tobytes(), *by_cells)

    def _take_in(self, folder: Path, find_rows: Callable[[bytes], Flags]) -> None:
        """A fit whose rows are known already needs no second search."""
        known = self._by_fit()
        with suppress(OSError):
            for path in set(folder.glob("*-*.json")) - self._known.keys():
                with suppress(OSError, ValueError, msgspec.DecodeError):
                    if _fit_in(path) not in known:
                        self._known[path] = SealedCases.of(self._origin, find_rows(path.read_bytes()))

    def _by_fit(self) -> dict[str, SealedCases]:
        """Two tables of one shape can give their fits one digest, and a third may hold the rows of both."""
        rows: dict[str, int] = defaultdict(int)
        for path in sorted(self._known, key=lambda path: path.name):
            if self._known[path].count:
                rows[_fit_in(path)] |= self._known[path].rows
        return {fit: SealedCases(self._origin, each) for fit, each in rows.items()}

    def _rows_by_cells(self, content: bytes) -> Flags:
        return msgspec.json.decode(content, type=RowDigests).found_in(self._source.table)

    def _rows_of(self, content: bytes) -> Flags:
        stored = msgspec.json.decode(content, type=_StoredOpening)
        is_seen = np.zeros(len(self._target), np.bool_)
        for key in stored.by_content:
            names = [name for name, digest in self._digests.items() if digest in key.columns]
            if len(names) == len(key.columns):
                is_seen[self._order(names)] = _unpacked(key.rows, len(is_seen))
                return is_seen
        # Some columns have gone. Unrelated tables can have the same target, so a feature must agree too.
        shared = {digest for key in stored.by_content for digest in key.columns} & {*self._digests.values()}
        is_same = stored.origin == self._origin and len(shared) > 1
        return _unpacked(stored.rows, len(is_seen)) if is_same else is_seen

    @cached_property
    def _digests(self) -> dict[str, str]:
        """Of each column's cells, paired with the target's, in any order."""
        table = self._source.table
        sums = {name: (row_digests(table, [name]) * (self._target | 1)).sum() for name in table.names}
        return {name: hashlib.sha256(total.tobytes()).hexdigest()[:16] for name, total in sums.items()}

    def _order(self, names: Collection[str]) -> Ints:
        return np.argsort(row_digests(self._source.table, names), kind="stable")


def _packed(flags: Flags) -> bytes:
    return np.packbits(flags).tobytes()


def _unpacked(packed: bytes, count: int) -> Flags:
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=count) > 0
