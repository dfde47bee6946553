"""Gathering what a map shows, on the worker's thread."""

from weakref import WeakKeyDictionary

from engine.data.source import Split
from engine.display import colour_range, outcome_range, points_on
from engine.maps import grid_of
from gui.plots.map_plot import Scene
from gui.session import Session

_scenes: WeakKeyDictionary[Split, dict[tuple[tuple[str, ...], bool], Scene]] = WeakKeyDictionary()


def map_features(session: Session) -> tuple[str, ...]:
    """The names of the features that the user chose for the maps of a wide table. Every tab shares them."""
    return tuple(map(str, session.option("map_features", [])))


def scene_of(split: Split, features: tuple[str, ...], with_validation: bool = False) -> Scene:
    """The same object for the same request, so that plots can tell that nothing changed."""
    known, key = _scenes.setdefault(split, {}), (features, with_validation)
    if key not in known:
        grid = grid_of(split, features)
        validation = points_on(grid, split.validation) if with_validation else None
        is_curve = grid.up is None
        truth = split.truth.predictions(grid.columns, "rmse") if is_curve and split.truth else None
        value_range = (outcome_range if is_curve else colour_range)(split.train)
        known[key] = Scene(grid, points_on(grid, split.train), validation, value_range, truth)
    return known[key]
