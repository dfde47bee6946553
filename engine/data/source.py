"""Where an experiment's cases come from, and the three parts that they are split into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from engine.common.arrays import Flags, Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Schema, Task


@dataclass(frozen=True)
class Sampling:
    """The settings of an experiment that decide which cases the models get."""

    train_size: int
    validation_size: int
    noise: float
    outliers: float
    seed: int
    train_draw: int  # counts redraws; no redraw moves a test case, and no seed a table's
    validation_draw: int


class Truth(Protocol):
    """What generated the outcomes. Only simulated data has one."""

    def __hash__(self) -> int: ...

    @property
    def has_signal(self) -> bool:
        """Whether the features say anything about the outcome."""

    @property
    def shares_unit(self) -> bool:
        """Whether all features are in one unit."""

    def predictions(self, columns: Floats, metric: str, level: float = 0.5) -> Floats:
        """The Bayes predictions under `metric`, shaped like a model's. `level` is that of pinball loss."""

    def without_noise(self) -> "Truth":
        """It has the same boundary, and is equal for every sample of a problem."""

    def altered(self, train: Dataset) -> tuple[Flags, Flags]:
        """The training cases whose labels noise flipped, and the planted outliers. Edited cases are neither."""


@dataclass(frozen=True, eq=False)
class Split:
    train: Dataset
    validation: Dataset
    test: Dataset  # sealed: nothing reads it until the user opens it
    truth: Truth | None = None
    ranges: tuple[tuple[float, float], ...] | None = None  # fixed axes for each feature, if there are any
    method: str = ""  # how the rows were split, in words
    dropped: int = 0  # rows without an outcome, and those whose weight or exposure is 0
    weightless: int = 0  # the latter
    ignored: Mapping[str, str] = field(default_factory=dict)  # column: why it is left out
    leakage: tuple[str, ...] = ()  # features that give the target away
    repeated: int = 0  # rows of a validation file that are copies of training rows
    value_range: tuple[float, float] | None = None  # a fixed scale for the outcome on maps, if there is one
    shown_rows: Ints | None = None  # the training cases that maps show, if they are fixed
    is_drawn: bool = False  # every case was placed by hand. Only then can `validation` be empty

    @property
    def schema(self) -> Schema:
        return self.train.schema

    @property
    def parts(self) -> tuple[Dataset, Dataset, Dataset]:
        return self.train, self.validation, self.test

    @property
    def shares_unit(self) -> bool:
        """Whether all features are in one unit, so that distances on a map mean something."""
        return self.truth.shares_unit if self.truth else self.is_drawn

    @property
    def why_dropped(self) -> dict[str, int]:
        """How many rows were dropped for each reason, in words that follow their number."""
        roles = [role for role in ("weight", "exposure") if getattr(self.schema, role)]
        reasons = {"without a target": self.dropped - self.weightless}
        reasons[f"whose {' or '.join(roles)} is 0"] = self.weightless
        return {reason: count for reason, count in reasons.items() if count}

    def require_validation(self) -> None:
        if not len(self.validation):
            raise NeedsPoints(f"This needs validation cases, but {self.method}.", self)


class NeedsPoints(InputError):
    """Nothing is wrong, but there is too little drawn so far. The window shows the points, with this as a hint."""

    def __init__(self, hint: str, split: Split) -> None:
        super().__init__(hint)
        self.split = split


class Source(Protocol):
    """An immutable, hashable description of data. Equal sources give equal splits."""

    def __hash__(self) -> int: ...

    @property
    def title(self) -> str: ...

    @property
    def description(self) -> str:
        """A sentence or two, with credit and licence where they are due."""

    @property
    def task(self) -> Task: ...

    @property
    def class_count(self) -> int:
        """0 for regression."""

    @property
    def feature_count(self) -> int: ...

    @property
    def is_table(self) -> bool:
        """Whether its cases are real ones, edited or not."""

    @property
    def unused_settings(self) -> Mapping[str, str]:
        """The fields of Sampling that have no effect on this source, each with the reason."""

    def split(self, sampling: Sampling) -> Split:
        """May be slow, and may raise InputError."""
