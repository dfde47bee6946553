"""Where a source's data came from, and whether it could be had again."""

from collections.abc import Iterable, Sequence

from engine.data.by_hand import TYPED_PAIRS, example_name
from engine.data.drawing import Drawing
from engine.data.editing import as_table, unedited
from engine.data.source import Source
from engine.display.options import CONTROLS, OPTIONS
from engine.experiment import Experiment
from engine.view_state import ViewState


def is_same_data(first: Source, second: Source) -> bool:
    """Editing points, retyping pairs, choosing columns and reading a sheet again all leave it the same data."""
    first, second = unedited(first), unedited(second)
    one, other = as_table(first), as_table(second)
    if one is None or other is None:
        return first == second or example_name(first) == example_name(second) == TYPED_PAIRS
    here, there = one.table.origin, other.table.origin
    if here and there:
        return (here.path, here.sheet) == (there.path, there.sheet)
    return one.table == other.table


def is_built_in(source: Source) -> bool:
    """One click in the panel gives it again."""
    if isinstance(source, Drawing):
        return source == unedited(source) and source.name != TYPED_PAIRS
    table = as_table(source)
    return table is None or bool(table.credit)


def can_be_had_again(source: Source, held: Iterable[Experiment], as_opened: Source | None) -> bool:
    """By a click, by opening its file again, or from one of the experiments that are held."""
    table = as_table(source)
    is_as_in_file = table is not None and table.table.origin is not None and source == as_opened
    return is_built_in(source) or is_as_in_file or any(source == experiment.source for experiment in held)


def is_only_copy(view: ViewState, others: Sequence[ViewState], as_opened: Source | None = None) -> bool:
    """Whether it holds work that none of the others does, and that a click or opening a file would not give again."""
    held = (experiment for other in others for experiment in other.experiments)
    has_own_pins = any(all(pin not in other.pins for other in others) for pin in view.pins)
    has_own_input = any(
        value and all(value != other.options.get(name) for other in others)
        for name, value in view.options.items()
        if name in OPTIONS and OPTIONS[name].is_work and name != CONTROLS.name
    )
    return has_own_pins or has_own_input or not can_be_had_again(view.experiment.source, held, as_opened)


def table_size(source: Source) -> int:
    """How many values its table has, if it has one."""
    table = as_table(source)
    return len(table.table) * len(table.table.columns) if table else 0
