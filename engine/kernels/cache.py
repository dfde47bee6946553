"""Compiled code on disk. Whatever is missing, damaged or cannot be written is simply compiled again."""

import hashlib
import re
import sys
from contextlib import suppress
from pathlib import Path

import numba
from llvmlite import binding
from platformdirs import user_cache_path

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.version import __version__
from engine.kernels import shipped

_COMPILED_SOURCE = re.compile(rb"from engine.kernels.compiled import|from numba|import numba")
_COMPILER_SETTINGS = ("BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "OPT")
_CHECKSUM_BYTES = 32


def _folder() -> Path:
    """One for each processor, compiler and source. All of the source counts, since kernels call across files."""
    settings = [getattr(numba.config, name, None) for name in _COMPILER_SETTINGS]
    build = [__version__, numba.__version__, sys.version, binding.get_host_cpu_name(), settings]
    with suppress(RuntimeError):  # LLVM cannot list the features of every processor
        build.append(binding.get_host_cpu_features().flatten())
    digest = hashlib.sha256(repr(build).encode())
    with suppress(OSError):  # a bundle has no source, so its build left this
        digest.update((shipped.ROOT / "build").read_bytes())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if _COMPILED_SOURCE.search(source := path.read_bytes()):
            digest.update(source)
    return Path(numba.config.CACHE_DIR or user_cache_path("ensemble-lab"), digest.hexdigest()[:16])


FOLDER, SHIPPED = _folder(), shipped.folder()


def load(name: str) -> bytes | None:
    return (SHIPPED and _read(SHIPPED / name)) or _read(FOLDER / name)


def _read(path: Path) -> bytes | None:
    """None unless it is exactly what was stored: damaged machine code could crash, or give wrong numbers."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == hashlib.sha256(content).digest() else None


def store(name: str, content: bytes = b"") -> bool:
    """False if the disk is full or read-only."""
    try:
        FOLDER.mkdir(parents=True, exist_ok=True)
        with replacing(FOLDER / name) as temporary:
            temporary.write_bytes(hashlib.sha256(content).digest() + content)
    except (OSError, InputError):
        return False
    return True
