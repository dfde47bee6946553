"""From a click on a case, wherever it is shown, to its explanation."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QLineF, QObject, QPointF, Qt
from PySide6.QtGui import QPainter

from engine.display import options
from gui.controls.editing.tools import is_editing
from gui.plots.map_plot import MapPlot
from gui.plots.marks import draw_ring, draw_text
from gui.plots.plot import Layer
from gui.state import Session
from gui.widgets import theme

_REACH = 8  # pixels


def explain_case(session: Session, part: str, row_number: int, model: str = "", label: str = "") -> None:
    """Show it on the Explain page, which remembers the way back."""
    tab, page = session.option(options.TAB), session.option(options.DATA_PAGE)
    origin = page if tab == "data" else tab
    session.set_options(
        {
            options.EXPLAIN_PART: part,
            options.EXPLAIN_ROW: row_number,
            options.EXPLAIN_CHANGES: [],
            options.EXPLAIN_CLASS: label,
            options.EXPLAIN_MODEL: model or session.option(options.EXPLAIN_MODEL),
            options.EXPLAIN_FROM: session.option(options.EXPLAIN_FROM) if origin == "explain" else origin,
            options.DATA_PAGE: "explain",
        }
    )
    session.set_option(options.TAB, "data")


class _Spot(NamedTuple):
    part: str
    row_number: int
    x: float
    y: float


class CaseClicks(QObject):
    """A click on one of a map's points explains it, unless `is_taken` says that presses now do something else."""

    def __init__(
        self,
        plot: MapPlot,
        session: Session,
        model: str = "",
        is_taken: Callable[[Session], bool] = is_editing,
    ) -> None:
        super().__init__(plot)
        self._plot, self._session, self._model, self._is_taken = plot, session, model, is_taken
        self._hovered: _Spot | None = None
        self._ring = Layer(plot, self._paint_ring, 96)
        self._ring.hide()
        plot.hovered.connect(self._hover)
        plot.left.connect(self._hover)
        plot.clicked.connect(self._explain)

    def _spot_at(self, x: float, y: float) -> _Spot | None:
        plot, scene, spots = self._plot, self._plot.scene_shown, []
        if scene is None or plot.is_being_edited or self._is_taken(self._session):
            return None
        for part, points in (("training", scene.train), ("validation", scene.validation)):
            if points and (at := plot.nearest_point(points.x, points.y, x, y, _REACH)) is not None:
                number = int(points.cases.row_numbers[points.rows[at]])
                spots.append(_Spot(part, number, points.x[at], points.y[at]))
        pointer = plot.pixel(x, y)
        return min(spots, key=lambda spot: QLineF(plot.pixel(spot.x, spot.y), pointer).length(), default=None)

    def _hover(self, *place: float) -> None:
        spot = self._spot_at(*place) if place else None
        if spot != self._hovered:
            self._hovered = spot
            self._ring.setVisible(spot is not None)
            self._ring.update()
            if spot or self._plot.viewport().cursor().shape() == Qt.CursorShape.PointingHandCursor:
                shape = Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor
                self._plot.viewport().setCursor(shape)

    def _explain(self, x: float, y: float) -> None:
        if spot := self._spot_at(x, y):
            self._hover()
            explain_case(self._session, spot.part, spot.row_number, self._model)

    def _paint_ring(self, painter: QPainter) -> None:
        if (spot := self._hovered) is None:
            return
        centre, inside = self._plot.pixel(spot.x, spot.y), self._plot.area.adjusted(3, 3, -3, -3)
        draw_ring(painter, centre, 7, 1.2)
        # The readout opens towards the middle, so this keeps to the nearer edge.
        edge = inside.top() if centre.y() < inside.center().y() else inside.bottom()
        hint = f"Click to explain row {spot.row_number:,}"
        draw_text(painter, QPointF(inside.center().x(), edge), hint, theme.current().text, inside)
