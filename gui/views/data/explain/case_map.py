"""A map with a ring round the case that is being explained. Dragging the ring changes the case."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from engine.display.points import points_on
from engine.evidence.explaining.case import Case
from gui.plots.map_plot import MapPlot
from gui.plots.marks import draw_ring
from gui.state import Session
from gui.views.case_clicks import CaseClicks
from gui.views.data.explain.case_values import change_values
from gui.widgets import theme

_RING = 9  # pixels


class CaseMap(MapPlot):
    def __init__(self, session: Session) -> None:
        self.ring = self._home = np.full(2, np.nan)  # where the case is, and where it was. NaN is nowhere
        super().__init__("The case's map", theme.current().text)
        self._session = session
        self.pressed.connect(self._take)
        self.dragged.connect(self._move)
        self.released.connect(self._drop)
        CaseClicks(self, session, is_taken=lambda _: False)

    def set_case(self, case: Case, colour: str) -> None:
        grid, self._colour = self._shown.grid, colour
        point = points_on(grid, case.cases, np.array([case.index]))
        self._home = np.append(point.x, point.y) if len(point.rows) else np.full(2, np.nan)
        self.ring = self._home.copy()
        for at, axis in enumerate(grid.axes):
            if axis.index in case.changed or not len(point.rows):
                self.ring[at] = np.clip(axis.places(case.values[[axis.index]])[0], axis.low, axis.high)
        self.refresh()

    def paint_marks(self, painter: QPainter) -> None:
        if np.isnan(self.ring).any():
            return
        if not np.isnan(self._home).any():
            painter.setPen(theme.current().pen(theme.current().text, 1.2))
            painter.drawLine(self.pixel(*self._home), self.pixel(*self.ring))
        draw_ring(painter, self.pixel(*self.ring), _RING, 2.2)

    def _take(self, x: float, y: float) -> None:
        self.is_being_edited = self.nearest_point(self.ring[:1], self.ring[1:], x, y, _RING + 2) is not None

    def _move(self, x: float, y: float) -> None:
        if self.is_being_edited:
            places: Floats = np.clip([x, y], *np.transpose(self.ranges))
            moved = zip(self._shown.grid.axes, places.tolist(), strict=False)
            change_values(self._session, {axis.feature: axis.value_at(place) for axis, place in moved})

    def _drop(self) -> None:
        self.is_being_edited = False
