"""Keys to a plot's colours and marks, in one line."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.data.costs import Costs
from gui.plots.colours import Ramp, class_ramps, probability_ramp
from gui.plots.map_plot import MapScene, boundary_pen, truth_pen
from gui.plots.points import Look, draw_symbol
from gui.plots.ticks import short_number, shortened
from gui.widgets import theme

# A word, a glyph that is painted round a centre, a ramp of colours, or several ramps in a stack.
Item = str | Callable[[QPainter, QPointF], None] | Ramp | list[Ramp]


class _HalfRamp(tuple[str, ...]):
    """One side of a ramp whose middle is labelled."""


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

    def _paint_items(self, painter: QPainter, left: float, items: Sequence[Item]) -> float:
        for item in items:
            width = self._width(item)
            if isinstance(item, str):
                self._write(painter, left, item)
            elif callable(item):
                item(painter, QPointF(left + width - theme.current().pixels(12), self.height() / 2))
            else:
                self._paint_ramps(painter, left, width - 5, item if isinstance(item, list) else [item])
            left += width
        return left

    def _paint_ramps(self, painter: QPainter, left: float, width: float, ramps: list[Ramp]) -> None:
        look = theme.current()
        depth = look.pixels(max(8 // len(ramps), 4))
        top = (self.height() - depth * len(ramps)) // 2
        for row, colours in enumerate(ramps):
            gradient = QLinearGradient(left, 0, left + width, 0)
            gradient.setStops([(at / (len(colours) - 1), QColor(stop)) for at, stop in enumerate(colours)])
            painter.fillRect(QRectF(left, top + row * depth, width, depth), gradient)
        painter.setPen(look.pen(look.border))  # a pale end would be lost on the page
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(left, top, width, depth * len(ramps)).adjusted(-0.5, -0.5, 0.5, 0.5))

    def _width(self, item: Item) -> int:
        if isinstance(item, str):
            return self.fontMetrics().horizontalAdvance(item) + 5
        return theme.current().pixels(30 if callable(item) or isinstance(item, _HalfRamp) else 70)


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
        items = list(self.items)  # those that fit, and no mark without its word
        while items and (sum(map(self._width, items)) > self.width() or callable(items[-1])):
            items.pop()
        with theme.smooth_painter(self) as painter:
            self._paint_items(painter, 0, items)


class Legend(_Key):
    """What a map's colours and layers mean. What does not fit the room that it gets is left out, from the end."""

    def __init__(self) -> None:
        super().__init__("Legend")
        self._scene: MapScene | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def set_scene(self, scene: MapScene) -> None:
        if self._scene is None or _subject(scene) != _subject(self._scene):
            self.update()
        self._scene = scene

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (scene := self._scene) is None:
            return
        schema, left, keys = scene.grid.train.schema, 0.0, _layer_keys(scene)
        with theme.smooth_painter(self) as painter:
            if schema.classes:
                left = self._write(painter, 2, schema.target, 0.3) + 6
                left = self._paint_classes(painter, left, schema.class_names)
                if scene.grid.y_axis is not None:
                    keys.insert(0, _probability_key(schema.class_names, scene.costs, scene.rare_share))
            elif scene.grid.y_axis is not None:
                low, high = (short_number(end, 3) for end in scene.value_range)
                left = self._write(painter, 2, schema.predicted_name, 0.45) + 6
                high += " or more" * scene.is_rate
                left = self._paint_items(painter, left, [low, theme.VALUE_RAMP, high])
            for items in keys:
                left += theme.current().pixels(8) * isinstance(items[0], str)
                if left + sum(map(self._width, items)) > self.width():
                    break
                left = self._paint_items(painter, left, items)

    def _paint_classes(self, painter: QPainter, left: float, names: list[str]) -> float:
        look = theme.current()
        for index, name in enumerate(names):
            needed = min(self.fontMetrics().horizontalAdvance(name), 0.3 * self.width()) + look.pixels(14)
            # The colour bar matters more than the names of many classes, which hovering gives too.
            spare = 55 + 200 * (index > 2)
            if left + needed + look.pixels(spare) * (index < len(names) - 1) > self.width():
                return self._write(painter, left, f"+{len(names) - index} more")
            centre, colour = QPointF(left + look.pixels(5), self.height() / 2), look.class_colour(index)
            draw_symbol(painter, centre, theme.class_symbol(index), look.pixels(8), colour, colour)
            left = self._write(painter, left + look.pixels(14), name, 0.3) + 6
        return left


def _subject(scene: MapScene) -> object:
    """All that a legend shows of it."""
    names = [items[-1] for items in _layer_keys(scene)]
    colours = scene.value_range, scene.costs, scene.rare_share
    return scene.grid.train.schema, scene.grid.y_axis is None, colours, names


def _probability_key(names: list[str], costs: Costs, rare_share: float | None) -> list[Item]:
    look = theme.current()
    if rare_share:
        (ramp,), rarer = class_ramps(look, 2), short_number(100 * min(rare_share, 1 - rare_share), 2)
        middle = f"{rarer}%" if rare_share < 0.5 else f"1 − {rarer}%"
        return [f"P({shortened(names[1])})", "0", _HalfRamp(ramp[:2]), middle, _HalfRamp(ramp[1:]), "1"]
    if len(names) == 2:
        return [f"P({shortened(names[1])})", "0", probability_ramp(look, costs), "1"]
    return ["P(likeliest)", f"1/{len(names)}", list(class_ramps(look, len(names))[:4]), "1"]


def _layer_keys(scene: MapScene) -> list[list[Item]]:
    keys: list[list[Item]] = []
    if not scene.costs.are_equal:
        keys.append([f"threshold {short_number(scene.costs.threshold, 3)}"])
    if scene.has_boundary:
        keys.append([partial(draw_sample, boundary_pen()), "decision boundary"])
    if scene.true_boundary or scene.truth is not None:
        keys.append([partial(draw_sample, truth_pen()), "true boundary" if scene.true_boundary else "truth"])
    keys += [[partial(_draw_mark, mark, 11), name] for name, mark, _ in scene.alterations()]
    if scene.validation and len(scene.validation.rows):
        keys.append([partial(_draw_mark, ("o", "", theme.current().muted), 6), "validation"])
    return keys


def draw_sample(pen: QPen, painter: QPainter, centre: QPointF) -> None:
    """A short stretch of a line."""
    reach = QPointF(theme.current().pixels(8), 0)
    painter.setPen(pen)
    painter.drawLine(centre - reach, centre + reach)


def _draw_mark(mark: Look, size: int, painter: QPainter, centre: QPointF) -> None:
    draw_symbol(painter, centre, mark[0], theme.current().pixels(size), *mark[1:])
