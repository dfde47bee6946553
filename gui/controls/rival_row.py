"""A model under either of its two names, such as the forest and bagging, and the race between them."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from engine.display import options
from gui.state import Session, call_now_and_on
from gui.widgets import Chip, ToolButton, row, set_tip, theme

_TIPS = (
    "Each split chooses among a few features, drawn at random.",
    "Each split chooses among all the features.",
)
_RACE_TIP = "Fit both on the same cases, and show their curves and a verdict between them."


class RivalRow(QWidget):
    def __init__(self, key: str, session: Session) -> None:
        super().__init__()
        self._key, self._session = key, session
        model = session.experiment.models[key]
        titles = model.title, model.rival_title
        self.names = {
            title: Chip(title, partial(self._choose, title), name=f"Use {title}") for title in titles
        }
        self.race = Chip("Race", self._toggle_race)
        self.setLayout(row(*self.names.values(), None, self.race, spacing=3, margin=(0, 2, 0, 2)))
        call_now_and_on(self._follow, session.changed)

    def _choose(self, title: str) -> None:
        experiment = self._session.experiment
        model, features = experiment.models[self._key], experiment.source.feature_count
        if title != model.title_on(features):
            _switch(self._key, self._session)

    def _toggle_race(self) -> None:
        """A race is only seen on the Compare tab, so from any other a click goes there."""
        session = self._session
        session.set_option(options.FOREST_RACE, not self.race.isChecked())
        session.set_option(options.TAB, "compare")

    def _follow(self) -> None:
        session = self._session
        model, features = session.experiment.models[self._key], session.experiment.source.feature_count
        has_rival = model.rival_on(features) is not None
        for (title, chip), tip in zip(self.names.items(), _TIPS, strict=True):
            chip.setChecked(title == model.title_on(features))
            set_tip(chip, tip * has_rival)  # without one, the control round it says why it is disabled
        is_in_sight = session.option(options.TAB) == "compare"
        is_left_out = theme.current().is_brief and not is_in_sight  # it makes the row of sliders taller
        if is_left_out or self.parentWidget():  # without a parent, showing it would open a window
            self.setHidden(is_left_out)
        self.race.setChecked(has_rival and is_in_sight and session.option(options.FOREST_RACE))
        set_tip(self.race, _RACE_TIP * has_rival)


class RivalSwitch(ToolButton):
    """It shows while the pointer is on the model's sliders, so that the first screen stays calm."""

    def __init__(self, key: str, session: Session, section: QWidget) -> None:
        name = f"Switch the {session.experiment.models[key].title.lower()}"
        super().__init__(name, "", partial(_switch, key, session))
        self._key, self._session, self._is_near = key, session, False
        self.setStyleSheet("QToolButton { padding: 0 2px; border: none; }")  # it is as low as a heading
        section.installEventFilter(self)
        call_now_and_on(self._follow, session.experiment_changed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self._is_near = event.type() == QEvent.Type.Enter
            self._follow()
        return False

    def _follow(self) -> None:
        experiment = self._session.experiment
        features = experiment.source.feature_count
        rival = experiment.models[self._key].rival_on(features) if self._is_near else None
        self.setVisible(rival is not None)
        if rival:
            self.setText(f"Use {rival.title_on(features).lower()}")


def _switch(key: str, session: Session) -> None:
    model = session.experiment.models[key]
    if rival := model.rival_on(session.experiment.source.feature_count):
        changed = (name for name in model.field_settings if getattr(rival, name) != getattr(model, name))
        session.change(**{model.field_settings[name].name: getattr(rival, name) for name in changed})
