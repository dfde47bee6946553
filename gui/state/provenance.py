"""Where a source's data came from, and whether it could be had again."""

from collections.abc import Sequence

from engine.data.by_hand import TYPED_PAIRS, example_name
from engine.data.drawing import Drawing
from engine.data.editing import as_table, unedited
from engine.data.source import Source
from engine.display.options import CONTROLS, OPTIONS
from engine.view_state import ViewState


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


def is_only_copy(view: ViewState, others: Sequence[ViewState], as_opened: Source | None = None) -> bool:
    """Whether it holds work that none of the others does, and that a click or opening a file would not give again."""
    source = view.experiment.source
    is_recoverable = (
        is_built_in(source)
        or (is_read_from_file(source) and source == as_opened)
        or any(source == experiment.source for other in others for experiment in other.experiments)
    )
    has_own_pins = any(all(pin not in other.pins for other in others) for pin in view.pins)
    has_own_input = any(
        value and all(value != other.options.get(name) for other in others)
        for name, value in view.options.items()
        if name in OPTIONS and OPTIONS[name].is_work and name != CONTROLS.name
    )
    return has_own_pins or has_own_input or not is_recoverable


def table_size(source: Source) -> int:
    """How many values its table has, if it has one."""
    table = as_table(source)
    return len(table.table) * len(table.table.columns) if table else 0
