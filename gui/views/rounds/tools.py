"""The row above the pictures: which model, what the colours mean, and the editing tools."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.ensemble import Ensemble
from gui.controls.editing.bar import EditBar
from gui.controls.editing.tools import is_editing
from gui.plots.legend import Legend
from gui.state.session import Session
from gui.views.feature_pickers import FeaturePickers
from gui.views.rounds.frame import RoundFrame
from gui.widgets import Chip, row, set_tip, theme


def chosen_model(session: Session) -> Ensemble:
    models = session.experiment.models
    return models.get(session.option(options.ROUNDS_MODEL)) or next(iter(models.values()))


class Tools(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        choose = partial(session.set_option, options.ROUNDS_MODEL)
        self.models = {key: Chip(kind.title, partial(choose, key)) for key, kind in MODELS.items()}
        for key, chip in self.models.items():
            chip.setAccessibleName(f"Rounds of {chip.text()}")
            colours = f"background: {look.models[key]}; border-color: {look.models[key]};"
            chip.setStyleSheet(f"{chip.styleSheet()} QPushButton:checked {{ {colours} }}")
        self.legend, self.features, self.edit_bar = Legend(), FeaturePickers(session), EditBar(session)
        switch = row(*self.models.values(), spacing=3)
        self.setLayout(row(switch, (self.legend, 100), None, self.features, self.edit_bar, spacing=12))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        session.changed.connect(self._follow)
        self._follow()

    def show_frame(self, frame: RoundFrame) -> None:
        self.legend.set_scene(frame.scene)
        self.features.set_grid(frame.scene.grid)
        self.edit_bar.setVisible(not frame.scene.grid.is_partial)

    def _follow(self) -> None:
        chosen = chosen_model(self._session).key
        is_cramped = is_editing(self._session) and theme.current().scale > 1
        for key, chip in self.models.items():
            chip.setChecked(key == chosen)
            chip.setVisible(key == chosen or not is_cramped)
            reason = MODELS[key].why_unsuitable(self._session.experiment.source.task)
            chip.setEnabled(not reason)
            set_tip(chip, reason)
        self.legend.setVisible(not is_editing(self._session))  # the open tools need its room
