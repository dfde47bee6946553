from gui.controls.editing import tools
from gui.controls.editing.bar import EditBar
from gui.controls.editing.editor import PointEditor as attach_editor
from gui.controls.editing.note import EditNote
from gui.controls.editing.tools import is_editing

__all__ = ["EditBar", "EditNote", "attach_editor", "is_editing", "tools"]
