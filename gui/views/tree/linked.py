"""A tree's map and its diagram. Pointing at a part of either shows it on both."""

from PySide6.QtCore import QObject

from gui.plots.tree_map import TreeMap
from gui.plots.whole_tree import WholeTree
from gui.views.tree.pictures import TreePicture
from gui.widgets import theme


class LinkedPlots(QObject):
    def __init__(self, map_name: str, diagram_name: str) -> None:
        self.map, self.diagram = TreeMap(map_name), WholeTree(diagram_name)
        super().__init__(self.map)
        self.picture: TreePicture | None = None
        self.map.hovered.connect(self._point_at_leaf)
        self.map.left.connect(self.diagram.point_at)
        self.diagram.node_hovered.connect(self._light)

    def show_picture(self, picture: TreePicture) -> None:
        is_other_tree = self.picture is None or self.picture.nodes is not picture.nodes
        self.picture = picture
        self.map.set_scene(picture.scene)
        self.map.set_predictions(picture.predictions)
        self.map.set_lines(picture.lines)
        self.map.set_marking(picture.marking)
        if is_other_tree:
            self.diagram.point_at(None)
            self.diagram.set_boxes({}, "", "")
            self.diagram.fit()
        self.diagram.set_boxes(picture.boxes, theme.current().accent, "")
        if self.map.pointer is not None:
            self._point_at_leaf(*self.map.place(self.map.pointer))
        self._light(self.diagram.hovered)

    def _point_at_leaf(self, x: float, y: float) -> None:
        """While a split is being tried, the map stays on its node."""
        picture, leaf = self.picture, None
        if picture and not self.map.is_being_edited and not any(lines.has_handle for lines in picture.lines):
            leaf = picture.nodes.leaf_at((x, y), picture.scene.grid, picture.is_open)
        self.diagram.point_at(leaf)

    def _light(self, node: int | None) -> None:
        if self.picture:
            self.map.light(self.picture.region(node if node in self.picture.boxes else None))
