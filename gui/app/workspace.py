"""Everything inside the window: the panel, the tabs and the timeline. A new theme builds a new one."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsOpacityEffect, QMenuBar, QProgressBar, QStackedWidget, QTabBar, QWidget

from engine.metrics import METRIC, metrics_for
from gui.controls.panel import ControlPanel
from gui.controls.setting_controls import ChoiceControl
from gui.controls.timeline import Timeline
from gui.state.session import Session
from gui.views import TABS, make_view
from gui.views.view import View
from gui.widgets import theme
from gui.widgets.basic import column, holding, literal, paint_background, row, set_tip
from gui.widgets.notice import Notice
from gui.widgets.theme import GAP, PANEL_WIDTH


class Workspace(QWidget):
    def __init__(self, session: Session, menu_bar: QMenuBar, open_file: Callable[[], object]) -> None:
        super().__init__()
        look = theme.current()
        self._session = session
        self.views: dict[str, View] = {}
        self.panel = ControlPanel(session, open_file)
        self.tabs, self.stack = self._make_tabs(), QStackedWidget()
        self.metric_control = ChoiceControl(METRIC, session)
        self.metric_control.label.set_colour(look.muted)
        self.notice, self.timeline = Notice(), Timeline(session)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(110)
        self.progress.hide()

        self.side = holding(column(menu_bar, (self.panel, 1), spacing=2))
        self.side.setContentsMargins(0, 4, 0, 0)
        self._side_widths: dict[str, int] = {}
        self.fit_side(look.pixels(PANEL_WIDTH))
        paint_background(self.side, look.card)
        menu_bar.show()
        self.header = row(self.tabs, None, self.progress, self.metric_control)
        self.middle = row((self.stack, 1))
        main = column(self.header, self.notice, (self.middle, 1), self.timeline, spacing=6)
        main.setContentsMargins(GAP, 2, GAP, GAP)
        self.setLayout(row(self.side, (main, 1), spacing=0))
        session.option_changed.connect(self._follow_tab)
        session.experiment_changed.connect(self._follow_metric)
        self._follow_tab()
        self._follow_metric()

    @property
    def view(self) -> View:
        """The visible tab."""
        return self.views[list(TABS)[self.tabs.currentIndex()]]

    def fit_side(self, width: int, part: str = "panel") -> None:
        """The side column is as wide as its widest part needs."""
        self._side_widths[part] = width
        self.side.setFixedWidth(max(self._side_widths.values()))

    def show_progress(self, share: float) -> None:
        self.progress.setValue(round(1000 * share))
        self.progress.setVisible(share < 1)

    def set_stale(self, is_stale: bool) -> None:
        if is_stale != bool(self.stack.graphicsEffect()):
            effect: Any = QGraphicsOpacityEffect(self.stack, opacity=0.3) if is_stale else None
            self.stack.setGraphicsEffect(effect)

    def _make_tabs(self) -> QTabBar:
        tabs = QTabBar(drawBase=False, expanding=False)
        tabs.setAccessibleName("Tabs")
        tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tabs.setFont(theme.current().font(bold=True))
        for title, _ in TABS.values():
            tabs.addTab(literal(title))
        tabs.currentChanged.connect(self._pick_tab)
        return tabs

    def _pick_tab(self, index: int) -> None:
        self._session.set_option("tab", list(TABS)[index])

    def _follow_tab(self) -> None:
        key = self._session.option("tab", "compare")
        key = key if key in TABS else "compare"
        if key not in self.views:
            self.views[key] = make_view(key, self._session)
            self.views[key].progressed.connect(self.show_progress)
            self.stack.addWidget(self.views[key])
        self.tabs.setCurrentIndex(list(TABS).index(key))
        self.stack.setCurrentWidget(self.views[key])
        self.timeline.setEnabled(self.view.uses_timeline)
        set_tip(self.timeline, "" if self.view.uses_timeline else "This tab does not follow the timeline.")

    def _follow_metric(self) -> None:
        experiment = self._session.experiment
        suitable = {metric.name: metric.label for metric in metrics_for(experiment.source.task)}
        self.metric_control.follow(experiment.chosen_metric.name, suitable)
