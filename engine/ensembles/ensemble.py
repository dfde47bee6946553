"""What the three ensembles have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any, ClassVar, Self, cast

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder
from engine.ensembles.fit import Fit
from engine.ensembles.run import Run
from engine.settings import Number, Setting

# Squares of differences this small would vanish in float64.
_SMALLEST_SPREAD = 1e-40


class Ensemble(ABC):
    """The settings of a model, as a frozen dataclass. Fitting never changes it."""

    key: ClassVar[str]
    title: ClassVar[str]
    label: ClassVar[str]  # the title as it stands in mid-sentence
    member_name: ClassVar[str]
    size_field: ClassVar[str]
    field_settings: ClassVar[dict[str, Setting]]
    seed: int

    def __post_init__(self) -> None:
        own: Any = self
        for field in fields(own):
            setting, value = self.field_settings[field.name], getattr(self, field.name)
            setting.check(value)
            if isinstance(setting, Number) and value is not None:
                # Kernels are compiled for Python's own int and float.
                object.__setattr__(self, field.name, int(value) if setting.whole else float(value))

    @property
    def member_count(self) -> int:
        return int(getattr(self, self.size_field))

    def with_count(self, count: int) -> Self:
        own: Any = self
        return cast(Self, replace(own, **{self.size_field: count}))

    def fit(self, train: Dataset, validation: Dataset | None = None, *, metric: str | None = None) -> Fit:
        """Fit all members. The curve of `metric` is computed alongside, on another core."""
        run = self.start_run(train, validation)
        while run.advance(self.member_count, metric):
            pass
        return Fit(self, run, self.member_count)

    def grow(
        self, train: Dataset, validation: Dataset | None = None, *, metric: str | None = None
    ) -> Iterator[Fit]:
        """Like `fit`, but yields ever longer fits, so that the caller can show progress or stop."""
        run = self.start_run(train, validation)
        while run.advance(self.member_count, metric):
            if scored := run.scored(metric):
                yield Fit(self, run, scored)
        yield Fit(self, run, self.member_count)

    def start_run(self, train: Dataset, validation: Dataset | None) -> Run:
        _check_trainable(train)
        if validation is not None and not len(validation):
            raise InputError("The validation data has no rows.")
        return Run(
            self.builder(train), train, None if validation is None else validation.conform(train.schema)
        )

    @abstractmethod
    def builder(self, train: Dataset) -> Builder: ...

    @abstractmethod
    def describe(self, train: Dataset) -> str:
        """The settings that matter, in a few words."""


def _check_trainable(train: Dataset) -> None:
    schema = train.schema
    if not len(train):
        raise InputError("The training data has no rows.")
    if schema.task == "classification" and len(schema.classes) < 2:
        raise InputError(
            f"{schema.target!r} has only the class {schema.class_names[0]!r}; it takes two to classify."
        )
    check_spread(train)


def check_spread(train: Dataset) -> None:
    if 0 < np.ptp(train.outcome) < _SMALLEST_SPREAD:
        raise InputError(f"{train.schema.target!r} varies by less than {_SMALLEST_SPREAD:g}. Rescale it.")
