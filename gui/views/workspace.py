"""Everything inside the window: the panel, the tabs and the timeline. A new theme builds a new one."""

from PySide6.QtWidgets import QBoxLayout, QMenu, QMenuBar, QProgressBar, QTabBar, QWidget

from engine.display.options import PRESENT_DETAILS, TAB
from engine.metrics import METRIC
from gui.controls.panel import ControlPanel
from gui.controls.setting_controls import ChoiceControl
from gui.controls.timeline import Timeline
from gui.state import Session, call_now_and_on, hidden_secrets, timer
from gui.views import make_view
from gui.views.tab_stack import TabStack
from gui.views.view import View
from gui.widgets import (
    GAP,
    PANEL_WIDTH,
    Chip,
    Notice,
    OptionBox,
    OptionPicker,
    ToolButton,
    introduce,
    leave_out,
    theme,
)
from gui.widgets.buttons import pop_up
from gui.widgets.labels import literal, set_tip
from gui.widgets.layouts import add_to, column, holding, let_shrink, row

_PATIENCE_MS = 400  # a job that is silent for longer than this gets a progress bar


class Workspace(QWidget):
    def __init__(self, session: Session, menu_bar: QMenuBar) -> None:
        super().__init__()
        look = theme.current()
        self.session = session
        self.views: dict[str, View] = {}
        self.panel = ControlPanel(session)
        self.tabs, self.stack = self._make_tabs(), TabStack()
        self.metric_control = ChoiceControl(METRIC, session)
        self.metric_control.label.set_colour(look.muted)
        self.notice, self.timeline = Notice(session.notices, self), Timeline(session)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(110)
        self.progress.hide()
        self._patience = timer(self, _PATIENCE_MS, self._show_waiting)

        self.reveal = Chip("Reveal", self._reveal)
        self.reveal.setChecked(True)

        self.side = holding(column(menu_bar, (self.panel, 1), spacing=2, margin=(0, 4, 0, 0)), look.card)
        self._side_widths: dict[str, int] = {}
        self.fit_side(look.pixels(PANEL_WIDTH))
        menu_bar.setVisible(not look.is_presenting)
        self.header = row(self.tabs, None, self.progress, self.reveal, self.metric_control)
        self.middle, self.footer = row((self.stack, 1)), row(self.panel.dock, spacing=3)
        parts = self.header, self.notice, (self.middle, 1), self.timeline, self.footer
        main = self._main = column(*parts, spacing=6, margin=(GAP, 2, GAP, GAP))
        self.setLayout(row(self.side, (main, 1), spacing=0))
        if look.is_presenting:
            self._lay_out_for_hall(main, menu_bar)
        call_now_and_on(self._follow_tab, session.option_changed)
        call_now_and_on(self._follow_secrets, session.option_changed)
        call_now_and_on(self._follow_metric, session.experiment_changed)

    @property
    def view(self) -> View:
        """The visible tab."""
        return self.views[list(TAB.labels)[self.tabs.currentIndex()]]

    def tab(self, key: str) -> View:
        """It is built when it is first asked for."""
        if key not in self.views:
            self.views[key] = make_view(key, self.session)
            self.views[key].progressed.connect(self.show_progress)
            self.stack.addWidget(self.views[key])
        return self.views[key]

    def put_above_tab(self, widget: QWidget) -> None:
        self._main.insertWidget(self._main.indexOf(self.middle), widget)

    def fit_side(self, width: int, part: str = "panel") -> None:
        """The side column is as wide as its widest part needs."""
        self._side_widths[part] = width
        self.side.setFixedWidth(max(self._side_widths.values()))

    def show_progress(self, share: float) -> None:
        self.progress.setValue(round(1000 * share))
        self.progress.setVisible(share < 1)

    def set_busy(self, is_busy: bool) -> None:
        """Each sign of life from a job puts off the bar that only says that work goes on."""
        self.progress.setMaximum(1000)
        if is_busy:
            self._patience.start()
        else:
            self._patience.stop()
            self.show_progress(1)

    def drop_hidden_tabs(self) -> bool:
        """Their last results would keep old data and its models in memory. Says whether there were any."""
        hidden = [key for key, view in self.views.items() if view is not self.view]
        for key in hidden:
            self.views.pop(key).deleteLater()
        return bool(hidden)

    def _lay_out_for_hall(self, main: QBoxLayout, menu_bar: QMenuBar) -> None:
        """One low row above the tab, and the sliders in another under it."""
        details = OptionBox(self.session, PRESENT_DETAILS, "Details", "Show what this page leaves out (M).")
        menu = QMenu(self)
        menu.addActions(menu_bar.actions())
        button = ToolButton("Menu", "Menu", lambda: pop_up(menu, button))
        self.tabs.hide()
        self.metric_control.label.hide()
        self.tab_picker = OptionPicker(self.session, TAB, "Tab")
        self.header.insertWidget(0, self.tab_picker)
        self.header.insertWidget(self.header.indexOf(self.metric_control), self.timeline, 1)
        add_to(self.header, self.panel.show_all, details, button)
        leave_out(self.metric_control)
        main.setContentsMargins(4, 2, 4, 3)
        main.setSpacing(3)
        self.panel.width_needed.connect(self.fit_side)
        let_shrink(self)  # the screen decides the window's size, and a smaller one gets smaller type

    def _reveal(self) -> None:
        hidden_secrets(self.session)[0].toggle(self.session)

    def _follow_secrets(self) -> None:
        hidden = hidden_secrets(self.session)
        self.reveal.setVisible(bool(hidden))
        if hidden:
            self.reveal.setText(f"Reveal {hidden[0].name}")
            set_tip(self.reveal, f"Or press {hidden[0].key}.")

    def _show_waiting(self) -> None:
        if self.progress.isHidden() and self.notice.bar.isHidden():
            self.progress.setMaximum(0)
            self.progress.show()

    def _make_tabs(self) -> QTabBar:
        tabs = QTabBar(drawBase=False, expanding=False)
        introduce(tabs, "Tabs")
        tabs.setFont(theme.current().font(bold=True))
        for title in TAB.labels.values():
            tabs.addTab(literal(title))
        tabs.currentChanged.connect(self._pick_tab)
        return tabs

    def _pick_tab(self, index: int) -> None:
        key = list(TAB.labels)[index]
        if key != self.session.option(TAB):  # or it has only followed the session
            self.session.set_option(TAB, key)

    def _follow_tab(self) -> None:
        key = self.session.option(TAB)
        self.tab(key)
        self.tabs.setCurrentIndex(list(TAB.labels).index(key))
        self.stack.setCurrentWidget(self.views[key])
        self.panel.show_models(self.view.shows_ensembles)
        self.timeline.setEnabled(self.view.uses_timeline)
        self.timeline.setVisible(self.view.uses_timeline or not theme.current().is_presenting)
        set_tip(self.timeline, "" if self.view.uses_timeline else "This tab does not follow the timeline.")

    def _follow_metric(self) -> None:
        self.metric_control.follow(self.session.experiment.chosen_metric.name)
