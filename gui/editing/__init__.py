"""Editing the points on a map. A tab shows an `EditBar`, and calls `attach_editor` on each of its maps."""

from gui.editing.bar import EditBar
from gui.editing.editor import attach_editor
from gui.editing.note import EditNote
from gui.editing.tools import is_editing

__all__ = ["EditBar", "EditNote", "attach_editor", "is_editing"]
