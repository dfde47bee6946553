"""Finding each label a place beside its own line and clear of the others. Everything is in pixels."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from engine.common.arrays import Floats

_STEP, _STRIDE = 4, 12  # lines are read at every fourth pixel, and a label tries every twelfth
# What counts against a place. Moving right across the chart costs _MOVED.
_MOVED, _DOUBTFUL, _CROSSED, _BLOCKED = 7, 6, 8, 100

Stretch = tuple[float, float]  # a line's top and bottom under a label; inf and -inf where it has none


class Placed(NamedTuple):
    box: QRectF
    leader: QLineF | None  # from the box to its line, where nearness alone would not say which is meant


class Placer:
    """Each label takes the best place that is left, so those that matter most should ask first.

    A search starts where its label would best stand, and ends once no place further off could be better.
    """

    def __init__(self, area: QRectF, lines: Sequence[tuple[Floats, Floats]], height: float) -> None:
        """Each line is its x, rising, and its y."""
        self._width, self._bottom, self._height = area.width(), area.bottom(), height
        self.taken: list[QRectF] = []
        self.in_sight = len(lines)  # labels keep clear of only this many, from the first
        edges = np.arange(0.0, self._width + _STEP, _STEP)
        self._heights = np.full((len(lines), len(edges)), np.nan)
        for row, (x, y) in zip(self._heights, lines, strict=True):
            inside = slice(max(0, int(x[0] // _STEP)), max(0, int(x[-1] // _STEP) + 2))
            row[inside] = np.interp(edges[inside], x, y)
        self._tops = np.fmin(self._heights, inf).tolist()
        self._bottoms = np.fmax(self._heights, -inf).tolist()

    def beside_line(self, line: int, width: float, share: float) -> Placed | None:
        """As near to `share` of the way across as is clear. None if the line is out of sight."""
        height, least, best = self._height, inf, None
        for moved, left in self._lefts(share * (self._width - width), width):
            if _MOVED * moved / self._width >= least:
                break
            others = self._stretches(left, width)
            top, bottom = others.pop(line)
            if bottom < -1 or top > self._bottom + 1:
                continue
            top, bottom = max(top, 0), min(bottom, self._bottom)
            slope = min((bottom - top) / height, 4)
            for rows in range(4):  # of text, between the label and its line
                base = _MOVED * moved / self._width + 0.8 * slope + 2 * rows
                if base + _DOUBTFUL * bool(rows) >= least:
                    break
                for y in (top - 1.5 - height * (rows + 1), bottom + 1.5 + height * rows):
                    gap = self._gap(y, others)
                    # Another line claims it if that is about as near as its own, which a slope takes further off.
                    is_doubtful = rows > 0 or gap < 5 + min(slope / 2, 1) * height
                    cost = base + _DOUBTFUL * is_doubtful + _CROSSED * (gap < 0) + max(0, 2 - gap / height)
                    if cost < least and (cost := cost + self._blocked(left, y, width)) < least:
                        is_on_slope = slope > 1.5 and gap < 2 * height
                        least, best = cost, (QRectF(left, y, width, height), is_doubtful or is_on_slope)
        if best is None:
            return None
        self.taken.append(best[0])
        return Placed(best[0], self._leader_to_line(best[0], line) if best[1] else None)

    def beside_point(self, spot: QPointF, width: float) -> Placed | None:
        height, least, box = self._height, inf, QRectF()
        for moved, left in self._lefts(spot.x() - width / 2, width):
            if 0.8 * moved / height >= least:
                break
            lines = self._stretches(left, width)
            for rows in range(6):
                if (base := 0.8 * moved / height + rows) >= least:
                    break
                over, under = spot.y() - 9 - height * (rows + 1), spot.y() + 9 + height * rows
                for is_under, y in enumerate((over, under)):
                    cost = base + is_under + _CROSSED * (self._gap(y, lines) < 5)
                    if cost < least and (cost := cost + self._blocked(left, y, width)) < least:
                        least, box = cost, QRectF(left, y, width, height)
        self.taken.append(box)
        return Placed(box, _leader(box, spot))

    def _lefts(self, wish: float, width: float) -> Iterator[tuple[float, float]]:
        """Where a label might start, the nearest to `wish` first, each after how far off it is."""
        last = max(0, self._width - width)
        wish = min(max(wish, 0), last)
        for moved in range(0, int(last) + _STRIDE, _STRIDE):
            for left in sorted({wish - moved, wish + moved}):
                if -_STRIDE < left < last + _STRIDE:
                    yield moved, min(max(left, 0), last)

    def _stretches(self, left: float, width: float) -> list[Stretch]:
        under = _columns(left, width)
        lines = zip(self._tops[: self.in_sight], self._bottoms, strict=False)
        return [(min(tops[under]), max(bottoms[under])) for tops, bottoms in lines]

    def _gap(self, y: float, lines: list[Stretch]) -> float:
        """From a label to the nearest line. It is negative if one crosses."""
        return min([max(top - y - self._height, y - bottom) for top, bottom in lines], default=inf)

    def _blocked(self, left: float, y: float, width: float) -> float:
        room = QRectF(left - 6, y + 0.5, width + 12, self._height - 1)
        return _BLOCKED * (
            not -6 <= y <= self._bottom - self._height or any(map(room.intersects, self.taken))
        )

    def _leader_to_line(self, box: QRectF, line: int) -> QLineF:
        """It ends where the line is furthest from the others."""
        under = _columns(box.left(), box.width())
        heights = self._heights[:, under]
        gaps = np.abs(heights - heights[line])
        gaps[line] = 8  # more room than that is no better
        room = np.fmin.reduce(gaps) - np.abs(heights[line] - box.center().y()) / 10
        at = int(np.fmax(room, -inf).argmax())
        return _leader(box, QPointF((under.start + at) * _STEP, min(max(heights[line, at], 0), self._bottom)))


def _columns(left: float, width: float) -> slice:
    return slice(int(left // _STEP), int((left + width) // _STEP) + 2)


def _leader(box: QRectF, spot: QPointF) -> QLineF:
    x = min(max(spot.x(), box.left() + 4), box.right() - 4)
    return QLineF(QPointF(x, box.bottom() - 1 if spot.y() > box.center().y() else box.top() + 1), spot)
