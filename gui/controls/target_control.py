from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui.state.session import Session
from gui.state.source_editor import editor_of, table_source
from gui.widgets.buttons import Picker
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import row


class TargetControl(QWidget):
    """Which column of a table to predict. It is hidden for other data."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.picker = Picker("Target")
        self.picker.picked.connect(self._pick)
        set_tip(self, "The column that the models predict.")
        self.setLayout(row(Label("Predict"), (self.picker, 1)))
        self.setContentsMargins(0, 2, 0, 2)
        self.hide()
        session.experiment_changed.connect(self._follow)
        editor_of(session).refused.connect(self._follow)
        QTimer.singleShot(0, self, self._follow)

    def _follow(self) -> None:
        source = table_source(self._session)
        self.setVisible(source is not None)
        if source:
            self.picker.offer({name: name for name in source.table.names}, source.target)

    def _pick(self, name: str) -> None:
        editor_of(self._session).change(lambda source: source.with_target(name))
