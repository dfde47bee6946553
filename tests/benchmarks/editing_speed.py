"""Dragging a point beside the refits that it needs: `python -m tests.benchmarks.editing_speed`.

The kinds of step take turns, so that a busy machine slows them alike. Each is timed until it has been painted.
"""

from functools import partial

import numpy as np

from engine.experiment import Experiment
from engine.lab import Lab
from gui.application import start_application
from gui.window import MainWindow
from tests.benchmarks.timing import print_header, print_row, show_seconds
from tests.benchmarks.window_speed import finish, timed

TURNS = 40


def start_afresh(window):
    window.lab = Lab()
    window.session.set_experiment(Experiment())
    window.refresh()
    finish(window)


def setting_step(window, **values):
    start_afresh(window)
    return timed(window, partial(window.session.change, **values))


def drag_step(window, turn):
    start_afresh(window)
    plot, (x, y) = window.workspace.view.cards["adaboost"].map, window.session.split.train.X[turn]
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
        "Drag a point": lambda turn: drag_step(window, turn),
        "Move the learning rate": lambda turn: setting_step(window, learning_rate=0.11),
        "Refit the forest": lambda turn: setting_step(window, forest_depth=1_000),
    }
    times = np.array([[step(turn) for step in steps.values()] for turn in range(TURNS)])
    print_header("Step", "Median", "95th percentile")
    for title, own in zip(steps, times.T, strict=True):
        print_row(title, *map(show_seconds, np.percentile(own, [50, 95])))
    window.close()


if __name__ == "__main__":
    main()
