"""Rebuilding a file's tables and sources, and holding each to the cases that were saved."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from engine.common.errors import InputError
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.dataset import MAX_CLASSES, Dataset, Schema
from engine.data.drawing import MOST_EDITABLE, Drawing
from engine.data.features import Feature
from engine.data.simulated import Simulated
from engine.data.source import NeedsPoints, Sampling, Source, Split
from engine.experiment import SETTINGS, Experiment
from engine.saving import kept
from engine.saving import vocabulary as words
from engine.saving.fields import Field
from engine.settings import Number
from engine.tables import Column, Table, TableSource, limits
from engine.tables.guessing import Use

_MOST_SAMPLED = 100_000
_MOST_DAYS = 1e9
_FURTHEST_POINT = 1e30  # of a simulated case


def read_settings(field: Field, names: tuple[str, ...]) -> dict[str, Any]:
    values = {}
    for name in names:
        setting, value = SETTINGS[name], field[name].value
        field[name].require(
            not isinstance(value, list | dict) and len(str(value)) < 40, "is no setting's value"
        )
        setting.check(value)
        values[name] = int(value) if isinstance(setting, Number) and setting.whole and value else value
    field.require(field.value.keys() == set(names), "has a setting that this release does not know")
    return values


def read_table(field: Field) -> Table:
    rows, described = field["rows"].whole(limits.MAX_ROWS), field["columns"].items(limits.MAX_COLUMNS, 1)
    field["rows"].require(rows, "must not be 0")
    limits.check_shape(rows, len(described))
    table = Table(field["name"].text(), tuple(_column(own, rows) for own in described))
    name = field["bundled"].optional_text()
    if name is not None and name in BUNDLED and _is_same_table(table, bundled_source(name).table):
        return bundled_source(name).table  # so that its pins rank beside models on the thumbnail's data
    return table


def _column(field: Field, rows: int) -> Column:
    kind, levels = field["kind"].word(("number", "category", "date")), field["levels"].texts()
    column = Column(field["name"].text(), kind, field["values"].array("float64", rows), levels)
    field.require(kind != "date" or (np.abs(column.present) < _MOST_DAYS).all(), "holds an impossible date")
    return column


def _is_same_table(one: Table, other: Table) -> bool:
    return one.names == other.names and all(
        (a.kind, a.levels) == (b.kind, b.levels) and np.array_equal(a.values, b.values, equal_nan=True)
        for a, b in zip(one.columns, other.columns, strict=True)
    )


class Sources:
    def __init__(self, field: Field, tables: list[Table]) -> None:
        self.all: list[Source] = []
        self._tables, self._splits = tables, 0
        self._tried: set[tuple[Source, Sampling]] = set()
        readers = {"simulated": self._simulated, "table": self._table, "drawing": self._drawing}
        for own in field.items(words.MOST_SPLITS):
            self.all.append(readers[own["kind"].word(readers)](own))

    def try_out(self, experiment: Experiment) -> None:
        """Raises InputError if its data cannot be split, unless it was saved in that state."""
        if (experiment.source, kept.effective(experiment.source, experiment.sampling)) not in self._tried:
            with suppress(NeedsPoints):
                experiment.source.split(experiment.sampling)

    def _counted(self, field: Field) -> list[Field]:
        self._splits += len(items := field.items(words.MOST_SPLITS))
        field.require(self._splits <= words.MOST_SPLITS, "brings more splits than a file may hold")
        return items

    def _simulated(self, field: Field) -> Source:
        source, samples = Simulated(field["name"].text()), []
        for own in self._counted(field["samples"]):
            sampling = Sampling(**read_settings(own["sampling"], words.SAMPLING))
            if split := _sample_if_other(own, source.split(sampling)):
                samples.append((sampling, split))
        return kept.KeptSample(source.name, tuple(samples)) if samples else source

    def _table(self, field: Field) -> Source:
        source, dealings, samplings = _table_source(field, self._tables), [], []
        for own in self._counted(field["splits"]):
            own.archive.report()
            sampling = replace(Experiment().sampling, **read_settings(own["sampling"], words.DEALING))
            if own["parts"].is_null or not (dealing := _dealing_if_other(own, source, sampling)):
                samplings.append(kept.effective(source, sampling))
            else:
                dealings.append(dealing)
        if dealings:
            source = kept.KeptTable(**kept.values_of(source, TableSource), dealings=tuple(dealings))
        self._tried.update((source, sampling) for sampling in samplings)
        return source

    def _drawing(self, field: Field) -> Source:
        drawing = _points(field)
        if not field["origin"].is_null:
            origin = field["origin"].one_of(self.all)
            is_edited = isinstance(origin, Drawing) and (origin.origin is not None or origin.holds_out)
            field["origin"].require(not is_edited and not drawing.holds_out, "must be unedited data")
            sampling = Sampling(**read_settings(field["origin_sampling"], words.SAMPLING))
            schema = origin.split(sampling).schema
            field["schema"].require(_is_alike(schema, drawing.schema), "does not suit the unedited data")
            drawing = replace(drawing, schema=schema, origin=origin, sampling=sampling)
        held = field["held_out"].array("uint8", len(drawing)) > 0
        if not drawing.holds_out or np.array_equal(held, drawing.held_out):
            return drawing
        saved: dict[str, Any] = {"held_numbers": drawing.row_numbers[held], "last_saved": drawing.last_number}
        return kept.KeptCanvas(**kept.values_of(drawing, Drawing) | saved)


def _schema(field: Field, most_features: int) -> Schema:
    described = field["features"].items(most_features, 1)
    features = tuple(Feature(own["name"].text(), is_date=own["is_date"].flag()) for own in described)
    labels = field["classes"].items(MAX_CLASSES)
    classes = tuple(own.text() if isinstance(own.value, str) else _numeric_label(own) for own in labels)
    schema = Schema("classification" if classes else "regression", features, field["target"].text(), classes)
    is_mixed = len({isinstance(label, str) for label in classes}) > 1
    field["classes"].require(
        len(set(classes)) == len(classes) != 1 and not is_mixed, "must be distinct labels"
    )
    field.require(len({*schema.feature_names, schema.target}) > len(features), "repeats a name")
    return schema


def _numeric_label(field: Field) -> Any:
    field.number()
    return field.value


def _is_alike(one: Schema, other: Schema) -> bool:
    is_numeric = all(own.levels is None for own in one.features)
    return is_numeric and (len(one.features), len(one.classes)) == (len(other.features), len(other.classes))


def _cases(field: Field, schema: Schema, most: int) -> Dataset:
    count = field["outcome"].length(most)
    columns, outcome = (
        field["columns"].array("float64", len(schema.features), count),
        field["outcome"].array("float64", count),
    )
    field["columns"].require(not np.isinf(columns).any(), "holds an infinite value")
    is_known = not schema.classes or np.isin(outcome, np.arange(len(schema.classes))).all()
    field["outcome"].require(is_known, "holds an unknown class")
    return Dataset.from_columns(schema, columns, outcome)


def _sample_if_other(field: Field, fresh: Split) -> Split | None:
    """The saved sample, if it is not exactly the fresh one."""
    schema = _schema(field["schema"], limits.MAX_COLUMNS)
    field["schema"].require(_is_alike(fresh.schema, schema), "does not suit the simulated data")
    train, validation, test = saved = [
        _cases(field[name], fresh.schema, _MOST_SAMPLED) for name in words.PARTS
    ]
    is_sound = all(len(own) > 1 and (np.abs(own.columns) < _FURTHEST_POINT).all() for own in saved)
    field.require(is_sound, "has too few cases, or one without a place")
    ranges = tuple(own.span() for own in field["ranges"].items(len(schema.features), len(schema.features)))
    pairs = [
        (getattr(one, name), getattr(other, name))
        for one, other in zip(saved, (fresh.train, fresh.validation, fresh.test), strict=True)
        for name in ("columns", "outcome")
    ]
    if all(np.array_equal(*pair) for pair in pairs):
        return None
    # Today's truth says nothing about points that another generator made.
    truth = fresh.truth if all(kept.nearly_equal(*pair) for pair in pairs) else None
    return replace(fresh, train=train, validation=validation, test=test, ranges=ranges, truth=truth)


def _table_source(field: Field, tables: list[Table]) -> TableSource:
    table, second, column = field["table"].one_of(tables), field["validation_table"], field["split_column"]
    uses = (field["uses"][name] for name in table.names)
    source = TableSource(
        table=table,
        target=table[field["target"].text()].name,
        task=field["task"].word(("classification", "regression")),
        uses=tuple(
            Use(own["role"].word(("number", "category", "left out")), own["reason"].text()) for own in uses
        ),
        positive_class=field["positive_class"].optional_text(),
        method=field["method"].word(("random", "stratified", "time", "group", "flag", "file")),
        split_column=None if column.is_null else table[column.text()].name,
        validation_share=field["validation_share"].number(),
        test_share=field["test_share"].number(),
        validation=None if second.is_null else second.one_of(tables),
        credit=field["credit"].text(),
    )
    if source.validation is not None:
        source.validation.require([*source.feature_names, source.target])
    classes = field["classes"].texts()
    is_guessed_otherwise = len(classes) == 2 and source.class_names == classes[::-1]
    return source.with_positive_class(classes[1]) if is_guessed_otherwise else source


def _dealing_if_other(field: Field, source: TableSource, sampling: Sampling) -> kept.Dealing | None:
    """The saved parts, if they are not what dealing gives today."""
    parts = field["parts"].array("uint8", len(source.table))
    field["parts"].require(parts.max() <= words.DROPPED, "holds an unknown part")
    with suppress(InputError):
        if np.array_equal(parts, kept.parts_of(source, source.split(sampling))):
            return None
    if source.validation is not None:  # nothing is dealt, so only a failure to split can bring us here
        source.split(sampling)
        return None
    return kept.Dealing(kept.question_of(source, sampling), parts, field["words"].text())


def _points(field: Field) -> Drawing:
    schema = _schema(field["schema"], 2)
    cases, features = _cases(field, schema, MOST_EDITABLE), len(schema.features)
    numbers, last = field["numbers"].array("int64", len(cases)), field["last_number"].whole(2**31 - 1)
    are_sound = ((numbers > 0) & (numbers <= last)).all() and len(np.unique(numbers)) == len(numbers)
    field["numbers"].require(are_sound, "must be distinct, from 1 to the last number")
    return Drawing(
        title=field["title"].text(),
        description=field["description"].text(),
        schema=schema,
        columns=cases.columns,
        outcome=cases.outcome,
        row_numbers=numbers,
        is_shown=field["shown"].array("uint8", len(cases)) > 0,
        ranges=tuple(own.span() for own in field["ranges"].items(features, features)),
        value_range=field["value_range"].span(),
        name=field["name"].text(),
        holds_out=field["is_canvas"].flag(),
        last_number=last,
    )
