"""Going back to the settings, the round and the tab that a pin was made with."""

from engine.data.drawing import Drawing
from engine.display.options import END, TAB, TREE_GREEDY, TREE_LINKS, TREE_PAGE, TREE_STEP
from engine.ensembles import MODELS
from engine.evidence.choosing.candidates import Candidate
from gui.state.session import Session


def restore(session: Session, candidate: Candidate) -> None:
    is_drawn = isinstance(session.experiment.source, Drawing)  # the points on show must not be drawn over
    is_new = is_drawn and candidate.experiment.source != session.experiment.source
    session.set_experiment(candidate.restored(session.experiment), is_new)
    if candidate.key in MODELS:
        session.set_position(candidate.position)
        return
    # The single tree is only live on its own tab, which these leave to its settings.
    step = END if session.experiment.tree.max_splits is None else None
    session.set_options({TREE_PAGE: "", TREE_STEP: step, TREE_LINKS: None, TREE_GREEDY: True})
    session.set_option(TAB, "tree")
