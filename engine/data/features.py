"""Features: reading them from what a script passes in, and matching two tables' columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.arrays import Floats
from engine.common.errors import InputError


@dataclass(frozen=True)
class Feature:
    name: str
    levels: tuple[str, ...] | None = None  # None for a quantity
    is_date: bool = False  # its values are days since 1970-01-01
    is_named: bool = True  # False if the name is made up, so that only its position identifies it


def read_features(X: ArrayLike) -> tuple[tuple[Feature, ...], Floats]:
    """The features of an array, nested lists or data frame, and a copy of its values as (features, rows)."""
    table = _as_table(X)
    given = getattr(X, "columns", None)
    names = [f"x{index + 1}" for index in range(table.shape[1])] if given is None else [*map(str, given)]
    if len(set(names)) < len(names):
        raise InputError(f"Two columns of X are named {max(names, key=names.count)!r}.")
    columns = np.empty(table.shape[::-1])
    levels: list[tuple[str, ...] | None] = [None] * len(names)
    if table.dtype.kind in "biuf":
        _transpose(table, columns)
    else:
        for index, cells in enumerate(table.T):
            levels[index], columns[index] = _read_cells(cells.tolist(), names[index])
    features = (
        Feature(name, own, is_named=given is not None) for name, own in zip(names, levels, strict=True)
    )
    return tuple(features), columns


def conform_columns(own: Sequence[Feature], columns: Floats, wanted: Sequence[Feature]) -> Floats:
    """`columns` in the order and level numbering of `wanted`. Unknown levels get the index past the last."""
    if all(feature.is_named for feature in (*own, *wanted)):
        position = {feature.name: index for index, feature in enumerate(own)}
        if absent := [repr(feature.name) for feature in wanted if feature.name not in position]:
            raise InputError(f"The data lacks {', '.join(absent)}, which the models were trained on.")
        order = [position[feature.name] for feature in wanted]
    elif len(own) == len(wanted):
        order = list(range(len(own)))
    else:
        raise InputError(f"The data has {len(own)} features, but the models were trained on {len(wanted)}.")
    return np.array([_conform(own[at], columns[at], new) for at, new in zip(order, wanted, strict=True)])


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
    return table if table.dtype.kind in "biuf" else np.asarray(X, dtype=object)


def _transpose(table: NDArray[Any], columns: Floats) -> None:
    rows_in_cache = max(16, 4096 // table.shape[1])
    for start in range(0, len(table), rows_in_cache):
        columns[:, start : start + rows_in_cache] = table[start : start + rows_in_cache].T


def _read_cells(cells: list[Any], name: str) -> tuple[tuple[str, ...] | None, Floats]:
    # Neither NaN nor pandas' NA says that it equals itself.
    cells = [cell if (cell == cell) is True or (cell == cell) is np.True_ else None for cell in cells]
    if any(isinstance(cell, str) for cell in cells):
        texts = [None if cell is None else str(cell) for cell in cells]
        levels = tuple(sorted({text for text in texts if text is not None}))
        index: dict[str | None, float] = {level: position for position, level in enumerate(levels)}
        return levels, np.array([index.get(text, np.nan) for text in texts])
    try:
        return None, np.array(cells, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} must hold numbers or text: {error}.") from error


def _conform(own: Feature, values: Floats, wanted: Feature) -> Floats:
    missing = np.isnan(values)
    if own.levels == wanted.levels or missing.all():
        return values
    if own.levels is None or wanted.levels is None:
        kinds = ("numbers", "categories") if own.levels is None else ("categories", "numbers")
        raise InputError(
            f"Column {wanted.name!r} holds {kinds[0]} here, but {kinds[1]} in the training data."
        )
    index = {level: position for position, level in enumerate(wanted.levels)}
    renumbered = np.array([*(index.get(level, len(index)) for level in own.levels), len(index)])
    return np.where(missing, np.nan, renumbered[np.where(missing, 0, values).astype(np.int64)])
