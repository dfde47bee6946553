"""The choices that stand beside the formula, because they change it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.display import options
from gui.state.session import Session
from gui.views.rounds.explanations import EXPLANATIONS
from gui.views.rounds.explanations.general import Variant
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.tools import chosen_model
from gui.widgets import Chip, Picker, row, theme


class Variants(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        self._switches = {
            variant: Chip(variant.label, partial(self._toggle, variant), variant.setting.help)
            for explanation in EXPLANATIONS.values()
            if (variant := explanation.variant)
        }
        self.output = Picker("Class whose tree is shown")
        self.output.setFont(look.font("small"))
        self.output.setMaximumSize(look.pixels(120), look.pixels(21))
        self.output.picked.connect(partial(session.set_option, options.ROUNDS_CLASS))
        self.output.hide()
        self.setLayout(row(self.output, *self._switches.values(), spacing=3))
        session.changed.connect(self._follow)
        self._follow()

    def show_frame(self, frame: RoundFrame) -> None:
        self.output.setVisible(frame.round.is_by_class and frame.round.classes > 2)
        names = frame.round.fit.schema.class_names
        self.output.offer({at: f"for {name}" for at, name in enumerate(names)}, frame.round.output)

    def _is_on(self, variant: Variant) -> bool:
        return bool(getattr(self._session.experiment, variant.setting.name) == variant.on)

    def _toggle(self, variant: Variant) -> None:
        self._session.change(**{variant.setting.name: variant.off if self._is_on(variant) else variant.on})

    def _follow(self) -> None:
        model = chosen_model(self._session)
        for variant, chip in self._switches.items():
            chip.setVisible(variant is EXPLANATIONS[model.method].variant)
            chip.setChecked(self._is_on(variant))
