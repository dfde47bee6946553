"""Sources that keep to a file's points and split where this machine or release would give others.

They are needed only then. Where the two agree, a file gives the ordinary source. Under any other
settings than the saved ones, these behave as the ordinary source does.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Flags, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Task
from engine.data.drawing import Drawing
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source, Split
from engine.saving.vocabulary import DROPPED, PARTS
from engine.tables import Column, Table, TableSource
from engine.tables.guessing import Use


def values_of(source: Any, kind: Any) -> dict[str, Any]:
    return {own.name: getattr(source, own.name) for own in fields(kind)}


def effective(source: Source, sampling: Sampling) -> Sampling:
    """Equal for samplings that give this source the same cases."""
    return replace(sampling, **dict.fromkeys(source.unused_settings, 0))


def nearly_equal(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Machines differ in the last digits of a logarithm or a cosine."""
    return one.shape == other.shape and bool(np.allclose(one, other, rtol=1e-9, atol=1e-9))


@dataclass(frozen=True)
class KeptSample(Simulated):
    samples: tuple[tuple[Sampling, Split], ...] = ()

    def split(self, sampling: Sampling) -> Split:
        if kept := dict(self.samples).get(sampling):
            return kept
        fresh = super().split(sampling)
        for _, kept in self.samples:
            if nearly_equal(kept.test.columns, fresh.test.columns):  # so that seen cases are recognised
                return replace(
                    fresh, test=Dataset.from_columns(fresh.schema, kept.test.columns, fresh.test.outcome)
                )
        return fresh


@dataclass(frozen=True, eq=False)
class Dealing:
    question: tuple[object, ...]  # everything that was asked of the dealer
    parts: NDArray[np.uint8]
    words: str


@dataclass(frozen=True)
class KeptTable(TableSource):
    dealings: tuple[Dealing, ...] = ()

    def split(self, sampling: Sampling) -> Split:
        question = question_of(self, sampling)
        dealing = next((own for own in self.dealings if own.question == question), None)
        return super().split(sampling) if dealing is None else self._dealt(dealing, sampling)

    def _dealt(self, dealing: Dealing, sampling: Sampling) -> Split:
        """The saved parts act as a column of flags."""
        name = max(self.table.names, key=len) + " part"
        flags = Column(name, "category", (dealing.parts % DROPPED).astype(np.float64), PARTS)
        flagged: dict[str, Any] = values_of(self, TableSource) | {
            "table": Table(self.table.name, (*self.table.columns, flags)),
            "uses": (*map(self.use, self.table.names), Use("left out")),
            "method": "flag",
            "split_column": name,
        }
        return replace(TableSource(**flagged).split(sampling), method=dealing.words, ignored=self.ignored)


def question_of(source: TableSource, sampling: Sampling) -> tuple[object, ...]:
    shares = source.validation_share, source.test_share
    return source.target, source.task, source.method, source.split_column, shares, effective(source, sampling)


def parts_of(source: TableSource, split: Split) -> NDArray[np.uint8]:
    """The part of each of the table's rows."""
    parts = np.full(len(source.table), DROPPED, np.uint8)
    for at, part in enumerate(
        [split.train] if source.validation else [split.train, split.validation, split.test]
    ):
        parts[part.row_numbers - 1] = at
    return parts


@dataclass(frozen=True, eq=False)
class KeptCanvas(Drawing):
    """The saved points stay in their parts, and those drawn later follow today's rule."""

    held_numbers: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    last_saved: int = 0

    __hash__ = Drawing.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KeptCanvas) and super().__eq__(other)

    @property
    def held_out(self) -> Flags:
        is_saved = self.row_numbers <= self.last_saved
        held = np.where(is_saved, np.isin(self.row_numbers, self.held_numbers), super().held_out)
        learned = np.unique(self.outcome[~held]).size
        return held if learned >= min(self.class_count, 2) and learned else super().held_out


@dataclass(frozen=True)
class AbsentData:
    """Stands for data whose test part was opened, but which nothing else in the file needs."""

    task: Task
    class_count: int
    title: str = "other data"
    description: str = ""
    feature_count: int = 0

    @property
    def unused_settings(self) -> Mapping[str, str]:
        return {}

    def split(self, sampling: Sampling) -> Split:
        raise InputError("This data was not saved in the experiment file.")
