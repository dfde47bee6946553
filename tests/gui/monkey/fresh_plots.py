"""The check that, whatever came before, the window draws what a fresh computation gives."""

from contextlib import suppress

import numpy as np

from engine.common.errors import InputError
from engine.comparison import compare
from engine.display.maps import grid_of, prediction_map
from engine.lab import Lab
from gui.export.offscreen_tab import OffscreenTab, off_screen
from gui.export.request import ExportRequest
from gui.state import run_now
from gui.views.scenes import map_features
from gui.widgets import figures_in


def stale_lines(window):
    """The names of the figures whose lines differ from those of the same page laid out anew."""
    request, view = ExportRequest(window.session.snapshot()), window.workspace.view
    with suppress(InputError), off_screen(tab := OffscreenTab(request, Lab(), view.size())):
        run_now(tab.compute())
        shown, fresh = _lines_in(view), _lines_in(tab.view)
        both = shown.keys() & fresh.keys()
        return [name for name in both if not np.array_equal(shown[name], fresh[name], equal_nan=True)]
    return []


def stale_cards(window):
    """The keys of the models whose curves or maps, on the Compare tab, differ from the engine's."""
    session, stale = window.session, []
    try:
        *_, fresh = compare(Lab(), session.experiment, session.position)
    except InputError:
        return []
    grid = grid_of(fresh.split, map_features(session))
    for key, result in fresh.models.items():
        card = window.workspace.view.cards[key]
        curves = {line.label: line.y for line in card.curves.spec.strokes}
        is_right = np.array_equal(curves["training"], result.curve.train)
        is_right &= np.array_equal(curves.get("validation", []), result.curve.validation)
        if not (is_right and np.array_equal(card.map.predictions, prediction_map(result.shown, grid))):
            stale.append(key)
    return stale


def _lines_in(view):
    return {
        (figure.name, at, line.label): np.array([line.x, line.y], float)
        for figure in figures_in(view)
        for at, line in enumerate(figure.lines)
    }
