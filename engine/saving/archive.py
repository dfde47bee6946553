"""The container: a ZIP file of JSON and raw arrays. Nothing in it is ever run or unpacked to disk."""

import json
import math
import stat
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.errors import InputError
from engine.saving.vocabulary import ARRAY_TYPES

Progress = Callable[[float], None]
Members = dict[str, bytes | NDArray[np.uint8]]

MOST_BYTES = 4_000_000_000
MOST_JSON_BYTES = 32_000_000
_MOST_MEMBERS = 100_000
_MOST_DIRECTORY_BYTES = 100 * _MOST_MEMBERS
# Larger contents are stored as they are. So no honest file unpacks to much more than its own size.
_MOST_DEFLATED, _MOST_GROWTH = 32_000_000, 4
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError, OSError)


class DamageError(InputError):
    """Its text is a clause that says what is wrong."""


def ignore_progress(share: float) -> None:
    pass


def add_array(members: Members, folder: str, values: ArrayLike, kind: str) -> dict[str, Any]:
    """Returns the JSON that refers to the array."""
    array, name = np.ascontiguousarray(values, ARRAY_TYPES[kind]), f"{folder}/{len(members)}"
    members[name] = array.reshape(-1).view(np.uint8)
    return {"member": name, "type": kind, "shape": list(array.shape)}


def as_json(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1, default=np.generic.item)
    if len(content := text.encode(errors="replace")) > MOST_JSON_BYTES:
        raise InputError(f"Its labels and text pass the limit of {MOST_JSON_BYTES / 1e6:g} MB.")
    return content


def write_members(path: Path, members: Members, progress: Progress = ignore_progress) -> None:
    """The same members always give the same bytes: no time or user's name is recorded."""
    total, done = sum(map(len, members.values())), 0
    if total > MOST_BYTES:
        raise InputError(f"Its data passes the limit of {MOST_BYTES / 1e9:g} GB.")
    method = zipfile.ZIP_DEFLATED if total <= _MOST_DEFLATED else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            progress(done / total)
            archive.writestr(zipfile.ZipInfo(name), memoryview(content), method, compresslevel=1)  # type: ignore[arg-type]
            done += len(content)


class Archive(ExitStack):
    """The members of one or more ZIP files. Each can be taken once, which bounds the memory that a file can claim."""

    def __init__(self, paths: Sequence[Path], progress: Progress = ignore_progress) -> None:
        super().__init__()
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._progress, self._done, self._total = progress, 0, 1
        with ExitStack() as opened:
            for path in paths:
                self._add(opened.enter_context(_opened(path)), path.stat().st_size)
            self.push(opened.pop_all())

    def take(self, name: str, sizes: range) -> bytes:
        if name not in self._members:
            raise DamageError(f"its part {name[:40]!r} is missing")
        archive, member = self._members.pop(name)
        if member.file_size not in sizes or member.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise DamageError(f"its part {name[:40]!r} has the wrong size or packing")
        self.report()
        try:
            with archive.open(member) as stream:
                content = stream.read(member.file_size + 1)  # without a size, all would be inflated at once
        except _BROKEN as error:
            raise DamageError(f"its part {name[:40]!r} cannot be unpacked") from error
        if len(content) != member.file_size:
            raise DamageError(f"its part {name[:40]!r} is cut short")
        self._done += len(content)
        return content

    def report(self) -> None:
        self._progress(self._done / self._total)

    def json(self, name: str) -> Any:
        content = self.take(name, range(MOST_JSON_BYTES + 1))
        try:
            return json.loads(content.decode("utf-8-sig"), parse_float=_finite, parse_constant=_finite)
        except (ValueError, RecursionError) as error:
            raise DamageError(f"{name} is not valid JSON") from error

    def _add(self, archive: zipfile.ZipFile, size: int) -> None:
        members: Mapping[str, zipfile.ZipInfo] = {own.filename: own for own in archive.infolist()}
        total = sum(own.file_size for own in members.values())
        if total > min(MOST_BYTES, 2 * _MOST_DEFLATED + _MOST_GROWTH * size):
            raise DamageError(f"it would unpack to {total / 1e6:,.0f} MB, too much for a file of its size")
        self._members |= {name: (archive, own) for name, own in members.items()}
        self._total += total


def _opened(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not a file")
    if status.st_size > MOST_BYTES + 2 * _MOST_DIRECTORY_BYTES:
        raise InputError(f"it is larger than the limit of {MOST_BYTES / 1e9:g} GB")
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise InputError("it is not an experiment file" if status.st_size else "it is empty")
        try:
            # zipfile has no public way to ask for the size of the directory before it parses all of it.
            end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
            if end is None or end[zipfile._ECD_SIZE] <= _MOST_DIRECTORY_BYTES:  # type: ignore[attr-defined]
                return zipfile.ZipFile(path)
        except _BROKEN as error:
            raise DamageError("it is cut short, or its list of parts is unreadable") from error
    raise DamageError("it lists too many parts")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
