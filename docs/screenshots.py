"""Make the manual's pictures with the real window: `make screenshots`. Names as arguments make only those."""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QApplication

from engine.data.previews import named_source
from engine.display.options import OPTIONS
from engine.experiment import Experiment
from gui.app.application import start_application
from gui.app.window import MainWindow

IMAGES = Path(__file__).parent / "images"

# Each picture's experiment, timeline position and options.
PICTURES = {
    "compare": (Experiment(), None, {}),
    "compare-dark": (Experiment(named_source("concrete")), None, {"theme": "dark"}),
    "tree": (Experiment(), None, {"tab": "tree", "tree_page": "grow", "tree_step": 5}),
    "rounds": (Experiment(learning_rate=0.5, depth=2), 4, {"tab": "rounds"}),
    "votes": (
        Experiment(),
        None,
        {"tab": "rounds", "rounds_model": "random_forest", "rounds_page": "votes", "rounds_enlarged": True},
    ),
    "tuning": (Experiment(named_source("surface")), None, {"tab": "tuning"}),
    "bias-variance": (Experiment(named_source("wave")), 30, {"tab": "bias_variance"}),
    "evidence": (Experiment(), None, {"tab": "evidence", "evidence_page": "threshold"}),
    "data": (Experiment(named_source("penguins")), None, {"tab": "data"}),
    "explanation": (Experiment(named_source("concrete")), None, {"tab": "data", "data_page": "explain"}),
    "lessons": (Experiment(), None, {"tab": "lessons"}),
    "presenting": (Experiment(), None, {"focus": ["adaboost"]}),
}


def settle(window, seconds=0.2):
    deadline = time.monotonic() + seconds
    while window.property("busy") or time.monotonic() < deadline:
        QApplication.processEvents()
        time.sleep(0.002)


def take(name):
    experiment, position, options = PICTURES[name]
    window = MainWindow(experiment)
    window.show()
    for option, value in ({"theme": "light"} | options).items():
        window.session.set_option(OPTIONS[option], value)
    window.session.set_position(position)  # after the tab, since Rounds opens on round 1
    if name == "presenting":
        size = window.size()
        window.presenter.set_presenting(True)
        settle(window)
        window.setGeometry(0, 0, *size.toTuple())  # in place of the small screen that Qt makes up
    settle(window, 1.5)
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))
    window.close()


def main():
    # Your own unsaved work and finished lessons stay out of the pictures.
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        start_application()
        for name in sys.argv[1:] or PICTURES:
            take(name)


if __name__ == "__main__":
    main()
