"""Bringing an older file's manifest up to today's version, one small step for each version.

A step gets unchecked JSON, and leaves alone what it does not recognise. A new setting needs no step.
"""

from collections.abc import Callable
from typing import Any

from engine.common.errors import InputError
from engine.saving.archive import EXPERIMENT, DamageError
from engine.saving.records import FORMAT


def _leave_twins_to_be_found(manifest: dict[str, Any]) -> None:
    sources = manifest.get("sources")
    for source in sources if isinstance(sources, list) else ():
        if isinstance(source, dict) and source.get("kind") == "table":
            source["twins"] = None


# By the version that each starts from.
_STEPS: dict[int, Callable[[dict[str, Any]], None]] = {1: _leave_twins_to_be_found}
VERSION = max(_STEPS) + 1


def migrate(manifest: Any) -> None:
    for older in range(checked_version(manifest, FORMAT, VERSION, EXPERIMENT), VERSION):
        _STEPS[older](manifest)


def checked_version(manifest: Any, format_name: str, newest: int, kind: str) -> int:
    """It is read before anything else, since a newer file may differ in any way."""
    if not isinstance(manifest, dict) or manifest.get("format") != format_name:
        raise InputError(f"it is not {kind}")
    version = manifest.get("version")
    if type(version) is not int or version < 1:
        raise DamageError("version must be a whole number from 1 up")
    if version > newest:
        raise InputError(
            f"it was saved by a newer Ensemble Lab, in format {version}, and this one reads up to "
            f"format {newest}. Update Ensemble Lab to open it."
        )
    return version
