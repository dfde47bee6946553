"""Deciding how much of a user's tables goes into a file: only what some model in it uses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.common.wording import counted, listed
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.drawing import Drawing
from engine.data.source import Source
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.fields import is_plain
from engine.tables import Column, Table, TableSource

# These options hold the name of a column or class, perhaps one of a table that is not saved.
_NAMING_OPTIONS = ("data_sort", "data_feature", "data_class", "map_features", "evidence_class")


@dataclass(frozen=True)
class Extract:
    """The part of a table that is saved."""

    table: Table
    names: tuple[str, ...]
    coded: frozenset[str]  # those that only group or order the rows
    bundled: str | None  # a bundled set is public, and is saved whole

    def columns(self) -> Iterator[Column]:
        for name in self.names:
            yield _as_ranks(self.table[name]) if name in self.coded else self.table[name]


def extracts_of(document: Document) -> tuple[Extract, ...]:
    needs: dict[Table, tuple[set[str], set[str]]] = {}
    for experiment in (document.experiment, *(pin.experiment for pin in document.ledger.pins)):
        if (source := _table_behind(experiment.source)) is None:
            continue
        used, coded = needs.setdefault(source.table, (set(), set()))
        used.update(names := [*source.feature_names, source.target])
        if source.split_column:
            (used if source.method == "flag" else coded).add(source.split_column)
        if (second := source.validation) is not None:
            needs.setdefault(second, (set(), set()))[0].update(second[name].name for name in names)
    return tuple(_extract(table, *need) for table, need in needs.items())


def extracts_to_recover(document: Document) -> tuple[Extract, ...]:
    """A pasted table has no file to be read from again, so the private copy of unsaved work holds all of it."""
    return tuple(
        replace(own, names=tuple(own.table.names), coded=frozenset()) if own.table.origin is None else own
        for own in extracts_of(document)
    )


def disclosure(document: Document) -> str:
    """What of the user's own data the file holds, in words that follow 'holds'. Empty if there is none."""
    live = _table_behind(document.experiment.source)
    shown = (live.table, live.validation) if live else ()
    held = [
        f"{counted(len(own.table), 'row')} and {counted(len(own.names), 'column')} of {own.table.name}"
        + " (for a pinned candidate)" * (own.table not in shown)
        for own in extracts_of(document)
        if own.bundled is None
    ]
    held += ["the scorecard's rows"] * bool(document.options.get("evidence_scorecard"))
    return listed(held) if held else ""


def options_of(document: Document) -> dict[str, Any]:
    known = _names_in(document.experiment.source)
    return {
        name: value
        for name, value in document.options.items()
        if name != "theme" and is_plain({name: value})
        if name not in _NAMING_OPTIONS
        or all(own in known for own in (value if isinstance(value, list) else [value]))
    }


def _names_in(source: Source) -> list[str]:
    schema = getattr(source, "schema", None)
    if isinstance(source, TableSource) and _bundled_name(source.table):
        return [*source.table.names, *source.schema.class_names]
    if schema is None:  # simulated data has the same names in every sample
        schema = source.split(Experiment().sampling).schema
    return ["", schema.target, *schema.feature_names, *schema.class_names]


def _table_behind(source: Source | None) -> TableSource | None:
    while isinstance(source, Drawing):
        source = source.origin
    return source if isinstance(source, TableSource) else None


def _bundled_name(table: Table) -> str | None:
    titled = (name for name, title in BUNDLED.items() if title == table.name)
    return next((name for name in titled if bundled_source(name).table is table), None)


def _extract(table: Table, used: set[str], coded: set[str]) -> Extract:
    if bundled := _bundled_name(table):
        return Extract(table, tuple(table.names), frozenset(), bundled)
    return Extract(
        table, tuple(n for n in table.names if n in used or n in coded), frozenset(coded - used), None
    )


def _as_ranks(column: Column) -> Column:
    """The same groups in the same order, without the names, numbers or dates."""
    ranks = np.searchsorted(np.unique(column.present), column.values) + 1.0
    return Column(column.name, "number", np.where(np.isnan(column.values), np.nan, ranks))
