"""What the monkey does.

Most actions do not wait for the last one's result. What lies several clicks deep, such as a loss, is also reached
from its declaration.
"""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QPlainTextEdit,
)

from engine.data.bundled import BUNDLED
from engine.data.by_hand import BY_HAND
from engine.data.problems import PROBLEMS
from engine.display import options
from engine.display.options import OPTIONS, TAB
from engine.experiment import COSTS
from engine.lessons.course import all_lessons
from engine.settings import SETTINGS, Choice, Switch
from gui.app.window import MainWindow
from gui.controls.by_hand_row import pick_named
from gui.plots.map_plot import MapPlot
from gui.state import track_of
from gui.state.source_editor import editor_of
from tests.gui.monkey.controls import LEFT, PLAIN, Controls, Key
from tests.gui.monkey.fresh_plots import stale_lines
from tests.gui.monkey.rare_states import RARE_STATES
from tests.gui.monkey.reach import PAGES, page_entry
from tests.gui.monkey.samples import SUFFIXES, table_text

KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End, Key.Key_Space),
    *(Key.Key_PageUp, Key.Key_PageDown, Key.Key_Tab, Key.Key_Return, Key.Key_Escape, Key.Key_Delete),
    *(Key.Key_B, Key.Key_F2, Key.Key_7),
)
WEIGHTS = {
    **{"use_control": 60, "use_mouse": 50, "press_key": 25, "use_menu": 8, "answer_notice": 5},
    **{"turn_to_page": 6, "set_option": 3, "choose_setting": 5, "choose_data": 1.2, "weigh_rows": 0.8},
    **{"open_file": 1.2, "paste": 0.4, "draw": 1, "write_note": 0.4, "pin": 2, "use_slides": 2},
    **{"undo": 4, "use_files": 1.2, "use_unsaved_work": 0.6, "take_lesson": 0.6, "tune": 0.1},
    **{"resize": 0.2, "calm_down": 1.5, "check_page": 0.5, "reopen": 0.15, "crash": 0.08},
    "visit_rare_state": 1.2,
}
SMALL = {"iterations": 8, "forest_size": 4, "train_size": 60, "validation_size": 60}
SMALL_STUDIES = {options.TUNING_ROUNDS: 100, options.TUNING_TREES: 50, options.BIAS_VARIANCE_SAMPLES: 10}
STUDIES = "tuning", "bias_variance"


class Actions(Controls):
    def use_control(self):
        """The panel has most of them, and would otherwise have most of the turns."""
        holder = self.random.choice((self.window, self.window.workspace.view))
        self._use(self._choose(self._controls_in(holder)))

    def use_mouse(self):
        """Hover, click, double-click, drag or ask for a menu, on a plot, a list or a table."""
        areas = [
            area for area in self._usable(self.window, QAbstractScrollArea) if area.viewport().isVisible()
        ]
        area = self._choose([area for area in areas if area is not self.window.workspace.panel])
        self._gesture(area or self.window.workspace.stack, self.random.choice("hhhhhhccccccdddm2"))

    def press_key(self):
        key = self.random.choice(KEYS)
        self._say(key.name)
        QTest.keyClick(self.window.windowHandle(), key)

    def use_menu(self):
        self._use_entry_of(self.random.choice([*self.window.menus.menus.values()][:3] * 6 + [self._help]))

    def answer_notice(self):
        self._use(self._choose(self._controls_in(self.window.notice)))

    def undo(self):
        self._trigger("Undo", "Undo", "Redo")

    def use_slides(self):
        talk, way = self.window.talk, self.random.random()
        if not talk.slides or way < 0.2:
            self._trigger("Add as slide")
        elif way < 0.5 and (slides := self.window.deck.list):
            slides.setFocus()  # as a click would, which ends the typing of a title
            slides.setCurrentRow(self.random.randrange(slides.count()))
            self._use(self._choose(slides.actions()))
        else:
            QTest.keyClick(self.window.windowHandle(), self.random.choice((Key.Key_PageUp, Key.Key_PageDown)))

    def use_files(self):
        """Later actions would often cancel the work before it had written anything."""
        self._trigger("model…", "Export", "Predict", "Save")
        self._answer_popups()
        self.wait(5)

    def use_unsaved_work(self):
        """The list is kept short, as a user would keep it."""
        self._use_entry_of(self.window.unsaved.menu)
        self.wait(0.2)
        for offer in list(self.window.unsaved.offers().values())[4:]:
            offer.discard()

    def tune(self):
        """Other actions would stop the search before it moved a slider."""
        self._trigger("Tune all")
        self.wait(4)

    def take_lesson(self):
        lesson = min(all_lessons(), key=lambda each: self.reach.uses["lessons", each.name])
        self._say(lesson.name)
        self.window.lesson_runner.start(lesson, self.random.randint(0, len(lesson.steps) + 2))
        self.wait(0.3)

    def turn_to_page(self):
        pages = [*PAGES, *((tab, TAB, tab) for tab in ("compare", "compare", "compare", "lessons"))]
        tab, option, page = self._prefer_new(pages, lambda each: page_entry(*each))
        self._say(tab, page)
        self.session.set_option(option, page)
        if tab == "rounds":
            self.session.set_option(options.ROUNDS_MODEL, self.random.choice([*options.ROUNDS_MODEL.labels]))
        self.session.set_option(TAB, tab)
        self.wait(0.2 if self.reach.uses[page_entry(tab, option, page)] > 20 else 3)
        self.reach.look_at(self.window)
        self._use(self._choose(self._controls_in(self.window.workspace.view)))

    def visit_rare_state(self):
        self._say(name := min(RARE_STATES, key=lambda each: self.reach.uses["rare states", each]))
        self.reach.use("rare states", name)
        self.calm_down()
        RARE_STATES[name](self)
        self.wait(5)
        self._use(self._choose(self._controls_in(self.window)))

    def set_option(self):
        """A switch or a choice, as a file or a slide could hold it."""
        option = self.random.choice([each for each in OPTIONS.values() if each.in_lessons])
        if values := [False, False, True] if option.default is False else list(option.labels):
            self.session.set_option(option, value := self.random.choice(values))
            self._say(f"{option.name}={value}")

    def choose_setting(self):
        """A loss, a metric, a cost or a switch that the panel would offer."""
        experiment = self.session.experiment
        values = dict.fromkeys(COSTS, (1.0, 3.0, 20.0))
        for name, setting in SETTINGS.items():
            if isinstance(setting, Choice):
                values[name] = list(setting.options_for(experiment.source.class_count))
            elif isinstance(setting, Switch):
                values[name] = False, True
        names = [name for name in values if values[name] and name not in experiment.unused_settings]
        name = self.random.choice([*names, "loss", "loss", "metric"])
        value = self._prefer_new(values[name], lambda each: ({"loss": "losses"}.get(name, "metrics"), each))
        self._say(name, value)
        self.session.change(**{name: value})

    def choose_data(self):
        self._say(name := self.random.choice([*BUNDLED, *PROBLEMS, *BY_HAND]))
        pick_named(self.session, name)

    def weigh_rows(self):
        role = self.random.choice(("weight", "exposure", "target"))

        def change(source):
            name = source.table.names[-min(place, len(source.table.names))]
            return source.with_target(name) if role == "target" else source.with_weighting(role, name)

        place = self.random.randint(1, 2) + 2 * (role != "target")
        self._say(role, place)
        if not self.session.experiment.source.is_table:
            self.window.opener.open_path(self.folder / "policies.csv")
            self.wait(0.3)
        editor_of(self.session).change(change)

    def open_file(self):
        """By dropping it on the window."""
        path, data = self._file_to_open(), QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        if self.wait(2) and path.suffix in (".elab", ".elmodel", ".toml"):
            is_refused = any(message.is_problem for message in self.session.notices.messages.values())
            self.reach.use("files opened", "" if is_refused else path.suffix)

    def paste(self):
        """Its number of rows tells one pasted table from another."""
        self._pastes += 1
        QApplication.clipboard().setText(table_text(30 + self._pastes % 200))
        self._trigger("Paste table")
        self.wait(0.3)

    def draw(self):
        if self.session.experiment.source.feature_count > 2:
            pick_named(self.session, self.random.choice(list(BY_HAND)))
        self.session.set_option(options.EDIT_OPEN, True)
        self.session.set_option(TAB, "compare")
        self.wait(0.3)
        for _ in range(2):
            if plot := self._choose(self._usable(self.window, MapPlot)):
                self._gesture(plot, "d")

    def write_note(self):
        self._trigger("Note and controls")
        for field in self._usable(self.window, QPlainTextEdit):
            self._use(field)

    def pin(self):
        buttons = self.window.findChildren(QAbstractButton)
        self._use(self._choose([each for each in buttons if each.accessibleName().startswith("Pin")]))

    def resize(self):
        if not self.window.isFullScreen():
            self.window.resize(*self.random.choice(((1366, 768), (1920, 1080), *[(1100, 640)] * 4)))

    def calm_down(self):
        """Or most actions would meet a lesson, a covered page or an enlarged plot."""
        self.window.lesson_runner.leave()
        self.window.presenter.set_presenting(False)
        calm = options.ENLARGED, options.HIDE_VALIDATION, options.HIDE_VERDICT, options.HIDE_TRUTH
        self.session.set_options({option: option.default for option in (*calm, options.CONTROLS)})
        self.session.reset()
        self._shrink()

    def reopen(self):
        """Quit, and launch again."""
        if self.window:
            self._trigger("Quit")
            self._close()
        self.window = MainWindow()
        self.window.unsaved.start_keeping()
        self.window.show()
        self._shrink()

    def crash(self):
        """The window goes without a chance to keep anything, once the copy that it promises is due."""
        self.wait(2)
        self.session.end_drag()
        self.pump(1.1)
        self.window.documents.autosaver.keep_now([])
        self.pump(1.1)
        self.work.check()
        self.window.shut_down()
        self._destroy()
        self.reopen()

    def check_page(self):
        self.window.workspace.timeline.go_to(track_of(self.session).position)
        if self.session.option(TAB) not in (*STUDIES, "compare", "lessons") and self.wait(0.5):
            for name in stale_lines(self.window):
                self._note(f"{name} is not drawn as a fresh computation has it")

    @property
    def _help(self):
        return self.window.menus.menus["Help"]

    def _close(self):
        self.window.close()
        self._destroy()

    def _destroy(self):
        """At once, as the end of a process would. Otherwise it could still set the next window's theme."""
        self.window.deleteLater()
        self.pump(0)
        self.window = None

    def _shrink(self):
        """Sliders left at their far ends would keep every later action waiting on one long fit."""
        experiment, session = self.session.experiment, self.session
        if (
            self.window.lesson_runner.lesson or session.visit
        ):  # a change would be play, and not the user's own
            return
        if large := {name: size for name, size in SMALL.items() if getattr(experiment, name) > 3 * size}:
            session.change(**large)
        session.set_options(SMALL_STUDIES)

    def _file_to_open(self, kinds=SUFFIXES):
        suffix = self.random.choice(
            [suffix for suffix in (*SUFFIXES, ".csv", ".csv", ".elab") if suffix in kinds]
        )
        path = self.random.choice(sorted(self.folder.glob(f"[!.]*{suffix}")))
        self._say(path.name)
        return path
