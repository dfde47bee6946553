"""Make the manual's pictures with the real window: `make screenshots`."""

import os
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
    "rounds": (Experiment(learning_rate=0.5, depth=2), 4, {"tab": "rounds"}),
    "tuning": (Experiment(named_source("surface")), None, {"tab": "tuning"}),
    "bias-variance": (Experiment(named_source("wave")), 30, {"tab": "bias_variance"}),
    "evidence": (Experiment(), None, {"tab": "evidence", "evidence_page": "threshold"}),
    "data": (Experiment(named_source("penguins")), None, {"tab": "data"}),
    "lessons": (Experiment(), None, {"tab": "lessons"}),
}


def settle(window, seconds=0.2):
    deadline = time.monotonic() + seconds
    while window.property("busy") or time.monotonic() < deadline:
        QApplication.processEvents()
        time.sleep(0.002)


def main():
    start_application()
    for name, (experiment, position, options) in PICTURES.items():
        window = MainWindow(experiment)
        window.show()
        window.session.set_position(position)
        for option, value in ({"theme": "light"} | options).items():
            window.session.set_option(OPTIONS[option], value)
        settle(window, 1.5)
        settle(window)
        window.grab().save(str(IMAGES / f"{name}.png"))
        window.close()


if __name__ == "__main__":
    main()
