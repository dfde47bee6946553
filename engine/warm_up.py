"""Compiling the kernels for the first time, in two processes: it halves the wait and spares the window."""

import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, Popen

from engine.data.simulated import Simulated
from engine.display.maps import grid_of, prediction_map
from engine.ensembles.fit import Fit
from engine.experiment import Experiment
from engine.kernels import cache, compiled
from engine.lab import Lab
from engine.trees.binning import binning_of
from engine.trees.grower import make_grower
from engine.trees.sharing import assist

_SHARES = ("gradient", "others")  # the models with that method, whose losses take half of the time
_CHILD = (
    "import sys; sys.path.insert(0, sys.argv[1]); import engine.warm_up as w; w.compile_share(sys.argv[2])"
)
_lock, _was_tried = threading.Lock(), threading.Event()


def is_needed() -> bool:
    return compiled.is_compiler_on() and not _was_tried.is_set() and cache.load("compiled") is None


def warm_up() -> None:
    """It is tried once. If it fails, as with a read-only cache, each kernel compiles when it is first called."""
    with _lock:
        if is_needed() and cache.store("begun") and _compile_in_children():
            cache.store("compiled")
        _was_tried.set()


def _compile_in_children() -> bool:
    command = [sys.executable, "-P", "-c", _CHILD, str(Path(__file__).parents[1])]
    with suppress(OSError), ExitStack() as cleanup:
        children = []
        for share in _SHARES:
            children.append(cleanup.enter_context(Popen([*command, share], stdout=DEVNULL, stderr=DEVNULL)))
            cleanup.callback(children[-1].kill)  # after Ctrl+C, none is left running
        return {child.wait() for child in children} == {0}
    return False


def compile_share(share: str) -> None:
    experiment, is_gradient = Experiment(train_size=20, validation_size=20), share == "gradient"
    split = Lab().split(experiment)
    models = [model for model in experiment.models.values() if (model.method == "gradient") == is_gradient]
    for model in models:
        run = model.start_run(split.train, None)
        run.grow(1)
    if is_gradient:
        fit = model.with_count(1).fit(split.train, split.validation)
        experiment.chosen_metric.score(fit.predictions_on("train"), split.train)
    else:
        assist(make_grower(binning_of(split.train), 1, 1))
        prediction_map(Fit(model, run, 1), grid_of(split))
        numbers = Lab().split(experiment.with_source(Simulated("wave")))
        for model in models:
            if model.side_task:  # where it has kernels of its own
                prediction_map(model.with_count(1).fit(numbers.train), grid_of(numbers))
