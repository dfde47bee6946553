"""The thumbnails by which data is chosen."""

from collections.abc import Iterator

import shiboken6
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QWidget

from engine.data.bundled import BUNDLED
from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.previews import Preview, preview
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from gui.controls.by_hand_row import ByHandRow, pick_named
from gui.plots.colours import value_colour
from gui.state.session import Session
from gui.state.worker import Worker
from gui.widgets import theme
from gui.widgets.labels import set_tip

_COLUMNS = 4
_CAPTIONS = {"xor": "XOR", "friedman": "Friedman", "breast_cancer": "cancer"}
_previews: dict[str, Preview] = {}  # kept when the theme changes


class Thumbnail(QAbstractButton):
    def __init__(self, caption: str, name: str, tip: str) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self.is_current = False
        self.setText(caption)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_tip(self, tip)

    def sizeHint(self) -> QSize:
        return QSize(50, 46) * theme.current().scale

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        picture = QRectF(self.rect()).adjusted(1, 1, -1, -look.pixels(13))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font("tiny", bold=self.is_current))
            painter.setPen(QColor(look.text if self.is_current else look.muted))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, self.text()
            )
            is_marked = self.underMouse() or self.hasFocus()
            painter.setPen(
                look.pen(look.accent, 2)
                if self.is_current
                else QColor(look.muted if is_marked else look.shade)
            )
            painter.setBrush(QColor(look.card if self.is_current else look.shade))
            painter.drawRoundedRect(picture, 5, 5)
            self._paint_picture(painter, picture.adjusted(5, 4, -5, -4))

    def _paint_picture(self, painter: QPainter, area: QRectF) -> None:
        if (cases := self.preview) is None:
            return
        look = theme.current()
        painter.setPen(Qt.PenStyle.NoPen)
        for at, (x, y) in enumerate(zip(cases.x.tolist(), cases.y.tolist(), strict=True)):
            if cases.outcome is None:
                painter.setBrush(theme.translucent(look.accent, 0.7))
            else:
                value = cases.outcome[at]
                painter.setBrush(
                    QColor(look.class_colour(int(value))) if cases.has_classes else value_colour(value)
                )
            size = look.scale * (1.1 if cases.has_classes or cases.outcome is None else 2.2)
            painter.drawEllipse(
                QPointF(area.left() + x * area.width(), area.bottom() - y * area.height()), size, size
            )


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
        about = {name: (problem.title, problem.description) for name, problem in PROBLEMS.items()}
        about |= {name: (title, "Real data.") for name, title in BUNDLED.items()}
        self.tiles = {
            name: Thumbnail(_CAPTIONS.get(name, name), title, f"{title}. {text}")
            for name, (title, text) in about.items()
        }
        for name, tile in self.tiles.items():
            tile.clicked.connect(lambda _=False, name=name: pick_named(session, name))
        self.open_tile = _OpenThumbnail(
            "your file", "Open a table", "Open a table of your own, or drop it on the window."
        )
        self.open_tile.clicked.connect(session.requests.open_file)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for at, tile in enumerate([*self.tiles.values(), self.open_tile]):
            grid.addWidget(tile, *divmod(at, _COLUMNS))
        self.by_hand = ByHandRow(session)
        grid.addWidget(self.by_hand, grid.rowCount(), 0, 1, _COLUMNS)
        session.experiment_changed.connect(self._follow)
        self._follow()

        self._worker = worker = Worker()
        # When Python exits, the worker may be deleted first.
        self.destroyed.connect(lambda: worker.cancel() if shiboken6.isValid(worker) else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_previews(_previews or {name: preview(name) for name in PROBLEMS})
        if BUNDLED.keys() <= _previews.keys():
            return
        # The real sets need the table reader, which would hold up the first curves.
        QTimer.singleShot(700, self, lambda: self._worker.submit(_bundled_previews, self._show_previews))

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
            current = self.tiles[source.name]
        else:
            bundled = (self.tiles[name] for name, title in BUNDLED.items() if title == source.title)
            current = next(bundled, self.open_tile)
        for tile in (*self.tiles.values(), self.open_tile):
            if tile.is_current != (tile is current):
                tile.is_current = tile is current
                tile.update()


def _bundled_previews() -> Iterator[dict[str, Preview]]:
    yield {name: preview(name) for name in BUNDLED}
