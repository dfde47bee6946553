"""Finding each label a place beside its own line and clear of the others. Everything is in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from engine.common.arrays import Floats

_STEP, _TRIES = 4, 16  # lines are read at every fourth pixel, and a label tries so many places along its line
_ROWS = np.array([0, 1, 2, 3, 0, 1, 2, 3])[:, None]  # how many lines of text away from its line
_IS_OVER = (np.arange(8) < 4)[:, None]


class Placed(NamedTuple):
    box: QRectF
    leader: QLineF | None  # from the box to its line, where nearness alone would not say which is meant


class Placer:
    """Each label takes the best place that is left, so those that matter most should ask first."""

    def __init__(self, area: QRectF, lines: Sequence[tuple[Floats, Floats]], height: float) -> None:
        """Each line is its x, rising, and its y."""
        self._area, self._height = area, height
        self.taken: list[QRectF] = []
        edges = np.arange(0, area.width() + _STEP, _STEP)
        heights = np.full((len(lines), len(edges)), np.nan)
        for row, (x, y) in zip(heights, lines, strict=True):
            inside = (edges >= x[0] - _STEP) & (edges <= x[-1] + _STEP)
            row[inside] = np.interp(edges[inside], x, y)
        # The top and bottom of each line within each column.
        self._tops = np.minimum(heights[:, :-1], heights[:, 1:])
        self._bottoms = np.maximum(heights[:, :-1], heights[:, 1:])

    def beside_line(self, line: int, width: float, share: float) -> Placed | None:
        """As near to `share` of the way across as is clear. None if the line is out of sight."""
        lefts, tops, bottoms = self._stretches(width)
        top, bottom = (np.clip(ends[line], 0, self._area.bottom()) for ends in (tops, bottoms))
        is_seen = (bottoms[line] >= -1) & (tops[line] <= self._area.bottom() + 1)
        if not is_seen.any():
            return None
        height = self._height
        ys = np.where(_IS_OVER, top - 1.5 - height * (_ROWS + 1), bottom + 1.5 + height * _ROWS)
        gaps = np.maximum(tops[:, None] - (ys + height), ys - bottoms[:, None])
        gaps[line] = np.inf
        nearest = np.fmin.reduce(gaps, axis=0)
        # It reads as another line's label if that is about as near as its own, which a slope takes further off.
        reach = 5 + np.minimum(bottom - top, 2 * height) / 2
        is_doubtful = (nearest < reach) | (_ROWS > 0)
        costs = 6 * is_doubtful + 8 * (nearest < 0) + 2 * _ROWS - np.minimum(nearest / height, 2)
        costs += 0.1 * ~_IS_OVER + 0.8 * np.minimum((bottom - top) / height, 4)
        costs += 7 * np.abs(lefts - share * lefts[-1]) / self._area.width() + self._blocked(lefts, ys, width)
        row, at = np.unravel_index(np.where(is_seen, costs, np.inf).argmin(), costs.shape)
        box = self._take(float(lefts[at]), float(ys[row, at]), width)
        return Placed(box, self._leader_to_line(box, line) if is_doubtful[row, at] else None)

    def beside_point(self, spot: QPointF, width: float) -> Placed | None:
        lefts, tops, bottoms = self._stretches(width)
        height = self._height
        away = 9 + height * np.arange(6)[:, None] + 0 * lefts
        ys = np.vstack([spot.y() - height - away, spot.y() + away])
        crossed = ((tops[:, None] < ys + height + 5) & (bottoms[:, None] > ys - 5)).sum(axis=0)
        distances = np.abs(lefts + width / 2 - spot.x()) * 0.8 + np.abs(ys + height / 2 - spot.y())
        costs = 8 * crossed + distances / height + (ys > spot.y()) + self._blocked(lefts, ys, width)
        row, at = np.unravel_index(costs.argmin(), costs.shape)
        box = self._take(float(lefts[at]), float(ys[row, at]), width)
        return Placed(box, _leader(box, spot))

    def _stretches(self, width: float) -> tuple[Floats, Floats, Floats]:
        """Where a label might start, and for each line its top and bottom under the label there."""
        lefts = np.arange(_TRIES, dtype=np.float64) * (max(0, self._area.width() - width) / (_TRIES - 1))
        columns = (lefts // _STEP).astype(np.int64)[:, None] + np.arange(int(width // _STEP) + 1)
        tops, bottoms = (ends.take(columns, axis=1, mode="clip") for ends in (self._tops, self._bottoms))
        return lefts, np.fmin.reduce(tops, axis=2), np.fmax.reduce(bottoms, axis=2)

    def _blocked(self, lefts: Floats, ys: Floats, width: float) -> Floats:
        is_blocked = (ys < -6) | (ys > self._area.bottom() - self._height)
        for box in self.taken:
            is_level = (ys < box.bottom()) & (ys > box.top() - self._height)
            is_blocked |= is_level & ((lefts < box.right() + 6) & (lefts > box.left() - width - 6))
        return np.where(is_blocked, 100.0, 0.0)

    def _take(self, left: float, top: float, width: float) -> QRectF:
        self.taken.append(QRectF(left, top, width, self._height))
        return self.taken[-1]

    def _leader_to_line(self, box: QRectF, line: int) -> QLineF:
        """It ends where the line is furthest from the others."""
        columns = slice(int(box.left() // _STEP), int(box.right() // _STEP) + 1)
        heights = (self._tops[:, columns] + self._bottoms[:, columns]) / 2
        gaps = np.abs(np.delete(heights, line, axis=0) - heights[line])
        room = np.fmin.reduce(gaps, axis=0, initial=8) - np.abs(heights[line] - box.center().y()) / 10
        at = int(np.nan_to_num(room, nan=-np.inf).argmax())
        y = min(max(heights[line, at], 0), self._area.bottom())
        return _leader(box, QPointF((columns.start + at + 0.5) * _STEP, y))


def _leader(box: QRectF, spot: QPointF) -> QLineF:
    x = min(max(spot.x(), box.left() + 4), box.right() - 4)
    return QLineF(QPointF(x, box.bottom() - 1 if spot.y() > box.center().y() else box.top() + 1), spot)
