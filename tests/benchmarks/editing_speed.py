"""Dragging a point beside a move of the learning rate: `python -m tests.benchmarks.editing_speed`.

The kinds of step take turns, so that a busy machine slows them alike. Each is timed until it has been painted.
"""

from functools import partial

import numpy as np

from engine.display import options
from engine.experiment import Experiment
from gui.app.application import start_application
from gui.app.window import MainWindow
from gui.plots.map_plot import MapPlot
from tests.benchmarks.timing import print_header, print_row, show_seconds
from tests.benchmarks.window_speed import finish, places_along, slider_of, start_afresh, timed

TURNS = 40


def open_tab(window, tab):
    start_afresh(window)
    window.session.set_option(options.TAB, tab)
    finish(window)


def rate_step(window, tab, turn):
    open_tab(window, tab)
    slider = slider_of(window, "Learning rate")
    first, second, *_ = (place for place in places_along(slider) if place > slider.value())
    slider.setSliderDown(True)
    timed(window, partial(slider.setValue, first))
    rate = window.session.experiment.learning_rate
    seconds = timed(window, partial(slider.setValue, second))
    assert window.session.experiment.learning_rate > rate
    slider.setSliderDown(False)
    return seconds


def drag_step(window, tab, turn):
    open_tab(window, tab)
    plot = next(each for each in window.workspace.view.findChildren(MapPlot) if each.isVisible())
    x, y = window.session.split.train.X[turn]
    plot.pressed.emit(x, y)
    plot.dragged.emit(x + 0.05, y)
    finish(window)
    seconds = timed(window, partial(plot.dragged.emit, x + 0.1, y + 0.1))
    plot.released.emit()
    assert window.session.experiment != Experiment()
    return seconds


def main():
    start_application()
    window = MainWindow()
    window.session.options |= {"edit_open": True, "edit_tool": "move"}
    window.show()
    steps = {
        f"{title} on {tab.capitalize()}": partial(step, window, tab)
        for tab in ("compare", "rounds")
        for title, step in (("Drag a point", drag_step), ("Move the learning rate", rate_step))
    }
    times = np.array([[step(turn) for step in steps.values()] for turn in range(TURNS)])
    print_header("Step", "Median", "95th percentile")
    for title, each in zip(steps, times.T, strict=True):
        print_row(title, *map(show_seconds, np.percentile(each, [50, 95])))
    window.close()


if __name__ == "__main__":
    main()
