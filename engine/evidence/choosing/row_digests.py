"""Knowing rows by their own cells, so that they are found in a table that has gained, lost or corrected others."""

import hashlib
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np

from engine.common.arrays import Bits, Flags, Floats, Ints
from engine.data.features import looked_up

if TYPE_CHECKING:
    from engine.tables import Table

_BEYOND_CHANCE = 0.25  # so much more of the rows must be found than a table of new ones would match


class RowDigests(msgspec.Struct):
    """It holds no name or value."""

    columns: set[str]  # digests of their names
    digests: bytes
    size: int  # of the table
    twinned: float  # about the chance of a match in a new table

    @classmethod
    def of(cls, table: "Table", names: list[str], rows: Ints) -> Self:
        digests = row_digests(table, names)
        return cls(set(map(name_digest, names)), digests[rows].tobytes(), len(table), twinned_share(digests))

    def only(self, is_kept: Flags) -> Self:
        digests = np.frombuffer(self.digests, np.uint64)[is_kept]
        return msgspec.structs.replace(self, digests=digests.tobytes())

    def found_in(self, table: "Table") -> Flags:
        """A flag for each of its rows. None is set if the matches could be chance."""
        names = [name for name in table.names if name_digest(name) in self.columns]
        if len(names) < len(self.columns):
            return np.zeros(len(table), np.bool_)
        own, given = np.frombuffer(self.digests, np.uint64), row_digests(table, names)
        chance = self.twinned * max(1, len(table) / self.size)
        return np.isin(given, own if np.isin(own, given).mean() >= chance + _BEYOND_CHANCE else own[:0])


def name_digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def twinned_share(digests: Bits) -> float:
    """The share of the rows that are like another."""
    copies = np.unique_counts(digests).counts
    return float(copies[copies > 1].sum() / len(digests))


def row_digests(table: "Table", names: Iterable[str]) -> Bits:
    """Of the cells in these columns, in any order."""
    digests = np.zeros(len(table), np.uint64)
    for column in (table[name] for name in names):
        values = column.values
        if column.kind == "category":  # by its words, since a new level would renumber the others
            values = looked_up(values, [*map(_checksum, column.levels)])
        digests += mixed(values, _checksum(column.name))
    return digests


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def bits_of_values(values: Floats) -> Bits:
    """Alike for all blanks, and for both zeros."""
    return (np.nan_to_num(values, nan=np.inf) + 0.0).view(np.uint64)


def mixed(values: Floats, salt: int) -> Bits:
    """A hash of each value, by SplitMix64."""
    bits: Bits = bits_of_values(values) + np.uint64(salt + 1)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
