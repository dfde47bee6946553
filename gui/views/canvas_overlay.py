"""What stands in for a tab while too little is drawn for it: the points so far, and a hint."""

from typing import Protocol, runtime_checkable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from engine.data.source import NeedsPoints, Split
from gui.controls.editing.bar import EditBar
from gui.controls.editing.editor import PointEditor
from gui.controls.editing.note import EditNote
from gui.plots.map_plot import MapPlot, MapScene
from gui.state import Session
from gui.views.scenes import map_features, scene_of
from gui.widgets import CENTRE, Card, Label, column, paint_background, row, theme


@runtime_checkable
class ShowsPoints(Protocol):
    """A tab that has maps of its own to draw on, and so needs no overlay."""

    def show_points(self, scene: MapScene, hint: str) -> None: ...


class CanvasOverlay(QWidget):
    """It lies over the tabs, so that no tab needs to know of an empty canvas."""

    def __init__(self, session: Session, tabs: QWidget) -> None:
        super().__init__(tabs)
        self._session, self._tabs = session, tabs
        self.map: MapPlot | None = None  # built when first needed, which most launches never do
        self._is_needed = False
        self.hide()

    def show_hint(self, view: QWidget, need: NeedsPoints) -> None:
        scene = self._scene_of(need.split)
        self._session.set_split(need.split)
        if isinstance(view, ShowsPoints):
            self.lift()
            view.show_points(scene, str(need))
            return
        self._is_needed = True
        self.map = self.map or self._build()
        self.map.set_scene(scene)
        self.hint.setText(str(need))
        self.setGeometry(self._tabs.rect())
        self.show()
        self.raise_()

    def lift(self) -> None:
        """The tab has a result again. A stroke that is under way on the overlay's map is finished there."""
        self._is_needed = False
        if self.map is not None and self.map.is_being_edited and self._session.split is not None:
            self.map.set_scene(self._scene_of(self._session.split))
        else:
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._tabs.rect())
        return False

    def _scene_of(self, split: Split) -> MapScene:
        return scene_of(split, map_features(self._session), self._session.experiment.costs, frozenset())

    def _build(self) -> MapPlot:
        look, card = theme.current(), Card()
        plot = MapPlot("Canvas", look.accent)
        self.hint = Label("", "title", wrap=True, name="Hint", align=CENTRE)
        card.add(self.hint, (row(None, (plot, 3), None), 1))
        tools = row(EditBar(self._session), None, (EditNote(self._session), 4))
        self.setLayout(column(tools, (card, 1), spacing=5))
        paint_background(self, look.window)
        PointEditor(plot, self._session)
        plot.released.connect(self._end_stroke)
        self._tabs.installEventFilter(self)
        return plot

    def _end_stroke(self) -> None:
        self.setVisible(self._is_needed)
