from functools import partial

from PySide6.QtWidgets import QWidget

from engine.display.options import FOCUS
from gui.state import Session, focused_models
from gui.views.models import model_titles
from gui.widgets import Chip, Picker, row, theme


class FocusBar(QWidget):
    """The way back to all the models, and a second one to set beside the first."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        tip = "Show every model again (Esc)."
        back = Chip("← All models", partial(session.set_options, {FOCUS: []}), tip, "All models")
        back.setChecked(True)
        self.beside = Picker("Model to set beside it", on_pick=self._pick, small=True)
        self.beside.setProperty("only_a_control", True)  # an export leaves it out
        self.beside.setFixedHeight(theme.current().pixels(21))
        self.setLayout(row(back, self.beside, spacing=4))
        self._first = ""

    def follow(self) -> None:
        keys = sorted(focused_models(self._session), key=self._session.option(FOCUS).index)
        self.setVisible(bool(keys))
        if keys:
            self._first = keys[0]
            titles = model_titles(self._session.experiment)
            others = {key: f"beside {title}" for key, title in titles.items() if key != keys[0]}
            self.beside.offer({"": "alone", **others}, keys[-1])

    def _pick(self, key: str) -> None:
        self._session.set_option(FOCUS, [self._first, key] if key else [self._first])
