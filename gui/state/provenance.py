"""Where a source's data came from, and whether it could be had again."""

from typing import TYPE_CHECKING, cast

from engine.data.by_hand import TYPED_PAIRS, example_name
from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.source import Source

if TYPE_CHECKING:
    from engine.tables import TableSource


def as_table(source: Source) -> "TableSource | None":
    # Asked by attribute, since importing the table reader would slow every launch.
    return cast("TableSource", source) if hasattr(source, "with_target") else None


def is_same_data(first: Source, second: Source) -> bool:
    """Editing points, retyping pairs, choosing columns and reading a sheet again all leave it the same data."""
    first, second = unedited(first), unedited(second)
    one, other = as_table(first), as_table(second)
    if one is None or other is None:
        return first == second or example_name(first) == example_name(second) == TYPED_PAIRS
    here, there = one.table.origin, other.table.origin
    return (
        (here.path, here.sheet) == (there.path, there.sheet) if here and there else one.table == other.table
    )


def is_built_in(source: Source) -> bool:
    """One click in the panel gives it again."""
    if isinstance(source, Drawing):
        return source == unedited(source) and source.name != TYPED_PAIRS
    table = as_table(source)
    return table is None or bool(table.credit)


def is_read_from_file(source: Source) -> bool:
    table = as_table(source)
    return table is not None and table.table.origin is not None


def table_size(source: Source) -> int:
    """How many values its table has, if it has one."""
    table = as_table(source)
    return len(table.table) * len(table.table.columns) if table else 0
