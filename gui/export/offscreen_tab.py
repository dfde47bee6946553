"""A tab, or one of its figures, laid out off screen on a session of its own. The window is never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.common.errors import InputError
from engine.data.source import NeedsPoints
from engine.display import options
from engine.display.options import Option, Value
from engine.evidence.choosing.contenders import live_endings
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.captions import caption, data_text
from gui.controls.editing.bar import EditBar
from gui.controls.editing.note import EditNote
from gui.export.painting import CONTROLS, pause, settle_layouts
from gui.export.request import ExportRequest
from gui.state import VALIDATION, Job, Session, Snapshot, Steps, focused_models, in_background, track_of
from gui.views import make_view
from gui.views.canvas_overlay import CanvasOverlay
from gui.widgets import RIGHT, Figure, FigureCard, Label, Line, figures_in, theme
from gui.widgets.layouts import column, let_shrink, nest, paint_background, row
from gui.widgets.styling import dress

_TAB_ROOM, _PLOT_ROOM = (QSize(1060, 640), QSize(1280, 720)), (QSize(720, 405), QSize(960, 540))
_HALL_ROOM = (QSize(880, 576), QSize(880, 576))  # a slide is laid out as it is presented


class NoSuchPlotError(InputError):
    pass


class _WatchedSession(Session):
    """It notes which options a tab reads."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.read: set[str] = set()

    def option(self, option: Option[Value]) -> Value:
        self.read.add(option.name)
        return super().option(option)


def session_of(snapshot: Snapshot) -> _WatchedSession:
    """With the editing tools put away, and nothing left waiting for a click."""
    session = _WatchedSession(snapshot.experiment)
    session.load(snapshot)
    session.set_option(options.EDIT_OPEN, False)
    session.set_option(options.EVIDENCE_CROSS_VALIDATE, True)
    return session


@contextmanager
def off_screen(widget: QWidget) -> Iterator[None]:
    widget.setWindowFlag(Qt.WindowType.Tool)  # showing an ordinary window would close an open menu
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    widget.setUpdatesEnabled(False)  # or Qt would paint it all, for nobody, after every change
    try:
        widget.show()
        yield
    finally:
        shiboken6.delete(widget)


def fit_off_screen(snapshot: Snapshot, lab: Lab) -> Steps:
    """Work out all that a tab would show, so that the lab has it."""
    view = make_view(options.TAB.value_in(snapshot.options), session := session_of(snapshot))
    try:
        yield None, view.job_in(lab)
    finally:
        shiboken6.delete(view)
        del session  # only now, since the view listens to it


def _or_refusal(job: Job) -> Iterator[Any]:
    try:
        yield from job()
    except InputError as error:
        yield None, error


def _room_for(size: QSize, least: QSize, usual: QSize) -> QSize:
    """A large picture magnifies the usual layout, and a small one shrinks the least that fits."""
    small = min(size.width() / least.width(), size.height() / least.height())
    large = min(size.width() / usual.width(), size.height() / usual.height())
    return size * (theme.current().scale / max(large, min(small, 1)))


class OffscreenTab(QWidget):
    def __init__(self, request: ExportRequest, lab: Lab, size: QSize, is_moving: bool = False) -> None:
        tab, plot, look = request.tab, request.plot, theme.current()
        if tab == "lessons":
            raise InputError("The Lessons tab has no plots to export. Choose another tab.")
        super().__init__()
        self.session, self._lab, self._is_moving = session_of(request.snapshot), lab, is_moving
        self._request, self._plot, self._tab_title = request, plot, options.TAB.labels[tab]
        self.view, self.card = make_view(tab, self.session), FigureCard(wraps=not is_moving)
        self.title = Line("", "figure" if request.slide else "title", bold=True)
        self.round = Label("", "title", bold=True, align=RIGHT)
        self.caption = Label("", "tiny" if plot else "small", colour=look.muted, wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._lay_out()
        room = _HALL_ROOM if request.slide else _PLOT_ROOM if plot else _TAB_ROOM
        self.setFixedSize(_room_for(size, *room))
        paint_background(self, look.card if plot and not request.slide else look.window)
        dress(self, look)  # before it is shown, or the new style sheet would undo the colours set since

    @property
    def figures(self) -> list[Figure]:
        return [self.card.figure] if self.card.figure else figures_in(self.view)

    def compute(self, share: float | None = None) -> Steps:
        """Show the finished result for the session as it stands."""
        split, result = yield share, partial(_or_refusal, self.view.job_in(self._lab))
        if isinstance(result, NeedsPoints) and self._request.slide:  # a canvas, to be drawn on in class
            CanvasOverlay(self.session, self.view).show_hint(self.view, result)
            self._tidy()
            return
        if isinstance(result, InputError):
            raise result
        split = split or self._lab.split(self.session.experiment)  # the caption needs it, or its error
        self.session.set_split(split)
        self.view.show_result(result)
        position = self.session.position if self.view.uses_timeline and not self._is_moving else None
        experiment = self.session.experiment
        # Elsewhere every score stands by its name; beside a lone map it would not.
        metric = f" Scores: {experiment.chosen_metric.titled(split.schema.target)}."
        has_endings = self.view.shows_endings and not VALIDATION.is_hidden(self.session)
        endings = (yield from in_background(live_endings, experiment)) if has_endings else None
        if self._request.slide:  # its type is large, so it has one line
            text, metric = "  ·  ".join([*self.view.page_titles, data_text(experiment, split)]), ""
        elif self.view.shows_ensembles:
            text = caption(experiment, split, position, endings, focused_models(self.session))
        else:
            text = f"{data_text(experiment, split)} {self.view.subject}"
        self.caption.setText(text + metric * (self._request.tab == "compare"))
        yield from pause()
        self._tidy()
        self._require_options()

    def _require_options(self) -> None:
        """An option that the page does not read would quietly give another figure."""
        for name in sorted(set(self._request.typed_options) - self.session.read):
            known = ", ".join(sorted(read for read in self.session.read if not read.startswith("edit_")))
            page = f"This page of the {self._tab_title} tab"
            raise InputError(f"{page} has no option {name!r}. It has: {known}.")

    def _lay_out(self) -> None:
        pixels = theme.current().pixels
        self._bar.setFixedWidth(pixels(150 if self._plot else 300))
        self.caption.setContentsMargins(pixels(16 if self._plot else 4), 0, pixels(4), 0)
        let_shrink(self.view)
        if self._plot:
            self.view.setParent(self)
            self.view.setGeometry(-pixels(2000), 0, pixels(1260), pixels(700))  # laid out, but out of sight
            nest(self.card.heading, row(self._bar, self.round))
            titles = [row(self.title, margin=(pixels(4), 0, 0, 0))] if self._request.slide else []
            self.setLayout(column(*titles, (self.card, 1), self.caption, spacing=4, margin=pixels(8)))
        else:
            top = row((self.title, 1), self._bar, self.round, margin=(pixels(4), 0, pixels(4), 0))
            self.setLayout(column(top, (self.view, 1), self.caption, spacing=6, margin=pixels(10)))
        self._bar.setVisible(self._is_moving)

    def _tidy(self) -> None:
        dress(self, theme.current())
        settle_layouts(self)
        self._hide_controls()
        if self._plot and self.card.figure is None:
            self.card.take(self._named_figure())
        self.card.follow([*self.view.page_titles, *self.view.choices])
        source = [self.session.experiment.source.title] * self.view.shows_experiment
        subject = self.card.figure.name if self.card.figure else self._tab_title
        slide = self._request.slide
        self.title.setText(slide.title if slide else "  ·  ".join([*source, subject, *self.view.page_titles]))
        self._show_round()
        settle_layouts(self)

    def _hide_controls(self) -> None:
        for widget in self.findChildren(QWidget):
            # One of a fixed width is part of a table, and keeps its room.
            is_loose = widget.minimumWidth() != widget.maximumWidth()
            if isinstance(widget, EditBar | EditNote) or (isinstance(widget, CONTROLS) and is_loose):
                widget.hide()
            elif isinstance(widget, Label):
                widget.drop_hint()

    def _show_round(self) -> None:
        track = track_of(self.session)
        position, longest = track.position, track.last
        self.round.setText(track.words)
        widest = f"round {longest:,} of {longest:,}__"
        self.round.setMinimumWidth(self.round.fontMetrics().horizontalAdvance(widest))
        self.round.setVisible(self.view.uses_timeline and self.view.shows_experiment)
        self.caption.setVisible(self.view.shows_experiment)
        self._bar.setRange(0, longest)
        self._bar.setValue(position)

    def _named_figure(self) -> Figure:
        figures = {figure.name: figure for figure in figures_in(self.view)}
        for figure in figures.values():
            if self._plot.casefold() == figure.name.casefold():
                return figure
        choices = f"Its plots are: {'; '.join(figures)}." if figures else "It has none."
        raise NoSuchPlotError(f"This page of the {self._tab_title} tab has no plot {self._plot!r}. {choices}")
