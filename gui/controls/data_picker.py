"""Choosing the data: the thumbnails, and which column of a table to predict."""

from collections.abc import Callable, Iterator
from functools import partial

import shiboken6
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QWidget

from engine.data.bundled import BUNDLED, WITH_THUMBNAILS
from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.previews import Preview, preview
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from gui.controls.by_hand_row import ByHandRow, pick_named
from gui.plots.colours import value_colour
from gui.state import Session, Worker, call_now_and_on, editor_of, table_source, timer
from gui.widgets import Label, Picker, introduce, row, set_tip, theme

_COLUMNS = 4
_CAPTIONS = {"xor": "XOR", "friedman": "Friedman", "breast_cancer": "cancer"}
_SIMULATED = {name: problem for name, problem in PROBLEMS.items() if problem.has_thumbnail}
_previews: dict[str, Preview] = {}  # kept when the theme changes


class Thumbnail(QAbstractButton):
    def __init__(self, caption: str, name: str, tip: str, on_click: Callable[[], None]) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self.is_current = False
        self.setText(caption)
        introduce(self, name, tip)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: on_click())

    def sizeHint(self) -> QSize:
        return QSize(50, 46) * theme.current().scale

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        picture = QRectF(self.rect()).adjusted(1, 1, -1, -look.pixels(13))
        with theme.smooth_painter(self) as painter:
            painter.setFont(look.font("tiny", bold=self.is_current))
            painter.setPen(QColor(look.text if self.is_current else look.muted))
            foot = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
            painter.drawText(self.rect(), foot, self.text())
            edge = look.muted if self.underMouse() or self.hasFocus() else look.shade
            painter.setPen(look.pen(look.accent, 2) if self.is_current else QColor(edge))
            painter.setBrush(QColor(look.card if self.is_current else look.shade))
            painter.drawRoundedRect(picture, 5, 5)
            self._paint_picture(painter, picture.adjusted(5, 4, -5, -4))

    def _paint_picture(self, painter: QPainter, area: QRectF) -> None:
        if (cases := self.preview) is None:
            return
        look = theme.current()
        painter.setPen(Qt.PenStyle.NoPen)
        size = look.scale * (1.1 if cases.has_classes or cases.outcome is None else 2.2)
        for at, (x, y) in enumerate(zip(cases.x.tolist(), cases.y.tolist(), strict=True)):
            if cases.outcome is None:
                painter.setBrush(theme.translucent(look.accent, 0.7))
            elif cases.has_classes:
                painter.setBrush(QColor(look.class_colour(int(cases.outcome[at]))))
            else:
                painter.setBrush(value_colour(cases.outcome[at]))
            centre = area.bottomLeft() + QPointF(x * area.width(), -y * area.height())
            painter.drawEllipse(centre, size, size)


class _OpenThumbnail(Thumbnail):
    def _paint_picture(self, painter: QPainter, area: QRectF) -> None:
        look, centre = theme.current(), area.center()
        painter.setPen(look.pen(look.muted, 1.6))
        for arm in (QPointF(look.pixels(6), 0), QPointF(0, look.pixels(6))):
            painter.drawLine(centre - arm, centre + arm)


class DataPicker(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        about = {name: (problem.title, problem.description) for name, problem in _SIMULATED.items()}
        about |= {name: (title, "Real data.") for name, title in WITH_THUMBNAILS.items()}
        self.tiles = {
            name: Thumbnail(
                _CAPTIONS.get(name, name), title, f"{title}. {text}", partial(pick_named, session, name)
            )
            for name, (title, text) in about.items()
        }
        tip = "Open a table of your own, or drop it on the window."
        self.open_tile = _OpenThumbnail("your file", "Open a table", tip, session.requests.open_file.emit)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for at, tile in enumerate([*self.tiles.values(), self.open_tile]):
            grid.addWidget(tile, *divmod(at, _COLUMNS))
        self.by_hand = ByHandRow(session)
        grid.addWidget(self.by_hand, grid.rowCount(), 0, 1, _COLUMNS)
        call_now_and_on(self._follow, session.experiment_changed)

        self._worker = worker = Worker()
        # When Python exits, the worker may be deleted first.
        self.destroyed.connect(lambda: worker.cancel() if shiboken6.isValid(worker) else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_previews(_previews or {name: preview(name) for name in _SIMULATED})
        if WITH_THUMBNAILS.keys() <= _previews.keys():
            return
        # The real sets need the table reader, which would hold up the first curves.
        timer(self, 700, lambda: self._worker.submit(_bundled_previews, self._show_previews)).start()

    def _show_previews(self, previews: dict[str, Preview]) -> None:
        _previews.update(previews)
        for name, picture in previews.items():
            self.tiles[name].preview = picture
            self.tiles[name].update()

    def _follow(self) -> None:
        source = unedited(self._session.experiment.source)
        if isinstance(source, Drawing):
            current = None
        elif isinstance(source, Simulated):
            current = self.tiles.get(source.name)
        else:
            bundled = (self.tiles.get(name) for name, title in BUNDLED.items() if title == source.title)
            current = next(bundled, self.open_tile)
        for tile in (*self.tiles.values(), self.open_tile):
            if tile.is_current != (tile is current):
                tile.is_current = tile is current
                tile.update()


class TargetControl(QWidget):
    """Which column of a table to predict. It is hidden for other data."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.picker = Picker("Target", on_pick=self._pick)
        set_tip(self, "The column that the models predict.")
        self.setLayout(row(Label("Predict"), (self.picker, 1)))
        self.setContentsMargins(0, 2, 0, 2)
        self.hide()
        session.experiment_changed.connect(self._follow)
        editor_of(session).refused.connect(self._follow)
        timer(self, 0, self._follow).start()

    def _follow(self) -> None:
        source = table_source(self._session)
        self.setVisible(source is not None)
        if source:
            self.picker.offer_names(source.table.names, source.target)

    def _pick(self, name: str) -> None:
        editor_of(self._session).change(lambda source: source.with_target(name))


def _bundled_previews() -> Iterator[dict[str, Preview]]:
    yield {name: preview(name) for name in WITH_THUMBNAILS}
