"""Saving and opening experiment files."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.progress import Progress, ignore_progress, stretch
from engine.common.wording import printable
from engine.saving import records
from engine.saving.archive import Archive, DamageError, ZipMembers, write_members
from engine.saving.contents import extracts_of
from engine.saving.document import Document
from engine.saving.migration import migrate
from engine.saving.packing import pack_manifest, pack_tables
from engine.saving.unpacking import unpack


def save_document(
    document: Document, path: str | os.PathLike[str], progress: Progress = ignore_progress
) -> None:
    def pack() -> ZipMembers:
        extracts = extracts_of(document)
        return pack_manifest(document, extracts, progress) | pack_tables(extracts)

    write_checked(path, pack, _read, progress)


def write_checked(
    path: str | os.PathLike[str],
    pack: Callable[[], ZipMembers],
    read: Callable[[Sequence[Path], Progress], object],
    progress: Progress,
) -> None:
    """What was at `path` is replaced only once the new file is whole, and has been read back."""
    with replacing(path) as temporary:
        try:
            write_members(temporary, pack(), stretch(progress, 0, 0.5))
            read([temporary], stretch(progress, 0.5, 1))
        except InputError as error:
            raise InputError(f"Cannot save {Path(path).name}: {_sentence(error)}") from error


def open_document(path: str | os.PathLike[str], progress: Progress = ignore_progress) -> Document:
    return open_pieces([Path(path)], Path(path).name, progress)


def open_pieces(paths: Sequence[Path], name: str, progress: Progress = ignore_progress) -> Document:
    """A document whose members are spread over several files."""
    with opening(name):
        return _read(paths, progress)


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Whatever goes wrong within becomes a sentence about the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror or error}.") from error
    except DamageError as error:
        raise InputError(f"Cannot open {name}, which is damaged: {_sentence(error)}") from error
    except InputError as error:
        raise InputError(f"Cannot open {name}: {_sentence(error)}") from error


def _sentence(error: InputError) -> str:
    text = printable(str(error)[:400])
    return text if text.endswith((".", "?")) else f"{text}."


def _read(paths: Sequence[Path], progress: Progress) -> Document:
    with Archive(paths, progress) as archive:
        migrate(parsed := archive.json(records.MANIFEST))
        manifest = archive.records(parsed, records.Manifest, "")
        tables = archive.records(archive.json(records.TABLES), records.TableRecords, "tables")
    return unpack(manifest, tables, progress)
