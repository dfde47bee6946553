"""Saving and opening experiment files."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.saving import records
from engine.saving.archive import Archive, DamageError, Progress, ignore_progress, write_members
from engine.saving.contents import extracts_of
from engine.saving.document import Document
from engine.saving.migration import migrate
from engine.saving.packing import pack_manifest, pack_tables
from engine.saving.unpacking import unpack


def save_document(
    document: Document, path: str | os.PathLike[str], progress: Progress = ignore_progress
) -> None:
    """What was at `path` is replaced only once the new file is whole, and has been read back."""
    with replacing(path) as temporary:
        if Path(path).exists():
            shutil.copymode(path, temporary)  # a private file is private while it is written, too
        try:
            extracts = extracts_of(document)
            members = pack_manifest(document, extracts, progress) | pack_tables(extracts)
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
        migrate(parsed := archive.json(records.MANIFEST))
        manifest = archive.records(parsed, records.Manifest, "")
        tables = archive.records(archive.json(records.TABLES), records.TableRecords, "tables")
    return unpack(manifest, tables, progress)
