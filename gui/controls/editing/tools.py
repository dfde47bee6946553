"""What each editing tool does, and whether the tools are out."""

from engine.data.drawing import Drawing
from engine.data.editing import why_not_editable
from engine.display import options
from gui.state import Session

TIPS = {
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
    return awaits_points(session) or (session.option(options.EDIT_OPEN) and not why_locked(session))


def chosen_class(session: Session) -> int:
    index = session.option(options.EDIT_CLASS)
    return index if index < session.experiment.source.class_count else 0
