"""From a document to the members of its file."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from engine.common.cache import cached
from engine.common.errors import InputError
from engine.common.progress import Progress, ignore_progress
from engine.common.version import __version__
from engine.data.dataset import Schema
from engine.data.drawing import Drawing
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source
from engine.evidence.choosing.candidates import Candidate, Opening
from engine.experiment import Experiment
from engine.saving import records
from engine.saving.archive import ZipMembers, pack_records
from engine.saving.contents import Extract, options_of
from engine.saving.document import Document
from engine.saving.migration import VERSION
from engine.saving.records import Made, converted
from engine.tables import Table, TableSource
from engine.tables.guessing import Use
from engine.tables.splitting import twins_of
from engine.view_state import ViewState

_CODED = Use("left out", "saved as codes")


def pack_tables(extracts: Sequence[Extract]) -> ZipMembers:
    tables = []
    for extract in extracts:
        columns = [converted(column, records.ColumnRecord) for column in extract.columns()]
        tables.append(records.TableRecord(extract.table.name, extract.bundled, len(extract.table), columns))
    return pack_records(tables, records.TABLES, "tables")


def pack_manifest(
    document: Document, extracts: Sequence[Extract], progress: Progress = ignore_progress
) -> ZipMembers:
    sources = _SourcePacker(extracts, progress)
    manifest = records.Manifest(
        version=VERSION,
        written_by=f"Ensemble Lab {__version__}",
        note=document.note,
        **_view(document.view, sources),
        slides=[
            records.SlideRecord(title=slide.title, **_view(slide.view, sources)) for slide in document.slides
        ],
        openings=[_opening(opening, sources) for opening in document.ledger.openings],
        sources=list(sources.records.values()),
    )
    return pack_records(manifest, records.MANIFEST, "arrays")


class _SourcePacker:
    def __init__(self, extracts: Sequence[Extract], progress: Progress) -> None:
        self.records: dict[Source, records.SourceRecord] = {}
        self._extracts, self._progress = extracts, progress
        self._packed: set[Hashable] = set()

    def add(self, experiment: Experiment) -> int:
        """Its source's place in the list of sources, once its cases are in the file."""
        return self._add(experiment.source, experiment.sampling)

    def _add(self, source: Source, sampling: Sampling) -> int:
        self._progress(0)
        origin = None
        if isinstance(source, Drawing) and source.origin is not None:
            origin = self._add(source.origin, source.origin_sampling(sampling))
        if source not in self.records:
            self.records[source] = self._record(source, origin)
        if (cases := _cases_key(source, sampling)) not in self._packed:
            self._packed.add(cases)
            match source, self.records[source]:
                case Simulated(), records.SimulatedRecord(samples=samples):
                    samples.append(_sample(source, sampling))
                case TableSource() as table, records.TableSourceRecord(splits=splits):
                    splits.append(_split(table, sampling))
        return list(self.records).index(source)

    def find(self, experiment: Experiment) -> int | None:
        """Its source's place, if its cases are in the file."""
        is_packed = _cases_key(experiment.source, experiment.sampling) in self._packed
        return list(self.records).index(experiment.source) if is_packed else None

    def _record(self, source: Source, origin: int | None) -> records.SourceRecord:
        if isinstance(source, Simulated):
            return records.SimulatedRecord(source.name, samples=[])
        if isinstance(source, Drawing):
            return _drawing(source, origin)
        if not isinstance(source, TableSource):
            raise InputError(f"{source.title} is a kind of data that cannot be saved.")
        extract = self._extracts[self._place(source.table)]
        uses = dict(zip(source.table.names, source.uses, strict=True)) | dict.fromkeys(extract.coded, _CODED)
        return converted(
            source,
            records.TableSourceRecord,
            table=self._place(source.table),
            validation_table=None if source.validation is None else self._place(source.validation),
            classes=source.class_names,
            uses={extract.saved_name(name): uses[name] for name in extract.names},
            twins=twins_of(source.table, source.target, source.saved),
            splits=[],
            subject=self._subject(source),
        )

    def _subject(self, source: TableSource) -> str | None:
        scored = self._extracts[self._place(source.validation or source.table)]
        column = None if source.subject is None else scored.table.find(source.subject)
        return scored.saved_name(column.name) if column and column.name in scored.names else None

    def _place(self, table: Table) -> int:
        return [extract.table for extract in self._extracts].index(table)


def _cases_key(source: Source, sampling: Sampling) -> Hashable:
    if isinstance(source, Simulated):
        return source, sampling
    return source, source.draws(sampling) if isinstance(source, TableSource) else None


def _view(view: ViewState, sources: _SourcePacker) -> dict[str, Any]:
    shown = view.experiment
    return {
        "position": view.position,
        "options": options_of(view),
        "experiment": converted(shown, records.ExperimentRecord, source=sources.add(shown)),
        "pins": [_model(pin, records.PinRecord, source=sources.add(pin.experiment)) for pin in view.pins],
    }


def _model(candidate: Candidate, kind: type[Made], **rest: Any) -> Made:
    identity = {"name": candidate.name, "model": candidate.key, "members": candidate.count}
    return converted(candidate.experiment, kind, **identity, **rest)


def _opening(opening: Opening, sources: _SourcePacker) -> records.LookRecord:
    """It brings no data into the file, since the user has no way to remove an opening."""
    experiment, rows = opening.candidate.experiment, opening.cases.rows
    return _model(
        opening.candidate,
        records.LookRecord,
        source=sources.find(experiment),
        class_count=experiment.source.class_count,
        digest=opening.cases.origin,
        scored=opening.is_scored,
        rows=np.frombuffer(rows.to_bytes((rows.bit_length() + 7) // 8, "little"), np.uint8),
    )


def _sample(source: Source, sampling: Sampling) -> records.SampleRecord:
    split = source.split(sampling)
    parts = [records.CasesRecord(part.columns, part.observed) for part in split.parts]
    return records.SampleRecord(asdict(sampling), _schema(split.schema), split.ranges or (), *parts)


def _split(source: TableSource, sampling: Sampling) -> records.SplitRecord:
    parts, words = source.assignment(sampling) if _can_split(source, sampling) else (None, "")
    return records.SplitRecord(dict(zip(records.DRAWS, source.draws(sampling), strict=True)), parts, words)


@cached  # splitting a large table is slow, and unsaved work is packed after every change
def _can_split(source: TableSource, sampling: Sampling) -> bool:
    try:
        source.split(sampling)
    except InputError:  # work that is half set up can be saved too
        return False
    return True


def _drawing(drawing: Drawing, origin: int | None) -> records.DrawingRecord:
    return converted(
        drawing,
        records.DrawingRecord,
        schema=_schema(drawing.schema),
        numbers=drawing.row_numbers,
        shown=drawing.is_shown.astype(np.uint8),
        held_out=drawing.held_out.astype(np.uint8),
        is_canvas=drawing.holds_out,
        origin=origin,
        origin_sampling=None if drawing.sampling is None else asdict(drawing.sampling),
    )


def _schema(schema: Schema) -> records.SchemaRecord:
    features = [converted(feature, records.FeatureRecord) for feature in schema.features]
    return records.SchemaRecord(features, schema.target, schema.classes)
