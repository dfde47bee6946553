"""Random actions on the real window: `python -m tests.gui.monkey [ACTIONS] [SEED]`.

It finds the controls by looking, so a new one is exercised without being named here. Most actions do not wait
for the last one's result. What lies several clicks deep, such as a loss, is also reached from its declaration.
"""

import faulthandler
import gc
import os
import random
import sys
import tempfile
import time
import traceback
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QSlider,
    QWidget,
)

from engine.common.errors import InputError
from engine.comparison import compare
from engine.data.bundled import BUNDLED
from engine.data.previews import named_source
from engine.data.source import NeedsPoints
from engine.display.maps import grid_of, prediction_map
from engine.display.options import (
    CROSS_VALIDATION_CURVE,
    ENLARGED,
    FOCUS,
    FOREST_RACE,
    HIDE_VALIDATION,
    OPTIONS,
    TAB,
)
from engine.experiment import COSTS
from engine.lab import Lab
from engine.settings import SETTINGS, Choice, Switch
from gui.app.application import start_application
from gui.app.window import MainWindow
from gui.export.dialog import ExportDialog
from gui.export.offscreen_tab import OffscreenTab, off_screen
from gui.export.request import ExportRequest
from gui.state import run_now, track_of
from gui.state.notices import Notices
from gui.state.source_editor import editor_of
from gui.views.scenes import map_features
from gui.widgets import figures_in

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End, Key.Key_Space),
    *(Key.Key_PageUp, Key.Key_PageDown, Key.Key_Tab, Key.Key_Return, Key.Key_Escape, Key.Key_Delete),
)
TYPED = ("1", "2", "0", "-3", "0.5", "40", "1e9", "", "auto", "nan", "<b>x", "12%")
TABLES = {
    "two rows": "x,y\n1,a\n2,b\n",
    "one class": "x,y\n" + "".join(f"{at % 7},a\n" for at in range(40)),
    "constant target": "x,z,y\n" + "".join(f"{at % 7},{at % 5}.5,3.5\n" for at in range(40)),
    "huge and tiny": "a,b,c,y\n"
    + "".join(f"{at % 9}e300,{at % 7}e-300,,{at % 31}.5e20\n" for at in range(90)),
    "infinite": "a,b,y\n"
    + "".join(f"{('inf', '-inf', at % 11)[min(at % 9, 2)]},{at % 4}.1,{at % 3}\n" for at in range(90)),
    "mixed": "<b>,when,a & b,=y\n"
    + "".join(
        f"{'pqr?'[at % 4]},2020-{at // 28 + 1:02}-{at % 28 + 1:02},{at * 7 % 13},{'uvwx'[at * at % 7 % 4]}\n"
        for at in range(200)
    ),
    "one category": "kind,y\n" + "".join(f"{'abc'[at % 3]},{at % 3 + at % 17 / 7}\n" for at in range(80)),
    "policies": "age,area,years,weight,lapsed,claims\n"
    + "".join(
        f"{18 + at * 7 % 50},{'pqr'[at % 3]},{(at % 9 + 1) / 8},{at % 5},{'ny'[at % 7 < 2]},{at * at % 11 // 4}\n"
        for at in range(150)
    ),
    "broken": 'a,b\n1,"2\n\x00',
}
PAGES = [
    (tab, option, page)
    for tab in TAB.labels
    if (option := OPTIONS.get(f"{tab}_page"))
    for page in option.labels
]
TEACHING = ("Focus", "beside", "All models", "Hide", "Present", "details", "slide", "step", "Enlarge")
FILING = ("model…", "Export", "Predict", "Save", "Tune all")


class Monkey:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), Path(folder)
        self.faults, self.recent = [], deque(maxlen=12)
        for name, text in TABLES.items():
            (self.folder / f"{name}.csv").write_text(text)
        self.window = None
        self.reopen()

    def run(self, count):
        """Returns every exception, Qt warning and wrong plot, each with the actions before it."""
        weights = {
            **{self.move_slider: 22, self.click_button: 24, self.use_mouse: 16, self.press_key: 12},
            **{self.change_tab: 8, self.pick: 5, self.use_menu: 5, self.type_text: 3, self.open_file: 1.5},
            **{self.resize: 0.5, self.calm_down: 4, self.reopen: 0.2, self.tune: 0.4},
            **{self.turn_to_page: 10, self.set_option: 6, self.choose_setting: 6, self.choose_data: 3},
            **{self.teach: 8, self.use_files: 3, self.weigh_rows: 2, self.pin: 1, self.check_page: 3},
        }
        with self._watched():
            for action in self.random.choices(list(weights), list(weights.values()), k=count):
                faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
                self.recent.append(action.__name__)
                action()
                self.pump(self.random.choice((0, 0, 0.002, 0.01, 0.04)))
                self._dismiss_popups()
            self.check_plots()
            faulthandler.cancel_dump_traceback_later()
        return self.faults

    def move_slider(self):
        if slider := self._any(QSlider):
            low, high = slider.minimum(), slider.maximum()
            slider.setSliderDown(True)
            slider.setValue(
                self.random.choice((low, high, *(self.random.randint(low, high) for _ in range(3))))
            )
            slider.setSliderDown(False)

    def click_button(self):
        if button := self._any(QAbstractButton):
            button.click()

    def pick(self):
        if (picker := self._any(QComboBox)) and picker.count():
            picker.setCurrentIndex(self.random.randrange(picker.count()))

    def type_text(self):
        if field := self._any(QLineEdit):
            field.setText(self.random.choice(TYPED))
            QTest.keyClick(field, Key.Key_Return)

    def use_mouse(self):
        """Hover, click or drag on a plot or a table."""
        area = self._any(QAbstractScrollArea) if self.random.random() < 0.6 else self.window.workspace.stack
        if area is None or area is self.window.workspace.panel:
            return
        handle, size = self.window.windowHandle(), area.size()
        spots = [
            QPoint(self.random.randint(0, size.width()), self.random.randint(0, size.height()))
            for _ in range(3)
        ]
        first, *others = (area.mapTo(self.window, spot) for spot in spots[: self.random.randint(1, 3)])
        if not all(QRect(QPoint(), handle.size()).contains(point, True) for point in (first, *others)):
            return
        QTest.mouseMove(handle, first)
        if self.random.random() < 0.6:
            QTest.mousePress(handle, LEFT, PLAIN, first)
            for spot in others:
                QTest.mouseMove(handle, spot)
            QTest.mouseRelease(handle, LEFT, PLAIN, [first, *others][-1])

    def press_key(self):
        QTest.keyClick(self.window.windowHandle(), self.random.choice(KEYS))

    def change_tab(self):
        self.window.workspace.tabs.setCurrentIndex(self.random.randrange(len(TAB.labels)))

    def use_menu(self):
        self._trigger([action for action in self.window.actions() if action.text() != "Quit"])

    def teach(self):
        self._trigger(self._entries_with(TEACHING))

    def use_files(self):
        self._trigger(self._entries_with(FILING))
        self._dismiss_popups()
        self._wait(0.5)

    def tune(self):
        """Other actions would stop the search before it moved a slider."""
        self._trigger(self._entries_with(["Tune all"]))
        self._wait(4)

    def turn_to_page(self):
        tab, option, page = self.random.choice(PAGES)
        self.recent[-1] += f" {tab} {page}"
        self.window.session.set_option(option, page)
        self.window.session.set_option(TAB, tab)
        self._wait(0.15)

    def set_option(self):
        """A switch or a choice, as a file or a slide could hold it."""
        option = self.random.choice([each for each in OPTIONS.values() if each.in_lessons])
        if values := [False, True] if option.default is False else list(option.labels):
            self.window.session.set_option(option, value := self.random.choice(values))
            self.recent[-1] += f" {option.name}={value}"

    def choose_setting(self):
        """A loss, a metric, a cost or a switch that the panel would offer."""
        experiment = self.window.session.experiment
        values = dict.fromkeys(COSTS, (1.0, 3.0, 20.0))
        for name, setting in SETTINGS.items():
            if isinstance(setting, Choice):
                values[name] = list(setting.options_for(experiment.source.class_count))
            elif isinstance(setting, Switch):
                values[name] = False, True
        names = [name for name in values if values[name] and name not in experiment.unused_settings]
        name = self.random.choice([*names, "loss", "loss", "metric"])
        value = self.random.choice(values[name])
        self.recent[-1] += f" {name}={value}"
        self.window.session.change(**{name: value})

    def choose_data(self):
        name = self.random.choice(
            [*BUNDLED, "moons", "wave", "blobs", "claims", "motor", "policies", "policies"]
        )
        self.recent[-1] += f" {name}"
        if name in TABLES:
            self.window.opener.open_path(self.folder / f"{name}.csv")
            self._wait(0.3)
        else:
            self.window.session.set_source(named_source(name))
        self._shrink()

    def weigh_rows(self):
        role = self.random.choice(("weight", "exposure", "target"))

        def change(source):
            name = source.table.names[-min(place, len(source.table.names))]
            return source.with_target(name) if role == "target" else source.with_weighting(role, name)

        place = self.random.randint(1, 2) + 2 * (role != "target")
        self.recent[-1] += f" {role} {place}"
        editor_of(self.window.session).change(change)

    def pin(self):
        buttons = self.window.findChildren(QAbstractButton)
        if pins := [each for each in buttons if each.accessibleName().startswith("Pin") and each.isEnabled()]:
            self.random.choice(pins).click()

    def open_file(self):
        self.window.opener.open_path(self._file_to_open())

    def resize(self):
        if not self.window.isFullScreen():
            self.window.resize(*self.random.choice(((1366, 768), (1920, 1080), (1100, 640))))

    def calm_down(self):
        """Sliders left at their far ends would keep every later action waiting on one long fit."""
        self.window.session.reset()
        self._shrink()
        self._wait(0.2)

    def reopen(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
        self.window = MainWindow()
        self.window.show()
        self._shrink()

    def check_page(self):
        """Whatever came before, the page has the lines that a new window would draw."""
        session, is_study = (
            self.window.session,
            self.window.session.option(TAB) in ("tuning", "bias_variance"),
        )
        self.window.workspace.timeline.go_to(track_of(session).position)
        if is_study or session.option(TAB) in ("compare", "lessons") or not self._wait(0.5):
            return
        request, view = ExportRequest(session.snapshot()), self.window.workspace.view
        with suppress(InputError), off_screen(tab := OffscreenTab(request, Lab(), view.size())):
            run_now(tab.compute())
            shown, fresh = _lines_in(view), _lines_in(tab.view)
            for name in shown.keys() & fresh.keys():
                if not np.array_equal(shown[name], fresh[name], equal_nan=True):
                    self._note(f"{name} is not drawn as a fresh computation has it")

    def check_plots(self):
        session = self.window.session
        self.window.tuner.stop()
        self.window.workspace.timeline.go_to(session.position)
        session.set_option(TAB, "compare")
        # These put other curves, or none, on a model's card.
        others = ENLARGED, FOCUS, HIDE_VALIDATION, FOREST_RACE, CROSS_VALIDATION_CURVE
        session.set_options({option: option.default for option in others})
        for _ in range(3):
            self.pump(0.05)
            while self.window.property("busy"):
                self.pump(0.01)
        try:
            *_, fresh = compare(Lab(), session.experiment, session.position)
        except (NeedsPoints, InputError):
            return
        grid = grid_of(fresh.split, map_features(session))
        for key, result in fresh.models.items():
            card = self.window.workspace.view.cards[key]
            curves = {line.label: line.y for line in card.curves.spec.strokes}
            is_right = np.array_equal(curves["training"], result.curve.train)
            is_right &= np.array_equal(curves.get("validation", []), result.curve.validation)
            if not (is_right and np.array_equal(card.map.predictions, prediction_map(result.shown, grid))):
                self._note(f"{key} is not drawn as a fresh computation has it")

    def _shrink(self):
        self.window.session.change(iterations=20, forest_size=12)

    def _wait(self, seconds):
        """Whether the final result came in so long."""
        deadline = time.monotonic() + seconds
        self.pump(0.01)
        while self.window.property("busy") and time.monotonic() < deadline:
            self.pump(0.005)
        return not self.window.property("busy")

    def _entries_with(self, words):
        return [action for action in self.window.actions() if any(word in action.text() for word in words)]

    def _any(self, kind):
        found = [
            widget for widget in self.window.findChildren(kind) if widget.isVisible() and widget.isEnabled()
        ]
        widget = self.random.choice(found) if found else None
        self.recent[-1] += f" {widget.accessibleName()}" if widget else ""
        return widget

    def _trigger(self, actions):
        if enabled := [entry for entry in actions if entry.isEnabled() and not entry.isSeparator()]:
            action = self.random.choice(enabled)
            self.recent[-1] += f" {action.text()}"
            action.trigger()

    def pump(self, seconds):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= deadline:
                return
            time.sleep(0.001)

    def _dismiss_popups(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
            self._trigger(QWidget.actions(popup))
        for dialog in self.window.findChildren(QDialog):
            if isinstance(dialog, ExportDialog) and dialog.isVisible():
                self._export(dialog)
            else:
                dialog.close()

    def _export(self, dialog):
        """Small, and with few frames."""
        for picker in (dialog.subject, dialog.format, dialog.theme):
            picker.setCurrentIndex(self.random.randrange(picker.count()))
            self.recent[-1] += f", {picker.currentText()}"
        for box, value in zip([*dialog.sides, dialog.last], (480, 300, 2), strict=True):
            box.setValue(value)
        dialog.accept()

    def _file_to_open(self, kinds=".csv .elab .elmodel"):
        paths = sorted(path for path in self.folder.iterdir() if path.suffix and path.suffix in kinds)
        return self.random.choice(paths) if paths else ""

    def _note(self, fault):
        self.faults.append(f"{fault}\nafter: {'; '.join(self.recent)}")

    def _watched(self):
        show_error = Notices.show_error

        def note_unexpected(notice, topic, error):
            if not isinstance(error, InputError):
                self._note("".join(traceback.format_exception(error)))
            show_error(notice, topic, error)

        def name_to_save(parent, caption, start, *_, **__):
            return str(self.folder / f"saved{Path(start).suffix}"), ""

        def name_to_open(parent, caption, start, kinds):
            return str(self._file_to_open(kinds)), ""

        def note_warning(kind, context, text):
            if "This plugin does not support" not in text:
                self._note(f"Qt: {text}")

        stack = ExitStack()
        for target, name, value in (
            (
                sys,
                "excepthook",
                lambda kind, error, trace: self._note("".join(traceback.format_exception(error))),
            ),
            (Notices, "show_error", note_unexpected),
            (QFileDialog, "getOpenFileName", name_to_open),
            (QFileDialog, "getSaveFileName", name_to_save),
            (QFileDialog, "getExistingDirectory", lambda *_: str(self.folder)),
        ):
            stack.enter_context(mock.patch.object(target, name, value))
        stack.callback(qInstallMessageHandler, qInstallMessageHandler(note_warning))
        return stack


def _lines_in(view):
    return {
        (figure.name, at, line.label): np.array([line.x, line.y], float)
        for figure in figures_in(view)
        for at, line in enumerate(figure.lines)
    }


def resident_megabytes(monkey):
    """On Linux, with the window back on its first screen."""
    monkey.reopen()
    monkey.check_plots()
    gc.collect()
    monkey.pump(6)  # the application returns free memory every five seconds
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20


def main(actions=20_000, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update({f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CONFIG", "DATA", "STATE")})
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        start_application()
        monkey, reported = Monkey(seed, folder), set()
        for tenth in range(1, 11):
            monkey.run(actions // 10)
            for fault in monkey.faults:
                if (kind := fault.split("\nafter:")[0][-300:]) not in reported:
                    reported.add(kind)
                    print(fault, end="\n\n")
            print(
                f"{tenth * actions // 10:,} actions, {len(monkey.faults)} faults, {resident_megabytes(monkey)} MB",
                flush=True,
            )
        monkey.window.close()
    return bool(monkey.faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
