"""The control panel: the data, and a control for each declared setting."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QLabel, QLayout, QScrollArea, QWidget

from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.simulated import Simulated
from engine.display.options import CONTROLS
from engine.ensembles import MODELS
from engine.ensembles.ensemble import Ensemble
from engine.settings import (
    DATA,
    FEATURES_PER_SPLIT,
    NOISE,
    OUTLIERS,
    TRAIN_DRAW,
    VALIDATION_DRAW,
    Redraw,
    Setting,
)
from gui.controls.control_chooser import DATA_PICKER, MAIN_SLIDERS, chosen_controls, names_in, sections
from gui.controls.data_picker import DataPicker, TargetControl
from gui.controls.editing.bar import RevertButton
from gui.controls.linking import LinkRow, is_unlinked, short_name
from gui.controls.rival_row import RivalRow
from gui.controls.setting_controls import NumberControl, RedrawButton, SettingControl, control_for
from gui.state import Session
from gui.widgets import GAP, PANEL_WIDTH, Fold, Line, ToolButton, muted_label, set_tip, theme
from gui.widgets.layouts import column, holding, paint_background, row

_SLIDERS_WIDTH = 204


class ControlPanel(QScrollArea):
    """It shows the controls that the "controls" option names, or else its usual ones."""

    width_needed = Signal(int)  # for the controls that now show

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.controls: dict[str, SettingControl] = {}
        self.redraws: dict[str, RedrawButton] = {}
        self.picker, self.target = DataPicker(session), TargetControl(session)
        self.revert = RevertButton(session, "Back to the unedited data")
        self._source_title = Line(size="small", colour=theme.current().muted)
        self._source_title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._usual: Collection[str] | None = None
        self._has_models = True
        self._data_controls = holding(column(self.picker, self.target, spacing=4))
        self.show_all = ToolButton("Show all controls", "", self._show_chosen)
        self.show_all.setCheckable(True)
        self._headings: dict[str, QLabel] = {}
        self.folds: dict[str, Fold] = {}
        self.links: list[LinkRow] = []
        # The settings of models that can be unlinked, each with the shared one that it stands in for.
        self._stand_ins = {
            setting.name: kind.field_settings[field].name
            for kind in MODELS.values()
            for field, setting in kind.unlinked_settings.items()
        }
        self._unlinked: set[str] = set()  # those in use
        self.sections = {
            title: holding(self._section(title, settings)) for title, settings in sections().items()
        }

        for key, kind in MODELS.items():
            if kind.rival_title and (layout := self.controls[FEATURES_PER_SPLIT.name].layout()):
                assert isinstance(layout, QBoxLayout)
                layout.insertWidget(0, RivalRow(key, session))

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

    def show_models(self, has_models: bool) -> None:
        """Beside a tab that the ensembles' settings do not move, only the data's controls show."""
        if has_models != self._has_models:
            self._has_models = has_models
            self._show_chosen()

    @property
    def _chosen(self) -> Collection[str] | None:
        chosen = chosen_controls(self._session)
        return self._usual if chosen is None and self._has_models else chosen

    def _is_shown(self, name: str) -> bool:
        """An unlinked model's slider goes with the shared one, and is otherwise only shown if it is chosen."""
        chosen = self._chosen
        if name in self._stand_ins and name not in (chosen or ()):
            return name in self._unlinked and self._is_shown(self._stand_ins[name])
        return chosen is None or self.show_all.isChecked() or name in chosen

    def _follow_option(self, name: str) -> None:
        if name == CONTROLS.name:
            self.show_all.setChecked(False)
            self._show_chosen()

    def _show_chosen(self) -> None:
        """Showing all is a look behind the choice, which stays as it is."""
        shows_all = self._chosen is None or self.show_all.isChecked()
        self.show_all.setHidden(self._chosen is None)
        self.show_all.setText("Show fewer controls" if shows_all else "Show all controls")
        for name, control in {DATA_PICKER: self._data_controls, **self.controls}.items():
            control.setHidden(not self._is_shown(name))
        for title, fold in self.folds.items():
            applies = self._has_models or title == DATA
            self.sections[title].setHidden(not (applies and any(map(self._is_shown, names_in(title)))))
            fold.button.setHidden(not shows_all)
            fold.contents.setHidden(shows_all and not fold.button.isChecked())
        for link in self.links:
            link.setVisible(shows_all)
            link.reminder.setVisible(shows_all and is_unlinked(link.kind, self._session.experiment))
        self._show_redraws()
        is_slim = not (shows_all or self._unlinked) and set(self._chosen or ()) <= set(MAIN_SLIDERS)
        self.width_needed.emit(theme.current().pixels(_SLIDERS_WIDTH if is_slim else PANEL_WIDTH))

    def _show_redraws(self) -> None:
        self.revert.follow()
        applies = {
            TRAIN_DRAW.name: self.revert.isHidden(),
            # A table's rows are what they are, so both of its redraws would do the same.
            VALIDATION_DRAW.name: isinstance(unedited(self._session.experiment.source), Simulated),
        }
        for name, button in self.redraws.items():
            button.setVisible(applies.get(name, True) and self._is_shown(name))

    def _section(self, title: str, settings: list[Setting]) -> QLayout:
        self._headings[title] = muted_label(title.upper(), bold=True)
        heading = row(self._headings[title])
        more = column(spacing=4)
        fold = self.folds[title] = Fold(f"More {title.lower()} settings", more)
        for kind in MODELS.values():
            if stand_ins := [setting for setting in kind.unlinked_settings.values() if setting in settings]:
                self.links.append(link := LinkRow(kind, self._session, fold.button.click))
                fold.heading.addWidget(link.reminder)
                for widget in (link, *map(self._control, stand_ins)):
                    more.addWidget(widget)
        for setting in settings:
            if setting.is_folded and setting.name not in self._stand_ins:
                more.addWidget(self._control(setting))
        main = column(heading, spacing=4)
        if title == DATA:
            heading.addWidget(self._source_title, 1)
            main.addWidget(self._data_controls)
        for setting in settings:
            if not setting.is_folded:  # a button stands beside "More"
                (fold.heading if isinstance(setting, Redraw) else main).addWidget(self._control(setting))
        if title == DATA:
            fold.heading.addWidget(self.revert)
        main.addWidget(fold)
        return main

    def _control(self, setting: Setting) -> QWidget:
        if isinstance(setting, Redraw):
            return self.redraws.setdefault(setting.name, RedrawButton(setting, self._session))
        return self.controls.setdefault(setting.name, control_for(setting, self._session))

    def _follow(self) -> None:
        experiment = self._session.experiment
        source, unused = experiment.source, experiment.unused_settings
        self._source_title.setText(source.title)
        for live in experiment.models.values():
            if heading := self._headings.get(live.title):
                heading.setText(live.title_on(source.feature_count).upper())
        set_tip(self._source_title, source.description)
        in_effect = experiment.values_in_effect(self._session.split)
        if isinstance(source, Drawing) and source.sampling and isinstance(source.origin, Simulated):
            in_effect |= {NOISE.name: source.sampling.noise, OUTLIERS.name: source.sampling.outliers}
        for link in self.links:
            model = experiment.models.get(link.kind.key)
            in_effect |= link.kind.unlinked_changes(
                {field: getattr(model, field, None) for field in link.kind.unlinked_settings}
            )
        for name, control in self.controls.items():
            control.set_unused(unused.get(name, ""))
            control.follow(in_effect.get(name))
        for name, button in self.redraws.items():
            button.set_unused(unused.get(name, ""))
        self._show_redraws()
        self._follow_links()

    def _follow_links(self) -> None:
        """A shared slider that is left with one model takes its name."""
        experiment, before = self._session.experiment, self._unlinked
        self._unlinked = set()
        for link in self.links:
            link.follow()
            for field, stand_in in link.kind.unlinked_settings.items():
                shared = link.kind.field_settings[field]
                sharers = [
                    type(model)
                    for key, model in experiment.models.items()
                    if field in model.field_settings and experiment.setting_for(key, field) is shared
                ]
                if is_apart := is_unlinked(link.kind, experiment):
                    self._unlinked.add(stand_in.name)
                self._name_model(stand_in, field, link.kind)
                self._name_model(shared, field, sharers[0] if is_apart and len(sharers) == 1 else None)
        if self._unlinked != before:
            self._show_chosen()

    def _name_model(self, setting: Setting, field: str, kind: type[Ensemble] | None) -> None:
        control = self.controls[setting.name]
        assert isinstance(control, NumberControl)
        if kind:
            control.name_model(f"{kind.title} {short_name(kind, field)}", theme.current().models[kind.key])
        else:
            control.name_model()
