"""The tabs. Each is imported and built when it is first shown."""

from importlib import import_module

from gui.state.session import Session
from gui.views.view import View

# Each tab's key, which is also its module here, with its title and class.
TABS = {
    "compare": ("Compare", "CompareView"),
    "rounds": ("Rounds", "RoundsView"),
    "tuning": ("Tuning", "TuningView"),
    "bias_variance": ("Bias & variance", "BiasVarianceView"),
    "evidence": ("Evidence", "EvidenceView"),
    "data": ("Data", "DataView"),
    "lessons": ("Lessons", "LessonsView"),
}


def make_view(key: str, session: Session) -> View:
    view: View = getattr(import_module(f"gui.views.{key}"), TABS[key][1])(session)
    return view
