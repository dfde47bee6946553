"""The Compare tab: how do the three ensembles do here, round by round?"""

from gui.views.compare.view import CompareView

__all__ = ["CompareView"]
