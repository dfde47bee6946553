"""From a document to the members of its file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.version import __version__
from engine.data.dataset import Schema
from engine.data.drawing import Drawing
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source
from engine.evidence.choosing.candidates import Candidate, Opening, data_of
from engine.experiment import Experiment
from engine.saving import vocabulary as words
from engine.saving.archive import Members, Progress, add_array, as_json, ignore_progress
from engine.saving.contents import Extract, options_of
from engine.saving.document import Document
from engine.saving.kept import effective, parts_of
from engine.tables import Table, TableSource
from engine.tables.guessing import Use

Json = dict[str, Any]
# Each table's parts and the words for its split; None if it cannot be split. Dealing a large table is slow.
Dealt = dict[tuple[Source, Sampling], tuple[NDArray[np.uint8], str] | None]

_CODED = Use("left out", "saved as codes")


def pack_tables(extracts: Sequence[Extract]) -> Members:
    members: Members = {}
    array = partial(add_array, members, "tables", kind="float64")
    tables = [
        {
            "name": own.table.name,
            "bundled": own.bundled,
            "rows": len(own.table),
            "columns": [
                {"name": c.name, "kind": c.kind, "levels": c.levels, "values": array(c.values)}
                for c in own.columns()
            ],
        }
        for own in extracts
    ]
    return {words.TABLES: as_json(tables), **members}


class Packer:
    """Packs all but the tables. The next packer can be given its `dealt`, to deal nothing twice."""

    def __init__(
        self, extracts: Sequence[Extract], known: Dealt | None = None, progress: Progress = ignore_progress
    ) -> None:
        self.dealt: Dealt = {}
        self._extracts, self._known, self._progress = extracts, known or {}, progress
        self._members: Members = {}
        self._array = partial(add_array, self._members, "arrays")
        self._sources: dict[Source, Json] = {}
        self._saved: set[tuple[Source, Sampling]] = set()

    def pack(self, document: Document) -> Members:
        manifest = {
            "format": words.FORMAT,
            "version": words.VERSION,
            "written_by": f"Ensemble Lab {__version__}",
            "note": document.note,
            "position": document.position,
            "options": options_of(document),
            "experiment": self._experiment(document.experiment),
            "pins": [self._experiment(pin.experiment) | _model(pin) for pin in document.ledger.pins],
            "openings": [self._opening(own) for own in document.ledger.openings],
            "sources": list(self._sources.values()),
        }
        return {words.MANIFEST: as_json(manifest), **self._members}

    def _experiment(self, experiment: Experiment) -> Json:
        source = self._source(experiment.source, experiment.sampling)
        return {"source": source, "settings": _named(experiment, words.SETTING_NAMES)}

    def _opening(self, opening: Opening) -> Json:
        """It brings no data into the file, since the user has no way to remove an opening."""
        experiment, rows = opening.candidate.experiment, opening.cases.rows
        bits = np.frombuffer(rows.to_bytes((rows.bit_length() + 7) // 8, "little"), np.uint8)
        is_saved = data_of(experiment) in self._saved
        return _model(opening.candidate) | {
            "source": list(self._sources).index(experiment.source) if is_saved else None,
            "settings": _named(experiment, words.SETTING_NAMES),
            "class_count": experiment.source.class_count,
            "digest": opening.cases.origin,
            "rows": self._array(bits, "uint8"),
        }

    def _source(self, source: Source, sampling: Sampling) -> int:
        """Its place in the list of sources, once its cases under this sampling are in the file."""
        self._progress(0)
        sampling = effective(source, sampling)
        origin = self._origin(source, sampling) if isinstance(source, Drawing) else None
        if source not in self._sources:
            self._sources[source] = self._described(source, origin)
        if (source, sampling) not in self._saved:
            self._saved.add((source, sampling))
            if isinstance(source, Simulated):
                self._sources[source]["samples"].append(self._sample(source, sampling))
            elif isinstance(source, TableSource):
                self._sources[source]["splits"].append(self._split(source, sampling))
        return list(self._sources).index(source)

    def _origin(self, drawing: Drawing, sampling: Sampling) -> int | None:
        if drawing.origin is None or drawing.sampling is None:
            return None
        free = [
            name for name in ("validation_size", "validation_draw") if name not in drawing.unused_settings
        ]
        return self._source(drawing.origin, replace(drawing.sampling, **_named(sampling, free)))

    def _described(self, source: Source, origin: int | None) -> Json:
        if isinstance(source, Simulated):
            return {"kind": "simulated", "name": source.name, "samples": []}
        if isinstance(source, TableSource):
            return self._table_source(source)
        if isinstance(source, Drawing):
            return self._drawing(source, origin)
        raise InputError(f"{source.title} is a kind of data that cannot be saved.")

    def _sample(self, source: Simulated, sampling: Sampling) -> Json:
        split = source.split(sampling)
        parts = {
            name: {
                "columns": self._array(own.columns, "float64"),
                "outcome": self._array(own.outcome, "float64"),
            }
            for name, own in zip(words.PARTS, (split.train, split.validation, split.test), strict=True)
        }
        described = {"schema": _schema(split.schema), "ranges": split.ranges}
        return {"sampling": _named(sampling, words.SAMPLING), **described, **parts}

    def _table_source(self, source: TableSource) -> Json:
        extract = self._extracts[self._place(source.table)]
        uses = dict(zip(source.table.names, source.uses, strict=True)) | dict.fromkeys(extract.coded, _CODED)
        return {
            "kind": "table",
            "table": self._place(source.table),
            "validation_table": None if source.validation is None else self._place(source.validation),
            "target": source.target,
            "task": source.task,
            "classes": source.class_names,
            "positive_class": source.positive_class,
            "uses": {name: {"role": uses[name].role, "reason": uses[name].reason} for name in extract.names},
            "method": source.method,
            "split_column": source.split_column,
            "validation_share": source.validation_share,
            "test_share": source.test_share,
            "credit": source.credit,
            "splits": [],
        }

    def _place(self, table: Table) -> int:
        return [own.table for own in self._extracts].index(table)

    def _split(self, source: TableSource, sampling: Sampling) -> Json:
        key = source, sampling
        dealt = self.dealt[key] = self._known[key] if key in self._known else _deal(source, sampling)
        parts, method = (self._array(dealt[0], "uint8"), dealt[1]) if dealt else (None, "")
        return {"sampling": _named(sampling, words.DEALING), "parts": parts, "words": method}

    def _drawing(self, drawing: Drawing, origin: int | None) -> Json:
        return {
            "kind": "drawing",
            "name": drawing.name,
            "title": drawing.title,
            "description": drawing.description,
            "schema": _schema(drawing.schema),
            "columns": self._array(drawing.columns, "float64"),
            "outcome": self._array(drawing.outcome, "float64"),
            "numbers": self._array(drawing.row_numbers, "int64"),
            "last_number": drawing.last_number,
            "shown": self._array(drawing.is_shown, "uint8"),
            "held_out": self._array(drawing.held_out, "uint8"),
            "is_canvas": drawing.holds_out,
            "ranges": drawing.ranges,
            "value_range": drawing.value_range,
            "origin": origin,
            "origin_sampling": None if origin is None else _named(drawing.sampling, words.SAMPLING),
        }


def _deal(source: TableSource, sampling: Sampling) -> tuple[NDArray[np.uint8], str] | None:
    try:
        split = source.split(sampling)
    except InputError:  # work that is half set up can be saved too
        return None
    return parts_of(source, split), split.method


def _named(holder: object, names: Sequence[str]) -> Json:
    return {name: getattr(holder, name) for name in names}


def _model(candidate: Candidate) -> Json:
    return {"name": candidate.name, "model": candidate.key, "members": candidate.count}


def _schema(schema: Schema) -> Json:
    features = [{"name": own.name, "is_date": own.is_date} for own in schema.features]
    return {"features": features, "target": schema.target, "classes": schema.classes}
