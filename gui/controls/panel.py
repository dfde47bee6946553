"""The control panel: the data, and a control for each declared setting."""

from collections.abc import Collection
from operator import attrgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QLabel, QLayout, QScrollArea, QWidget

from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.simulated import Simulated
from engine.display.options import CONTROLS
from engine.ensembles import MODELS
from engine.ensembles.ensemble import Ensemble
from engine.experiment import Experiment
from engine.settings import (
    DATA,
    FEATURES_PER_SPLIT,
    NOISE,
    OUTLIERS,
    SETTINGS,
    STOP_EARLY,
    TRAIN_DRAW,
    VALIDATION_DRAW,
    Redraw,
    Setting,
    Switch,
)
from gui.controls.control_chooser import DATA_PICKER, MAIN_SLIDERS, chosen_controls, names_in, sections
from gui.controls.data_picker import DataPicker, TargetControl
from gui.controls.editing.bar import RevertButton
from gui.controls.linking import LinkRow, is_unlinked, short_name
from gui.controls.rival_row import RivalRow, RivalSwitch
from gui.controls.setting_controls import NumberControl, RedrawButton, SettingControl, control_for
from gui.state import Session, call_now_and_on
from gui.state.focus import focused_models, settings_moving
from gui.widgets import GAP, PANEL_WIDTH, Card, Fold, ToolButton, add_to, column, holding, nest, row, theme
from gui.widgets.labels import RIGHT, muted_label, muted_line, set_tip
from gui.widgets.loan import Loan

_DOCK_COLUMNS = 5  # a tick box is narrow, and is not counted
_AT_FIRST = Experiment()


class ControlPanel(QScrollArea):
    """It shows the controls that the "controls" option names, and of those the ones that move a focused model.

    When presenting it lends a few controls to its `dock`, a low strip, and is then hidden itself.
    """

    width_needed = Signal(int)  # 0 while it is hidden

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.controls: dict[str, SettingControl] = {}
        self.redraws: dict[str, RedrawButton] = {}
        self.picker, self.target = DataPicker(session), TargetControl(session)
        self.revert = RevertButton(session, "Back to the unedited data")
        self._source_title = muted_line(align=RIGHT)
        self._is_presenting = theme.current().is_presenting
        self._dock_rows = row(spacing=3 * GAP), row(spacing=3 * GAP)
        self.dock = Card(margin=(6, 3, 3, 3))
        self.dock.hide()
        self.dock.add(*self._dock_rows)
        self._lifted: dict[str, QBoxLayout] = {}  # in each section, for folded sliders that the focus needs
        self._lowered: dict[str, QBoxLayout] = {}  # the first place under each section's More
        self._folds_stop = True  # the first screen has Stop early under More
        self._places: dict[str, QBoxLayout] = {}  # of the controls that are on loan
        self._loans: list[Loan] = []
        self._moving: set[str] | None = None  # the controls that move the focused models, if there are any
        self._has_models: bool | None = None  # until the tab has said
        self._data_controls = holding(column(self.picker, self.target, spacing=4))
        self.show_all = ToolButton("Show all controls", "", self._show_chosen, "The data, and every setting.")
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
            if kind.rival_title and (heading := self._headings.get(kind.title)):
                switch = RivalSwitch(key, session, self.sections[kind.title])
                switch.setFixedHeight(heading.sizeHint().height())
                heading.setLayout(row(None, switch))

        contents = column(*self.sections.values(), row(self.show_all, None), None, margin=(14, 2, 14, GAP))
        self.setWidget(holding(contents, theme.current().card))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.option_changed.connect(self._follow_option)
        call_now_and_on(self._follow, session.experiment_changed, session.split_changed)

    def show_models(self, has_models: bool) -> None:
        """Beside a tab that the ensembles' settings do not move, only the data's controls show."""
        if has_models != self._has_models:
            self._has_models = has_models
            self._show_chosen()

    @property
    def _chosen(self) -> Collection[str] | None:
        chosen = chosen_controls(self._session)
        if chosen is not None or not self._is_presenting:
            return chosen
        if not self._has_models:
            return []
        # With fewer models there is room for the controls that lectures on them turn on.
        extras = [STOP_EARLY.name, FEATURES_PER_SPLIT.name]
        focus = len(focused_models(self._session)) if self._moving else 0
        return [*MAIN_SLIDERS, *{1: extras, 2: extras[:1]}.get(focus, [])]

    def _is_chosen(self, name: str) -> bool:
        """An unlinked model's slider goes with the shared one, and is otherwise only shown if it is chosen."""
        chosen = self._chosen
        if name in self._stand_ins and name not in (chosen or ()):
            return name in self._unlinked and self._is_chosen(self._stand_ins[name])
        return chosen is None or self.show_all.isChecked() or name in chosen

    def _is_shown(self, name: str) -> bool:
        is_in_focus = not self._moving or self.show_all.isChecked() or name in self._moving
        return is_in_focus and self._is_chosen(name)

    def _follow_focus(self) -> None:
        keys, before, self._moving = focused_models(self._session), self._moving, None
        if keys:
            settings = settings_moving(self._session.experiment, keys)
            titles = {setting.section for setting in settings}
            redraws = (name for name in self.redraws if SETTINGS[name].section in titles)
            self._moving = {*names_in(DATA), *redraws, *(setting.name for setting in settings)}
        if self._moving != before:
            self._show_chosen()

    def _dock_places(self) -> dict[str, QBoxLayout] | None:
        """None if the controls on show need the panel."""
        titles = [title for title in self.sections if self._has_models or title == DATA]
        names = [name for title in titles for name in names_in(title) if self._is_shown(name)]
        order = [DATA_PICKER, *SETTINGS]  # an unlinked model's slider stands by the shared one
        names.sort(key=lambda name: order.index(self._stand_ins.get(name) or name))
        wide = [name for name in names if not isinstance(SETTINGS.get(name), Switch)]
        if not self._is_presenting or DATA_PICKER in names or len(wide) > 2 * _DOCK_COLUMNS:
            return None
        second = wide[-(len(wide) // 2) :] if len(wide) > _DOCK_COLUMNS else []
        return {name: self._dock_rows[name in second] for name in names}

    def _lend(self, places: dict[str, QBoxLayout]) -> None:
        if places == self._places:
            return  # moving a slider would take it from the hand
        while self._loans:
            self._loans.pop().end()
        self._places = places
        for name, place in places.items():
            control = self.controls.get(name) or self.redraws[name]
            self._loans.append(loan := Loan(control, place))
            loan.stand_in.hide()
            place.setStretchFactor(control, isinstance(control, NumberControl))
            if isinstance(control, RedrawButton):  # or alone it would be as wide as the screen
                place.setAlignment(control, Qt.AlignmentFlag.AlignRight)
            elif isinstance(control, NumberControl):  # in line with a taller neighbour's slider
                place.setAlignment(control, Qt.AlignmentFlag.AlignBottom)
        policy = self.dock.sizePolicy()  # it may share its row with a lesson's words
        policy.setHorizontalStretch(sum(isinstance(loan.widget, NumberControl) for loan in self._loans))
        self.dock.setSizePolicy(policy)

    def _follow_option(self, name: str) -> None:
        if name == CONTROLS.name:
            self.show_all.setChecked(False)
            self._show_chosen()
        self._follow_focus()

    def _show_chosen(self) -> None:
        """Showing all is a look behind the choice, which stays as it is."""
        shows_all = self._chosen is None or self.show_all.isChecked()
        self.show_all.setHidden(self._chosen is None)
        words = "Show fewer controls" if shows_all else "Show all controls"
        self.show_all.setText("Controls" if self._is_presenting else words)
        docked, lifted = self._dock_places(), sorted(self._unlinked & (self._moving or set()), reverse=True)
        places = {name: self._lifted[SETTINGS[name].section] for name in lifted}
        if self._folds_stop and not self._moving:
            places[STOP_EARLY.name] = self._lowered[STOP_EARLY.section]
        self._lend(places if docked is None else docked)
        for name, control in {DATA_PICKER: self._data_controls, **self.controls}.items():
            control.setHidden(not self._is_shown(name))
        for title, fold in self.folds.items():
            applies = self._has_models or title == DATA
            self.sections[title].setHidden(not (applies and any(map(self._is_shown, names_in(title)))))
            fold.button.setHidden(not shows_all)
            fold.contents.setHidden(shows_all and not fold.button.isChecked())
        for link in self.links:
            is_offered = shows_all and (not self._moving or link.kind.key in focused_models(self._session))
            link.setVisible(is_offered)
            is_apart = is_unlinked(link.kind, self._session.experiment)
            link.reminder.setVisible(is_offered and is_apart and not lifted)
        self._show_redraws()
        if self._is_presenting and self.dock.parentWidget():
            self.dock.setVisible(bool(docked))
            self.setVisible(docked is None)
            self.width_needed.emit(theme.current().pixels(PANEL_WIDTH) * (docked is None))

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
        more = column(self._lowered.setdefault(title, column()), spacing=4)
        fold = self.folds[title] = Fold(f"More {title.lower()} settings", more)
        for kind in MODELS.values():
            if stand_ins := [setting for setting in kind.unlinked_settings.values() if setting in settings]:
                self.links.append(link := LinkRow(kind, self._session, fold.button.click))
                fold.heading.addWidget(link.reminder)
                add_to(more, link, *map(self._control, stand_ins))
        for setting in settings:
            if setting.is_folded and setting.name not in self._stand_ins:
                more.addWidget(self._control(setting))
        main = column(heading, spacing=4)
        if title == DATA:
            heading.addWidget(self._source_title, 1)
            main.addWidget(self._data_controls)
        nest(main, self._lifted.setdefault(title, column(spacing=4)))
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
            values = {field: getattr(model, field, None) for field in link.kind.unlinked_settings}
            in_effect |= link.kind.unlinked_changes(values)
        for name, control in self.controls.items():
            control.set_unused(unused.get(name, ""))
            control.follow(in_effect.get(name))
        for name, button in self.redraws.items():
            button.set_unused(unused.get(name, ""))
        if self._folds_stop and self._wants_stop():
            self._folds_stop = False
            self._show_chosen()
        self._show_redraws()
        self._follow_links()
        self._follow_focus()

    def _wants_stop(self) -> bool:
        """As soon as the data or a slider above it changes: nothing then moves from under the hand."""
        now = self._session.experiment
        is_in_use = now.stop_early and not self.folds[STOP_EARLY.section].button.isChecked()
        above = attrgetter("source", "learning_rate", "iterations")
        return now.source.is_table or is_in_use or above(now) != above(_AT_FIRST)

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
