"""The drawn widgets that can be enlarged or exported alone, and the words and keys that go with them."""

from collections.abc import Iterator

from PySide6.QtWidgets import QLabel, QWidget

from gui.plots.legend import Legend
from gui.plots.map_plot import MapPlot
from gui.plots.plot import Plot
from gui.plots.scale_key import ScaleKey
from gui.plots.text_table import TextTable
from gui.plots.tree_diagram import TreeDiagram
from gui.views.view import View

_FIGURES = (Plot, TreeDiagram, TextTable)


def ancestry(widget: QWidget | None) -> Iterator[QWidget]:
    """The widget itself, then its parent, and so on."""
    while widget is not None:
        yield widget
        widget = widget.parentWidget()


def figure_round(widget: QWidget | None) -> QWidget | None:
    return next((own for own in ancestry(widget) if isinstance(own, _FIGURES)), None)


def figures_in(view: QWidget) -> list[QWidget]:
    """Those in sight, row by row."""
    found = [own for own in view.findChildren(QWidget) if isinstance(own, _FIGURES) and own.isVisibleTo(view)]
    corners = {own: own.mapTo(view, own.rect().topLeft()) for own in found}
    return sorted(found, key=lambda own: (corners[own].y() // 100, corners[own].x()))


def words_near(place: QWidget) -> list[str]:
    """The labels of the smallest panel round a place that has any."""
    for panel in ancestry(place.parentWidget()):
        if isinstance(panel, View):
            break
        labels = [own for own in panel.findChildren(QLabel) if own.isVisibleTo(panel)]
        if texts := [" ".join(own.text().split()) for own in labels if own.text().strip()]:
            return texts
    return []


def key_for(figure: QWidget, view: QWidget) -> QWidget | None:
    """The tab's key to the figure's colours. Of the plots that share a tab with a scale, lines label themselves."""
    from gui.plots.heat_plot import HeatPlot
    from gui.plots.spread_plots import FitsPlot, SizeMap

    if isinstance(figure, MapPlot):
        return view.findChild(Legend)
    return view.findChild(ScaleKey) if isinstance(figure, HeatPlot | FitsPlot | SizeMap) else None
