"""A key to a plot's colours and marks, in one line."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.plots.marks import draw_ramp
from gui.widgets import theme

Glyph = Callable[[QPainter, QPointF], None]
# A word, a glyph that is painted round a centre, or a ramp of colours.
Item = str | Glyph | tuple[str, ...]


class ScaleKey(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        self.setFont(theme.current().font("small"))
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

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
        look, left = theme.current(), 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item in self.items:
                box = QRectF(left, 0, self._width(item), self.height())
                if isinstance(item, str):
                    painter.setPen(QColor(look.muted))
                    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, item)
                elif isinstance(item, tuple):
                    draw_ramp(painter, QRectF(left, box.center().y() - 4, box.width() - 5, 8), item)
                else:
                    item(painter, QPointF(box.right() - look.pixels(12), box.center().y()))
                left += self._width(item)

    def _width(self, item: Item) -> int:
        if isinstance(item, str):
            return self.fontMetrics().horizontalAdvance(item) + 5
        return theme.current().pixels(65 if isinstance(item, tuple) else 30)
