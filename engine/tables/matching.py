"""A table's columns in the engine's terms, matched by name to the features that models were trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Schema
from engine.data.features import Feature, looked_up
from engine.tables.dates import SERIAL_OF_1970, could_be_serials
from engine.tables.labels import date_label, has_no_value, label_key, number_label
from engine.tables.numbers import parse_measurement, plain_number
from engine.tables.options import Precedent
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


@dataclass(frozen=True)
class Profile:
    """What a feature was like in training: enough to tell when new rows are unlike that."""

    feature: Feature
    missing_share: float
    usual_size: float | None = None
    range: tuple[float, float] | None = None
    lacks_rare_levels: bool = False

    def differences(self, table: Table) -> Iterator[str]:
        """Notes on values that are all blank, are spelt otherwise than in training, or lie far from what it saw."""
        feature, values = self.feature, values_for(table, self.feature)
        if np.isnan(values).all():
            if self.missing_share ** len(values) < 0.01:  # or else a few rows may be blank by chance
                yield f"{feature.name!r} is blank in every row, so the models predict without it."
        elif feature.levels is None:
            yield from _far_values(self, values)
        elif (rows := np.flatnonzero(values == len(feature.levels))).size:
            lacks = "seldom or never has" if self.lacks_rare_levels else "lacks"
            yield (
                f"In {rows.size:,} of {len(table):,} rows, {feature.name!r} has a label that the training table "
                f"{lacks}, such as {table[feature.name].text(int(rows[0]))[:40]!r}. It counts as a rare one."
            )


def profiles_of(train: Dataset) -> Iterator[Profile]:
    for feature, values in zip(train.schema.features, train.columns, strict=True):
        present = values[~np.isnan(values)]
        missing_share = 1 - len(present) / len(values)
        if feature.levels is None and present.size:
            ends = float(present.min()), float(present.max())
            yield Profile(feature, missing_share, _usual_size(present), ends)
        else:
            yield Profile(feature, missing_share)


def differences(table: Table, train: Dataset) -> Iterator[str]:
    return (note for profile in profiles_of(train) for note in profile.differences(table))


def precedent_of(table: Table, schema: Schema) -> Precedent:
    read = table.conventions
    texts = [feature for feature in schema.features if table[feature.name].kind == "category"]
    labels = {feature.name: feature.levels for feature in texts if feature.levels is not None}
    stray_text = read.stray_text if read.stray_text == "missing" else None
    return Precedent(read.decimal, read.dates, stray_text, None, read.header, read.encoding, labels)


def feature_of(column: Column, as_category: bool) -> Feature:
    if not as_category:
        return Feature(column.name, is_date=column.kind == "date", scale=column.scale)
    return Feature(column.name, column.as_category.levels)


def values_for(table: Table, feature: Feature) -> Floats:
    column = table[feature.name]
    if feature.levels is not None:
        return _among(column.as_category, feature.levels)
    if column.kind == "category" and (not feature.is_date or all(map(has_no_value, column.levels))):
        return _as_numbers(table, column)
    # A few new rows may not show the calendar that told the training table's serial numbers for dates.
    if feature.is_date and column.kind == "number" and could_be_serials(column.values):
        return column.values - SERIAL_OF_1970
    if column.was_serial and not feature.is_date:  # or may seem to show one
        return column.values + SERIAL_OF_1970
    if column.missing_share < 1 and column.kind != ("date" if feature.is_date else "number"):
        raise _mismatch(table, column, int(np.argmax(~np.isnan(column.values))), feature.is_date)
    if column.scale and feature.scale and 1 in (column.scale, feature.scale):  # one file has only 750K, say
        return column.values * (column.scale / feature.scale)
    return column.values


def _far_values(profile: Profile, values: Floats) -> Iterator[str]:
    feature, here, there = profile.feature, _usual_size(values), profile.usual_size
    if here and there and not feature.is_date and (here / _OTHER_UNIT > there or there / _OTHER_UNIT > here):
        yield f"{feature.name!r} is typically {here:.3g}, but {there:.3g} in training. Check its unit."
        return
    present, (low, high) = values[~np.isnan(values)], profile.range or (0, 0)
    if low == high:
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


def _usual_size(values: Floats) -> float | None:
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes.size >= 5 else None


def _among(column: Column, levels: tuple[str, ...]) -> Floats:
    if column.levels == levels:
        return column.values
    return looked_up(column.values, places_among(column.levels, levels))


def places_among(labels: Sequence[str], levels: Sequence[str]) -> list[int]:
    """The index of the level that each label spells, or else the index past the last."""
    # One file's 007 or 2.0 may be another's plain number.
    index = {number: at for at, label in enumerate(levels) if (number := _as_plain_number(label))}
    has_numbers = bool(index)
    index |= {label_key(label): at for at, label in enumerate(levels)}
    exact = {label: at for at, label in enumerate(levels)}

    def place(label: str) -> int:
        if (found := exact.get(label, index.get(label_key(label)))) is None and has_numbers and "." in label:
            found = index.get(_as_plain_number(label))
        return len(levels) if found is None else found

    return [*map(place, labels)]


def _as_plain_number(label: str) -> str:
    return "" if (number := plain_number(label)) is None else number_label(number)


def _as_numbers(table: Table, column: Column) -> Floats:
    numbers = [(np.nan, "") if has_no_value(level) else parse_measurement(level) for level in column.levels]
    units = {number[1] for number in numbers if number and not np.isnan(number[0])}
    values = [n[0] if n and not (n[1] and len(units) > 1) else np.inf for n in numbers]
    converted = looked_up(column.values, values)
    if np.isinf(converted).any():
        raise _mismatch(table, column, int(np.argmax(np.isinf(converted))), False)
    return converted


def _mismatch(table: Table, column: Column, row: int, wants_date: bool) -> InputError:
    wanted = "date" if wants_date else "number"
    return table.cell_error(column, row, f"{column.text(row)[:40]!r} is not a {wanted}")
