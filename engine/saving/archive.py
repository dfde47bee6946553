"""The container: a ZIP file of JSON and raw arrays. Nothing in it is ever run or unpacked to disk."""

import codecs
import io
import json
import math
import stat
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.progress import Progress, ignore_progress

ZipMembers = dict[str, bytes | NDArray[np.uint8]]

EXPERIMENT = "an experiment file"
MOST_BYTES, MOST_JSON_BYTES, _MOST_DIRECTORY_BYTES = 4_000_000_000, 32_000_000, 10_000_000
# Larger contents are stored as they are. So no honest file unpacks to much more than its own size.
_MOST_DEFLATED, _MOST_GROWTH = 32_000_000, 4
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError, OSError)


class DamageError(InputError):
    """Its text is a clause that says what is wrong."""


def require(holds: object, field: str, complaint: str) -> None:
    """`located` puts the path of the field's record in front."""
    if not holds:
        raise DamageError(f".{field} {complaint}")


@contextmanager
def located(place: str) -> Iterator[None]:
    """A complaint from within names its place in the JSON, such as pins[1].settings."""
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        complaint, _, path = str(error).partition(" - at `$")
        joint = "" if complaint.startswith(".") else ": "
        raise DamageError(f"{place}{path.rstrip('`')}{joint}{complaint}".lstrip(".: ")) from error


class _ArrayRecord(msgspec.Struct):
    member: str
    type: str
    shape: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=MOST_BYTES)]], msgspec.Meta(max_length=2)]


def pack_records(records: object, name: str, folder: str) -> ZipMembers:
    """A JSON member of that name, and a member in the folder for each array that the records hold."""
    arrays: ZipMembers = {}

    def packed(value: NDArray[Any] | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        member = f"{folder}/{len(arrays)}"
        arrays[member] = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)
        return _ArrayRecord(member, value.dtype.name, list(value.shape))

    plain = msgspec.to_builtins(records, enc_hook=packed)
    text = json.dumps(plain, ensure_ascii=False, allow_nan=False, indent=1)
    if len(content := text.encode(errors="replace")) > MOST_JSON_BYTES:
        raise InputError(f"Its labels and text pass the limit of {MOST_JSON_BYTES / 1e6:g} MB.")
    return {name: content, **arrays}


def write_members(path: Path, members: ZipMembers, progress: Progress = ignore_progress) -> None:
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

    def __init__(
        self, paths: Sequence[Path], progress: Progress = ignore_progress, kind: str = EXPERIMENT
    ) -> None:
        super().__init__()
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._progress, self._done, self._total = progress, 0, 1
        with ExitStack() as opened:
            for path in paths:
                self._add(opened.enter_context(_opened(path, kind)), path.stat().st_size)
            self.push(opened.pop_all())

    def json(self, name: str) -> Any:
        content = self._take(name, range(MOST_JSON_BYTES + 1))
        try:
            return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise DamageError(f"{name} is not valid JSON") from error

    def records(self, parsed: Any, kind: Any, place: str) -> Any:
        """Checked records, which hold the arrays that the JSON refers to."""
        with located(place):
            return msgspec.convert(parsed, kind, dec_hook=self._array)

    def _array(self, annotation: Any, parsed: Any) -> NDArray[Any]:
        wanted = np.dtype(get_args(get_args(annotation)[1])[0])
        with located(""):
            record = msgspec.convert(parsed, _ArrayRecord)
        require(record.type == wanted.name, "type", f"must be {wanted.name}")
        size = math.prod(record.shape) * wanted.itemsize
        content = self._take(record.member, range(size, size + 1))
        return np.frombuffer(content, wanted.newbyteorder("<")).astype(wanted).reshape(record.shape)

    def _take(self, name: str, sizes: range) -> bytes:
        if name not in self._members:
            raise DamageError(f"its part {name[:40]!r} is missing")
        archive, member = self._members.pop(name)
        if member.file_size not in sizes or member.compress_type not in _PACKINGS:
            raise DamageError(f"its part {name[:40]!r} has the wrong size or packing")
        self._progress(self._done / self._total)
        try:
            with archive.open(member) as stream:
                content = stream.read(member.file_size + 1)  # without a size, all would be inflated at once
        except _BROKEN as error:
            raise DamageError(f"its part {name[:40]!r} cannot be unpacked") from error
        if len(content) != member.file_size:
            raise DamageError(f"its part {name[:40]!r} is cut short")
        self._done += len(content)
        return content

    def _add(self, archive: zipfile.ZipFile, size: int) -> None:
        members = {member.filename: (archive, member) for member in archive.infolist()}
        total = sum(member.file_size for _, member in members.values())
        if total > min(MOST_BYTES, 2 * _MOST_DEFLATED + _MOST_GROWTH * size):
            raise DamageError(f"it would unpack to {total / 1e6:,.0f} MB, too much for a file of its size")
        self._members |= members
        self._total += total


class _LimitedReader(io.BufferedReader):
    """zipfile reads and parses a file's whole directory on opening it, however long that claims to be."""

    most_at_once: float = _MOST_DIRECTORY_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > self.most_at_once:
            raise DamageError("it lists too many parts")
        return super().read(size)


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[zipfile.ZipFile]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not a file")
    if status.st_size > MOST_BYTES + 2 * _MOST_DIRECTORY_BYTES:
        raise InputError(f"it is larger than the limit of {MOST_BYTES / 1e9:g} GB")
    with _LimitedReader(io.FileIO(path)) as stream:
        if stream.read(2) != b"PK":
            raise InputError(f"it is not {kind}" if status.st_size else "it is empty")
        try:
            archive = zipfile.ZipFile(stream)
        except DamageError:
            raise
        except _BROKEN as error:
            raise DamageError("it is cut short, or its list of parts is unreadable") from error
        stream.most_at_once = math.inf
        yield archive
