"""Deciding how much of a user's tables goes into a file: only what some model in it uses."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any

import numpy as np

from engine.common.errors import InputError
from engine.common.wording import counted, listed
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.editing import table_behind
from engine.data.source import Source
from engine.display.options import (
    EXPLAIN_CHANGES,
    OPTIONS,
    SCORECARD,
    TREE_FEATURE,
    TREE_KEPT,
    TREE_THRESHOLD,
)
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.tables import Column, Table, TableSource
from engine.view_state import ViewState

_DEEPEST_OPTION = 12


@dataclass(frozen=True)
class Extract:
    """The part of a table that is saved."""

    table: Table
    names: tuple[str, ...]
    coded: frozenset[str]  # those that only group or order the rows
    bundled: str | None  # a bundled set is public, and is saved whole
    unnamed: frozenset[str] = frozenset()  # those that only tell whose row it is

    def columns(self) -> Iterator[Column]:
        for name in self.names:
            column = self.table[name]
            yield _as_ranks(column, self.saved_name(name)) if name in self.coded else column

    def saved_name(self, name: str) -> str:
        if name not in self.unnamed:
            return name
        saved = f"Subject {sorted(self.unnamed).index(name) + 1}"
        while saved != name and saved in self.names:
            saved += "'"
        return saved


@dataclass
class _Needs:
    """Why the columns of one table are needed."""

    for_values: set[str] = field(default_factory=set)
    for_split: set[str] = field(default_factory=set)  # only to group or order the rows
    for_subjects: set[str] = field(default_factory=set)  # only to tell whose row it is


def extracts_of(document: Document) -> tuple[Extract, ...]:
    needs = defaultdict[Table, _Needs](_Needs)
    for experiment in document.experiments:
        if (source := table_behind(experiment.source)) is None:
            continue
        first = needs[source.table]
        first.for_values.update(source.used_names)
        if source.split_column:
            (first.for_values if source.method == "flag" else first.for_split).add(source.split_column)
        if (second := source.validation) is not None:
            needs[second].for_values.update(second[name].name for name in source.used_names)
        if subjects := source.held_out_subjects:
            for table in filter(None, (source.table, second)):  # folds of the training rows go by them too
                if column := table.find(subjects.name):
                    needs[table].for_subjects.add(column.name)
    return tuple(starmap(_extract, needs.items()))


def extracts_to_recover(document: Document) -> tuple[Extract, ...]:
    """A pasted table has no file to be read from again, so the private copy of unsaved work holds all of it."""
    return tuple(
        replace(extract, names=tuple(extract.table.names), coded=frozenset(), unnamed=frozenset())
        if extract.table.origin is None
        else extract
        for extract in extracts_of(document)
    )


def disclosure(document: Document) -> str:
    """What of the user's own data the file holds, in words that follow 'holds'. Empty if there is none."""
    # The first use of a table explains it.
    uses = [(document.experiment, "")]
    uses += [(pin.experiment, " (for a pinned candidate)") for pin in document.ledger.pins]
    uses += [(used, " (for a slide)") for slide in document.slides for used in slide.view.experiments]
    reasons = {
        table: reason
        for experiment, reason in reversed(uses)
        if (source := table_behind(experiment.source))
        for table in (source.table, source.validation)
    }
    held = [
        f"{counted(len(extract.table), 'row')} and {counted(len(extract.names), 'column')} of {extract.table.name}"
        + reasons[extract.table]
        for extract in extracts_of(document)
        if extract.bundled is None
    ]
    held += ["the scorecard's rows"] * any(view.options.get(SCORECARD.name) for view in document.views)
    return listed(held) if held else ""


def options_of(view: ViewState) -> dict[str, Any]:
    """An option may name a column or class of a table that is not saved."""
    known, options = _names_in(view.experiment.source), savable_options(view.options)
    if TREE_KEPT.name in options:
        options[TREE_KEPT.name] = [split for split in options[TREE_KEPT.name] if split.feature in known]
    if EXPLAIN_CHANGES.name in options:
        options[EXPLAIN_CHANGES.name] = [pair for pair in options[EXPLAIN_CHANGES.name] if pair[0] in known]
    # Thresholds and levels give nothing away if their columns are saved.
    lists: dict[str, Any] = {TREE_KEPT.name: [], EXPLAIN_CHANGES.name: []}
    names = options | lists | {TREE_THRESHOLD.name: TREE_FEATURE.value_in(options)}
    return {
        name: value
        for name, value in options.items()
        if not OPTIONS[name].names_data
        or set(names[name] if isinstance(value, list) else [names[name]]) <= known
    }


def savable_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Unknown names and unsuitable values have no effect, so they are neither read nor written."""
    savable = {}
    for name, value in options.items():
        if name in OPTIONS and OPTIONS[name].is_saved and _is_plain(value):
            with suppress(InputError):
                savable[name] = OPTIONS[name].check(value)
    return savable


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Whether any JSON reader would get this very value."""
    if isinstance(value, list | tuple):
        return depth < _DEEPEST_OPTION and all(_is_plain(item, depth + 1) for item in value)
    if isinstance(value, int | float):
        return abs(value) <= (2**53 if isinstance(value, int) else sys.float_info.max)
    return value is None or isinstance(value, str)


def _names_in(source: Source) -> set[str]:
    schema = getattr(source, "schema", None)
    if isinstance(source, TableSource) and _bundled_name(source.table):
        return {*source.table.names, *source.schema.class_names}
    if schema is None:  # simulated data has the same names in every sample
        schema = source.split(Experiment().sampling).schema
    return {"", schema.target, *schema.feature_names, *schema.class_names}


def _bundled_name(table: Table) -> str | None:
    titled = (name for name, title in BUNDLED.items() if title == table.name)
    return next((name for name in titled if bundled_source(name).table is table), None)


def _extract(table: Table, needs: _Needs) -> Extract:
    if bundled := _bundled_name(table):
        return Extract(table, tuple(table.names), frozenset(), bundled)
    coded = frozenset((needs.for_split | needs.for_subjects) - needs.for_values)
    names = tuple(name for name in table.names if name in needs.for_values or name in coded)
    return Extract(table, names, coded, None, unnamed=coded - needs.for_split)


def _as_ranks(column: Column, name: str) -> Column:
    """The same groups in the same order, without the names, numbers or dates."""
    ranks = np.searchsorted(np.unique(column.present), column.values) + 1.0
    return Column(name, "number", np.where(np.isnan(column.values), np.nan, ranks))
