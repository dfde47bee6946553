"""Features: reading them from what a script passes in, and matching two tables' columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, timedelta
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.kernels.parallel import THREADS, even_slices, in_parallel

_CACHED_VALUES = 2**14
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")


@dataclass(frozen=True)
class Feature:
    name: str
    levels: tuple[str, ...] | None = None  # None for a quantity
    is_date: bool = False  # its values are days since 1970-01-01
    is_named: bool = True  # False if the name is made up, so that only its position identifies it
    scale: float | None = field(default=None, compare=False)  # that of its column in a table


def read_features(X: ArrayLike) -> tuple[tuple[Feature, ...], Floats]:
    """The features of an array, nested lists or data frame, and a copy of its values as (features, rows)."""
    if hasattr(X, "columns"):
        return _read_frame(X)
    table = _as_table(X)
    features = [Feature(f"x{index + 1}", is_named=False) for index in range(table.shape[1])]
    columns = np.empty(table.shape[::-1])
    if table.dtype.kind in "biuf":
        parts = even_slices(len(table), THREADS if table.size > 500_000 else 1)
        in_parallel([partial(_transpose, table[rows], columns[:, rows]) for rows in parts])
    else:
        for index, cells in enumerate(table.T):
            features[index], columns[index] = _read_column(features[index], cells)
    return tuple(features), columns


def conform_columns(given: Sequence[Feature], columns: Floats, wanted: Sequence[Feature]) -> Floats:
    """`columns` in the order and level numbering of `wanted`. Unknown levels get the index past the last."""
    if all(feature.is_named for feature in (*given, *wanted)):
        position = {feature.name: index for index, feature in enumerate(given)}
        if absent := [repr(feature.name) for feature in wanted if feature.name not in position]:
            raise InputError(f"The data lacks {', '.join(absent)}, which the models were trained on.")
        order = [position[feature.name] for feature in wanted]
    elif len(given) == len(wanted):
        order = list(range(len(given)))
    else:
        raise InputError(f"The data has {len(given)} features, but the models were trained on {len(wanted)}.")
    return np.array([_conform(given[at], columns[at], new) for at, new in zip(order, wanted, strict=True)])


def looked_up(codes: Floats, values: Sequence[float | None]) -> Floats:
    """For each row of a category, the value that its level has among `values`. None gives NaN."""
    return np.array([*values, np.nan], np.float64)[np.nan_to_num(codes, nan=-1).astype(np.int64)]


def _read_frame(frame: Any) -> tuple[tuple[Feature, ...], Floats]:
    """Column by column, since each has a type of its own."""
    names = [*map(str, frame.columns)]
    if not names:
        raise InputError("X must have at least one feature, but it has no columns.")
    if len(set(names)) < len(names):
        raise InputError(f"Two columns of X are named {max(names, key=names.count)!r}.")
    features, columns = [*map(Feature, names)], np.empty((len(names), len(frame)))
    for at, key in enumerate(frame.columns):
        is_unordered = getattr(frame[key].dtype, "ordered", None) is False  # so even its numbers are labels
        features[at], columns[at] = _read_column(features[at], np.asarray(frame[key]), is_unordered)
    return tuple(features), columns


def _as_table(X: ArrayLike) -> NDArray[Any]:
    try:
        table = np.asarray(X)
    except ValueError as error:
        raise InputError("The rows of X differ in length.") from error
    if table.ndim != 2 or table.shape[1] == 0:
        raise InputError(
            f"X must be (rows, features) with at least one feature, but its shape is {table.shape}."
        )
    # numpy would turn the numbers of a mixed list into text.
    return table if table.dtype.kind in "biufMm" else np.asarray(X, dtype=object)


def _transpose(table: NDArray[Any], columns: Floats) -> None:
    rows_in_cache = max(16, _CACHED_VALUES // table.shape[1])
    for start in range(0, len(table), rows_in_cache):
        columns[:, start : start + rows_in_cache] = table[start : start + rows_in_cache].T


def _read_column(feature: Feature, values: NDArray[Any], are_labels: bool = False) -> tuple[Feature, Floats]:
    """Dates become days since 1970 and durations hours, as they do in a file."""
    if values.dtype.kind == "M":
        return replace(feature, is_date=True), (values - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    if values.dtype.kind == "m":
        return feature, values / np.timedelta64(1, "h")
    if values.dtype.kind in "biuf" and not are_labels:
        return feature, values
    # Neither NaN, NaT nor pandas' NA says that it equals itself.
    cells = [
        cell if (cell == cell) is True or (cell == cell) is np.True_ else None for cell in values.tolist()
    ]
    first = next((cell for cell in cells if cell is not None), None)
    try:
        if are_labels or hasattr(first, "left") or any(isinstance(cell, str) for cell in cells):
            return _read_labels(feature, cells)
        if isinstance(first, date | np.datetime64) or hasattr(first, "start_time"):
            return _read_column(feature, np.array([*map(_in_utc, cells)], "datetime64[us]"))
        if isinstance(first, timedelta | np.timedelta64):
            return _read_column(feature, np.array(cells, "timedelta64[us]"))
        return feature, np.array(cells, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {feature.name!r} must hold numbers or text, or dates: {error}.") from error


def _read_labels(feature: Feature, cells: list[Any]) -> tuple[Feature, Floats]:
    texts = [None if cell is None else _label(cell) for cell in cells]
    labelled = {text: cell for text, cell in zip(texts, cells, strict=True) if text is not None}
    are_intervals = all(hasattr(cell, "left") for cell in labelled.values())
    levels = sorted(labelled, key=lambda text: labelled[text].left if are_intervals else text)
    index: dict[str | None, float] = {level: position for position, level in enumerate(levels)}
    return replace(feature, levels=tuple(levels)), np.array([index.get(text, np.nan) for text in texts])


def _label(cell: Any) -> str:
    """A gap in a column turns its whole numbers into floats, which must not make them other labels."""
    if hasattr(cell, "left"):
        return re.sub(r"\.0\b", "", str(cell))
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _in_utc(moment: Any) -> Any:
    moment = getattr(moment, "start_time", moment)  # of a period, such as a month
    return moment.astimezone(UTC).replace(tzinfo=None) if getattr(moment, "tzinfo", None) else moment


def _conform(given: Feature, values: Floats, wanted: Feature) -> Floats:
    if np.isnan(values).all():
        return values
    if given.is_date and not wanted.is_date:
        raise InputError(f"Column {wanted.name!r} holds dates here, but not in the training data.")
    if given.levels == wanted.levels:
        return values
    are_codes = all(map(_NUMBER.fullmatch, given.levels or wanted.levels or ()))  # with or without their type
    if given.levels is None and are_codes:
        given, values = _read_column(given, values, are_labels=True)
    if given.levels is None or (wanted.levels is None and not are_codes):
        quantities = "dates" if wanted.is_date else "numbers"
        here, there = ("numbers", "categories") if given.levels is None else ("categories", quantities)
        raise InputError(f"Column {wanted.name!r} holds {here} here, but {there} in the training data.")
    if wanted.levels is None:
        return looked_up(values, [*map(float, given.levels)])
    index = {level: position for position, level in enumerate(wanted.levels)}
    return looked_up(values, [index.get(level, len(index)) for level in given.levels])
