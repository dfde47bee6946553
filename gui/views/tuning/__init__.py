"""How do the settings trade against each other?"""

from gui.views.tuning.view import TuningView

__all__ = ["TuningView"]
