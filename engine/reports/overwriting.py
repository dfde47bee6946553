"""Keeping an output from taking the place of an input."""

import codecs
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.errors import InputError
from engine.data.editing import table_behind
from engine.experiment import Experiment

if TYPE_CHECKING:
    from engine.predicting.final_model import FinalModel

_NO_TABLES = (".png", ".svg", ".pdf", ".gif", ".elmodel")
_FIRST_COLUMNS = (b"row", b"members")  # of the predictions and curves that are written here


def refuse_overwriting(
    output: Path, experiments: Iterable[Experiment], *other_inputs: str | Path | None
) -> None:
    """Raises InputError if `output` is, under any name, a table of one of the experiments, or another input."""
    if not os.path.isfile(output):  # noqa: PTH113 (never raises)
        return
    sources = filter(None, (table_behind(experiment.source) for experiment in experiments))
    tables = {
        table: source.target for source in sources for table in (source.table, source.validation) if table
    }
    for path in filter(None, [*other_inputs, *(table.origin.path for table in tables if table.origin)]):
        if os.path.exists(path) and output.samefile(path):  # noqa: PTH110 (never raises)
            raise InputError(f"{output} is an input file, so it was not overwritten. Choose another name.")
    for table, target in tables.items():
        if table.origin is None:
            _refuse_if_holding(output, "experiment", table.name, table.names, target)


def refuse_overwriting_data_of(output: Path, model: "FinalModel", *inputs: str | Path) -> None:
    """The same, for a saved model and the table that it was fitted on."""
    refuse_overwriting(output, (), *inputs)
    if os.path.isfile(output):  # noqa: PTH113 (never raises)
        schema = model.schema
        _refuse_if_holding(output, "model", model.data, [*schema.feature_names, schema.target], schema.target)


def _refuse_if_holding(output: Path, made: str, name: str, columns: Sequence[str], target: str) -> None:
    if _may_hold(output.resolve(), name, columns, target):
        raise InputError(
            f"{output} may be the table that this {made} was made from, so it was not overwritten. "
            "Choose another name."
        )


def _may_hold(path: Path, name: str, columns: Sequence[str], target: str) -> bool:
    """A saved file keeps no path, and the table may have moved, so it is known by its name and columns."""
    from engine.tables.options import AmbiguityError  # slow to import
    from engine.tables.reading import read_table, sheet_names

    has_its_name = name.casefold().startswith(path.name.casefold())  # a sheet's name may follow
    if path.suffix.lower() in _NO_TABLES:
        return has_its_name
    try:
        if sheet_names(path):
            return True
        with path.open("rb") as file:
            header = file.readline(2**20).removeprefix(codecs.BOM_UTF8).rstrip()
        if header.partition(b",")[0] in _FIRST_COLUMNS and target.encode() not in header.split(b","):
            return False
        found = read_table(path)
    except AmbiguityError:
        return True
    except (InputError, OSError):
        return has_its_name
    return has_its_name or 2 * sum(found.find(column) is not None for column in columns) > len(columns)
