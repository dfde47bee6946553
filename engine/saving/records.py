"""The JSON of an experiment file, as docs/file-format.md describes it. Each record checks what it can alone.

A field that has the same name in a record and in what it describes is carried over by `converted`.
"""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, TypeVar

import numpy as np
from msgspec import Meta, Struct

from engine.data.dataset import MAX_CLASSES, Schema, Task
from engine.data.drawing import MOST_EDITABLE
from engine.data.features import Feature
from engine.data.source import Sampling
from engine.evidence.choosing.candidates import MOST_PINS
from engine.saving.archive import require
from engine.saving.document import LONGEST_NOTE, LONGEST_TITLE, MOST_SLIDES
from engine.settings import SETTINGS, Number
from engine.tables import limits
from engine.tables.guessing import Use
from engine.tables.partition import DROPPED, Method
from engine.tables.table import Kind

FORMAT = "ensemble-lab experiment"
MANIFEST, TABLES = "experiment.json", "tables.json"
SAMPLING = tuple(field.name for field in fields(Sampling))
DRAWS = ("seed", "train_draw", "validation_draw")

# Every file has these. A setting that came later takes its value for older files, so this list never grows.
_FIRST_SETTINGS = {
    *("train_size", "validation_size", "noise", "outliers", *DRAWS, "model_draw", "metric"),
    *("learning_rate", "iterations", "depth", "loss", "subsample", "min_leaf", "start", "learner"),
    *("forest_size", "forest_depth", "features_per_split", "forest_min_leaf", "voting"),
}
_MOST_SPLITS, _MOST_OPENINGS, _MOST_SAMPLED = 500, 5_000, 100_000
MOST_DAYS = 1e9
_FURTHEST_POINT = 1e30  # of a simulated case
_signature = cache(inspect.signature)  # a wide table asks for it thousands of times

Made = TypeVar("Made")
FloatArray = np.ndarray[Any, np.dtype[np.float64]]
IntArray = np.ndarray[Any, np.dtype[np.int64]]
ByteArray = np.ndarray[Any, np.dtype[np.uint8]]
Whole = Annotated[int, Meta(ge=0, le=2**53)]
Range = tuple[float, float]
Settings = dict[str, bool | int | float | Annotated[str, Meta(max_length=40)] | None]


class ColumnRecord(Struct):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    values: FloatArray
    scale: Annotated[float, Meta(gt=0)] | None = None

    def __post_init__(self) -> None:
        is_impossible = self.kind == "date" and (np.abs(self.values) >= MOST_DAYS).any()
        require(not is_impossible, "values", "holds an impossible date")


class TableRecord(Struct):
    name: str
    bundled: str | None
    rows: Annotated[int, Meta(ge=1)]
    columns: Annotated[list[ColumnRecord], Meta(min_length=1)]

    def __post_init__(self) -> None:
        limits.check_shape(self.rows, len(self.columns))
        for at, column in enumerate(self.columns):
            require_shape(column.values, f"columns[{at}].values", self.rows)


TableRecords = Annotated[list[TableRecord], Meta(max_length=2 * (MOST_PINS + MOST_SLIDES + 1))]


class FeatureRecord(Struct):
    name: str
    is_date: bool


class SchemaRecord(Struct):
    features: Annotated[list[FeatureRecord], Meta(min_length=1, max_length=limits.MAX_COLUMNS)]
    target: str
    classes: Annotated[
        tuple[str | Annotated[int, Meta(ge=-(2**53), le=2**53)] | float, ...], Meta(max_length=MAX_CLASSES)
    ]

    def __post_init__(self) -> None:
        is_mixed = len({isinstance(label, str) for label in self.classes}) > 1
        are_distinct = len(set(self.classes)) == len(self.classes) != 1
        require(are_distinct and not is_mixed, "classes", "must be distinct labels")
        names = {self.target, *(feature.name for feature in self.features)}
        require(len(names) > len(self.features), "features", "repeats a name")

    def unpacked(self) -> Schema:
        features = tuple(converted(feature, Feature) for feature in self.features)
        return converted(
            self, Schema, task="classification" if self.classes else "regression", features=features
        )


class CasesRecord(Struct):
    columns: FloatArray
    outcome: FloatArray


class SampleRecord(Struct):
    sampling: Settings
    schema: SchemaRecord
    ranges: tuple[Range, ...]
    train: CasesRecord
    validation: CasesRecord
    test: CasesRecord

    def __post_init__(self) -> None:
        self.sampling = _completed(self.sampling, "sampling", SAMPLING)
        _check_ranges(self.ranges, "ranges", len(self.schema.features))
        for name, cases in {"train": self.train, "validation": self.validation, "test": self.test}.items():
            _check_cases(cases, f"{name}.", self.schema, _MOST_SAMPLED)
            is_sound = cases.outcome.size > 1 and (np.abs(cases.columns) < _FURTHEST_POINT).all()
            require(is_sound, name, "has too few cases, or one without a place")


class SimulatedRecord(Struct, tag_field="kind", tag="simulated"):
    name: str
    samples: list[SampleRecord]


class SplitRecord(Struct):
    sampling: Settings
    parts: ByteArray | None  # None if the table could not be split
    words: str

    def __post_init__(self) -> None:
        self.sampling = _completed(self.sampling, "sampling", DRAWS)
        require(self.parts is None or (self.parts <= DROPPED).all(), "parts", "holds an unknown part")


class TableSourceRecord(Struct, tag_field="kind", tag="table"):
    table: Whole
    validation_table: Whole | None
    target: str
    task: Task
    classes: tuple[str, ...]
    positive_class: str | None
    uses: dict[str, Use]
    method: Method
    split_column: str | None
    validation_share: float
    test_share: float
    credit: str
    twins: IntArray | None  # None leaves them to be found among the saved columns
    splits: list[SplitRecord]
    weight: str | None = None
    exposure: str | None = None
    subject: str | None = None


class DrawingRecord(CasesRecord, tag_field="kind", tag="drawing"):
    name: str
    title: str
    description: str
    schema: SchemaRecord
    numbers: IntArray
    last_number: Annotated[int, Meta(ge=0, lt=2**31)]
    shown: ByteArray
    held_out: ByteArray
    is_canvas: bool
    ranges: tuple[Range, ...]
    value_range: Range
    origin: Whole | None
    origin_sampling: Settings | None

    def __post_init__(self) -> None:
        require(len(self.schema.features) <= 2, "schema", "must have one or two features")
        _check_cases(self, "", self.schema, MOST_EDITABLE)
        for name in ("numbers", "shown", "held_out"):
            require_shape(getattr(self, name), name, self.outcome.size)
        are_given = ((self.numbers > 0) & (self.numbers <= self.last_number)).all()
        are_distinct = len(np.unique(self.numbers)) == len(self.numbers)
        require(are_given and are_distinct, "numbers", "must be distinct, from 1 to the last number")
        _check_ranges(self.ranges, "ranges", len(self.schema.features))
        _check_ranges((self.value_range,), "value_range", 1)
        if self.origin is not None:
            self.origin_sampling = _completed(self.origin_sampling or {}, "origin_sampling", SAMPLING)


SourceRecord = SimulatedRecord | TableSourceRecord | DrawingRecord


class ExperimentRecord(Struct, kw_only=True):
    source: Whole | None  # None only in an opening
    settings: Settings
    picks: dict[str, Annotated[int, Meta(ge=1, le=2**53)]] = {}

    def __post_init__(self) -> None:
        self.settings = _completed(self.settings, "settings", SETTINGS)


class PinRecord(ExperimentRecord, kw_only=True):
    name: str
    model: str
    members: Whole


class LookRecord(PinRecord, kw_only=True):
    class_count: Annotated[int, Meta(ge=0, le=MAX_CLASSES)]
    digest: str
    rows: ByteArray
    scored: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.rows.size <= limits.MAX_ROWS // 8 + 1, "rows", "has more rows than a table may")


class ViewRecord(Struct, kw_only=True):
    position: Whole | None
    options: dict[str, Any]
    experiment: ExperimentRecord
    pins: Annotated[list[PinRecord], Meta(max_length=MOST_PINS)]

    def __post_init__(self) -> None:
        names = {pin.name for pin in self.pins} - {""}
        require(len(names) == len(self.pins), "pins", "must have distinct names")


class SlideRecord(ViewRecord, kw_only=True):
    title: Annotated[str, Meta(max_length=LONGEST_TITLE)]


class Manifest(ViewRecord, kw_only=True):
    format: str = FORMAT
    version: int
    written_by: Any = ""
    note: Annotated[str, Meta(max_length=LONGEST_NOTE)]
    slides: Annotated[list[SlideRecord], Meta(max_length=MOST_SLIDES)] = []
    openings: Annotated[list[LookRecord], Meta(max_length=_MOST_OPENINGS)]
    sources: Annotated[list[SourceRecord], Meta(max_length=_MOST_SPLITS)]

    def __post_init__(self) -> None:
        super().__post_init__()
        samples = sum(len(source.samples) for source in self.sources if isinstance(source, SimulatedRecord))
        splits = sum(len(source.splits) for source in self.sources if isinstance(source, TableSourceRecord))
        require(samples + splits <= _MOST_SPLITS, "sources", "brings more splits than a file may hold")


def converted(holder: object, kind: Callable[..., Made], **differing: Any) -> Made:
    """A record from what it describes, or the other way round."""
    names = (name for name in _signature(kind).parameters if hasattr(holder, name))
    return kind(**{name: getattr(holder, name) for name in names} | differing)


def require_shape(array: np.ndarray[Any, Any], name: str, *shape: int) -> None:
    require(array.shape == shape, name, f"must have the shape {list(shape)}")


def _completed(saved: Settings, field: str, names: Iterable[str]) -> Settings:
    values: Settings = {}
    for name in names:
        require(name in saved or name not in _FIRST_SETTINGS, f"{field}.{name}", "is missing")
        setting = SETTINGS[name]
        setting.check(value := saved.get(name, setting.value_in_older_files))
        is_count = isinstance(setting, Number) and setting.whole
        values[name] = int(value) if is_count and isinstance(value, float) else value
    require(saved.keys() <= values.keys(), field, "has a setting that this release does not know")
    return values


def _check_cases(cases: CasesRecord, prefix: str, schema: SchemaRecord, most: int) -> None:
    require_shape(cases.outcome, f"{prefix}outcome", min(cases.outcome.size, most))
    require_shape(cases.columns, f"{prefix}columns", len(schema.features), cases.outcome.size)
    require(not np.isinf(cases.columns).any(), f"{prefix}columns", "holds an infinite value")
    is_known = not schema.classes or np.isin(cases.outcome, np.arange(len(schema.classes))).all()
    require(is_known, f"{prefix}outcome", "holds an unknown class")


def _check_ranges(ranges: tuple[Range, ...], field: str, count: int) -> None:
    require(len(ranges) == count, field, "must have one range for each feature")
    are_rising = all(0 < high - low < math.inf for low, high in ranges)
    require(are_rising, field, "must run from a lower number to a higher")
