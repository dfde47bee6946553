from engine.data.drawing import Drawing
from engine.data.editing import unedited
from gui.state.session import Session
from gui.widgets.buttons import Chip
from gui.widgets.labels import set_tip


class RevertButton(Chip):
    """One click back to the unedited data, or to a blank canvas. It is hidden while there is nothing to take back."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name, lambda: session.set_source(unedited(session.experiment.source)))
        self._session = session
        self.hide()
        session.experiment_changed.connect(self.follow)

    def follow(self) -> None:
        source = self._session.experiment.source
        is_canvas = isinstance(source, Drawing) and source.holds_out
        self.setText("Clear canvas" if is_canvas else "Remove edits")
        tip = (
            "Remove every point."
            if is_canvas
            else "Go back to the unedited data, and its size and noise controls."
        )
        set_tip(self, f"{tip} Undo brings your points back.")
        self.setVisible(
            isinstance(source, Drawing) and (len(source) > 0 if is_canvas else source.origin is not None)
        )
