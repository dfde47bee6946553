"""The tabs. Each is imported and built when it is first shown."""

from importlib import import_module

from gui.state import Session
from gui.views.view import View


def make_view(key: str, session: Session) -> View:
    """The tab "bias_variance" is the class BiasVarianceView in view.py of the package with that name."""
    name = key.title().replace("_", "") + "View"
    view: View = getattr(import_module(f"gui.views.{key}.view"), name)(session)
    return view
