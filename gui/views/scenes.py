"""Gathering what a map shows, on the worker's thread."""

from dataclasses import replace

import numpy as np

from engine.common.cache import cached
from engine.data.costs import Costs
from engine.data.ranges import is_mostly_zero, rare_share, value_range
from engine.data.source import Split
from engine.display import options
from engine.display.boundaries import true_boundary
from engine.display.layers import LAYERS
from engine.display.maps import grid_of
from engine.display.points import points_on
from gui.plots.map_plot import MapScene
from gui.state import TRUTH, Session

Layers = frozenset[options.Option[bool]]


def map_features(session: Session) -> tuple[str, ...]:
    """The names of the features that the user chose for the maps of a wide table. Every tab shares them."""
    return tuple(session.option(options.MAP_FEATURES))


def map_layers(session: Session) -> Layers:
    """The options of the layers that the user has asked for. Every tab shares them."""
    allowed = (layer for layer in LAYERS if not (layer.shows_truth and TRUTH.is_hidden(session)))
    return frozenset(layer.option for layer in allowed if session.option(layer.option))


@cached
def scene_of(split: Split, features: tuple[str, ...], costs: Costs, layers: Layers) -> MapScene:
    """The same object for the same request, so that plots can tell that nothing changed."""
    shown = {layer.option for layer in LAYERS if layer.option in layers and not layer.why_not(split)}
    grid, validation = grid_of(split, features), None
    if split.is_drawn:  # every point that was drawn must be in sight, held out or not
        validation = points_on(grid, split.validation, np.arange(len(split.validation)))
    elif options.VALIDATION_POINTS in shown:
        validation = points_on(grid, split.validation)
    train, is_curve = points_on(grid, split.train, split.shown_rows), grid.y_axis is None
    scene = MapScene(
        grid, train, validation, value_range(split, is_curve), is_drawn=split.is_drawn, costs=costs
    )
    if split.value_range is None:  # colours hold still while points are edited
        rare = rare_share(split.train) if costs.are_equal else None  # or they meet at the costs' threshold
        scene = replace(scene, rare_share=rare, is_rate=is_mostly_zero(split.train))
    if (truth := split.truth) and options.TRUE_BOUNDARY in shown:
        if is_curve:
            scene = replace(scene, truth=truth.predictions(grid.columns, "rmse"))
        else:
            # Flipped labels move the boundary at every threshold but a half, where at their most they would erase it.
            drawn = truth.without_noise() if costs.are_equal else truth
            scene = replace(scene, true_boundary=true_boundary(drawn, grid.axes, costs))
    if truth and options.FLIPPED_LABELS in shown:
        flipped, planted = map(np.flatnonzero, truth.altered(split.train))
        scene = replace(scene, flipped=flipped, planted=planted)
    return replace(scene, has_boundary=options.DECISION_BOUNDARY in shown)
