"""The row under the thumbnails: the two worked examples, and the blank canvases."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.data.by_hand import CANVASES, EXAMPLES, TYPED_PAIRS
from engine.data.drawing import Drawing
from engine.data.previews import named_source
from engine.display.options import EDIT_CLASS, EDIT_OPEN, EDIT_TOOL, TAB
from gui.state import Session, call_now_and_on
from gui.widgets import Chip, row
from gui.widgets.buttons import pop_up

_SETS = "Sets stumps and a learning rate of 1."


def pick_named(session: Session, name: str) -> None:
    session.set_source(named_source(name), is_new=True)
    if name in EXAMPLES and session.option(TAB) == "rounds":
        session.open_rounds()
    elif name in EXAMPLES:
        session.set_position(None)
    if name in CANVASES:
        session.set_option(EDIT_OPEN, True)
        session.set_option(EDIT_TOOL, "spray")
        session.set_option(EDIT_CLASS, 0)


class ByHandRow(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.examples = {
            name: Chip(example.title, partial(pick_named, session, name), f"{example.description} {_SETS}")
            for name, example in EXAMPLES.items()
        }
        self.menu, tip = QMenu(self), "Start from a blank canvas, or type pairs."
        self.canvas: Chip = Chip("Draw…", lambda: pop_up(self.menu, self.canvas), tip, "Blank canvas")
        for name, canvas in CANVASES.items():
            title = canvas.title.removeprefix("Canvas: ").capitalize()
            self.menu.addAction(title, partial(pick_named, session, name))
        self.menu.addSeparator()
        self.menu.addAction("Type pairs…", self._type_pairs)
        self.setLayout(row(*self.examples.values(), self.canvas, spacing=2))
        self.setContentsMargins(1, 2, 1, 2)
        call_now_and_on(self._follow, session.experiment_changed)

    def _type_pairs(self) -> None:
        from gui.controls.editing.pairs_dialog import PairsDialog  # its table reader loads slowly

        PairsDialog(self.window(), self._session).open()

    def _follow(self) -> None:
        source = self._session.experiment.source
        current = source.name if isinstance(source, Drawing) else ""
        for name, chip in self.examples.items():
            chip.setChecked(name == current)
        self.canvas.setChecked(current in (*CANVASES, TYPED_PAIRS))
