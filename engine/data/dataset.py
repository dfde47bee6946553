"""Cases and their outcomes, in the one form that the rest of the engine works on."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.common.errors import InputError
from engine.data.features import Feature, conform_columns, read_features

Task = Literal["classification", "regression"]

MAX_CLASSES = 100
# Squared errors, and sums of their cubes, must stay within float64.
LARGEST_OUTCOME, _SMALLEST_SPREAD = 1e40, 1e-40


@dataclass(frozen=True)
class Schema:
    """What the columns and outcomes of a data set mean. All parts of a split share one."""

    task: Task
    features: tuple[Feature, ...]
    target: str = "y"
    classes: tuple[Any, ...] = ()  # with two classes, the second is the positive one
    is_reversed: bool = False  # the user chose the other positive class; models learn in the usual order

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def class_names(self) -> list[str]:
        return [f"{label:.15g}" if isinstance(label, float) else str(label) for label in self.classes]

    def labels(self, outcome: NDArray[Any]) -> NDArray[Any]:
        """Outcomes as the user wrote them."""
        return np.asarray(self.classes)[outcome.astype(np.int64)] if self.classes else outcome


class Dataset:
    """Cases to learn from or to score on.

    `X` is (rows, features): an array, nested lists or a data frame. NaN and None are missing, and a
    column of text is a category. `y` holds numbers, or class labels of any sortable kind.
    """

    schema: Schema
    columns: Floats  # (features, rows); a category's value is the index of its level
    outcome: Floats  # the target's value, or the index of its class
    row_numbers: Ints  # where each case stands in its source, counted from 1

    def __init__(self, X: ArrayLike, y: ArrayLike, task: Task, *, target: str = "y") -> None:
        features, columns = read_features(X)
        classes, outcome = _read_outcomes(y, task, target)
        self._hold(Schema(task, features, target, classes), columns, outcome, None)

    @classmethod
    def from_columns(
        cls, schema: Schema, columns: Floats, outcome: NDArray[Any], row_numbers: Ints | None = None
    ) -> Self:
        """A data set from arrays that are already in the engine's form."""
        dataset = cls.__new__(cls)
        dataset._hold(schema, columns, outcome, row_numbers)
        return dataset

    def _hold(self, schema: Schema, columns: Floats, outcome: NDArray[Any], row_numbers: Ints | None) -> None:
        self.schema = schema
        self.columns = as_floats(columns)
        self.outcome = as_floats(outcome)
        self.row_numbers = np.arange(1, len(outcome) + 1) if row_numbers is None else row_numbers
        _check(self)

    def __len__(self) -> int:
        return len(self.outcome)

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} rows, {len(self.columns):,} features, {self.task})"

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def X(self) -> Floats:
        return self.columns.T

    @property
    def y(self) -> NDArray[Any]:
        return self.schema.labels(self.outcome)

    def take(self, rows: Ints | Flags | slice) -> Self:
        return self.from_columns(
            self.schema, self.columns[:, rows], self.outcome[rows], self.row_numbers[rows]
        )

    def conform(self, schema: Schema) -> Self:
        """The same cases in another data set's terms: columns, levels and classes matched by name."""
        if schema == self.schema:
            return self
        if schema.task != self.task:
            raise InputError(f"The training data is for {schema.task}, but this data is for {self.task}.")
        columns = conform_columns(self.schema.features, self.columns, schema.features)
        return self.from_columns(schema, columns, self._outcome_among(schema.classes), self.row_numbers)

    def _outcome_among(self, classes: tuple[Any, ...]) -> NDArray[Any]:
        if not classes:
            return self.outcome
        indices = self.outcome.astype(np.int64)
        known = np.array([classes.index(label) if label in classes else -1 for label in self.schema.classes])
        if (unknown := indices[known[indices] < 0]).size:
            label = self.schema.class_names[unknown[0]]
            raise InputError(f"The class {label!r} of {self.schema.target!r} is not in the training data.")
        return known[indices]


def check_spread(train: Dataset) -> None:
    if 0 < np.ptp(train.outcome) < _SMALLEST_SPREAD:
        raise InputError(f"{train.schema.target!r} varies by less than {_SMALLEST_SPREAD:g}. Rescale it.")


def _read_outcomes(y: ArrayLike, task: Task, target: str) -> tuple[tuple[Any, ...], NDArray[Any]]:
    values = np.asarray(y)
    if values.ndim != 1:
        raise InputError(f"{target} must hold one outcome for each row, but its shape is {values.shape}.")
    if task not in ("classification", "regression"):
        raise InputError(f"The task must be 'classification' or 'regression', not {task!r}.")
    try:
        if task == "regression":
            return (), values.astype(np.float64)
        # In a list of text, numpy would turn NaN into the label "nan".
        cells = values if values.dtype.kind in "biuf" else np.asarray(y, dtype=object)
        is_none = cells == np.array(None) if cells.dtype == object else False
        if (missing := np.flatnonzero((cells != cells) | is_none)).size:
            raise InputError(f"{target} is missing in row {missing[0] + 1}.")
        classes, indices = np.unique(values, return_inverse=True)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        wanted = "numbers for regression" if task == "regression" else "labels of one kind"
        raise InputError(f"{target} must hold {wanted}: {error}.") from error
    return tuple(classes.tolist()), indices


def _check(dataset: Dataset) -> None:
    schema, outcome = dataset.schema, dataset.outcome
    if dataset.columns.shape[1] != len(outcome):
        raise InputError(f"X has {dataset.columns.shape[1]:,} rows but {schema.target} has {len(outcome):,}.")
    if len(schema.classes) > MAX_CLASSES:
        raise InputError(
            f"{schema.target!r} has {len(schema.classes):,} classes; the limit is {MAX_CLASSES}. "
            "If it is a quantity, choose regression."
        )
    if (unusable := np.flatnonzero(~(np.abs(outcome) <= LARGEST_OUTCOME))).size:
        row, value = dataset.row_numbers[unusable[0]], outcome[unusable[0]]
        excess = f"is {value:g}, past the limit of ±{LARGEST_OUTCOME:g},"
        raise InputError(f"{schema.target!r} {'is missing' if np.isnan(value) else excess} in row {row}.")
