"""Bringing an older file's manifest up to today's version, one small step for each version.

A step gets unchecked JSON, and leaves alone what it does not recognise. A new setting needs no step.
"""

from collections.abc import Callable
from typing import Any

from engine.common.errors import InputError
from engine.saving.archive import DamageError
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
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError("it is not an experiment file")
    version = manifest.get("version")
    if type(version) is not int or version < 1:
        raise DamageError("version must be a whole number from 1 up")
    if version > VERSION:
        raise InputError(
            f"it was saved by a newer Ensemble Lab, in format {version}, and this one reads up to "
            f"format {VERSION}. Update Ensemble Lab to open it."
        )
    for older in range(version, VERSION):
        _STEPS[older](manifest)
