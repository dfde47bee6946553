"""The choices that stand beside the formula, because they change it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.settings import LEARNER, START
from gui.editing.buttons import Chip
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import CLASS, chosen_model
from gui.widgets import theme
from gui.widgets.basic import Picker, row


class Variants(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        self.zero = Chip("Start at zero", partial(self._toggle, START.name, "zero", "best"), START.help)
        self.random = Chip(
            "Random stumps", partial(self._toggle, LEARNER.name, "random_stump", "tree"), LEARNER.help
        )
        self.output = Picker("Class whose tree is shown")
        self.output.setFont(look.font("small"))
        self.output.setMaximumSize(look.pixels(120), look.pixels(21))
        self.output.picked.connect(partial(session.set_option, CLASS))
        self.output.hide()
        self.setLayout(row(self.output, self.zero, self.random, spacing=3))
        session.changed.connect(self._follow)
        self._follow()

    def show_frame(self, frame: Frame) -> None:
        self.output.setVisible(frame.round.fit.members.trees_per_member > 1)
        names = frame.round.fit.schema.class_names
        self.output.offer({at: f"for {name}" for at, name in enumerate(names)}, frame.round.output)

    def _toggle(self, setting: str, on: str, off: str) -> None:
        self._session.change(**{setting: off if getattr(self._session.experiment, setting) == on else on})

    def _follow(self) -> None:
        experiment, chosen = self._session.experiment, chosen_model(self._session)
        self.zero.setVisible(chosen == "gradient_boosting")
        self.zero.setChecked(experiment.start == "zero")
        self.random.setVisible(chosen == "adaboost")
        self.random.setChecked(experiment.learner == "random_stump")
