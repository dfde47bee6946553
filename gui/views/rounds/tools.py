"""The row above the pictures: which model, and the settings that only matter here."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.random_forest import RandomForest
from engine.settings import LEARNER, START
from gui import theme
from gui.editing import EditBar, is_editing
from gui.editing.buttons import Chip
from gui.plots.legend import Legend
from gui.session import Session
from gui.views.feature_pickers import FeaturePickers
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import CLASS, MODEL, chosen_model
from gui.widgets import Picker, row, set_tip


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
        self.zero = Chip("Start at zero", partial(self._toggle, "start", "zero", "best"), START.help)
        self.random = Chip(
            "Random stumps", partial(self._toggle, "learner", "random_stump", "tree"), LEARNER.help
        )
        self.output, self.legend, self.features = (
            Picker("Class whose tree is shown"),
            Legend(),
            FeaturePickers(session),
        )
        self.output.setFont(look.font("small"))
        self.output.setMaximumSize(look.pixels(150), look.pixels(21))
        self.output.picked.connect(partial(session.set_option, CLASS))
        self.output.hide()
        self.edit_bar = EditBar(session)
        switch = row(*self.models.values(), spacing=3)
        self.setLayout(
            row(
                switch,
                self.zero,
                self.random,
                self.output,
                (self.legend, 100),
                None,
                self.features,
                self.edit_bar,
                spacing=12,
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        session.changed.connect(self._follow)
        self._follow()

    def show_frame(self, frame: Frame) -> None:
        self.legend.set_scene(frame.scene)
        self.features.set_grid(frame.scene.grid)
        self.edit_bar.setVisible(not frame.scene.grid.is_partial)
        self.output.setVisible(frame.round.fit.members.trees_per_member > 1)
        names = frame.round.fit.schema.class_names
        self.output.offer({at: f"tree for {name}" for at, name in enumerate(names)}, frame.round.output)

    def _toggle(self, setting: str, on: str, off: str) -> None:
        self._session.change(**{setting: off if getattr(self._session.experiment, setting) == on else on})

    def _follow(self) -> None:
        experiment, chosen = self._session.experiment, chosen_model(self._session)
        for key, chip in self.models.items():
            chip.setChecked(key == chosen)
        adaboost, unused = self.models[AdaBoost.key], experiment.unused_settings.get("learner", "")
        adaboost.setEnabled(not unused)
        set_tip(adaboost, unused)
        has_room = not is_editing(self._session)
        self.legend.setVisible(has_room)
        self.zero.setVisible(has_room and chosen == GradientBoosting.key)
        self.zero.setChecked(experiment.start == "zero")
        self.random.setVisible(has_room and chosen == AdaBoost.key)
        self.random.setChecked(experiment.learner == "random_stump")
