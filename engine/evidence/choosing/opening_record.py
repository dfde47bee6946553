"""Which test rows of the user's tables have been opened, remembered from one launch to the next.

It holds digests and row bits, and no name or value. Each opening is a file of its own, so windows never
overwrite each other's. Simulated and bundled data are left out: opening their test sets is an exercise.
"""

import hashlib
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from engine.common.arrays import Bits, Flags, Floats, Ints
from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.user_state import state_folder
from engine.evidence.choosing.sealing import SealedCases

if TYPE_CHECKING:
    from engine.tables import TableSource


class _SortedRows(msgspec.Struct):
    """Row bits in an order that only the contents of some columns decide, so that sorting the file changes nothing."""

    columns: set[str]
    rows: bytes


class _StoredOpening(msgspec.Struct):
    origin: str
    rows: bytes  # in the file's order
    by_content: list[_SortedRows]


class OpeningRecord:
    """The record for one table and target, in terms of the rows as they now stand."""

    def __init__(self, source: "TableSource", origin: str) -> None:
        self._source, self._origin = source, origin
        self._target = _mixed(source.table[source.target].values, 0)
        self._folder = state_folder() / "opened-test-sets" / f"{self._target.sum():016x}"
        self._known: dict[Path, SealedCases] = {}

    def read(self) -> dict[str, SealedCases]:
        """The rows that each fit was tested on, the earliest first. Another window may have added some."""
        with suppress(OSError):
            for path in set(self._folder.glob("*-*.json")) - self._known.keys():
                with suppress(OSError, ValueError, msgspec.DecodeError):
                    stored = msgspec.json.decode(path.read_bytes(), type=_StoredOpening)
                    self._known[path] = SealedCases.of(self._origin, self._rows_of(stored))
        return {path.stem.partition("-")[2]: rows for path, rows in sorted(self._known.items()) if rows.count}

    def add(self, fit: str, test_rows: Ints) -> None:
        """`fit` is a digest of what was tested. Rows are counted from 1."""
        if fit in self.read():
            return
        source, is_test = self._source, np.bincount(test_rows - 1, minlength=len(self._target)) > 0
        # An experiment file keeps only the columns in use, so those must be enough to know the rows by.
        keys = [source.table.names, [*source.feature_names, source.target]]
        by_content = [
            _SortedRows({self._digests[name] for name in names}, _packed(is_test[self._order(names)]))
            for names in keys
        ]
        stored = _StoredOpening(self._origin, _packed(is_test), by_content)
        with suppress(OSError, InputError):  # a read-only home must not stop the work itself
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            with replacing(self._folder / f"{time.time_ns()}-{fit}.json", private=True) as temporary:
                temporary.write_bytes(msgspec.json.encode(stored))

    def _rows_of(self, stored: _StoredOpening) -> Flags:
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
        sums = {name: (self._cells(name) * (self._target | 1)).sum() for name in self._source.table.names}
        return {name: hashlib.sha256(total.tobytes()).hexdigest()[:16] for name, total in sums.items()}

    def _order(self, names: Collection[str]) -> Ints:
        return np.argsort(sum(map(self._cells, names)), kind="stable")

    def _cells(self, name: str) -> Bits:
        return _mixed(self._source.table[name].values, zlib.crc32(name.encode(errors="replace")))


def _mixed(values: Floats, salt: int) -> Bits:
    """A hash of each value, by SplitMix64."""
    bits: Bits = (np.nan_to_num(values, nan=np.inf) + 0.0).view(np.uint64) + np.uint64(salt + 1)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def _packed(flags: Flags) -> bytes:
    return np.packbits(flags).tobytes()


def _unpacked(packed: bytes, count: int) -> Flags:
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=count) > 0
