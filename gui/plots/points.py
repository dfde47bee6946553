"""Cases drawn as points: a colour and a shape for each class, or a colour for each value."""

from functools import lru_cache

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QTransform

from engine.common.arrays import Floats, Ints
from gui.plots.marks import is_raster
from gui.widgets import theme

Look = tuple[str, str, str]  # a symbol, a fill and an edge colour
_VISUAL_SIZE = {"o": 1.0, "s": 0.9}  # other shapes need more width to look as large


def draw_symbol(painter: QPainter, centre: QPointF, symbol: str, size: float, fill: str, edge: str) -> None:
    """An empty `fill` leaves it hollow."""
    painter.setPen(QPen(QColor(edge), 0.9 * theme.current().scale))
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    width = size * _VISUAL_SIZE.get(symbol, 1.2)
    painter.drawPath(QTransform.fromScale(width, width).map(Symbols[symbol]).translated(centre))


def draw_points(
    painter: QPainter, x: Floats, y: Floats, kinds: Ints | None, looks: list[Look], sizes: Floats | float
) -> None:
    """Points at pixels, each with the look of its kind. Without kinds, all have the first."""
    kinds = np.zeros(len(x), np.int64) if kinds is None else kinds
    scaled = np.broadcast_to(np.round(2 * theme.current().scale * np.asarray(sizes)) / 2, x.shape)
    if is_raster(painter):
        _stamp_points(painter, x, y, kinds, looks, scaled)
        return
    x, y = np.clip([x, y], -99, 9_999)
    for left, top, kind, size in zip(x.tolist(), y.tolist(), kinds.tolist(), scaled.tolist(), strict=True):
        draw_symbol(painter, QPointF(left, top), looks[kind][0], size, *looks[kind][1:])


def _stamp_points(
    painter: QPainter, x: Floats, y: Floats, kinds: Ints, looks: list[Look], sizes: Floats
) -> None:
    """At whole pixels of the device, which Qt copies to three times as fast as to fractions."""
    ratio, scale = painter.device().devicePixelRatioF(), theme.current().scale
    styles, style_of = np.unique(np.round(2 * sizes) * len(looks) + kinds, return_inverse=True)
    pairs = (divmod(int(style), len(looks)) for style in styles.tolist())
    stamps = [_stamp(*looks[kind], halves / 2, ratio, scale) for halves, kind in pairs]
    reach = np.array([stamp.width() / 2 for stamp in stamps])[style_of]
    corners = np.fmin(np.fmax(np.array([x, y]) * ratio - reach, -1e5), 1e5)  # NaN goes out of sight
    lefts, tops = corners.round().astype(np.int64).tolist()
    painter.save()
    painter.scale(1 / ratio, 1 / ratio)
    for left, top, style in zip(lefts, tops, style_of.tolist(), strict=True):
        painter.drawPixmap(left, top, stamps[style])
    painter.restore()


@lru_cache(maxsize=2048)
def _stamp(symbol: str, fill: str, edge: str, size: float, ratio: float, scale: float) -> QPixmap:
    side = int((1.25 * size + 2 * scale) * ratio) + 2
    stamp = QPixmap(side, side)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with theme.smooth_painter(stamp) as painter:
        draw_symbol(painter, QPointF(side, side) / ratio / 2, symbol, size, fill, edge)
    stamp.setDevicePixelRatio(1)
    return stamp
