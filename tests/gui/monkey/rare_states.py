"""States that chance seldom leads to, each of which shows a control that is otherwise hidden."""

from unittest import mock

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from engine.display import options
from engine.display.options import TAB
from engine.ensembles import MODELS
from engine.evidence.explaining import swarm
from engine.lessons.course import all_lessons
from gui.controls.by_hand_row import pick_named
from gui.state.source_editor import editor_of
from gui.views.layers_button import LayersButton

RARE_STATES = {}


def _rare(reach_it):
    RARE_STATES[reach_it.__name__.replace("_", " ")] = reach_it


def _on_data(monkey, name, tab="compare", **settings):
    pick_named(monkey.session, name)
    monkey.session.set_option(TAB, tab)
    monkey.session.change(**settings)
    monkey.wait(5)


def _on_table(monkey, file_name):
    monkey.window.opener.open_path(monkey.folder / file_name)
    monkey.wait(5)
    monkey.session.set_options({TAB: "data", options.DATA_PAGE: "columns"})


@_rare
def choosing_layers(monkey):
    _on_data(monkey, monkey.random.choice(("moons", "wave")))
    for button in monkey.window.findChildren(LayersButton):
        if button.isVisible():
            button.click()


@_rare
def racing(monkey):
    _on_data(monkey, "moons")
    monkey.session.set_option(options.FOREST_RACE, True)


@_rare
def pointing_at_the_forest(monkey):
    _on_data(monkey, "moons")
    section = monkey.window.workspace.panel.sections[MODELS["random_forest"].title]
    QApplication.sendEvent(section, QEvent(QEvent.Type.Enter))


@_rare
def with_picked_rounds(monkey):
    _on_data(
        monkey, "moons", **{kind.round_setting.name: 3 for kind in MODELS.values() if kind.round_setting}
    )


@_rare
def with_several_pins(monkey):
    _on_data(monkey, "moons", "evidence")
    monkey.session.pin()
    monkey.session.change(depth=5)
    monkey.session.set_option(options.EVIDENCE_PAGE, "totals")


@_rare
def with_a_sampled_swarm(monkey):
    _on_data(monkey, "moons", "data", validation_size=150)
    with mock.patch.object(swarm, "_MOST_VISITS", 1):
        monkey.session.set_option(options.DATA_PAGE, "models")
        monkey.wait(5)


@_rare
def drawing_long_class_names(monkey):
    _on_table(monkey, "long names.csv")
    monkey.session.set_options({TAB: "compare", options.EDIT_OPEN: True})


@_rare
def on_a_workbook(monkey):
    _on_table(monkey, min(monkey.folder.glob("*.xlsx")).name)


@_rare
def with_a_stray_word_among_numbers(monkey):
    monkey.window.opener.open_path(monkey.folder / "stray word.csv")


@_rare
def choosing_a_lesson(monkey):
    monkey.session.set_option(TAB, "lessons")


@_rare
def split_by_time(monkey):
    _on_table(monkey, "mixed.csv")
    editor_of(monkey.session).change(lambda source: source.with_split("time"))


@_rare
def split_by_file(monkey):
    _on_table(monkey, "tabs.tsv")
    editor_of(monkey.session).change(lambda source: source.with_validation(source.table))


@_rare
def presenting_a_lesson(monkey):
    monkey.window.presenter.set_presenting(True)
    monkey.window.lesson_runner.start(monkey.random.choice(all_lessons()), 1)
