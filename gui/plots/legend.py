from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.plots.map_plot import MapScene
from gui.plots.marks import draw_ramp
from gui.plots.points import draw_symbol
from gui.plots.ticks import short_number
from gui.widgets import theme
from gui.widgets.theme import VALUE_RAMP


class Legend(QWidget):
    """What the colours of a map mean: its classes, or its range of values."""

    def __init__(self) -> None:
        super().__init__()
        self._scene: MapScene | None = None
        self.setFont(theme.current().font("small"))
        self.setAccessibleName("Legend")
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
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if schema.classes:
                self._paint_classes(
                    painter, self._write(painter, 2, schema.target, 0.3) + 6, schema.class_names
                )
            elif self._scene.grid.y_axis is not None:
                low, high = (short_number(end, 3) for end in self._scene.value_range)
                left = self._write(painter, self._write(painter, 2, schema.target, 0.45) + 6, low)
                self._write(painter, self._paint_ramp(painter, left), high)

    def _write(self, painter: QPainter, left: float, text: str, share: float = 1) -> float:
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(share * self.width()))
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(QRectF(left, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, text)
        return left + self.fontMetrics().horizontalAdvance(text) + 5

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

    def _paint_ramp(self, painter: QPainter, left: float) -> float:
        bar = QRectF(left, self.height() / 2 - 4, theme.current().pixels(70), 8)
        draw_ramp(painter, bar, VALUE_RAMP)
        return bar.right() + 5
