"""Running the monkey's actions, and what is checked after each."""

import faulthandler
import random
import sys
import traceback
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import (
    QFileDialog,
    QWidget,
)

from engine.common.errors import InputError
from engine.display import options
from engine.display.options import TAB
from gui.state.notices import Notices
from tests.gui.monkey.actions import STUDIES, WEIGHTS, Actions
from tests.gui.monkey.controls import is_control
from tests.gui.monkey.fresh_plots import stale_cards
from tests.gui.monkey.lost_work import WorkWatch
from tests.gui.monkey.reach import Reach, name_of
from tests.gui.monkey.samples import write_samples
from tests.gui.monkey.sealed_rows import SealWatch

_HANG_SECONDS = 300


class Monkey(Actions, ExitStack):
    """Within its `with` block it answers the file dialogs, and hears of every exception and Qt warning."""

    def __init__(self, seed, folder):
        super().__init__()
        self.random, self.folder = random.Random(seed), Path(folder) / "files"
        self.faults, self.recent, self.window = [], deque(maxlen=16), None
        self.work, self.seals, self.reach = WorkWatch(self.folder, lambda: self.window), SealWatch(), Reach()
        self.count, self.is_stopped, self._pastes = 0, False, 0

    def __enter__(self):
        self.folder.mkdir()
        write_samples(self.folder)
        for patch in (*self.work.patches(), *self.seals.patches(), *self._patches()):
            self.enter_context(patch)
        self.callback(qInstallMessageHandler, qInstallMessageHandler(self._note_warning))
        self.callback(faulthandler.cancel_dump_traceback_later)
        self.reopen()
        self.callback(self._close)
        return self

    def run(self, count):
        """Returns every fault so far, each with the actions before it."""
        for name in self.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=count):
            if self.is_stopped:
                break
            self.act(getattr(self, name))
            self.count += 1
            if self.count % 25 == 0:
                self._take_stock()
        self.check_plots()
        return self.faults

    def act(self, action):
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=sys.__stderr__)
        self.recent.append(action.__name__)
        action()
        self.pump(self.random.choice((0, 0, 0, 0, 0, 0.002, 0.005, 0.02)))
        self._answer_popups()
        for fault in (*self.work.check(), *self.seals.check()):
            self._note(fault)
        self.reach.look_at(self.window)
        if self.random.random() < 0.6:
            self._shrink()
        # These keep both cores busy for as long as they are on show.
        if self.window.frame.worker.is_busy and self.random.random() < 0.15:
            self.window.lesson_runner.leave()
            if self.session.option(TAB) in STUDIES:
                self.session.set_option(TAB, "compare")

    def check_plots(self):
        self.window.tuner.stop()
        self.window.workspace.timeline.go_to(self.session.position)
        self._shrink()
        self.session.set_option(TAB, "compare")
        # These put other curves, or none, on a model's card.
        others = options.ENLARGED, options.FOCUS, options.HIDE_VALIDATION, options.FOREST_RACE
        self.session.set_options({each: each.default for each in (*others, options.CROSS_VALIDATION_CURVE)})
        for _ in range(3):
            self.pump(0.05)
            self.wait(_HANG_SECONDS)
        for key in stale_cards(self.window) if self.session.option(TAB) == "compare" else ():
            self._note(f"{key} is not drawn as a fresh computation has it")

    def _take_stock(self):
        for control in filter(is_control, self.window.findChildren(QWidget)):
            self.reach.know("controls", name_of(control))
        for entry in self.window.menus.actions.values():
            self.reach.know("controls", name_of(entry))
        for path in self.folder.glob("saved *"):
            self.reach.use(
                "files written", path.stem.removeprefix("saved ").rstrip(" -0123456789") + path.suffix
            )

    def _name_to_save(self, parent, caption, start, *_, **__):
        offered = Path(start)
        kinds = [
            kind
            for kind in ("validation predictions", "predictions", "slides", "report")
            if kind in offered.name
        ]
        kind = {".elab": "experiment", ".elmodel": "model"}.get(offered.suffix, [*kinds, "figure"][0])
        return str(self.folder / f"saved {kind} {self.random.randrange(3)}{offered.suffix}"), ""

    def _note(self, fault):
        self.faults.append(f"{fault}\nafter: {'; '.join(self.recent)}")

    def _note_warning(self, kind, context, text):
        if "This plugin does not support" not in text:
            self._note(f"Qt: {text}")

    def _patches(self):
        show_error = Notices.show_error

        def note_unexpected(notices, topic, error):
            if not isinstance(error, InputError):
                self._note("".join(traceback.format_exception(error)))
            show_error(notices, topic, error)

        replaced = (
            (sys, "excepthook", lambda _, error, __: self._note("".join(traceback.format_exception(error)))),
            (Notices, "show_error", note_unexpected),
            (QFileDialog, "getOpenFileName", lambda *asked: (str(self._file_to_open(asked[-1])), "")),
            (QFileDialog, "getSaveFileName", self._name_to_save),
            (QFileDialog, "getExistingDirectory", lambda *_: str(self.folder)),
        )
        return [mock.patch.object(*each) for each in replaced]
