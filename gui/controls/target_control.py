from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from gui.session import Session
from gui.widgets import Label, Picker, row, set_tip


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
        QTimer.singleShot(0, self, self._follow)

    def _follow(self) -> None:
        # Asked by attribute, since importing the table reader would slow every launch.
        source: Any = self._session.experiment.source
        self.setVisible(hasattr(source, "table"))
        if hasattr(source, "table"):
            self.picker.offer({column.name: column.name for column in source.table.columns}, source.target)

    def _pick(self, name: str) -> None:
        source: Any = self._session.experiment.source
        try:
            self._session.set_source(source.with_target(name))
        except InputError as error:
            self._session.problem.emit(str(error))
            self._follow()
