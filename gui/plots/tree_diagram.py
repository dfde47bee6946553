"""A tree as boxes and branches, with pan, zoom and folding."""

from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.plots.marks import draw_readout
from gui.widgets import introduce, theme

_SMALLEST_FIT, _LARGEST_FIT, _ZOOMS = 0.72, 1.25, (0.1, 3.0)
_CLICK_PIXELS, _WIDEST_BOX = 4, 260


@dataclass(frozen=True)
class Box:
    title: str
    caption: str
    details: tuple[str, ...]
    fill: str
    is_on_path: bool
    children: tuple[int, ...] = ()  # those on show; the first is "yes"
    is_folded: bool = False


class TreeDiagram(QWidget):
    """Until the user pans or zooms, it fits the tree into view, as far as that leaves it readable."""

    node_hovered = Signal(object)  # a node, or None
    node_toggled = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.boxes: Mapping[int, Box] = {}  # the root is node 0
        self.hovered: int | None = None
        self._places: dict[int, QRectF] = {}
        self._colour = self._empty_text = ""
        self._chosen_view: QTransform | None = None
        self._grip: tuple[QPointF, QTransform] | None = None
        self._has_panned = False
        introduce(self, name, small=True)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_boxes(self, boxes: Mapping[int, Box], colour: str, empty_text: str) -> None:
        if (boxes, colour, empty_text) == (self.boxes, self._colour, self._empty_text):
            return
        self.boxes, self._colour, self._empty_text = boxes, colour, empty_text
        self._lay_out()
        if self.hovered not in boxes:
            self.point_at(None)
        self.update()

    def fit(self) -> None:
        self._chosen_view = None
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        view, about = self.view(), about or QRectF(self.rect()).center()
        factor = min(max(factor * view.m11(), theme.current().least_zoom(_ZOOMS[0])), _ZOOMS[1]) / view.m11()
        shift = about * (1 - factor)
        self._chosen_view = view * QTransform(factor, 0, 0, factor, shift.x(), shift.y())
        self.update()

    def view(self) -> QTransform:
        if self._chosen_view is not None or not self._places:
            return self._chosen_view or QTransform()
        width = max(place.right() for place in self._places.values())
        height = max(place.bottom() for place in self._places.values()) + 6
        usual = theme.current().pixels(160 if theme.current().is_presenting else 320)
        largest = _LARGEST_FIT * max(1, self.height() / usual)  # more when enlarged, and in a hall
        fitting = min((self.width() - 8) / width, (self.height() - 4) / height)
        scale = min(max(fitting, theme.current().least_zoom(_SMALLEST_FIT)), largest)
        spare = self.width() - scale * width
        root_centred = self.width() / 2 - scale * self._places[0].center().x()
        left = spare / 2 if spare > 0 else min(0, max(spare, root_centred))
        return QTransform(scale, 0, 0, scale, left, max(2, (self.height() - scale * height) / 2))

    def centre_of(self, node: int) -> QPointF:
        return self.view().map(self._places[node].center())

    def paintEvent(self, event: QPaintEvent) -> None:
        look, view = theme.current(), self.view()
        sight = view.inverted()[0].mapRect(QRectF(self.rect())).adjusted(-9, -9, 9, 9)
        with QPainter(self) as painter:
            if not self.boxes:
                painter.setPen(QColor(look.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._empty_text)
            painter.setTransform(view, True)
            painter.setFont(look.font("tiny"))
            self._paint_tree(painter, sight)
            painter.setTransform(view.inverted()[0], True)
            if self.hovered is not None and not self._has_panned:
                place = view.mapRect(self._places[self.hovered])
                area = QRectF(self.rect()).adjusted(8, 8, -8, -8)
                # A tree leaves its top corners empty.
                is_in_corner = place.left() < area.width() / 3 and place.top() < look.pixels(90)
                edge = area.right() + 14 if is_in_corner else -12
                painter.setFont(self.font())
                draw_readout(painter, area, QPointF(edge, -12), self.boxes[self.hovered].details)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = event.position(), self.view()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            self.point_at(self._node_at(event.position()))
            return
        shift = event.position() - self._grip[0]
        if self._has_panned or shift.manhattanLength() > _CLICK_PIXELS:
            self._has_panned = True
            self._pan(self._grip[1], shift)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click, self._grip, self._has_panned = self._grip and not self._has_panned, None, False
        if is_click and (node := self._node_at(event.position())) is not None:
            self.node_toggled.emit(node)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and down step through the nodes, Enter folds one, and plus and minus zoom."""
        nodes, keys = list(self.boxes), Qt.Key
        if nodes and event.key() in (keys.Key_Up, keys.Key_Down):
            step = 1 if event.key() == keys.Key_Down else -1
            node = 0 if self.hovered is None else nodes[(nodes.index(self.hovered) + step) % len(nodes)]
            self.point_at(node)
            if not self.rect().contains(self.centre_of(node).toPoint()):
                self._pan(self.view(), QRectF(self.rect()).center() - self.centre_of(node))
        elif event.key() in (keys.Key_Return, keys.Key_Enter) and self.hovered is not None:
            self.node_toggled.emit(self.hovered)
        elif event.text() in ("+", "=", "-"):
            self.zoom(0.8 if event.text() == "-" else 1.25)
        else:
            event.ignore()

    def _pan(self, view: QTransform, shift: QPointF) -> None:
        self._chosen_view = view * QTransform.fromTranslate(shift.x(), shift.y())
        self.update()

    def _node_at(self, point: QPointF) -> int | None:
        point = self.view().inverted()[0].map(point)
        under = (node for node, place in self._places.items() if place.adjusted(0, 0, 0, 6).contains(point))
        return next(under, None)

    def point_at(self, node: int | None = None) -> None:
        """As if the pointer were on it, or had left."""
        if node != self.hovered:
            self.hovered = node
            self.node_hovered.emit(node)
            self.update()

    def _lay_out(self) -> None:
        """Each subtree has a lane as wide as its children's, or as its own box. `boxes` has parents first."""
        look, metrics = theme.current(), self.fontMetrics()
        height, gap, widths, lanes = 2 * metrics.height() + 3, look.pixels(8), {}, dict[int, float]()
        caption_share = 1.02 * look.font("tiny").pixelSize() / self.font().pixelSize()
        for node, box in reversed(list(self.boxes.items())):
            title, caption = map(metrics.horizontalAdvance, (box.title, box.caption))
            widths[node] = min(max(1.06 * title, caption_share * caption) + 2 * gap, look.pixels(_WIDEST_BOX))
            lanes[node] = max(widths[node] + gap, sum(lanes[child] for child in box.children))
        corners, self._places = {0: (0.0, 0.0)}, {}
        for node, box in self.boxes.items():
            left, top = corners[node]
            self._places[node] = QRectF(left + (lanes[node] - widths[node]) / 2, top, widths[node], height)
            left += (lanes[node] - sum(lanes[child] for child in box.children)) / 2
            for child in box.children:
                corners[child], left = (left, top + height + look.pixels(14)), left + lanes[child]

    def _paint_tree(self, painter: QPainter, sight: QRectF) -> None:
        for node, box in self.boxes.items():
            for child, answer in zip(box.children, ("yes", "no"), strict=False):
                self._paint_branch(painter, node, child, answer)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node, place in self._places.items():
            if sight.intersects(place):
                self._paint_box(painter, node, place)

    def _paint_branch(self, painter: QPainter, node: int, child: int, answer: str) -> None:
        look, parent, place = theme.current(), self._places[node], self._places[child]
        is_followed, end = self.boxes[child].is_on_path, QPointF(place.center().x(), place.top())
        if parent.left() - 6 < end.x() < parent.right() + 6:  # it would run along the box's side
            end.setX(min(max(end.x(), parent.left() + 8), parent.right() - 8))
        start = QPointF(min(max(end.x(), parent.left()), parent.right()), parent.center().y())
        painter.setPen(QPen(QColor(self._colour if is_followed else look.faint), 2 if is_followed else 1))
        painter.drawPolyline([start, QPointF(end.x(), start.y()), end])
        painter.setPen(QColor(self._colour if is_followed else look.muted))
        painter.drawText(end + QPointF(4, -4), answer)

    def _paint_box(self, painter: QPainter, node: int, place: QRectF) -> None:
        look, box = theme.current(), self.boxes[node]
        edge = look.text if node == self.hovered else self._colour if box.is_on_path else look.border
        painter.setBrush(QColor(box.fill))
        for depth in (6, 3) * box.is_folded:  # like a pile of cards
            painter.setPen(QColor(look.faint))
            painter.drawRoundedRect(place.adjusted(depth, depth, -depth, depth), 5, 5)
        pen = QPen(QColor(edge), 1 if edge == look.border else 1.8)
        pen.setCosmetic(edge == look.border and not look.is_exact)  # a hairline is much the quicker
        painter.setPen(pen)
        painter.drawRoundedRect(place, 5, 5)
        half = QRectF(place.left(), place.top() + 2, place.width(), place.height() / 2 - 2)
        painter.setPen(QColor(look.text))
        for text, font in ((box.title, look.font("small", bold=True)), (box.caption, look.font("tiny"))):
            painter.setFont(font)
            if place.width() >= look.pixels(_WIDEST_BOX):  # any narrower box was made to fit its text
                room = int(place.width()) - 4
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(half, Qt.AlignmentFlag.AlignCenter, text)
            half.translate(0, half.height())
