"""The controls round the pictures."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.ensemble import Ensemble
from gui.controls.editing.bar import EditBar
from gui.controls.editing.tools import is_editing
from gui.plots.legend import Legend
from gui.state import Session, call_now_and_on
from gui.views.feature_pickers import FeaturePickers
from gui.views.layers_button import LayersButton
from gui.views.models import model_titles, title_of
from gui.views.rounds.explanations import EXPLANATIONS
from gui.views.rounds.explanations.general import Explanation, Variant
from gui.views.rounds.frame import RoundFrame
from gui.widgets import Chip, Picker, column, leave_out, row, set_tip, theme


def chosen_model(session: Session) -> Ensemble:
    models, task = session.experiment.models, session.experiment.source.task
    usual = min(models.values(), key=lambda model: model.side_task == task)
    return models.get(session.option(options.ROUNDS_MODEL), usual)


def _explanation(session: Session) -> type[Explanation]:
    return EXPLANATIONS[chosen_model(session).method_for(session.experiment.source.task)]


class Tools(QWidget):
    """The row above them: which model, what the colours mean, and the editing tools."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        choose = partial(session.set_option, options.ROUNDS_MODEL)
        self.models = {
            key: Chip(kind.title, partial(choose, key), name=f"Rounds of {kind.title}")
            for key, kind in MODELS.items()
        }
        for key, chip in self.models.items():
            colours = f"background: {look.models[key]}; border-color: {look.models[key]};"
            chip.setStyleSheet(f"{chip.styleSheet()} QPushButton:checked {{ {colours} }}")
        self.legend, self.features, self.edit_bar = Legend(), FeaturePickers(session), EditBar(session)
        self.layers = LayersButton(session)
        self._picker = Picker("Model whose rounds are shown", on_pick=choose, small=True)  # without the chips
        switch = row(*self.models.values(), self._picker, spacing=3)
        choices = self.features, self.layers, self.edit_bar
        self.row = row(switch, (self.legend, 100), None, *choices, spacing=12)
        self.setLayout(self.row)
        leave_out(*self.models.values())
        self._picker.setVisible(look.is_brief)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        call_now_and_on(self._follow, session.changed)

    def show_frame(self, frame: RoundFrame) -> None:
        self.legend.set_scene(frame.scene)
        self.features.set_grid(frame.scene.grid)
        self.edit_bar.setVisible(not frame.scene.grid.is_partial)

    def _follow(self) -> None:
        experiment, chosen = self._session.experiment, chosen_model(self._session).key
        is_cramped = is_editing(self._session) and theme.current().is_presenting
        self._picker.offer(model_titles(experiment), chosen)
        for key, chip in self.models.items():
            chip.setChecked(key == chosen)
            chip.setText(title_of(experiment, key))
            chip.setVisible(key == chosen or not is_cramped)
            reason = MODELS[key].why_unsuitable(experiment.source.task)
            chip.setEnabled(not reason)
            set_tip(chip, reason)
        for widget in (self.legend, self.layers):  # the open tools need their room
            widget.setVisible(not is_editing(self._session))


class Stages(QWidget):
    """Taking a round a stage at a time. It is one button until it is wanted."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, choose = session, partial(session.set_option, options.ROUNDS_STAGE)
        tip = "Take each round in four stages. The right and left keys then move by one stage."
        self.toggle = Chip("In stages", self._toggle, tip)
        self.chips = {
            key: Chip(f"Stage {at}", partial(choose, key)) for at, key in enumerate(options.STAGES, 1)
        }
        self._is_brief, chips = theme.current().is_brief, row(*self.chips.values(), spacing=3)
        stacked = None, row(None, self.toggle), chips, None
        self.setLayout(row(self.toggle, chips, spacing=3) if self._is_brief else column(*stacked, spacing=3))
        call_now_and_on(self._follow, session.changed)

    def _toggle(self) -> None:
        was_on = self._session.option(options.ROUNDS_STAGE) in options.STAGES
        stage = options.ROUNDS_STAGE.default if was_on else options.STAGES[0]
        self._session.set_option(options.ROUNDS_STAGE, stage)

    def _follow(self) -> None:
        stage, position = self._session.option(options.ROUNDS_STAGE), self._session.position
        names = _explanation(self._session).stage_names
        self.toggle.setChecked(stage in self.chips)
        for (key, chip), name in zip(self.chips.items(), names, strict=True):
            chip.setText(name)
            chip.setHidden(key != stage if self._is_brief else stage not in self.chips)
            chip.setEnabled(position > 0)
            chip.setChecked(key == stage and position > 0)


class Variants(QWidget):
    """The choices that stand beside the formula, because they change it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        self._switches = {
            variant: Chip(variant.label, partial(self._toggle, variant), variant.setting.help)
            for explanation in EXPLANATIONS.values()
            if (variant := explanation.variant)
        }
        self.output = Picker("Class whose tree is shown", small=True)
        self.output.setMaximumSize(look.pixels(120), look.pixels(21))
        self.output.picked.connect(partial(session.set_option, options.ROUNDS_CLASS))
        self.output.hide()
        self.setLayout(row(self.output, *self._switches.values(), spacing=3))
        call_now_and_on(self._follow, session.changed)

    def show_frame(self, frame: RoundFrame) -> None:
        self.output.setVisible(frame.round.is_by_class and frame.round.classes > 2)
        names = frame.round.fit.schema.class_names
        self.output.offer({at: f"for {name}" for at, name in enumerate(names)}, frame.round.output)

    def _is_on(self, variant: Variant) -> bool:
        return bool(getattr(self._session.experiment, variant.setting.name) == variant.on)

    def _toggle(self, variant: Variant) -> None:
        self._session.change(**{variant.setting.name: variant.off if self._is_on(variant) else variant.on})

    def _follow(self) -> None:
        for variant, chip in self._switches.items():
            chip.setVisible(variant is _explanation(self._session).variant)
            chip.setChecked(self._is_on(variant))
