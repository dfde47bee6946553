from gui.controls.editing.revert_button import RevertButton
from gui.widgets.buttons import Chip

__all__ = ["Chip", "RevertButton"]
