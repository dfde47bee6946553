"""The control panel: data, boosting and forest."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QScrollArea, QToolButton, QWidget

from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.simulated import Simulated
from engine.ensembles.losses import losses_for
from engine.ensembles.random_forest import RandomForest
from engine.experiment import SETTINGS
from engine.settings import Number
from gui.controls.control_chooser import (
    DATA,
    MAIN_SLIDERS,
    REDRAW_LABELS,
    SECTIONS,
    chosen_controls,
    names_in,
)
from gui.controls.data_picker import DataPicker
from gui.controls.editing.revert_button import RevertButton
from gui.controls.setting_controls import ChoiceControl, NumberControl
from gui.controls.target_control import TargetControl
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Button, Fold
from gui.widgets.labels import Label, Line, set_tip
from gui.widgets.layouts import column, holding, paint_background, row
from gui.widgets.theme import GAP, PANEL_WIDTH

_SLIDERS_WIDTH = 204
_REDRAWS = {
    "train_draw": "Draw other training cases. A table's rows are dealt again; its test rows stay sealed.",
    "validation_draw": "Draw other validation cases, and keep the models.",
    "model_draw": "Give the models other bootstraps and subsamples, on the same data.",
}


class ControlPanel(QScrollArea):
    """It shows the controls that the "controls" option names, or else its usual ones."""

    width_needed = Signal(int)  # for the controls that now show

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.numbers: dict[str, NumberControl] = {}
        self.choices: dict[str, ChoiceControl] = {}
        self.picker, self.target = DataPicker(session), TargetControl(session)
        self.redraws = {name: self._redraw_button(name) for name in _REDRAWS}
        self.revert = RevertButton(session, "Back to the unedited data")
        self._source_title = Line(size="small", colour=theme.current().muted)
        self._source_title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._usual: Collection[str] | None = None
        self._data_controls = holding(column(self.picker, self.target, spacing=4))
        self.show_all = self._show_all_button()
        self.folds: dict[str, Fold] = {}
        self.sections = {title: holding(self._section(title)) for title in SECTIONS}

        contents = holding(column(*self.sections.values(), row(self.show_all, None), None, spacing=GAP))
        contents.setContentsMargins(14, 2, 14, GAP)
        paint_background(contents, theme.current().card)
        self.setWidget(contents)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.experiment_changed.connect(self._follow)
        session.split_changed.connect(self._follow)
        session.option_changed.connect(self._follow_option)
        self._follow()
        self._show_chosen()

    def set_usual(self, names: Collection[str] | None) -> None:
        """The controls to show while none are chosen. None is all of them."""
        self._usual = names
        self._show_chosen()

    def _show_all_button(self) -> QToolButton:
        button = QToolButton()
        button.setCheckable(True)
        button.setAccessibleName("Show all controls")
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setFont(theme.current().font("small"))
        button.toggled.connect(self._show_chosen)
        return button

    @property
    def _chosen(self) -> Collection[str] | None:
        chosen = chosen_controls(self._session)
        return self._usual if chosen is None else chosen

    def _is_shown(self, name: str) -> bool:
        return self._chosen is None or self.show_all.isChecked() or name in self._chosen

    def _follow_option(self, name: str) -> None:
        if name == "controls":
            self.show_all.setChecked(False)
            self._show_chosen()

    def _show_chosen(self) -> None:
        """Showing all is a look behind the choice, which stays as it is."""
        shows_all = self._chosen is None or self.show_all.isChecked()
        self.show_all.setHidden(self._chosen is None)
        self.show_all.setText("Show fewer controls" if shows_all else "Show all controls")
        for name, control in {DATA: self._data_controls, **self.numbers, **self.choices}.items():
            control.setHidden(not self._is_shown(name))
        for title, fold in self.folds.items():
            self.sections[title].setHidden(not any(map(self._is_shown, names_in(title))))
            fold.button.setHidden(not shows_all)
            fold.contents.setHidden(shows_all and not fold.button.isChecked())
        self._show_redraws()
        is_slim = not shows_all and set(self._chosen or ()) <= set(MAIN_SLIDERS)
        self.width_needed.emit(theme.current().pixels(_SLIDERS_WIDTH if is_slim else PANEL_WIDTH))

    def _show_redraws(self) -> None:
        self.revert.follow()
        applies = {
            "train_draw": self.revert.isHidden(),
            # A table's rows are what they are, so both of its redraws would do the same.
            "validation_draw": isinstance(unedited(self._session.experiment.source), Simulated),
        }
        for name, button in self.redraws.items():
            button.setVisible(applies.get(name, True) and self._is_shown(name))

    def _section(self, title: str) -> QLayout:
        main, more = ([self._control(name) for name in names] for names in SECTIONS[title])
        heading = row(Label(title.upper(), "small", colour=theme.current().muted, bold=True))
        if title == "Data":
            heading.addWidget(self._source_title, 1)
            main, more = [self._data_controls, *main], [*more, self.redraws["validation_draw"]]
        elif title == "Random forest":
            more.append(self.redraws["model_draw"])
        fold = self.folds[title] = Fold(f"More {title.lower()} settings", column(*more, spacing=4))
        if title == "Data":
            fold.heading.addWidget(self.redraws["train_draw"])
            fold.heading.addWidget(self.revert)
        return column(heading, *main, fold, spacing=4)

    def _control(self, name: str) -> QWidget:
        setting = SETTINGS[name]
        if isinstance(setting, Number):
            return self.numbers.setdefault(name, NumberControl(setting, self._session))
        return self.choices.setdefault(name, ChoiceControl(setting, self._session))

    def _redraw_button(self, name: str) -> Button:
        session, text, tip = self._session, REDRAW_LABELS[name], _REDRAWS[name]
        button = Button(
            text, lambda: session.change(**{name: (getattr(session.experiment, name) + 1) % 10**6}), tip
        )
        button.setFont(theme.current().font("small"))
        return button

    def _follow(self) -> None:
        experiment, split = self._session.experiment, self._session.split
        source, unused = experiment.source, experiment.unused_settings
        self._source_title.setText(source.title)
        set_tip(self._source_title, source.description)
        for control in (*self.numbers.values(), *self.choices.values()):
            control.set_unused(unused.get(control.name, ""))
        for name, button in self.redraws.items():
            button.setEnabled(name not in unused)
            set_tip(button, unused.get(name, _REDRAWS[name]))
        self._show_redraws()

        in_effect: dict[str, float] = {}
        if split is not None:
            forest = RandomForest(depth=experiment.forest_depth)
            in_effect = {"train_size": len(split.train), "validation_size": len(split.validation)}
        if split is not None and len(split.train):
            in_effect["features_per_split"] = forest.features_on(split.train)
            in_effect["forest_min_leaf"] = forest.min_leaf_on(split.train)
        if isinstance(source, Drawing) and source.sampling and isinstance(source.origin, Simulated):
            in_effect |= {"noise": source.sampling.noise, "outliers": source.sampling.outliers}
        for name, number in self.numbers.items():
            number.follow(in_effect.get(name), source.feature_count if name == "features_per_split" else None)
        losses = {loss.name: loss.label for loss in losses_for(source.task, source.class_count)}
        for name, choice in self.choices.items():
            choice.follow(*((experiment.chosen_loss.name, losses) if name == "loss" else ()))
