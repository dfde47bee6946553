"""The Rounds tab: what happened in this one round, or this one tree?"""

from gui.views.rounds.view import RoundsView

__all__ = ["RoundsView"]
