"""Compiling the kernels for the first time, in two processes: it halves the wait and spares the window."""

import atexit
import gc
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Literal

from engine.experiment import Experiment
from engine.first_calls import PROCESSES
from engine.kernels import cache, compiled

Stage = Literal["first", "all"]  # what the first screen needs is compiled first
_CHILD = "import sys; sys.path.insert(0, sys.argv[1]); import engine.warm_up as w; w.work(int(sys.argv[2]))"
_STEP_DONE = "step"
_SECONDS_TO_DRAW = 2.0  # the processes rest so long after the first stage, unless somebody waits for them
_STEPS_SHARE = 0.4  # of the time goes into machine code, which is only made as each step ends


class _Attempt:
    """The processes, and what they have said so far. Unless the program ends, they go on to the last step."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.is_begun, self.running = False, 0
        self.children: list[Popen[str]] = []
        self.functions: set[str] = set()
        self.steps = [0] * len(PROCESSES)

    def begin(self) -> None:
        self.is_begun = True
        with suppress(OSError):
            for number in range(len(PROCESSES)) if cache.store("begun") else ():
                command = [sys.executable, "-P", "-c", _CHILD, str(Path(__file__).parents[1]), str(number)]
                child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
                atexit.register(child.wait)
                atexit.register(child.kill)  # which comes first
                threading.Thread(target=self._listen, args=(number, child), daemon=True).start()
                self.children.append(child)
                self.running += 1

    def go_on(self) -> None:
        """Let them pass from the first stage to the rest."""
        for child in self.children:
            if child.stdin:
                child.stdin.close()

    def share_of_steps(self, stage: Stage) -> float:
        wanted = [len(steps.first) + len(steps.rest) * (stage == "all") for steps in PROCESSES]
        return sum(min(done / count, 1) for done, count in zip(self.steps, wanted, strict=True)) / len(wanted)

    def _listen(self, number: int, child: "Popen[str]") -> None:
        with child:
            for line in map(str.strip, child.stdout or ()):
                with self.changed:
                    self._note(number, line)
                    self.changed.notify_all()
        with self.changed:
            self.running -= 1
            self.changed.notify_all()

    def _note(self, number: int, line: str) -> None:
        if line != _STEP_DONE:
            self.functions.add(line)
            return
        self.steps[number] += 1
        if self.steps[number] == len(PROCESSES[number].first) and self.share_of_steps("first") == 1:
            cache.store("compiled-first")
            pause = threading.Timer(_SECONDS_TO_DRAW, self.go_on)
            pause.daemon = True
            pause.start()
        if self.share_of_steps("all") == 1:
            cache.store("compiled-all")


_attempt = _Attempt()


def stage_for(experiment: Experiment) -> Stage:
    return "first" if experiment.source.task == "classification" else "all"


def is_needed(stage: Stage = "all") -> bool:
    if hasattr(sys, "frozen") or not compiled.is_compiler_on():  # a bundle comes compiled
        return False
    is_over = _attempt.is_begun and not _attempt.running
    return not is_over and cache.load(f"compiled-{stage}") is None


def share_done(stage: Stage) -> float:
    if not is_needed(stage):
        return 1.0
    functions = len(_attempt.functions) / len(compiled.KERNELS + compiled.CALLEES)
    return (1 - _STEPS_SHARE) * min(functions, 1) + _STEPS_SHARE * _attempt.share_of_steps(stage)


def warm_up(stage: Stage = "all", progress: Callable[[float], None] = lambda _: None) -> None:
    """It is tried once. If it fails, as with a read-only cache, each kernel compiles when it is first called."""
    with _attempt.changed:
        if is_needed(stage) and not _attempt.is_begun:
            _attempt.begin()
        if stage == "all":
            _attempt.go_on()
        while is_needed(stage):
            progress(share_done(stage))
            _attempt.changed.wait(0.2)  # on Windows, Ctrl+C cannot end a wait


def work(number: int) -> None:
    """What each process does."""
    gc.disable()  # it would take a tenth of the time
    compiled.report_compiled(lambda name: print(name, flush=True))
    for steps in PROCESSES[number]:
        for step in steps:
            step()
            print(_STEP_DONE, flush=True)
        sys.stdin.read()  # until it may go on
