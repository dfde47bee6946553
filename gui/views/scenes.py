"""Gathering what a map shows, on the worker's thread."""

import numpy as np

from engine.common.cache import cached
from engine.data.ranges import value_range
from engine.data.source import Split
from engine.display import options
from engine.display.maps import grid_of
from engine.display.points import points_on
from gui.plots.map_plot import MapScene
from gui.state.session import Session


def map_features(session: Session) -> tuple[str, ...]:
    """The names of the features that the user chose for the maps of a wide table. Every tab shares them."""
    return tuple(session.option(options.MAP_FEATURES))


@cached
def scene_of(split: Split, features: tuple[str, ...], with_validation: bool = False) -> MapScene:
    """The same object for the same request, so that plots can tell that nothing changed."""
    grid = grid_of(split, features)
    # Every point that was drawn must be in sight, held out or not.
    rows = np.arange(len(split.validation)) if split.is_drawn else None
    validation = points_on(grid, split.validation, rows) if with_validation or split.is_drawn else None
    is_curve = grid.y_axis is None
    truth = split.truth.predictions(grid.columns, "rmse") if is_curve and split.truth else None
    train = points_on(grid, split.train, split.shown_rows)
    return MapScene(grid, train, validation, value_range(split, is_curve), truth, split.is_drawn)
