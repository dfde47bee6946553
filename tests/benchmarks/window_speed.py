"""The window beside the notebook way: `python -m tests.benchmarks.window_speed [PATTERN]`. It needs a display.

Each step is timed from the change of a control until its final result has been painted. A step to "first curves"
ends once curves of the new setting have been painted, whole or not, and the next step of a drag follows at once.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication, QSlider

from engine import TableSource
from engine.data.simulated import Simulated
from engine.display import options
from engine.experiment import Experiment
from engine.tables import Column, Table
from gui.app.application import start_application
from gui.app.window import MainWindow
from tests.benchmarks.timing import median_seconds, print_header, print_row, show_seconds

SLIDERS = ("Learning rate", "Iterations", "Boosting tree depth", "Forest size", "Forest tree depth")


def is_idle(window):
    return not window.property("busy")


def has_first_curves(window):
    return window.workspace.view.frame.comparison.experiment == window.session.experiment


def finish(window, is_done=is_idle):
    while not is_done(window):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(2):  # a layout, and then the paint that it asks for
        QApplication.processEvents()


def timed(window, step, is_done=is_idle):
    start = time.perf_counter()
    step()
    finish(window, is_done)
    return time.perf_counter() - start


def slider_of(window, name):
    return next(each for each in window.findChildren(QSlider) if each.accessibleName() == name)


def made_up_table(rows, has_classes=True, seed=0):
    """Fifteen numbers and four categories, with gaps, and a noisy target y that six of them decide."""
    random = np.random.default_rng(seed)
    numbers, levels = random.normal(size=(15, rows)).round(3), random.integers(8, size=(4, rows)) * 1.0
    y = (
        numbers[0] * numbers[1]
        + np.sin(2 * numbers[2:5]).sum(axis=0)
        + levels[0] % 2
        + random.normal(size=rows)
    )
    numbers[random.random(numbers.shape) < 0.02] = np.nan
    target = (
        Column("y", "category", 1.0 * (y > 1), ("no", "yes")) if has_classes else Column("y", "number", y)
    )
    columns = [Column(f"x{at}", "number", values) for at, values in enumerate(numbers)]
    columns += [Column(f"c{at}", "category", values, tuple("abcdefgh")) for at, values in enumerate(levels)]
    return Table("made up", (*columns, target))


def start_afresh(window, experiment=Experiment()):  # noqa: B008 (it is frozen)
    """With no fit left over from an earlier move."""
    finish(window)
    window.lab.forget()
    window.session.set_option(options.TAB, "compare")
    window.session.set_experiment(experiment)
    window.refresher.refresh()
    finish(window)


def places_along(slider):
    return sorted(set(np.linspace(slider.minimum(), slider.maximum(), 60).round().astype(int).tolist()))


def drag_times(window, name, start=Experiment(), is_done=is_idle):  # noqa: B008
    """Drags from the default to each end of the slider, in up to 60 steps for its whole length."""
    times = []
    while len(times) < 50:
        for direction in (1, -1):
            start_afresh(window, start)
            slider = slider_of(window, name)
            slider.setSliderDown(True)
            for place in [
                each for each in places_along(slider)[::direction] if direction * (each - slider.value()) > 0
            ]:
                times.append(timed(window, partial(slider.setValue, place), is_done))
            slider.setSliderDown(False)
    return times


def jump_times(window, name, is_done=is_idle):
    """Clicks from the default to each of those places. Far up a count, that is a whole long fit."""
    times = []
    for place in places_along(slider_of(window, name)):
        start_afresh(window)
        slider = slider_of(window, name)
        times += [timed(window, partial(slider.setValue, place), is_done)] if place != slider.value() else []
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
    rows["Jump along Iterations, to first curves"] = partial(
        jump_times, name="Iterations", is_done=has_first_curves
    )
    for tab in ("compare", "rounds"):
        for rounds in (300, 10_000):
            rows[f"Scrub {tab.capitalize()}, {rounds:,} rounds"] = partial(
                scrub_times, tab=tab, rounds=rounds
            )
    numbers = Experiment(Simulated("friedman"))
    rows["Drag Learning rate, with a number as the target"] = partial(
        drag_times, name=SLIDERS[0], start=numbers
    )
    table = Experiment(TableSource.guess(made_up_table(5_000), "y"), stop_early=True)
    for name in ("Learning rate", "Boosting tree depth"):
        rows[f"Drag {name} on 5,000 rows that stop early, to first curves"] = partial(
            drag_times, name=name, start=table, is_done=has_first_curves
        )
    return rows


def main(pattern=""):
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
        if re.search(pattern, title):
            figures = np.percentile(measure(window), [50, 95])
            print_row(
                title, *(cell for each in figures for cell in (show_seconds(each), f"{notebook / each:.0f}"))
            )
    window.close()
    if not pattern:
        print_launches()


if __name__ == "__main__":
    main(*sys.argv[1:])
