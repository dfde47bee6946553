"""Saving and opening experiment files."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.data.dataset import MAX_CLASSES
from engine.data.source import Source
from engine.evidence.choosing.candidates import MOST_PINS, Candidate, Ledger, Opening
from engine.evidence.choosing.sealing import SealedCases
from engine.experiment import Experiment
from engine.saving import vocabulary as words
from engine.saving.archive import Archive, DamageError, Progress, ignore_progress, write_members
from engine.saving.contents import extracts_of
from engine.saving.document import LONGEST_NOTE, Document
from engine.saving.fields import Field, is_plain
from engine.saving.kept import AbsentData
from engine.saving.packing import Packer, pack_tables
from engine.saving.sources import Sources, read_settings, read_table
from engine.tables.limits import MAX_ROWS


def save_document(
    document: Document, path: str | os.PathLike[str], progress: Progress = ignore_progress
) -> None:
    """What was at `path` is replaced only once the new file is whole, and has been read back."""
    with replacing(path) as temporary:
        if Path(path).exists():
            shutil.copymode(path, temporary)  # a private file is private while it is written, too
        try:
            extracts = extracts_of(document)
            members = Packer(extracts, progress=progress).pack(document) | pack_tables(extracts)
            write_members(temporary, members, lambda share: progress(share / 2))
            _read([temporary], lambda share: progress((1 + share) / 2))
        except InputError as error:
            raise InputError(f"Cannot save {Path(path).name}: {_sentence(error)}") from error


def open_document(path: str | os.PathLike[str], progress: Progress = ignore_progress) -> Document:
    return open_pieces([Path(path)], Path(path).name, progress)


def open_pieces(paths: Sequence[Path], name: str, progress: Progress = ignore_progress) -> Document:
    """A document whose members are spread over several files."""
    try:
        return _read(paths, progress)
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror or error}.") from error
    except DamageError as error:
        raise InputError(f"Cannot open {name}, which is damaged: {_sentence(error)}") from error
    except InputError as error:
        raise InputError(f"Cannot open {name}: {_sentence(error)}") from error


def _sentence(error: InputError) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(error)[:400])
    return text if text.endswith((".", "?")) else f"{text}."


def _read(paths: Sequence[Path], progress: Progress) -> Document:
    with Archive(paths, progress) as archive:
        manifest = Field(archive.json(words.MANIFEST), "", archive)
        _check_version(manifest)
        try:
            return _document(manifest, Field(archive.json(words.TABLES), "tables", archive))
        except InputError as error:
            raise DamageError(str(error)) from error


def _check_version(manifest: Field) -> None:
    if not isinstance(manifest.value, dict) or manifest.value.get("format") != words.FORMAT:
        raise InputError("it is not an experiment file")
    version = manifest["version"].whole()
    manifest["version"].require(version, "must not be 0")
    if version > words.VERSION:
        raise InputError(
            f"it was saved by a newer Ensemble Lab, in format {version}, and this one reads up to "
            f"format {words.VERSION}. Update Ensemble Lab to open it."
        )


def _document(manifest: Field, tables: Field) -> Document:
    sources = Sources(manifest["sources"], [read_table(own) for own in tables.items(2 * (MOST_PINS + 1))])
    experiment = _experiment(manifest["experiment"], manifest["experiment"]["source"].one_of(sources.all))
    pins = [_candidate(own, own["source"].one_of(sources.all)) for own in manifest["pins"].items(MOST_PINS)]
    manifest["pins"].require(len({pin.name for pin in pins} - {""}) == len(pins), "must have distinct names")
    for own in (experiment, *(pin.experiment for pin in pins)):
        sources.try_out(own)
    openings = tuple(_opening(own, sources.all) for own in manifest["openings"].items(words.MOST_OPENINGS))
    note, position = manifest["note"].text(), manifest["position"]
    manifest["note"].require(len(note) <= LONGEST_NOTE, f"is longer than {LONGEST_NOTE:,} characters")
    return Document(
        experiment,
        None if position.is_null else position.whole(),
        _options(manifest["options"]),
        Ledger(tuple(pins), openings),
        note,
    )


def _options(field: Field) -> dict[str, Any]:
    field.require(
        isinstance(field.value, dict) and is_plain(field.value), "must be an object of plain values"
    )
    return {name: value for name, value in field.value.items() if name != "theme"}


def _experiment(field: Field, source: Source) -> Experiment:
    experiment = Experiment(source, **read_settings(field["settings"], words.SETTING_NAMES))
    is_too_many = 0 < source.feature_count < (experiment.features_per_split or 0)
    return experiment.changed(features_per_split=source.feature_count) if is_too_many else experiment


def _candidate(field: Field, source: Source) -> Candidate:
    experiment, count = _experiment(field, source), field["members"].whole()
    candidate = Candidate(experiment, field["model"].word(experiment.models), count, field["name"].text())
    candidate.restored(experiment)  # refuses a count that no setting allows
    return candidate


def _opening(field: Field, sources: Sequence[Source]) -> Opening:
    classes = field["class_count"].whole(MAX_CLASSES)
    absent = AbsentData("classification" if classes else "regression", classes)
    source = absent if field["source"].is_null else field["source"].one_of(sources)
    bits = field["rows"].array("uint8", field["rows"].length(MAX_ROWS // 8 + 1))
    cases = SealedCases(field["digest"].text(), int.from_bytes(bits.tobytes(), "little"))
    return Opening(_candidate(field, source), cases)
