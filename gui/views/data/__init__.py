"""The Data tab: what is in my table, and what did the models use?"""

from gui.views.data.view import DataView

__all__ = ["DataView"]
