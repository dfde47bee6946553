"""Finding a table's sealed test rows among the rows of another file, by the values of their features."""

import hashlib
import math
import re
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from engine.common.arrays import Bits, Flags
from engine.common.user_state import state_folder, write_state
from engine.data.dataset import Schema
from engine.data.editing import table_behind
from engine.data.source import Split
from engine.evidence.choosing.row_digests import bits_of_values, mixed, twinned_share
from engine.evidence.choosing.sealing import SealedCases, sealed_cases
from engine.evidence.choosing.seen_cases import RecordPlaces, places_in_record
from engine.experiment import Experiment
from engine.tables import Table
from engine.tables.matching import values_for

_DROPPED_BITS = np.uint64(20)  # about ten digits are left, so that a file may have been through a spreadsheet
_CHANCE_DEVIATIONS = 3


class SealedRows(msgspec.Struct):
    """Enough to know the test rows again without their table. It holds digests, and no name or value."""

    digests: bytes  # of each test row's features
    chance: float  # that a new row has the features of some test row
    rows: int  # of the table
    total: int  # the sum of the digests of all of them
    places: RecordPlaces

    def seen_in(self, table: Table, schema: Schema) -> Flags:
        """Which of them the table holds. Where features are coarse, it must match more than new rows would."""
        sealed, given = np.frombuffer(self.digests, np.uint64), _digests(table, schema)
        expected = self.chance * len(given)
        deviation = math.sqrt(expected * (1 - self.chance) * (1 + len(given) / self.rows))
        is_copy = int(given.sum()) in (self.total, int(sealed.sum()))
        is_beyond_chance = np.isin(given, sealed).sum() > expected + _CHANCE_DEVIATIONS * deviation
        return np.isin(sealed, given) & (is_copy or is_beyond_chance)

    def record(self, is_seen: Flags) -> None:
        """In the user's private record."""
        look = hashlib.sha256(self.digests + is_seen.tobytes()).hexdigest()[:16]
        if is_seen.any() and not self.places.has(look):
            self.places.mark(look, is_seen)


def open_sealed_rows(experiment: Experiment, split: Split, table: Table) -> SealedCases:
    """Those of the test cases that the table holds. They are recorded as seen."""
    is_seen = np.zeros(len(split.test), np.bool_)
    if sealed := _sealed_rows(experiment, split, split.schema):
        sealed.record(is_seen := sealed.seen_in(table, split.schema))
    rows = np.bincount(split.test.row_numbers[is_seen] - 1, minlength=1) > 0
    return SealedCases.of(sealed_cases(experiment.source, split).origin, rows)


def keep_sealed_rows(experiment: Experiment, split: Split, schema: Schema) -> str:
    """For a model file, which holds nothing of any row. They are kept privately, under the name that this returns."""
    sealed = _sealed_rows(experiment, split, schema)
    if sealed is None:
        return ""
    name = hashlib.sha256(content := msgspec.json.encode(sealed)).hexdigest()[:16]
    write_state(_path(name), content)
    return name


def open_kept_rows(name: str, schema: Schema, table: Table) -> int:
    """Like `open_sealed_rows`, and it counts them. Only the user who saved the model has any."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        if re.fullmatch("[0-9a-f]{16}", name):
            sealed = msgspec.json.decode(_path(name).read_bytes(), type=SealedRows)
            sealed.record(is_seen := sealed.seen_in(table, schema))
            return int(is_seen.sum())
    return 0


def _path(name: str) -> Path:
    return state_folder() / "sealed-rows" / f"{name}.json"


def _sealed_rows(experiment: Experiment, split: Split, schema: Schema) -> SealedRows | None:
    """Simulated test cases are in no file."""
    source = table_behind(experiment.source)
    if source is None or not len(split.test):
        return None
    digests, rows = _digests(source.table, schema), split.test.row_numbers - 1
    sealed = digests[rows]
    # New rows may be like the table's others. If the data drifts, they are more like the test rows themselves.
    chance = max(np.isin(np.delete(digests, rows), sealed).mean(), twinned_share(sealed))
    places = places_in_record(experiment, split)
    return SealedRows(sealed.tobytes(), float(chance), len(digests), int(digests.sum()), places)


def _digests(table: Table, schema: Schema) -> Bits:
    """Of the features as a model reads them, since the other file may name or spell them differently."""
    digests = np.zeros(len(table), np.uint64)
    for feature in schema.features:
        bits = bits_of_values(values_for(table, feature))
        rounded = (bits + (np.uint64(1) << (_DROPPED_BITS - np.uint64(1)))) >> _DROPPED_BITS
        digests = mixed((rounded + (digests >> np.uint64(12))).astype(np.float64), 0)
    return digests
