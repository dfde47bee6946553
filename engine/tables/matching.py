"""A table's columns in the engine's terms, matched by name to the features that models were trained on."""

from collections.abc import Iterator

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Schema
from engine.data.features import Feature, looked_up
from engine.tables.labels import date_label, has_no_value, label_key, number_label
from engine.tables.numbers import parse_measurement, parse_number
from engine.tables.table import Column, Table

_OTHER_UNIT = 30  # times larger or smaller, as when one file has 0.12 and another 12%
# How far beyond the training range is far, in widths of that range: for most of the rows, and for any one.
_FAR_FOR_MOST, _FAR_FOR_ONE = 0.5, 20
_FAR_FOR_DATES = 5  # new dates are expected to come later


def feature_columns(table: Table, schema: Schema) -> Floats:
    """(features, rows), ready to predict from. A level unknown to `schema` gets the index past its last."""
    table.require(schema.feature_names)
    columns = np.empty((len(schema.features), len(table)))
    for values, feature in zip(columns, schema.features, strict=True):
        values[:] = values_for(table, feature)
    return columns


def check_features(table: Table, schema: Schema) -> None:
    """Refuse a table that could not be predicted, before any time goes on fitting."""
    table.require(schema.feature_names)
    for feature in schema.features:
        values_for(table, feature)


def differences(table: Table, train: Dataset) -> Iterator[str]:
    """Notes on features that are blank, are spelt otherwise than in training, or lie far from what it saw."""
    for feature, known in zip(train.schema.features, train.columns, strict=True):
        values = values_for(table, feature)
        if np.isnan(values).all():
            if np.isnan(known).mean() ** len(values) < 0.01:  # or else a few rows may be blank by chance
                yield f"{feature.name!r} is blank in every row, so the models predict without it."
        elif feature.levels is None:
            yield from _far_values(feature, values, known)
        elif (rows := np.flatnonzero(values == len(feature.levels))).size:
            yield (
                f"In {rows.size:,} of {len(table):,} rows, {feature.name!r} has a label that the training table "
                f"lacks, such as {table[feature.name].text(int(rows[0]))[:40]!r}. It counts as a rare one."
            )


def feature_of(column: Column, as_category: bool) -> Feature:
    if not as_category:
        return Feature(column.name, is_date=column.kind == "date", scale=column.scale)
    return Feature(column.name, column.as_category.levels)


def values_for(table: Table, feature: Feature) -> Floats:
    column = table[feature.name]
    if feature.levels is not None:
        return _among(column.as_category, feature.levels)
    if column.kind == "category" and not feature.is_date:
        return _as_numbers(table, column)
    if column.missing_share < 1 and column.kind != ("date" if feature.is_date else "number"):
        raise _mismatch(table, column, int(np.argmax(~np.isnan(column.values))), feature.is_date)
    if column.scale and feature.scale and 1 in (column.scale, feature.scale):  # one file has only 750K, say
        return column.values * (column.scale / feature.scale)
    return column.values


def _far_values(feature: Feature, values: Floats, known: Floats) -> Iterator[str]:
    here, there = _usual_size(values), _usual_size(known)
    if not feature.is_date and (here / _OTHER_UNIT > there or there / _OTHER_UNIT > here):
        yield f"{feature.name!r} is typically {here:.3g}, but {there:.3g} in training. Check its unit."
        return
    present, known = values[~np.isnan(values)], known[~np.isnan(known)]
    if not known.size or (low := known.min()) == (high := known.max()):
        return
    with np.errstate(all="ignore"):
        beyond = np.maximum(low - present, present - high) / (high - low)
    far = beyond > (_FAR_FOR_DATES if feature.is_date else _FAR_FOR_MOST)
    if far.mean() > 0.5 or beyond.max() > _FAR_FOR_ONE:
        show = date_label if feature.is_date else "{:.6g}".format
        yield (
            f"In {far.sum():,} of {len(values):,} rows, {feature.name!r} is far outside its training range of "
            f"{show(low)} to {show(high)}, as far as {show(present[beyond.argmax()])}. "
            "Trees predict there as they do at the end of the range."
        )


def _usual_size(values: Floats) -> float:
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes.size >= 5 else np.nan


def _among(column: Column, levels: tuple[str, ...]) -> Floats:
    if column.levels == levels:
        return column.values
    # One file's 007 or 2.0 may be another's plain number.
    index = {
        number_label(n[0]): at for at, label in enumerate(levels) if (n := parse_number(label)) and not n[1]
    }
    index |= {label_key(label): at for at, label in enumerate(levels)}
    exact = {label: at for at, label in enumerate(levels)}
    found = [exact.get(label, index.get(label_key(label), len(levels))) for label in column.levels]
    return looked_up(column.values, found)


def _as_numbers(table: Table, column: Column) -> Floats:
    numbers = [(np.nan, "") if has_no_value(level) else parse_measurement(level) for level in column.levels]
    units = {number[1] for number in numbers if number and not np.isnan(number[0])}
    values = [n[0] if n and not (n[1] and len(units) > 1) else np.inf for n in numbers]
    converted = looked_up(column.values, values)
    if np.isinf(converted).any():
        raise _mismatch(table, column, int(np.argmax(np.isinf(converted))), False)
    return converted


def _mismatch(table: Table, column: Column, row: int, wants_date: bool) -> InputError:
    return InputError(
        f"{table.name}, {table.place(row)}, column {column.name!r}: "
        f"{column.text(row)[:40]!r} is not a {'date' if wants_date else 'number'}."
    )
