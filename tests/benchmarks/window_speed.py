"""The window beside the notebook way: `python -m tests.benchmarks.window_speed [WORDS]`. It needs a display.

Each step is timed from the change of a control until its final result has been painted.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication, QSlider

from engine.common.cache import CACHE
from engine.display import options
from engine.experiment import Experiment
from gui.app.application import start_application
from gui.app.window import MainWindow
from tests.benchmarks.timing import median_seconds, print_header, print_row, show_seconds

SLIDERS = ("Learning rate", "Iterations", "Boosting tree depth", "Forest size", "Forest tree depth")


def finish(window):
    while window.property("busy"):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(2):  # a layout, and then the paint that it asks for
        QApplication.processEvents()


def timed(window, step):
    start = time.perf_counter()
    step()
    finish(window)
    return time.perf_counter() - start


def slider_of(window, name):
    return next(each for each in window.findChildren(QSlider) if each.accessibleName() == name)


def start_afresh(window):
    """The default experiment, with no fit left over from an earlier move."""
    window.lab._runs.clear()
    CACHE._entries.clear()
    window.session.set_option(options.TAB, "compare")
    window.session.set_experiment(Experiment())
    window.refresher.refresh()
    finish(window)


def places_along(slider):
    return sorted(set(np.linspace(slider.minimum(), slider.maximum(), 60).round().astype(int).tolist()))


def drag_times(window, name):
    """Drags from the default to each end of the slider, in up to 60 steps for its whole length."""
    slider, times = slider_of(window, name), []
    while len(times) < 50:
        for direction in (1, -1):
            start_afresh(window)
            slider.setSliderDown(True)
            for place in [
                each for each in places_along(slider)[::direction] if direction * (each - slider.value()) > 0
            ]:
                times.append(timed(window, partial(slider.setValue, place)))
            slider.setSliderDown(False)
    return times


def jump_times(window, name):
    """Clicks from the default to each of those places. Far up a count, that is a whole long fit."""
    slider, times = slider_of(window, name), []
    for place in places_along(slider):
        start_afresh(window)
        times += [timed(window, partial(slider.setValue, place))] if place != slider.value() else []
    return times


def scrub_times(window, tab, rounds):
    window.session.set_option(options.TAB, tab)
    window.session.set_experiment(Experiment(iterations=rounds))
    finish(window)
    timeline, places = slider_of(window, "Timeline"), np.linspace(rounds - 1, 1, 60).astype(int).tolist()
    return [timed(window, lambda each=each: timeline.setValue(each)) for each in places + places[-2::-1]]


def seconds_to_first_line(command, **environment):
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.PIPE, env=os.environ | environment
    ) as child:
        assert child.stdout.readline()
        return time.perf_counter() - start


def print_launches():
    print_header("Launch to first curves", "Time")
    for title, script in (
        ("Ensemble Lab", "tests/launch.py"),
        ("Notebook script", "tests/benchmarks/notebook.py"),
    ):
        print_row(title, show_seconds(np.median([seconds_to_first_line([script]) for _ in range(5)])))
    with tempfile.TemporaryDirectory() as empty:
        first = seconds_to_first_line(["tests/launch.py"], NUMBA_CACHE_DIR=empty)
    print_row("Ensemble Lab, first ever", show_seconds(first))


def steps():
    rows = {f"Drag {name}": partial(drag_times, name=name) for name in SLIDERS}
    rows |= {f"Jump along {name}": partial(jump_times, name=name) for name in ("Iterations", "Forest size")}
    for tab in ("compare", "rounds"):
        for rounds in (300, 10_000):
            rows[f"Scrub {tab.capitalize()}, {rounds:,} rounds"] = partial(
                scrub_times, tab=tab, rounds=rounds
            )
    return rows


def main(words=""):
    from tests.benchmarks.notebook import redraw

    start_application()
    window = MainWindow()
    window.show()
    finish(window)
    train, validation = window.session.split.train, window.session.split.validation
    notebook, _ = median_seconds(lambda: redraw(train.X, train.outcome, validation.X, validation.outcome))
    print(f"\nA notebook redraw takes {show_seconds(notebook)}.")
    print_header("Step", "Median", "Times as fast", "95th percentile", "Times as fast")
    for title, measure in steps().items():
        if words in title:
            figures = np.percentile(measure(window), [50, 95])
            print_row(
                title, *(cell for each in figures for cell in (show_seconds(each), f"{notebook / each:.0f}"))
            )
    window.close()
    if not words:
        print_launches()


if __name__ == "__main__":
    main(*sys.argv[1:])
