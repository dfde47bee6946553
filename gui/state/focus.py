"""Which models have the Compare tab to themselves, and which settings move them."""

from collections.abc import Iterable

from engine.display.options import FOCUS, TAB
from engine.ensembles import MODELS
from engine.experiment import Experiment
from engine.settings import STOP_EARLY, Setting
from gui.state.session import Session


def focused_models(session: Session) -> list[str]:
    """Their keys. One that does not suit the data is passed over, and other tabs have none."""
    if TAB.value_in(session.options) != "compare":
        return []
    return [key for key in session.experiment.models if key in session.option(FOCUS)]


def focus_on(session: Session, key: str, is_beside: bool = False) -> None:
    """Alone, or beside the first that has the focus. Asking for the same again undoes it."""
    if reason := MODELS[key].why_unsuitable(session.experiment.source.task):
        session.problem.emit(reason)
        return
    before = sorted(focused_models(session), key=session.option(FOCUS).index)
    if is_beside:
        after = [other for other in before if other != key] if key in before else [*before[:1], key]
    else:
        after = [] if before == [key] else [key]
    session.set_options({FOCUS: after})
    session.set_option(TAB, "compare")


def settings_moving(experiment: Experiment, keys: Iterable[str]) -> set[Setting]:
    """Beside those of the data. An unlinked model has its own in place of the shared ones."""
    settings = {experiment.setting_for(key, field) for key in keys for field in MODELS[key].field_settings}
    return settings | {STOP_EARLY for key in keys if MODELS[key].is_boosted}
