"""Saving and opening model files, as docs/file-format.md describes them."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from engine.common.progress import Progress, ignore_progress
from engine.common.version import __version__
from engine.common.wording import printable
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.features import Feature
from engine.predicting.final_model import FinalModel, ValidationScore
from engine.saving.archive import Archive, located, pack_records, require
from engine.saving.files import opening, write_checked
from engine.saving.migration import checked_version
from engine.saving.model_trees import TreesRecord, group_count, pack_trees, unpack_trees
from engine.saving.records import MOST_DAYS, FeatureRecord, SchemaRecord, Whole, converted
from engine.tables import limits
from engine.tables.matching import Profile
from engine.tables.options import DateOrder, Decimal, Precedent
from engine.trees.binning import MOST_LEVELS, POOLED, LevelBins

FORMAT, VERSION, MANIFEST = "ensemble-lab model", 1, "model.json"
_KIND = "a model file"
_FOR_CLASSES, _FOR_NUMBERS = ("sum", "odds", "share"), ("sum", "exponential", "mean", "share", "median")
_Share = Annotated[float, Meta(ge=0, le=1)]
_Text = Annotated[str, Meta(max_length=2_000)]


class _FeatureRecord(FeatureRecord):
    scale: Annotated[float, Meta(ge=1e-100, le=1e100)] | None
    levels: tuple[str, ...] | None
    groups: list[Annotated[int, Meta(ge=POOLED, le=POOLED + MOST_LEVELS)]]  # one for each level
    is_text: bool
    lacks_rare_levels: bool
    missing_share: _Share
    usual_size: Annotated[float, Meta(gt=0)] | None
    range: tuple[float, float] | None

    def __post_init__(self) -> None:
        require(len(self.groups) == len(self.levels or ()), "groups", "must have one group for each level")
        require(self.levels is None or not self.is_date, "levels", "must be null for dates")
        require(self.levels is not None or not self.is_text, "is_text", "needs levels")
        low, high = self.range or (0, 0)
        is_possible = low <= high and (not self.is_date or max(-low, high) < MOST_DAYS)
        require(is_possible, "range", "is impossible")


class _SchemaRecord(SchemaRecord):
    features: Annotated[list[_FeatureRecord], Meta(min_length=1, max_length=limits.MAX_COLUMNS)]  # type: ignore[assignment]
    weight: str
    exposure: str


class _ReadingRecord(Struct):
    decimal: Decimal | None
    dates: DateOrder | None
    stray_text: Literal["missing"] | None
    header: Literal["yes", "no"] | None
    encoding: Annotated[str, Meta(max_length=40)] | None


class _DecisionRecord(Struct):
    positive_class: str
    threshold: float
    miss: float
    false_alarm: float

    def __post_init__(self) -> None:
        does_follow = math.isclose(self.threshold, self.costs.threshold)
        require(does_follow, "threshold", "does not follow from the costs")

    @property
    def costs(self) -> Costs:
        return Costs(self.miss, self.false_alarm)


class _ValidationRecord(Struct):
    metric: _Text
    score: float
    cases: Whole
    text: _Text


class _ModelRecord(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    written_by: Any = ""
    key: _Text
    title: _Text
    size: _Text
    settings: _Text
    data: _Text
    rows: Whole
    schema: _SchemaRecord
    reading: _ReadingRecord
    identifiers: tuple[str, ...]
    decision: _DecisionRecord | None
    validation: _ValidationRecord | None
    sealed: Annotated[str, Meta(pattern="^([0-9a-f]{16})?$")]
    trees: TreesRecord

    def __post_init__(self) -> None:
        classes, combination = len(self.schema.classes), self.trees.combination
        outputs = classes if classes > 2 else 1
        require(len(self.trees.start) == outputs, "trees.start", "does not suit the classes")
        is_suitable = combination in (_FOR_CLASSES if classes else _FOR_NUMBERS)
        require(is_suitable, "trees.combination", "does not suit the target")
        require(not (classes and self.schema.exposure), "schema.exposure", "does not suit classes")
        positive = self.schema.unpacked().class_names[1] if classes == 2 else None
        named = self.decision and self.decision.positive_class
        require(named == positive, "decision", "must name the second of two classes, and otherwise be null")
        is_category = [feature.levels is not None for feature in self.schema.features]
        with located(".trees"):
            self.trees.check_features(is_category, group_count(_levels(self.schema)))


def save_model(model: FinalModel, path: str | os.PathLike[str], progress: Progress = ignore_progress) -> None:
    write_checked(path, lambda: pack_records(_record(model), MANIFEST, "arrays"), _read, progress)


def open_model(path: str | os.PathLike[str], progress: Progress = ignore_progress) -> FinalModel:
    with opening(Path(path).name):
        return _read([Path(path)], progress)


def _read(paths: Sequence[Path], progress: Progress) -> FinalModel:
    with Archive(paths, progress, _KIND) as archive:
        checked_version(parsed := archive.json(MANIFEST), FORMAT, VERSION, _KIND)
        return _model(archive.records(parsed, _ModelRecord, ""))


def _record(model: FinalModel) -> _ModelRecord:
    tables, classes, costs = model.members.levels.tables, model.schema.class_names, model.costs
    features = [
        converted(
            profile,
            _FeatureRecord,
            **{name: getattr(profile.feature, name) for name in ("name", "is_date", "scale", "levels")},
            groups=tables[at][:-1].tolist() if at in tables else [],
            is_text=profile.feature.name in model.precedent.labels,
        )
        for at, profile in enumerate(model.profiles)
    ]
    return converted(
        model,
        _ModelRecord,
        written_by=f"Ensemble Lab {__version__}",
        schema=converted(model.schema, _SchemaRecord, features=features),
        decision=_DecisionRecord(classes[1], costs.threshold, float(costs.miss), float(costs.false_alarm))
        if len(classes) == 2
        else None,
        reading=converted(model.precedent, _ReadingRecord),
        validation=model.validation and converted(model.validation, _ValidationRecord),
        trees=pack_trees(model.members, model.count),
    )


def _model(record: _ModelRecord) -> FinalModel:
    described, schema = record.schema.features, record.schema.unpacked()
    profiles = (converted(each, Profile, feature=converted(each, Feature)) for each in described)
    labels = {each.name: each.levels or () for each in described if each.is_text}
    checked = record.validation
    return converted(
        record,
        FinalModel,
        **{name: printable(getattr(record, name)) for name in ("title", "size", "settings", "data")},
        schema=schema,
        costs=record.decision.costs if record.decision else EQUAL_COSTS,
        members=unpack_trees(record.trees, _levels(record.schema)),
        count=record.trees.count,
        validation=checked and converted(checked, ValidationScore, text=printable(checked.text)),
        profiles=tuple(profiles),
        precedent=converted(record.reading, Precedent, labels=labels),
    )


def _levels(schema: _SchemaRecord) -> LevelBins:
    categories = {at: feature for at, feature in enumerate(schema.features) if feature.levels is not None}
    return LevelBins({at: np.array([*each.groups, POOLED], np.int64) for at, each in categories.items()})
