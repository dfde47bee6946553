"""The smoke test's user. It runs inside the bundled program, does one job with the real window, and quits.

It writes what it saw to seen.json in the current folder, with "failure" if anything went wrong.
"""

import json
import os
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog

from engine.kernels import cache, shipped
from gui.app.application import start_application
from gui.app.window import MainWindow

application, seen = start_application(), {}


def settle(window):
    yield
    while window.property("busy") is not False:
        yield
    window.repaint()
    for message in window.notices.messages.values():
        assert not message.is_problem, message.text


def describe(window):
    experiment = window.session.experiment
    *_, grown = window.lab.grow(experiment)
    seen["data"], seen["rate"] = experiment.source.title, experiment.learning_rate
    seen["scores"] = {key: float(fit.curve().validation[-1]) for key, fit in grown.fits.items()}


def drop_and_save(window):
    seen["curves_at"], seen["platform"] = time.time(), application.platformName()
    seen["level"], seen["levels"] = cache.SHIPPED and cache.SHIPPED.name, shipped.levels_here()
    assert not application.windowIcon().pixmap(32).isNull(), "The window has no icon."
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(next(Path.cwd().glob("*.xlsx"))))])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        application.sendEvent(window, kind(QPoint(600, 400), *how))
    yield from settle(window)
    window.session.change(learning_rate=0.25)
    yield from settle(window)
    QFileDialog.getSaveFileName = lambda *_: (os.environ["SMOKE_SAVE_AS"], "")  # the dialog is the system's
    window.menus.actions["Save"].trigger()
    yield from settle(window)
    describe(window)


def reopen(window):
    yield
    describe(window)


def tour(window):
    """Every page of every tab with each model, on each kind of data, and every loss that suits it."""
    from engine.data.previews import named_source  # late, so that the first curves are timed fairly
    from engine.display import options
    from engine.ensembles.loss import LOSSES, losses_for
    from engine.experiment import Experiment

    session, losses, seen["pages"] = window.session, set(), 0
    session.set_option(options.TUNING_ROUNDS, 100)
    session.set_option(options.TUNING_TREES, 50)
    session.set_option(options.BIAS_VARIANCE_SAMPLES, 10)
    small = {"train_size": 60, "validation_size": 100, "iterations": 10, "forest_size": 5, "subsample": 0.5}
    for name in ("moons", "penguins", "surface", "motor"):
        session.set_experiment(Experiment(named_source(name)).changed(**small))
        for tab in options.TAB.labels:
            session.set_option(options.TAB, tab)
            pages, models = (options.OPTIONS.get(f"{tab}_{kind}") for kind in ("page", "model"))
            for model in models.labels if models else [None]:
                for page in pages.labels if pages else [None]:
                    for option, value in ((models, model), (pages, page)):
                        if option:
                            session.set_option(option, value)
                    yield from settle(window)
                    seen["pages"] += 1
    session.set_option(options.TAB, "compare")
    for name in ("moons", "penguins", "concrete"):
        session.set_experiment(Experiment(named_source(name)).changed(**small))
        for loss in losses_for(session.experiment.source.class_count):
            session.change(loss=loss.name)
            yield from settle(window)
            losses.add(loss.name)
    assert losses == set(LOSSES), f"No data suited {set(LOSSES) - losses}."
    seen["losses"] = len(losses)


def run_job():
    while not (windows := [each for each in application.topLevelWidgets() if isinstance(each, MainWindow)]):
        yield
    (window,) = windows
    try:
        while not (window.windowHandle() and window.windowHandle().isExposed()):
            yield
        yield from settle(window)
        yield from globals()[os.environ["SMOKE_JOB"]](window)
    except Exception:
        seen["failure"] = traceback.format_exc()
    window.grab().save(f"{os.environ['SMOKE_JOB']}.png")
    Path("seen.json").write_text(json.dumps(seen), "utf-8")
    window.shut_down()
    application.exit()


steps = run_job()
timer = QTimer(application, interval=5)
timer.timeout.connect(lambda: steps.gi_running or next(steps, None))
timer.start()
