"""The Data tab: what is in my table, and which features matter to the models?"""

from gui.views.data.view import DataView

__all__ = ["DataView"]
