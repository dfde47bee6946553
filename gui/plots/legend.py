"""Keys to a plot's colours and marks, in one line."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.plots.map_plot import MapScene
from gui.plots.points import draw_symbol
from gui.plots.ticks import short_number
from gui.widgets import theme

# A word, a glyph that is painted round a centre, or a ramp of colours.
Item = str | Callable[[QPainter, QPointF], None] | tuple[str, ...]


class _Key(QWidget):
    """Each method paints from `left`, and returns where the next thing starts."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setFont(theme.current().font("small"))
        self.setAccessibleName(name)

    def _write(self, painter: QPainter, left: float, text: str, share: float = 1) -> float:
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(share * self.width()))
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(QRectF(left, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, text)
        return left + self.fontMetrics().horizontalAdvance(text) + 5

    def _paint_ramp(self, painter: QPainter, left: float, width: float, colours: Sequence[str]) -> float:
        gradient = QLinearGradient(left, 0, left + width, 0)
        gradient.setStops([(at / (len(colours) - 1), QColor(colour)) for at, colour in enumerate(colours)])
        painter.fillRect(QRectF(left, self.height() / 2 - 4, width, 8), gradient)
        return left + width + 5


class ScaleKey(_Key):
    """It asks for the room that its items need."""

    items: Sequence[Item] = ()

    def set_items(self, items: Sequence[Item]) -> None:
        if items != self.items:
            self.items = items
            self.setAccessibleDescription(" ".join(item for item in items if isinstance(item, str)))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(sum(map(self._width, self.items)), theme.current().pixels(20))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, theme.current().pixels(20))

    def paintEvent(self, event: QPaintEvent) -> None:
        left = 0
        with theme.smooth_painter(self) as painter:
            for item in self.items:
                width = self._width(item)
                if isinstance(item, str):
                    self._write(painter, left, item)
                elif isinstance(item, tuple):
                    self._paint_ramp(painter, left, width - 5, item)
                else:
                    item(painter, QPointF(left + width - theme.current().pixels(12), self.height() / 2))
                left += width

    def _width(self, item: Item) -> int:
        if isinstance(item, str):
            return self.fontMetrics().horizontalAdvance(item) + 5
        return theme.current().pixels(65 if isinstance(item, tuple) else 30)


class Legend(_Key):
    """What the colours of a map mean: its classes, or its range of values. It fits the room that it gets."""

    def __init__(self) -> None:
        super().__init__("Legend")
        self._scene: MapScene | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def set_scene(self, scene: MapScene) -> None:
        if scene is not self._scene:
            self._scene = scene
            self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scene is None:
            return
        schema = self._scene.grid.train.schema
        with theme.smooth_painter(self) as painter:
            if schema.classes:
                left = self._write(painter, 2, schema.target, 0.3) + 6
                self._paint_classes(painter, left, schema.class_names)
            elif self._scene.grid.y_axis is not None:
                low, high = (short_number(end, 3) for end in self._scene.value_range)
                left = self._write(painter, self._write(painter, 2, schema.target, 0.45) + 6, low)
                left = self._paint_ramp(painter, left, theme.current().pixels(70), theme.VALUE_RAMP)
                self._write(painter, left, high)

    def _paint_classes(self, painter: QPainter, left: float, names: list[str]) -> None:
        look = theme.current()
        for index, name in enumerate(names):
            needed = min(self.fontMetrics().horizontalAdvance(name), 0.3 * self.width()) + look.pixels(14)
            if left + needed + look.pixels(55) * (index < len(names) - 1) > self.width():
                self._write(painter, left, f"+{len(names) - index} more")
                return
            centre, colour = QPointF(left + look.pixels(5), self.height() / 2), look.class_colour(index)
            draw_symbol(painter, centre, theme.class_symbol(index), look.pixels(8), colour, colour)
            left = self._write(painter, left + look.pixels(14), name, 0.3) + 6
