from engine.data.drawing import HOLD_OUT_FROM, Drawing
from gui.controls.editing.tools import is_editing
from gui.state import Session, timer
from gui.widgets import RIGHT, Line, set_tip, theme


class EditNote(Line):
    """Says which cases judge points placed by hand. It is hidden while there is nothing to say."""

    def __init__(self, session: Session) -> None:
        super().__init__("", "small", colour=theme.current().muted, name="Editing note", align=RIGHT)
        self._session = session
        self.hide()
        session.changed.connect(self._follow)
        session.split_changed.connect(self._follow)
        timer(self, 0, self._follow).start()  # shown before it has a parent, it would be a window

    def _follow(self) -> None:
        if (text := self._wording()) != self.text():
            self.show_text(text)
            set_tip(self, text)

    def _wording(self) -> str:
        source, split = self._session.experiment.source, self._session.split
        if isinstance(source, Drawing) and source.holds_out:
            if len(source) < HOLD_OUT_FROM:
                return f"Validation starts at {HOLD_OUT_FROM} points"
            return "Hollow points are held out for validation"
        if not is_editing(self._session):
            return ""
        has_validation = split is None or len(split.validation) > 0
        return "Edits change training points only" if has_validation else "Every point trains"
