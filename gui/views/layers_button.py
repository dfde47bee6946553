"""The one control for what is laid over the maps. Every tab shares its choices."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from engine.display.layers import LAYERS
from engine.display.options import BAND_PERCENT, PREDICTION_BAND, Option
from gui.state import TRUTH, Session
from gui.widgets import Chip, OptionBox, OptionPicker, column, muted_label, row, set_tip, theme


class LayersButton(Chip):
    """Its list stays open while layers are tried. One that does not suit the data is disabled, and says why."""

    def __init__(self, session: Session) -> None:
        super().__init__("Layers…", self._open, "Boundaries, flipped labels and validation points.", "Layers")
        self._session, look = session, theme.current()
        self.boxes = {layer.option: OptionBox(session, layer.option, layer.title) for layer in LAYERS}
        self.notes = {layer.option: muted_label(wrap=True) for layer in LAYERS}
        self.popup = QFrame(self, Qt.WindowType.Popup)
        self.popup.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a second click would reopen it
        self.popup.setObjectName("popup")
        self.popup.setFixedWidth(look.pixels(310))
        for note in self.notes.values():
            note.setContentsMargins(look.pixels(20), 0, 0, look.pixels(6))
        self.band_share = OptionPicker(session, BAND_PERCENT, "Share that the band should hold")
        lines: dict[Option[bool], QWidget | QLayout] = {**self.boxes}
        lines[PREDICTION_BAND] = row(self.boxes[PREDICTION_BAND], None, self.band_share)
        parts = (part for option, note in self.notes.items() for part in (lines[option], note))
        self.popup.setLayout(column(*parts, spacing=1, margin=(12, 12, 12, 6)))
        session.split_changed.connect(self._follow)

    def _open(self) -> None:
        self._explain()
        corner = self.mapToGlobal(QPoint(self.width() - self.popup.width(), self.height() + 3))
        self.popup.move(max(corner.x(), self.window().x()), corner.y())
        self.popup.show()

    def _follow(self) -> None:
        if self.popup.isVisible():
            self._explain()

    def _explain(self) -> None:
        split = self._session.split
        for layer in LAYERS:
            reason = layer.why_not(split) if split else ""
            if layer.shows_truth and TRUTH.is_hidden(self._session):
                reason = f"The truth is hidden. {TRUTH.key} reveals it."
            self.boxes[layer.option].setEnabled(not reason)
            set_tip(self.boxes[layer.option], reason)
            self.notes[layer.option].setText(reason or layer.help)
        self.band_share.setVisible(self.boxes[PREDICTION_BAND].isEnabled())
        self.popup.resize(self.popup.width(), self.popup.heightForWidth(self.popup.width()))
