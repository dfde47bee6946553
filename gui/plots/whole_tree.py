"""A diagram that keeps all of a tree in sight: the upper levels are boxes, and those that lack room are dots."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPixmap, QResizeEvent, QTransform

from gui.plots.marks import is_raster
from gui.plots.points import draw_symbol
from gui.plots.tree_diagram import Box, TreeDiagram
from gui.widgets import theme

Emphasis = Literal["", "chosen", "tried", "weakest", "doomed"]  # the last lies under the weakest link
_LEAST_SCALE, _MOST_SCALE, _MOST_ZOOM = 0.85, 1.45, 12
_WIDEST, _BRANCH, _DOT, _DOT_ROWS = 240, 19, 9, (7, 24)  # pixels
_MOST_SYMBOLS, _MOST_STRETCH, _MOST_STAMPS = 4, 1.4, 150


@dataclass(frozen=True, kw_only=True)
class NodeBox(Box):
    """Under its title it has the class counts, or else `summary`, and then its caption."""

    counts: tuple[int, ...]
    summary: str
    share: float  # of the cases, which its branch's width shows
    dot: str  # a colour
    emphasis: Emphasis = ""

    @property
    def lists_counts(self) -> bool:
        return 0 < len(self.counts) <= _MOST_SYMBOLS


class WholeTree(TreeDiagram):
    """Zooming in gives it more room, and so turns more dots into boxes."""

    boxes: Mapping[int, NodeBox]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        look = theme.current()
        self.levels = 0  # of boxes
        self._zoom = self._scale = 1.0
        self._depths: dict[int, int] = {}
        self._parents: dict[int, int] = {}
        self._path: set[int] = set()
        self._stamps: dict[tuple[NodeBox, str, bool, float], QPixmap] = {}
        self._fonts = look.font("small", bold=True), look.font("tiny")
        metrics = [QFontMetricsF(font) for font in self._fonts]
        self._advance = lru_cache(1024)(lambda text, font=1: metrics[font].horizontalAdvance(text))
        self._lines = metrics[0].height(), metrics[1].height()
        self._width = lru_cache(512)(self._width_of)
        self._box_height = self._lines[0] + 2 * self._lines[1] + look.pixels(7)
        self.setMinimumSize(90, 60)

    def fit(self) -> None:
        self._zoom = 1.0
        self._lay_out()
        super().fit()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """The node that is nearest stays where it is."""
        if not self.boxes:
            return
        spot = about or self.centre_of(self.hovered or 0)
        held = min(self.boxes, key=lambda node: (self.centre_of(node) - spot).manhattanLength())
        before = self.centre_of(held)
        self._zoom, self._chosen_view = min(max(self._zoom * factor, 1), _MOST_ZOOM), None
        self._lay_out()
        if self._zoom > 1:
            self._pan(self.view(), before - self.centre_of(held))
        self.update()

    def view(self) -> QTransform:
        if self._chosen_view is not None:
            return self._chosen_view
        return QTransform(self._scale, 0, 0, self._scale, self.width() // 2, 3)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def point_at(self, node: int | None = None) -> None:
        self._trace(node)
        super().point_at(node)

    def _trace(self, node: int | None) -> None:
        """The branches to this node stand out, or else those to the chosen one."""
        if node not in self.boxes:
            node = next((node for node, box in self.boxes.items() if box.emphasis == "chosen"), None)
        self._path = set()
        while node is not None:
            self._path.add(node)
            node = self._parents.get(node)

    def _node_at(self, point: QPointF) -> int | None:
        """A dot is too small to hit, so the nearest will do."""
        point, reach = self.view().inverted()[0].map(point), theme.current().pixels(5)
        places, around = self._places, QMarginsF(reach, reach, reach, reach)
        near = (node for node in places if (places[node] + around).contains(point))
        return min(near, key=lambda node: (places[node].center() - point).manhattanLength(), default=None)

    def _lay_out(self) -> None:
        """As many levels are boxes as can be read."""
        self._parents = {child: node for node, box in self.boxes.items() for child in box.children}
        self._depths, self._places = {0: 0}, {}
        for child, parent in self._parents.items():
            self._depths[child] = self._depths[parent] + 1
        self._trace(self.hovered)
        if not self.boxes:
            return
        look, rows = theme.current(), max(self._depths.values()) + 1
        width, height = max(self.width() - 6, 9) * self._zoom, max(self.height() - 6, 9) * self._zoom
        enlarged = max(1, min(self.height() / look.pixels(400), self.width() / look.pixels(760)))
        row, (least_row, most_row) = self._box_height + look.pixels(_BRANCH), map(look.pixels, _DOT_ROWS)
        pitch = min(look.pixels(_DOT + 7), 1.8 * width / enlarged / len(self.boxes))
        least, widths, most_levels = look.least_zoom(_LEAST_SCALE) * enlarged, dict[int, float](), 0

        def height_for(levels: int) -> float:
            return levels * row + ((rows - levels) * least_row or -look.pixels(_BRANCH))

        for depth, nodes in groupby(self._depths, self._depths.__getitem__):
            level = {node: self._width(self.boxes[node]) for node in nodes}
            is_too_big = sum(level.values()) * least > width or height_for(depth + 1) * least > height
            if depth and is_too_big:
                break
            widths, most_levels = widths | level, depth + 1
        for self.levels in range(most_levels, 0, -1):
            widths = {node: across for node, across in widths.items() if self._is_box(node)}
            centres, breadth = self._packed(widths, pitch)
            if breadth * least <= width:
                break
        largest = enlarged * (_MOST_SCALE if self.levels == rows else 1)
        # Qt draws its letters anew for every scale, so only a few are used.
        fitting = min(width / breadth, height / height_for(self.levels), largest)
        self._scale = max(look.least_zoom(0.05), int(20 * fitting) / 20)
        dot_row = min(most_row, (height / self._scale - self.levels * row) / max(1, rows - self.levels))
        dot = max(3, min(look.pixels(_DOT), pitch - 1, dot_row))
        stretch = min(max(1, width / self._scale / breadth), _MOST_STRETCH)
        for node, depth in self._depths.items():
            top = min(depth, self.levels) * row + max(0, depth - self.levels) * dot_row
            across, down = (widths[node], self._box_height) if node in widths else (dot, dot)
            self._places[node] = QRectF(stretch * centres[node] - across / 2, top, across, down)

    def _width_of(self, box: NodeBox) -> float:
        pixels = theme.current().pixels
        middle = self._counts_width(box) if box.lists_counts else self._advance(box.summary)
        widest = max(self._advance(box.title, 0), middle, self._advance(box.caption))
        return float(min(widest + pixels(14), pixels(_WIDEST)))

    def _counts_width(self, box: NodeBox) -> float:
        pixels = theme.current().pixels
        return float(sum(self._advance(f"{count:,}") + pixels(15) for count in box.counts) - pixels(6))

    def _packed(self, widths: Mapping[int, float], pitch: float) -> tuple[dict[int, float], float]:
        """Each node's centre, about 0, and the whole breadth (Reingold and Tilford 1981).

        Two subtrees stand as close as their outlines allow, with their parent midway.
        """
        gap, outlines, spreads = theme.current().pixels(8), dict[int, list[tuple[float, float]]](), {}
        for node, box in reversed(list(self.boxes.items())):
            half = (widths[node] + gap if node in widths else pitch) / 2
            outlines[node] = outline = [(-half, half)]
            if box.children:
                left, right = (outlines.pop(child) for child in box.children)
                pairs = list(zip(left, right, strict=False))
                spreads[node] = spread = max(max(one[1] - other[0] for one, other in pairs), half) / 2
                outline += [(one[0] - spread, other[1] + spread) for one, other in pairs]
                outline += [(low - spread, high - spread) for low, high in left[len(pairs) :]]
                outline += [(low + spread, high + spread) for low, high in right[len(pairs) :]]
        low, high = min(ends[0] for ends in outlines[0]), max(ends[1] for ends in outlines[0])
        centres = {0: -(low + high) / 2}
        for node, box in self.boxes.items():
            for child, side in zip(box.children, (-1, 1), strict=False):
                centres[child] = centres[node] + side * spreads[node]
        return centres, high - low

    def _ink(self, node: int, usual: str) -> str:
        if self.boxes[node].emphasis == "doomed":
            return theme.current().warning
        return theme.current().accent if node in self._path else usual

    def _paint_tree(self, painter: QPainter, sight: QRectF) -> None:
        """Most of a large tree is plain dots and hairlines, which are quick when they share a pen."""
        look, places, hairlines = theme.current(), self._places, []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        plain = {
            node
            for node, box in self.boxes.items()
            if not (box.emphasis or box.is_folded or node in self._path or self._is_box(node))
        }
        for child, node in self._parents.items():
            if child in plain and not self._is_box(node):
                hairlines.append(QLineF(places[node].center(), places[child].center()))
            else:
                answer = "yes" if child == self.boxes[node].children[0] else "no"
                self._paint_branch(painter, node, child, answer)
        painter.setPen(look.pen(look.faint))
        painter.drawLines(hairlines)
        painter.setPen(Qt.PenStyle.NoPen)
        for node in plain:
            if not (box := self.boxes[node]).children:
                painter.setBrush(QColor(box.dot))
                painter.drawEllipse(places[node])
        for node, place in places.items():
            if node not in plain and sight.intersects(place):
                self._paint_box(painter, node, place)

    def _paint_branch(self, painter: QPainter, node: int, child: int, answer: str) -> None:
        look, parent, place, box = theme.current(), self._places[node], self._places[child], self.boxes[child]
        start = QPointF(parent.center().x(), parent.bottom() - 1) if self._is_box(node) else parent.center()
        end = QPointF(place.center().x(), place.top() + 1) if self._is_box(child) else place.center()
        pen = look.pen(self._ink(child, look.faint), 1 + 3.5 * box.share if box.share > 0.05 else 1)
        if box.emphasis in ("tried", "doomed"):
            pen = look.pen(self._ink(child, look.muted), 2, Qt.PenStyle.DotLine)
        painter.setPen(pen)
        painter.drawLine(start, end)
        if self._is_box(child):
            painter.setPen(QColor(self._ink(child, look.muted)))
            aside = -self._advance(answer) - look.pixels(5) if end.x() < start.x() else look.pixels(5)
            painter.drawText(end + QPointF(aside, -look.pixels(5)), answer)

    def _is_box(self, node: int) -> bool:
        return self._depths[node] < self.levels

    def _paint_box(self, painter: QPainter, node: int, place: QRectF) -> None:
        look, box = theme.current(), self.boxes[node]
        is_marked = node == self.hovered or box.emphasis in ("chosen", "weakest")
        edge = look.warning if box.emphasis in ("weakest", "doomed") else look.accent if is_marked else ""
        if not self._is_box(node):
            self._paint_dot(painter, box, place, edge, is_marked)
        elif is_raster(painter):  # most boxes outlast a step, and their text is slow to paint
            view, ratio = painter.transform(), self.devicePixelRatioF()
            key = box, edge, is_marked, view.m11() * ratio
            if key not in self._stamps:
                self._stamps = self._stamps if len(self._stamps) < _MOST_STAMPS else {}
                self._stamps[key] = self._stamp(place, *key)
            painter.resetTransform()
            painter.drawPixmap(view.map(place.topLeft() - QPointF(2, 2)).toPoint(), self._stamps[key])
            painter.setTransform(view)
        else:
            self._draw_box(painter, place, box, edge, is_marked)

    def _stamp(self, place: QRectF, box: NodeBox, edge: str, is_marked: bool, scale: float) -> QPixmap:
        stamp = QPixmap((place.adjusted(0, 0, 5, 5).size() * scale).toSize())
        stamp.setDevicePixelRatio(self.devicePixelRatioF())
        stamp.fill(Qt.GlobalColor.transparent)
        with theme.smooth_painter(stamp) as painter:
            painter.scale(scale / stamp.devicePixelRatio(), scale / stamp.devicePixelRatio())
            self._draw_box(painter, QRectF(QPointF(2, 2), place.size()), box, edge, is_marked)
        return stamp

    def _draw_box(self, painter: QPainter, place: QRectF, box: NodeBox, edge: str, is_marked: bool) -> None:
        look = theme.current()
        pen = look.pen(edge or look.faint, 2 if is_marked else 1)
        pen.setStyle(Qt.PenStyle.DashLine if box.emphasis in ("tried", "doomed") else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        painter.setBrush(QColor(box.fill))
        painter.drawRoundedRect(place, look.pixels(6), look.pixels(6))
        first, rest = self._lines
        line = QRectF(place.left() + 3, place.top() + look.pixels(3), place.width() - 6, first)
        self._write(painter, line, box.title, 0, look.text)
        line = QRectF(line.left(), line.bottom(), line.width(), rest)
        if box.lists_counts:
            self._paint_counts(painter, box, line)
        else:
            self._write(painter, line, box.summary, 1, look.text)
        ink = look.muted if box.children else look.text
        self._write(painter, line.translated(0, rest), box.caption, 1, ink)

    def _paint_dot(self, painter: QPainter, box: NodeBox, place: QRectF, edge: str, is_marked: bool) -> None:
        look = theme.current()
        if is_marked:
            painter.setPen(look.pen(edge, 2))
            painter.setBrush(QColor(look.card))
            painter.drawEllipse(place.adjusted(-3, -3, 3, 3))
        painter.setPen(look.pen(edge) if edge else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor(edge or look.faint) if box.children else QColor(box.dot))
        if box.is_folded:
            peak = QPointF(place.center().x(), place.top())
            painter.drawPolygon([place.bottomLeft(), place.bottomRight(), peak])
        else:
            radius = place.width() / (4.5 if box.children else 2)
            painter.drawEllipse(place.center(), radius, radius)

    def _paint_counts(self, painter: QPainter, box: NodeBox, line: QRectF) -> None:
        look, left = theme.current(), line.center().x() - self._counts_width(box) / 2
        painter.setFont(self._fonts[1])
        for index, count in enumerate(box.counts):
            colour, text = look.class_colour(index), f"{count:,}"
            centre = QPointF(left + look.pixels(3), line.center().y())
            draw_symbol(painter, centre, theme.class_symbol(index), look.pixels(6), colour, "transparent")
            painter.setPen(QColor(look.text))
            painter.drawText(QPointF(left + look.pixels(9), line.top() + 0.8 * line.height()), text)
            left += self._advance(text) + look.pixels(15)

    def _write(self, painter: QPainter, line: QRectF, text: str, font: int, colour: str) -> None:
        painter.setFont(self._fonts[font])
        painter.setPen(QColor(colour))
        if self._advance(text, font) > line.width():
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
        painter.drawText(line, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
