"""A tab, or one of its figures, laid out off screen on a session of its own. The window is never touched."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QWidget

from engine.common.errors import InputError
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.captions import caption
from gui.controls.editing import tools
from gui.controls.editing.bar import EditBar
from gui.controls.editing.note import EditNote
from gui.export.painting import CONTROLS, settle_layouts
from gui.export.steps import Steps, pause
from gui.presenting.figures import figures_in, pages_of
from gui.presenting.showcase import Showcase
from gui.state.session import Session, Snapshot
from gui.views import TABS, make_view
from gui.views.jobs import job_of
from gui.widgets import theme
from gui.widgets.labels import Label, Line
from gui.widgets.layouts import column, paint_background, row

_HINT = re.compile(r"(?:^|(?<=\.) |(?<=· ) )(?:Click|Hover|Drag|Pin|Type) (?:a|ε|your|or paste\.) [^.]*\.?")
_TAB_ROOM, _PLOT_ROOM = (QSize(1060, 640), QSize(1280, 720)), (QSize(720, 405), QSize(960, 540))


def tab_of(snapshot: Snapshot) -> str:
    return next((key for key in TABS if key == snapshot.options.get("tab")), "compare")


class _WatchedSession(Session):
    """It notes which options a tab reads."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.read: set[str] = set()
        self.defaults_taken: dict[str, Any] = {}  # in place of values of another type

    def option(self, name: str, default: Any) -> Any:
        self.read.add(name)
        value = super().option(name, default)
        if value is not self.options.get(name, value):
            self.defaults_taken[name] = default
        return value


def session_of(snapshot: Snapshot) -> _WatchedSession:
    """With the editing tools put away, and nothing left waiting for a click."""
    session = _WatchedSession(snapshot.experiment)
    session.load(snapshot)
    session.options |= {"tab": tab_of(snapshot), tools.OPEN: False, "evidence_cross_validate": True}
    return session


@contextmanager
def off_screen(widget: QWidget) -> Iterator[None]:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    widget.setUpdatesEnabled(False)  # or Qt would paint it all, for nobody, after every change
    try:
        widget.show()
        yield
    finally:
        shiboken6.delete(widget)


def _room_for(size: QSize, least: QSize, usual: QSize) -> QSize:
    """A large picture magnifies the usual layout, and a small one shrinks the least that fits."""
    small, large = (min(size.width() / own.width(), size.height() / own.height()) for own in (least, usual))
    return size * (theme.current().scale / max(large, min(small, 1)))


class Stage(QWidget):
    def __init__(self, snapshot: Snapshot, lab: Lab, size: QSize, plot: str, is_moving: bool = False) -> None:
        if tab_of(snapshot) == "lessons":
            raise InputError("The Lessons tab has no plots to export. Choose another tab.")
        super().__init__()
        look = theme.current()
        self.session, self._lab, self._plot, self._is_moving = session_of(snapshot), lab, plot, is_moving
        self._tab_title = TABS[tab_of(snapshot)][0]
        # The scorecard's numbers are typed in, and owe nothing to the experiment.
        self._shows_models = (tab_of(snapshot), snapshot.options.get("evidence_page")) != (
            "evidence",
            "scorecard",
        )
        self.view, self.showcase = make_view(tab_of(snapshot), self.session), Showcase(wraps=not is_moving)
        self.title, self.round = Line("", "title", bold=True), Label("", "title", bold=True)
        self.caption, self._bar = (
            Label("", "small", colour=look.muted, wrap=True),
            QProgressBar(textVisible=False),
        )
        self.caption.setFont(look.font("tiny" if plot else "small"))
        self._lay_out()
        self.setFixedSize(_room_for(size, *(_PLOT_ROOM if plot else _TAB_ROOM)))
        paint_background(self, look.card if plot else look.window)

    @property
    def figures(self) -> list[QWidget]:
        return [self.showcase.figure] if self.showcase.figure else figures_in(self.view)

    def compute(self, share: float | None = None) -> Steps:
        """Show the finished result for the session as it stands."""
        split, result = yield share, job_of(self._lab, self.session, self.view)
        split = split or self._lab.split(self.session.experiment)  # the caption needs it, or its error
        self.session.set_split(split)
        self.view.show_result(result)
        position = self.session.position if self.view.uses_timeline and not self._is_moving else None
        experiment = self.session.experiment
        # Elsewhere every score stands by its name; beside a lone map it would not.
        metric = f" Scores: {experiment.chosen_metric.titled(split.schema.target)}."
        self.caption.setText(caption(experiment, split, position) + metric * (self._tab_title == "Compare"))
        yield from pause()
        self._tidy()

    def require_options(self, names: Collection[str]) -> None:
        """A misspelt option, or a value of the wrong kind, would quietly give another figure."""
        for name in sorted(set(names) - self.session.read):
            known = ", ".join(
                sorted(self.session.read - {"tab", tools.OPEN, tools.TOOL, tools.CLASS, tools.VALUE})
            )
            raise InputError(
                f"This page of the {self._tab_title} tab has no option {name!r}. It has: {known}."
            )
        for name in sorted(self.session.defaults_taken.keys() & names):
            example = json.dumps(self.session.defaults_taken[name])
            raise InputError(f"--option {name}: expected a value of the same kind as its default, {example}.")

    def _lay_out(self) -> None:
        pixels = theme.current().pixels
        self._bar.setFixedWidth(pixels(150 if self._plot else 300))
        self.round.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.caption.setContentsMargins(pixels(16 if self._plot else 4), 0, pixels(4), 0)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        if self._plot:
            self.view.setParent(self)
            self.view.setGeometry(-pixels(2000), 0, pixels(1260), pixels(700))  # laid out, but out of sight
            self.showcase.heading.addLayout(row(self._bar, self.round))
            self.setLayout(column((self.showcase, 1), self.caption, spacing=4, margin=pixels(8)))
        else:
            top = row((self.title, 1), self._bar, self.round)
            top.setContentsMargins(pixels(4), 0, pixels(4), 0)
            self.setLayout(column(top, (self.view, 1), self.caption, spacing=6, margin=pixels(10)))
        self._bar.setVisible(self._is_moving)

    def _tidy(self) -> None:
        settle_layouts(self)
        if self._plot and self.showcase.figure is None:
            self.showcase.take(self._named_figure(), self.view)
        self.showcase.follow()
        if not self.title.text():
            source, what = self.session.experiment.source.title, self._plot or self._tab_title
            self.title.setText("  ·  ".join([*[source] * self._shows_models, what, *pages_of(self.view)]))
        self._show_round()
        for widget in self.findChildren(QWidget):
            # One of a fixed width is part of a table, and keeps its room.
            is_loose = widget.minimumWidth() != widget.maximumWidth()
            if isinstance(widget, EditBar | EditNote) or (isinstance(widget, CONTROLS) and is_loose):
                widget.hide()
            elif isinstance(widget, QLabel) and widget is not self.caption and _HINT.search(widget.text()):
                widget.setText(_HINT.sub("", widget.text()).strip(" ·"))
        settle_layouts(self)

    def _show_round(self) -> None:
        position, longest = self.session.position, self.session.experiment.longest
        self.round.setText(f"round {position:,} of {longest:,}" if position else "before round 1")
        self.round.setMinimumWidth(
            self.round.fontMetrics().horizontalAdvance(f"round {longest:,} of {longest:,}__")
        )
        self.round.setVisible(self.view.uses_timeline and self._shows_models)
        self.caption.setVisible(self._shows_models)
        self._bar.setRange(0, longest)
        self._bar.setValue(position)

    def _named_figure(self) -> QWidget:
        figures = {own.accessibleName(): own for own in figures_in(self.view)}
        for name, figure in figures.items():
            if name.casefold() == self._plot.casefold():
                return figure
        choices = f"Its plots are: {'; '.join(figures)}." if figures else "It has none."
        raise InputError(f"This page of the {self._tab_title} tab has no plot {self._plot!r}. {choices}")
