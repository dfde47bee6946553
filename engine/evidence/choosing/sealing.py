"""Recognising test cases again, whatever has happened to the settings, the features or the split since."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from engine.common.arrays import Flags
from engine.common.cache import CACHE
from engine.data.editing import as_table, unedited
from engine.data.source import Source, Split


@dataclass(frozen=True)
class SealedCases:
    origin: str  # a digest of what the cases were drawn from
    rows: int = field(repr=False)  # bit n is set if row n is among them

    @classmethod
    def of(cls, origin: str, flags: Flags) -> Self:
        """From a flag for each row. Rows are counted from 1."""
        return cls(origin, int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little") << 1)

    @property
    def count(self) -> int:
        return self.rows.bit_count()

    def seen_in(self, others: Iterable["SealedCases"]) -> int:
        """How many of these cases are among the others."""
        seen = 0
        for other in others:
            seen |= other.rows if other.origin == self.origin else 0
        return (self.rows & seen).bit_count()


def sealed_cases(source: Source, split: Split) -> SealedCases:
    """A table is known by its target column, even when it is read again; a sample by where its cases lie."""
    return CACHE.get(split, SealedCases, lambda: _cases(unedited(source), split))


def _cases(source: Source, split: Split) -> SealedCases:
    table = as_table(source)
    values, name = (table.table[table.target].values, "") if table else (split.test.columns, source.title)
    origin = hashlib.sha256(name.encode() + np.nan_to_num(values, nan=np.inf).tobytes()).hexdigest()
    return SealedCases.of(origin, np.bincount(split.test.row_numbers - 1, minlength=1) > 0)
