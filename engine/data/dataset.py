"""Cases and their outcomes, in the one form that the rest of the engine works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.common.errors import InputError
from engine.data.features import Feature, conform_columns, read_features
from engine.data.weights import copies_in, quantile_of, read_amounts, relative

Task = Literal["classification", "regression"]

MAX_CLASSES = 100
# Squared errors, and sums of their cubes, must stay within float64.
LARGEST_OUTCOME, _SMALLEST_SPREAD = 1e40, 1e-40
# As `from_columns` takes them.
_ARRAYS = "columns", "observed", "row_numbers", "weight", "exposure", "groups", "times"


@dataclass(frozen=True)
class Schema:
    """What the columns and outcomes of a data set mean. All parts of a split share one."""

    task: Task
    features: tuple[Feature, ...]
    target: str = "y"
    classes: tuple[Any, ...] = ()  # with two classes, the second is the positive one
    is_reversed: bool = False  # the user chose the other positive class; models learn in the usual order
    weight: str = ""  # the name of the column of case weights, if there is one
    exposure: str = ""

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def class_names(self) -> list[str]:
        return [f"{label:.15g}" if isinstance(label, float) else str(label) for label in self.classes]

    @property
    def predicted_name(self) -> str:
        """What a model's prediction of a number is."""
        return f"{self.target} / {self.exposure}" if self.exposure else self.target

    @property
    def weighting_sentences(self) -> list[str]:
        """Without their full stops."""
        rate = f"Exposure: {self.exposure}, so models predict the rate of {self.target} for one unit of it"
        return [rate] * bool(self.exposure) + [f"Rows are weighted by {self.weight}"] * bool(self.weight)

    def labels(self, outcome: NDArray[Any]) -> NDArray[Any]:
        """Outcomes as the user wrote them."""
        return np.asarray(self.classes)[outcome.astype(np.int64)] if self.classes else outcome


class Dataset:
    """Cases to learn from or to score on.

    `X` is (rows, features): an array, nested lists or a data frame. NaN and None are missing, and a
    column of text is a category. `y` holds numbers, or class labels of any sortable kind.

    With an `exposure`, y is an amount over that exposure, and models predict its rate. A row whose `weight` or
    exposure is 0 is left out.
    """

    schema: Schema
    columns: Floats  # (features, rows); a category's value is the index of its level
    observed: Floats  # the target's value, or the index of its class
    outcome: Floats  # what is predicted: the same, or with an exposure its rate
    row_numbers: Ints  # where each case stands in its source, counted from 1
    weight: Floats | None  # as they were given; fits and scores use `case_weights`
    exposure: Floats | None
    groups: Ints | None  # cases that share a number are related; held-out ones may have two such rows
    times: Floats | None  # of training cases, if the cases to predict come after them

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        task: Task,
        *,
        weight: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
        target: str = "y",
    ) -> None:
        features, columns = read_features(X)
        numbers = np.arange(1, columns.shape[1] + 1)
        weights = read_amounts(weight, "weight", numbers)
        classes, observed = _read_outcomes(y, task, target, len(numbers), weights)
        names = "weight" * (weight is not None), "exposure" * (exposure is not None)
        schema = Schema(task, features, target, classes, False, *names)
        self._hold(schema, columns, observed, numbers, weights, exposure, None, None)

    @classmethod
    def from_columns(
        cls,
        schema: Schema,
        columns: Floats,
        observed: NDArray[Any],
        row_numbers: Ints | None = None,
        weight: Floats | None = None,
        exposure: Floats | None = None,
        groups: Ints | None = None,
        times: Floats | None = None,
    ) -> Self:
        """A data set from arrays that are already in the engine's form."""
        dataset = cls.__new__(cls)
        numbers = np.arange(1, len(observed) + 1) if row_numbers is None else row_numbers
        dataset._hold(schema, columns, observed, numbers, weight, exposure, groups, times)
        return dataset

    @classmethod
    def joined(cls, first: Self, second: Self) -> Self:
        """Cases to train on, without groups or times."""

        def both(name: str) -> Any:
            arrays = getattr(first, name), getattr(second, name)
            if all(array is None for array in arrays):
                return None
            pairs = zip((first, second), arrays, strict=True)
            return np.hstack([np.ones(len(part)) if array is None else array for part, array in pairs])

        return cls.from_columns(first.schema, *map(both, _ARRAYS[:-2]))

    def _hold(self, schema: Schema, *arrays: Any) -> None:
        """Check and keep the _ARRAYS, without the rows that do not count."""
        columns, observed, numbers, weight, exposure, self.groups, self.times = arrays
        _check_rows(columns.shape[1], len(observed), schema.target)
        self.schema, self.row_numbers = schema, numbers
        self.columns, self.observed = as_floats(columns), as_floats(observed)
        self.weight = read_amounts(weight, schema.weight or "weight", numbers)
        self.exposure = read_amounts(exposure, schema.exposure or "exposure", numbers)
        if self.weight is not None:
            self._keep(self.weight > 0)
        if self.exposure is not None:
            _check_exposure(self, self.exposure)
            self._keep(self.exposure > 0)
        self.outcome = self.observed if self.exposure is None else self.observed / self.exposure
        _check(self)

    def _keep(self, counts: Flags) -> None:
        if not counts.all():
            vars(self).update(zip(_ARRAYS, self._arrays_at(counts), strict=True))

    def _arrays_at(self, rows: Ints | Flags | slice) -> list[Any]:
        arrays = (getattr(self, name) for name in _ARRAYS)
        return [None if array is None else np.require(array[..., rows], None, ["C", "W"]) for array in arrays]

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
        return self.schema.labels(self.observed)

    @property
    def usual_outcome(self) -> Floats:
        """With the classes in the order in which models learn them, whichever is called positive."""
        return 1 - self.outcome if self.schema.is_reversed else self.outcome

    def amounts(self, predictions: Floats) -> Floats:
        """Predictions in the unit of y. With an exposure they are rates, which it multiplies."""
        return predictions if self.exposure is None else predictions * self.exposure

    @cached_property
    def copies(self) -> Floats | None:
        """How many rows each case stands for, if its weight is such a count."""
        return copies_in(self.weight) if self.weight is not None and len(self) else None

    @cached_property
    def case_weights(self) -> Floats:
        """Weight × exposure, counted in rows, so that neither's unit has any effect. Without them, all are 1."""
        weights = np.ones(len(self)) if self.copies is None else self.copies
        if self.weight is not None and self.copies is None and len(self):
            weights = relative(self.weight)
        if self.exposure is not None and len(self) and np.ptp(self.exposure):
            weights = weights * relative(self.exposure, weights)
        return weights

    @cached_property
    def is_weighted(self) -> bool:
        return not (self.weight is None and self.exposure is None) and bool((self.case_weights != 1).any())

    @property
    def given_weights(self) -> Floats:
        """Weight × exposure in the table's own units, so that a total of rates is a number of claims."""
        given = [amounts for amounts in (self.weight, self.exposure) if amounts is not None]
        return np.prod(given, axis=0) if given else np.ones(len(self))

    @property
    def total_weight(self) -> float:
        """In those units, parts of one table can be held against each other."""
        return float(self.given_weights.sum())

    def mean(self, values: Floats) -> Floats:
        """The weighted mean along the last axis, which has a value for each case."""
        return np.asarray(np.average(values, -1, self.case_weights if self.is_weighted else None))

    def quantile(self, level: float) -> float:
        """Of the outcome."""
        if level == 0.5 and not self.is_weighted:
            return float(np.median(self.outcome))  # which needs no sorting
        return quantile_of(self.outcome, self.case_weights, level)

    def class_weights(self) -> Floats:
        """The total of each class."""
        labels = self.outcome.astype(np.int64)
        return as_floats(np.bincount(labels, self.case_weights, len(self.schema.classes)))

    def take(self, rows: Ints | Flags | slice) -> Self:
        return self.from_columns(self.schema, *self._arrays_at(rows))

    def recast(self, schema: Schema, columns: Floats, observed: NDArray[Any]) -> Self:
        """The same rows, with their weights, in other terms."""
        rest = self.row_numbers, self.weight, self.exposure, self.groups, self.times
        return self.from_columns(schema, columns, observed, *rest)

    def in_groups(self, groups: Ints) -> Self:
        rest = self.row_numbers, self.weight, self.exposure, groups
        return self.from_columns(self.schema, self.columns, self.observed, *rest)

    def at_times(self, times: Floats) -> Self:
        rest = self.row_numbers, self.weight, self.exposure, None, times
        return self.from_columns(self.schema, self.columns, self.observed, *rest)

    def conform(self, schema: Schema) -> Self:
        """The same cases in another data set's terms: columns, levels and classes matched by name."""
        if schema == self.schema:
            return self
        if schema.task != self.task:
            raise InputError(f"The training data is for {schema.task}, but this data is for {self.task}.")
        columns = conform_columns(self.schema.features, self.columns, schema.features)
        return self.recast(schema, columns, self._outcome_among(schema.classes))

    def _outcome_among(self, classes: tuple[Any, ...]) -> NDArray[Any]:
        if not classes:
            return self.observed
        indices = self.outcome.astype(np.int64)
        known = np.array([classes.index(label) if label in classes else -1 for label in self.schema.classes])
        if (unknown := indices[known[indices] < 0]).size:
            label = self.schema.class_names[unknown[0]]
            raise InputError(f"The class {label!r} of {self.schema.target!r} is not in the training data.")
        return known[indices]


def check_spread(train: Dataset) -> None:
    if 0 < np.ptp(train.outcome) < _SMALLEST_SPREAD:
        raise InputError(f"{train.schema.target!r} varies by less than {_SMALLEST_SPREAD:g}. Rescale it.")


def _read_outcomes(
    y: ArrayLike, task: Task, target: str, rows: int, weight: Floats | None
) -> tuple[tuple[Any, ...], NDArray[Any]]:
    """Those of rows without weight are not read, and come back as 0."""
    values = np.asarray(y)
    if values.ndim != 1:
        raise InputError(f"{target} must hold one outcome for each row, but its shape is {values.shape}.")
    if task not in ("classification", "regression"):
        raise InputError(f"The task must be 'classification' or 'regression', not {task!r}.")
    _check_rows(rows, len(values), target)
    counts, outcome = np.ones(rows, bool) if weight is None else weight > 0, np.zeros(rows)
    try:
        if task == "regression":
            outcome[counts] = values[counts].astype(np.float64)
            return (), outcome
        # In a list of text, numpy would turn NaN into the label "nan".
        cells = values if values.dtype.kind in "biuf" else np.asarray(y, dtype=object)
        is_none = cells == np.array(None) if cells.dtype == object else False
        if (missing := np.flatnonzero(((cells != cells) | is_none) & counts)).size:
            raise InputError(f"{target} is missing in row {missing[0] + 1}.")
        classes, outcome[counts] = np.unique(values[counts], return_inverse=True)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        wanted = "numbers for regression" if task == "regression" else "labels of one kind"
        raise InputError(f"{target} must hold {wanted}: {error}.") from error
    return tuple(classes.tolist()), outcome


def _check_rows(rows: int, outcomes: int, target: str) -> None:
    if rows != outcomes:
        raise InputError(f"X has {rows:,} rows but {target} has {outcomes:,}.")


def _check_exposure(cases: Dataset, exposure: Floats) -> None:
    schema = cases.schema
    if schema.task != "regression":
        raise InputError(
            f"An exposure needs a number, and {schema.target!r} has classes. Use it as a weight."
        )
    if (unexposed := np.flatnonzero((exposure == 0) & (np.abs(cases.observed) > 0))).size:
        row, value = cases.row_numbers[unexposed[0]], cases.observed[unexposed[0]]
        name = schema.exposure or "exposure"
        raise InputError(
            f"{schema.target!r} is {value:g} in row {row}, where {name!r} is 0, so it has no rate."
        )


def _check(dataset: Dataset) -> None:
    schema, outcome = dataset.schema, dataset.outcome
    if len(schema.classes) > MAX_CLASSES:
        raise InputError(
            f"{schema.target!r} has {len(schema.classes):,} classes; the limit is {MAX_CLASSES}. "
            "If it is a quantity, choose regression."
        )
    if (unusable := np.flatnonzero(~(np.abs(outcome) <= LARGEST_OUTCOME))).size:
        row, value = dataset.row_numbers[unusable[0]], outcome[unusable[0]]
        excess = f"is {value:g}, past the limit of ±{LARGEST_OUTCOME:g},"
        raise InputError(f"{schema.target!r} {'is missing' if np.isnan(value) else excess} in row {row}.")
