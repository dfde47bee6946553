"""The Evidence tab: which candidate do I choose, and how sure can I be?"""

from gui.views.evidence.view import EvidenceView

__all__ = ["EvidenceView"]
