from typing import Any

from PySide6.QtWidgets import QWidget

from engine.one_tree.shown import ShownTree
from gui.state import Session
from gui.views.tree.pictures import Illustrator, TreePicture


class ShownTreePage(QWidget):
    """Its static methods run on the worker's thread."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @staticmethod
    def picture(shown: ShownTree, illustrator: Illustrator) -> TreePicture:
        return illustrator.growing(shown.fit, shown.latest)

    @staticmethod
    def gather(shown: ShownTree, illustrators: list[Illustrator]) -> Any:
        """`show_tree` is handed the result."""

    def show_tree(self, shown: ShownTree, gathered: Any) -> None:
        raise NotImplementedError
