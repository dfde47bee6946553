"""The session options that say how the tab is shown."""

from gui.state.session import Session

MODEL = "rounds_model"  # a model's key
PAGE = "rounds_page"  # a key of details.PAGES
LOG_ROUNDS = "log_rounds"  # shared with the Compare tab
ENLARGED = "rounds_enlarged"
CASE = (
    "rounds_case"  # a training case's row number; any other follows the case that the round cared about most
)
CLASS = "rounds_class"  # whose tree is shown, when a round grows one for each class
LEVELS = "rounds_levels"  # how many levels of the diagram start unfolded
FOLDS = "rounds_folds"  # [model, round, class, nodes]: the nodes of one tree that the user folded or unfolded
EPSILON = "rounds_epsilon"  # an error to try in place of the round's own
STUMP_AXIS = "rounds_stump_axis"  # 0 to cut the feature across, 1 the feature up
STUMP_PLACE = "rounds_stump_place"  # from 0 to 1 along that axis
STUMP_FLIPPED = "rounds_stump_flipped"


def chosen_model(session: Session) -> str:
    models = session.experiment.models
    key: str = session.option(MODEL, "")
    return key if key in models else next(iter(models))


def share_option(session: Session, name: str) -> float | None:
    """An option from 0 to 1, or None if it holds anything else."""
    value = session.option(name, None)
    return float(value) if type(value) in (int, float) and 0 <= value <= 1 else None
