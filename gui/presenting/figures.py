"""The drawn widgets that can be enlarged or exported alone, and the words and keys that go with them."""

from collections.abc import Iterator
from itertools import groupby
from typing import TypeVar

from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QWidget

from gui.controls.editing.bar import EditBar
from gui.plots.legend import Legend
from gui.plots.map_plot import MapPlot
from gui.plots.plot import Plot
from gui.plots.scale_key import ScaleKey
from gui.plots.text_table import TextTable
from gui.plots.tree_diagram import TreeDiagram
from gui.views.feature_pickers import FeaturePickers
from gui.views.view import View
from gui.widgets.card import Card

Tool = TypeVar("Tool", bound=QWidget)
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
    found: list[QWidget] = [
        own for own in view.findChildren(QWidget) if isinstance(own, _FIGURES) and own.isVisibleTo(view)
    ]
    corners = {own: own.mapTo(view, own.rect().topLeft()) for own in found}
    return sorted(found, key=lambda own: (corners[own].y() // 100, corners[own].x()))


def words_near(place: QWidget) -> list[str]:
    """Row by row, the labels of the smallest panel round a place that has any."""
    for panel in ancestry(place.parentWidget()):
        if isinstance(panel, View):
            break
        labels = [own for own in panel.findChildren(QLabel) if own.isVisibleTo(panel)]
        if labels := [own for own in labels if own.text().strip()]:
            rows = groupby(labels, lambda own: own.mapTo(place.window(), own.rect().center()).y() // 4)
            return ["  ".join(own.text() for own in row) for _, row in rows]
    return []


def pages_of(view: QWidget) -> list[str]:
    """The buttons that are down say which page and model are on show."""
    return [own.text().replace("&&", "&") for own in _tools(view, QPushButton) if own.isChecked()]


def choices_for(figure: QWidget, view: QWidget) -> list[str]:
    """What the tab's own tools say about a figure."""
    pickers = (own for own in _tools(view, QComboBox) if not _is_within(own, Card))
    is_partial = isinstance(figure, MapPlot) and figure.scene_shown and figure.scene_shown.grid.is_partial
    return [
        *pages_of(view),
        *(own.currentText() for own in pickers),
        *["partial dependence"] * bool(is_partial),
    ]


def _tools(view: QWidget, kind: type[Tool]) -> Iterator[Tool]:
    shown = (own for own in view.findChildren(kind) if own.isVisibleTo(view))
    return (own for own in shown if not _is_within(own, EditBar, FeaturePickers))


def _is_within(widget: QWidget, *kinds: type) -> bool:
    return any(isinstance(own, kinds) for own in ancestry(widget))


def key_for(figure: QWidget, view: QWidget) -> QWidget | None:
    """The tab's key to the figure's colours. Of the plots that share a tab with a scale, lines label themselves."""
    from gui.plots.heat_plot import HeatPlot
    from gui.plots.size_map import SizeMap

    if isinstance(figure, MapPlot):
        return view.findChild(Legend)
    return view.findChild(ScaleKey) if isinstance(figure, HeatPlot | SizeMap) else None
