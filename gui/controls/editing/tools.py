"""The editing tools, and the session options that say which is in hand."""

from engine.data.drawing import Drawing
from engine.data.editing import why_not_editable
from gui.state.session import Session

OPEN, TOOL, CLASS, VALUE = "edit_open", "edit_tool", "edit_class", "edit_value"
TOOLS = {
    "add": "Click to add a point.",
    "spray": "Hold and sweep to scatter points.",
    "move": "Drag a point to another place.",
    "erase": "Sweep over points to remove them.",
    "relabel": "Sweep over points to give them the chosen class or value. On a curve they take the pointer's height.",
}


def why_locked(session: Session) -> str:
    return why_not_editable(session.experiment.source, session.split)


def awaits_points(session: Session) -> bool:
    source = session.experiment.source
    return isinstance(source, Drawing) and bool(source.hint)


def is_editing(session: Session) -> bool:
    """Whether a press on a map edits the data. It always does while there is too little to fit."""
    return awaits_points(session) or (session.option(OPEN, False) and not why_locked(session))


def chosen_tool(session: Session) -> str:
    tool: str = session.option(TOOL, "add")
    return tool if tool in TOOLS else "add"


def chosen_class(session: Session) -> int:
    index: int = session.option(CLASS, 0)
    return index if 0 <= index < session.experiment.source.class_count else 0


def chosen_share(session: Session) -> float:
    """The value that points get on a map of a number, as a share of the way up its colour scale."""
    share = session.option(VALUE, None)
    return float(share) if isinstance(share, int | float) and 0 <= share <= 1 else 0.8
