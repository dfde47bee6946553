"""Compiling the kernels for the first time, in two processes: it halves the wait and spares the window."""

import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from engine.display.maps import grid_of, prediction_map
from engine.ensembles.fit import Fit
from engine.experiment import Experiment
from engine.kernels.compiled import cache_marker
from engine.lab import Lab
from engine.trees.binning import binning_of
from engine.trees.grower import make_grower
from engine.trees.sharing import assist

_SHARES = ("gradient_boosting", "adaboost random_forest")
_CHILD = "import sys; sys.path.insert(0, sys.argv[1]); import engine.warm_up as own; own.compile_share(sys.argv[2])"
_lock, _was_tried = threading.Lock(), threading.Event()


def is_needed() -> bool:
    marker = cache_marker()
    return marker is not None and not _was_tried.is_set() and not marker.exists()


def warm_up() -> None:
    """It is tried once. If it fails, as with a read-only cache, each kernel compiles when it is first called."""
    with _lock:
        if is_needed() and (marker := cache_marker()):
            command = [sys.executable, "-P", "-c", _CHILD, str(Path(__file__).parents[1])]
            with suppress(OSError):
                children = [subprocess.Popen([*command, own], stderr=subprocess.DEVNULL) for own in _SHARES]
                if {child.wait() for child in children} == {0}:
                    marker.touch()
            _was_tried.set()


def compile_share(share: str) -> None:
    experiment, lab = Experiment(train_size=20, validation_size=20, iterations=1, forest_size=1), Lab()
    split = lab.split(experiment)
    for key in share.split():
        run = experiment.models[key].start_run(split.train, None)
        run.grow(1)
    if "gradient_boosting" in share:
        fit = experiment.models[key].fit(split.train, split.validation)
        experiment.chosen_metric.score(fit.predictions_on("train"), split.train.outcome)
    else:
        assist(make_grower(binning_of(split.train), 1, 1))
        prediction_map(Fit(experiment.models[key], run, 1), grid_of(split))
