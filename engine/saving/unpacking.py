"""From a file's records to its document. Sources keep to the saved cases where this release would give others."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.dataset import Dataset, Schema, Task
from engine.data.drawing import Drawing
from engine.data.simulated import Simulated, nearly_equal
from engine.data.source import NeedsPoints, Sampling, Source, Split
from engine.ensembles.loss import find_loss
from engine.evidence.choosing.candidates import Candidate, Ledger, Opening
from engine.evidence.choosing.sealing import SealedCases
from engine.experiment import Experiment, usual_loss_on
from engine.metrics import default_metric
from engine.saving import records
from engine.saving.archive import located, require
from engine.saving.contents import savable_options
from engine.saving.document import Document, Slide
from engine.saving.records import Made, converted
from engine.settings import SETTINGS, Number
from engine.tables import Column, Table, TableSource
from engine.tables.repeats import find_twins
from engine.tables.splitting import SavedRows, SavedSplit
from engine.view_state import ViewState

Item = TypeVar("Item")


def unpack(manifest: records.Manifest, tables: list[records.TableRecord], progress: Progress) -> Document:
    sources = _SourceUnpacker(_each("tables", tables, _table), progress)
    _each("sources", manifest.sources, sources.add)

    def shown(record: records.ExperimentRecord) -> Experiment:
        return _as_shown(sources.tried(record), manifest.version)

    def view_of(record: records.ViewRecord) -> ViewState:
        with located("experiment"):
            experiment = shown(record.experiment)
        pins = _each("pins", record.pins, lambda pin: _candidate(pin, shown(pin)))
        return ViewState(experiment, record.position, savable_options(record.options), pins)

    view = view_of(manifest)
    slides = _each("slides", manifest.slides, lambda each: Slide(" ".join(each.title.split()), view_of(each)))
    looks = _each("openings", manifest.openings, lambda look: _opening(look, sources, manifest.version))
    ledger = Ledger(openings=looks)
    return Document(view.experiment, ledger=ledger, note=manifest.note, slides=slides).showing(view)


def _as_shown(experiment: Experiment, version: int) -> Experiment:
    """In version 1, the defaults took no notice of a rare class or a count. Only the unpacked data can tell of one."""
    if version > 1:
        return experiment
    if experiment.loss is None and usual_loss_on(experiment.source):
        experiment = experiment.changed(loss=find_loss(None, 0).name)
    usual = default_metric(experiment.source.task)
    if experiment.metric is None and experiment.chosen_metric != usual:
        return experiment.changed(metric=usual.name)
    return experiment


def _each(place: str, items: Sequence[Item], make: Callable[[Item], Made]) -> tuple[Made, ...]:
    """A complaint about an item names its place in the list."""
    made = []
    for at, item in enumerate(items):
        with located(f"{place}[{at}]"):
            made.append(make(item))
    return tuple(made)


class _SourceUnpacker:
    def __init__(self, tables: Sequence[Table], progress: Progress) -> None:
        self._tables, self._progress = tables, progress
        self._sources: list[Source] = []
        self._splits: dict[int | None, list[SavedSplit]] = {}  # by the index of their source
        self._other_splits: dict[Table, list[SavedSplit]] = {}  # those that this release would not make
        self._unfinished: set[Source] = set()  # saved in a state that could not be split
        self._tried: set[tuple[Source, Sampling]] = set()  # many slides may share a large table

    def add(self, record: records.SourceRecord) -> None:
        self._progress(1)
        if isinstance(record, records.TableSourceRecord):
            source = _table_source(record, self._tables)
            self._splits[len(self._sources)] = self._read_splits(record, source)
            self._sources.append(source)
        elif isinstance(record, records.SimulatedRecord):
            self._sources.append(_simulated(record))
        else:
            self._sources.append(self._drawing(record))

    def source(self, index: int | None, settings: Mapping[str, Any], field: str = "source") -> Source:
        """A table's source holds only those saved splits that agree with the one for these settings.

        In version 1, another seed or other columns gave a pin other test rows than the experiment's.
        """
        source = _one_of(self._sources, index, field)
        if not isinstance(source, TableSource) or not (splits := self._splits[index]):
            return source
        draws = source.draws(_sampling(settings))
        chosen = next((split for split in splits if split.draws == draws), splits[0])
        agreeing = tuple(split for split in self._other_splits[source.table] if split.agrees_with(chosen))
        return replace(source, saved=replace(source.saved, splits=agreeing))

    def tried(self, record: records.ExperimentRecord) -> Experiment:
        """Raises InputError if its data cannot be split, unless it was saved in that state."""
        self._progress(1)
        experiment = _experiment(self.source(record.source, record.settings), record)
        is_unfinished = _one_of(self._sources, record.source, "source") in self._unfinished
        if not is_unfinished and (cases := (experiment.source, experiment.sampling)) not in self._tried:
            self._tried.add(cases)
            with suppress(NeedsPoints):
                experiment.source.split(experiment.sampling)
        return experiment

    def _read_splits(self, record: records.TableSourceRecord, source: TableSource) -> list[SavedSplit]:
        splits, others = [], self._other_splits.setdefault(source.table, [])
        for at, split in enumerate(record.splits):
            if split.parts is None:
                self._unfinished.add(source)
            elif source.validation is None:
                records.require_shape(split.parts, f"splits[{at}].parts", len(source.table))
                sampling = _sampling(split.sampling)
                saved = SavedSplit(source.rule, source.draws(sampling), split.parts.tobytes(), split.words)
                splits.append(saved)
                if saved not in others and not np.array_equal(split.parts, source.assignment(sampling).parts):
                    others.append(saved)
        return splits

    def _drawing(self, record: records.DrawingRecord) -> Drawing:
        drawing = _points(record)
        if record.origin is None or record.origin_sampling is None:
            return drawing
        origin = self.source(record.origin, record.origin_sampling, "origin")
        sampling = _sampling(record.origin_sampling)
        is_edited = isinstance(origin, Drawing) and (origin.origin is not None or origin.holds_out)
        require(not is_edited and not drawing.holds_out, "origin", "must be unedited data")
        schema = origin.split(sampling).schema
        _check_suits(record.schema, schema, "schema", "unedited")
        return replace(drawing, schema=schema, origin=origin, sampling=sampling)


@dataclass(frozen=True)
class _AbsentData:
    """Stands for data whose test set was opened, but which nothing else in the file needs."""

    task: Task
    class_count: int
    title: str = "other data"
    description: str = ""
    feature_count: int = 0
    is_table = False
    unused_settings: ClassVar[Mapping[str, str]] = {}

    def split(self, sampling: Sampling) -> Split:
        raise InputError("This data was not saved in the experiment file.")


def _one_of(items: Sequence[Item], index: int | None, field: str) -> Item:
    require(index is not None and index < len(items), field, "refers to nothing")
    return items[index or 0]


def _sampling(settings: Mapping[str, Any]) -> Sampling:
    return Sampling(**{name: settings.get(name, SETTINGS[name].default) for name in records.SAMPLING})


def _experiment(source: Source, record: records.ExperimentRecord) -> Experiment:
    settings: dict[str, Any] = dict(record.settings)
    for name, setting in SETTINGS.items():
        if isinstance(setting, Number) and setting.counts_features and source.feature_count:
            settings[name] = settings[name] and min(settings[name], source.feature_count)
    return Experiment(source, picks=record.picks, **settings)


def _candidate(record: records.PinRecord, experiment: Experiment) -> Candidate:
    candidate = Candidate(experiment, record.model, record.members, record.name)
    candidate.restored(experiment)  # refuses a count that no setting allows
    return candidate


def _opening(record: records.LookRecord, sources: _SourceUnpacker, version: int) -> Opening:
    absent = _AbsentData("classification" if record.class_count else "regression", record.class_count)
    source = absent if record.source is None else sources.source(record.source, record.settings)
    cases = SealedCases(record.digest, int.from_bytes(record.rows.tobytes(), "little"))
    return Opening(_candidate(record, _as_shown(_experiment(source, record), version)), cases, record.scored)


def _table(record: records.TableRecord) -> Table:
    table = Table(record.name, tuple(converted(column, Column) for column in record.columns))
    if record.bundled in BUNDLED and _is_same_table(table, bundled := bundled_source(record.bundled).table):
        return bundled  # so that its pins rank beside models on the thumbnail's data
    return table


def _is_same_table(one: Table, other: Table) -> bool:
    return one.names == other.names and all(
        (a.kind, a.levels) == (b.kind, b.levels) and np.array_equal(a.values, b.values, equal_nan=True)
        for a, b in zip(one.columns, other.columns, strict=True)
    )


def _table_source(record: records.TableSourceRecord, tables: Sequence[Table]) -> TableSource:
    table, second = _one_of(tables, record.table, "table"), record.validation_table
    require(record.uses.keys() >= set(table.names), "uses", "lacks a column")
    source = converted(
        record,
        TableSource,
        table=table,
        target=table[record.target].name,
        uses=tuple(record.uses[name] for name in table.names),
        split_column=None if record.split_column is None else table[record.split_column].name,
        weight=None if record.weight is None else table[record.weight].name,
        exposure=None if record.exposure is None else table[record.exposure].name,
        validation=None if second is None else _one_of(tables, second, "validation_table"),
    )
    if (twins := record.twins) is not None and not np.array_equal(twins, find_twins(table, source.target)):
        records.require_shape(twins, "twins", 2, min(twins.size // 2, len(table)))
        require(((twins >= 0) & (twins < len(table))).all(), "twins", "refers to no row")
        source = replace(source, saved=SavedRows(twins.tobytes()))
    is_guessed_otherwise = len(record.classes) == 2 and source.class_names == record.classes[::-1]
    return source.with_positive_class(record.classes[1]) if is_guessed_otherwise else source


def _check_suits(record: records.SchemaRecord, schema: Schema, field: str, kind: str) -> None:
    is_numeric = all(feature.levels is None for feature in schema.features)
    is_alike = len(record.features) == len(schema.features) and len(record.classes) == len(schema.classes)
    require(is_numeric and is_alike, field, f"does not suit the {kind} data")


def _simulated(record: records.SimulatedRecord) -> Simulated:
    source, others = Simulated(record.name), []
    for at, sample in enumerate(record.samples):
        fresh = source.split(sampling := _sampling(sample.sampling))
        _check_suits(sample.schema, fresh.schema, f"samples[{at}].schema", "simulated")
        train, validation, test = saved = [
            Dataset.from_columns(fresh.schema, cases.columns, cases.outcome, exposure=part.exposure)
            for cases, part in zip((sample.train, sample.validation, sample.test), fresh.parts, strict=True)
        ]
        parts = zip(saved, fresh.parts, strict=True)
        pairs = [pair for a, b in parts for pair in ((a.columns, b.columns), (a.outcome, b.outcome))]
        if not all(np.array_equal(*pair) for pair in pairs):
            # Today's truth says nothing about points that another generator made.
            truth = fresh.truth if all(nearly_equal(*pair) for pair in pairs) else None
            others.append((sampling, Split(train, validation, test, truth, sample.ranges, fresh.method)))
    return replace(source, saved=tuple(others))


def _points(record: records.DrawingRecord) -> Drawing:
    schema = record.schema.unpacked()
    Dataset.from_columns(schema, record.columns, record.outcome)  # refuses outcomes that cannot be used
    drawing = converted(
        record,
        Drawing,
        schema=schema,
        row_numbers=record.numbers,
        is_shown=record.shown > 0,
        holds_out=record.is_canvas,
        origin=None,
    )
    if not drawing.holds_out or np.array_equal(record.held_out > 0, drawing.held_out):
        return drawing
    return replace(drawing, saved_parts=dict(zip(record.numbers.tolist(), record.held_out > 0, strict=True)))
