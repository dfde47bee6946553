"""Turning presses and drags on a map into edits. One gesture is one undo step."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QPainter

from engine.common.errors import InputError
from engine.data.drawing import Drawing
from engine.data.editing import editable
from engine.display import options
from gui.controls.editing.drawing_on_map import BRUSH, DrawingOnMap, nearest
from gui.controls.editing.tools import chosen_class, is_editing
from gui.plots.map_plot import MapPlot
from gui.plots.marks import draw_ring
from gui.plots.plot import Layer
from gui.state import Session, call_now_and_on, timer

_SPRAY_MS = 90  # between puffs, while the pointer rests
_SPRAY_STRIDE = 5  # pixels between puffs, as it moves


class PointEditor(QObject):
    """While `is_editing`, presses on its map edit the data. The map's other handlers should then stand back."""

    def __init__(self, plot: MapPlot, session: Session) -> None:
        super().__init__(plot)
        self._plot, self._session = plot, session
        self._tool = ""  # of the gesture under way
        self._pointer = self._last_puff = QPointF()
        self._held: tuple[int, QPointF] | None = None  # a point's number, and its offset from the pointer
        self._was_editing = False
        self._nozzle = timer(self, _SPRAY_MS, self._puff, repeats=True)
        self._brush = Layer(plot, self._paint_brush, 95)
        plot.pressed.connect(self._press)
        plot.dragged.connect(self._drag)
        plot.released.connect(self._release)
        plot.hovered.connect(self._hover)
        plot.left.connect(self._hover)
        plot.installEventFilter(self)
        call_now_and_on(self._follow, session.changed, session.split_changed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:  # a hidden plot never hears of the release
            self._release()
        return False

    def _follow(self) -> None:
        if is_editing(self._session) != self._was_editing:
            self._was_editing = not self._was_editing
            shape = Qt.CursorShape.CrossCursor if self._was_editing else Qt.CursorShape.ArrowCursor
            self._plot.viewport().setCursor(shape)
            self._brush.update()

    def _hover(self) -> None:
        if self._was_editing:
            self._brush.update()

    def _press(self, x: float, y: float) -> None:
        if is_editing(self._session):
            self._tool = self._session.option(options.EDIT_TOOL)
            self._pointer, self._held = self._plot.pixel(x, y), None
            self._plot.is_being_edited = True
            self._session.begin_drag()
            self._edit(self._pointer, is_first=True)

    def _drag(self, x: float, y: float) -> None:
        start, self._pointer = self._pointer, self._plot.pixel(x, y)
        if self._tool != "spray" or (self._pointer - self._last_puff).manhattanLength() >= _SPRAY_STRIDE:
            self._edit(start)

    def _puff(self) -> None:
        self._edit(self._pointer)

    def _release(self) -> None:
        if self._tool:
            self._tool, self._plot.is_being_edited = "", False
            self._nozzle.stop()
            self._session.end_drag()

    def _edit(self, start: QPointF, is_first: bool = False) -> None:
        """Apply the tool from `start` to the pointer. A gesture that changes nothing leaves the source alone."""
        experiment, scene = self._session.experiment, self._plot.scene_shown
        if not self._tool or scene is None:
            return
        try:
            before = editable(experiment.source, experiment.sampling)
            if before.schema != scene.grid.train.schema:  # the map still shows the data that came before
                return
            share = self._session.option(options.EDIT_VALUE)
            on_map = DrawingOnMap(self._plot, before, chosen_class(self._session), share)
            after = self._applied(on_map, start, is_first)
        except InputError as error:
            self._release()
            self._session.problem.emit(str(error))
            return
        if after != before:
            self._session.set_source(after)

    def _applied(self, on_map: DrawingOnMap, start: QPointF, is_first: bool) -> Drawing:
        if self._tool == "erase":
            return on_map.erased(start, self._pointer)
        if self._tool == "relabel":
            return on_map.relabelled(start, self._pointer)
        if self._tool == "spray":
            self._last_puff = self._pointer
            self._nozzle.start()
            return on_map.sprayed(self._pointer)
        if is_first and self._tool == "add":  # the new point follows the pointer until the release
            self._held = on_map.drawing.last_number + 1, QPointF()
            return on_map.added(self._pointer)
        if is_first:
            self._held = on_map.grabbed(self._pointer)
        elif self._held is not None:
            for point in np.flatnonzero(on_map.drawing.row_numbers == self._held[0]).tolist():
                return on_map.moved(point, self._pointer + self._held[1])
        return on_map.drawing

    def _paint_brush(self, painter: QPainter) -> None:
        pointer, tool = self._plot.pointer, self._session.option(options.EDIT_TOOL)
        if pointer is None or not self._was_editing or tool == "add":
            return
        centre, radius = (self._ring(pointer), 8) if tool == "move" else (pointer, BRUSH)
        if centre is not None:
            painter.setClipRect(self._plot.area)
            draw_ring(painter, centre, radius, 1.2)

    def _ring(self, pointer: QPointF) -> QPointF | None:
        """Where the point is that the pointer holds, or would take."""
        if self._tool:
            return None if self._held is None else pointer + self._held[1]
        scene, source = self._plot.scene_shown, self._session.experiment.source
        if scene is None:
            return None
        parts = [scene.train, *[scene.validation] * (isinstance(source, Drawing) and source.holds_out)]
        x, y = np.hstack([(part.x, part.y) for part in parts if part is not None])
        near = nearest(*self._plot.to_pixels(x, y), pointer)
        return None if near is None else self._plot.pixel(x[near], y[near])
