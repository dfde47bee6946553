"""The row above the pictures: which model, what the colours mean, and the editing tools."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.random_forest import RandomForest
from gui.editing import EditBar, is_editing
from gui.editing.buttons import Chip
from gui.plots.legend import Legend
from gui.state.session import Session
from gui.views.feature_pickers import FeaturePickers
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import MODEL, chosen_model
from gui.widgets import theme
from gui.widgets.basic import row, set_tip


class Tools(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        self.models = {
            kind.key: Chip(kind.title, partial(session.set_option, MODEL, kind.key))
            for kind in (AdaBoost, GradientBoosting, RandomForest)
        }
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

    def show_frame(self, frame: Frame) -> None:
        self.legend.set_scene(frame.scene)
        self.features.set_grid(frame.scene.grid)
        self.edit_bar.setVisible(not frame.scene.grid.is_partial)

    def _follow(self) -> None:
        chosen = chosen_model(self._session)
        is_cramped = is_editing(self._session) and theme.current().scale > 1
        for key, chip in self.models.items():
            chip.setChecked(key == chosen)
            chip.setVisible(key == chosen or not is_cramped)
        adaboost, unused = (
            self.models[AdaBoost.key],
            self._session.experiment.unused_settings.get("learner", ""),
        )
        adaboost.setEnabled(not unused)
        set_tip(adaboost, unused)
        self.legend.setVisible(not is_editing(self._session))  # the open tools need its room
