"""Opening on round 1, stages, Play's speed, Huber's δ and typed pairs."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from engine.saving.files import open_document, save_document
from gui.state import Snapshot
from gui.views.rounds.explanations import EXPLANATIONS
from main import main

RIGHT, LEFT = Qt.Key.Key_Right, Qt.Key.Key_Left
SMALL = Experiment(iterations=20, forest_size=20, train_size=60, validation_size=60)


def go_to(user, tab):
    tabs = user.window.workspace.tabs
    place = tabs.tabRect(list(options.TAB.labels.values()).index(tab)).center()
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=place)
    return user.settle()


def said(formula):
    return " ".join(formula.text().split())


@pytest.fixture
def example(open_window):
    return lambda name: open_window(Experiment().with_source(named_source(name)), "rounds")


def test_rounds_opens_on_round_1_and_gives_the_finished_models_back(open_window):
    user = open_window(SMALL)
    for _ in range(2):
        assert go_to(user, "Rounds").frame.round.number == 1
        assert user.session.chosen_position == 20
        go_to(user, "Compare")
        assert user.session.position == 20


def test_once_it_is_moved_the_timeline_is_every_tabs(open_window):
    user = open_window(SMALL, "rounds")
    user.press(RIGHT)
    go_to(user, "Compare")
    assert user.session.position == user.session.chosen_position == 2
    user.press(Qt.Key.Key_End)
    assert go_to(user, "Rounds").frame.round.number == 20


@pytest.mark.parametrize(("tab", "position"), [("rounds", None), ("compare", None), ("rounds", 1)])
def test_a_file_or_a_lesson_keeps_its_position(open_window, tab, position):
    user = open_window(SMALL, "rounds")
    user.session.load(Snapshot(SMALL, position, {"tab": tab}))
    for title in ("Rounds", "Compare"):
        go_to(user, title)
        assert user.session.position == (position or 20)


def test_each_key_press_reveals_one_stage_of_a_gradient_round(example):
    user = example("eight_points")
    user.click("Arithmetic page")
    pictures, leaves = user.click("In stages").pictures, user.find("The leaves' steps")

    def curves():
        return [len(plot.curves.lines) for plot in pictures.maps]

    assert (curves(), leaves.cells.rows, user.view.strip.count) == ([1, 0, 0], [], 0)
    assert said(pictures.sum).endswith("F₀ = 14 r = 10")
    user.press(RIGHT)
    assert (curves(), leaves.cells.rows[0]) == ([1, 0, 0], ("x ≤ 4.5", "4", "?", "?", "?"))
    assert len(np.unique(pictures.maps[1].region)) == 2
    user.press(RIGHT)
    assert (curves(), leaves.cells.rows[1]) == ([1, 1, 0], ("x > 4.5", "4", "24 / 4", "6", "6"))
    assert user.find("Every case's arithmetic").cells.rows[0] == ("1", "6", "14", "−8", "?")
    user.press(RIGHT)
    assert curves() == [1, 1, 1]
    assert user.press(RIGHT).frame.round.number == 2
    assert curves() == [1, 0, 0]
    assert user.press(LEFT).frame.round.number == 1
    assert curves() == [1, 1, 1]
    go_to(user, "Compare")
    user.press(Qt.Key.Key_Home)
    user.press(RIGHT)
    user.press(RIGHT)
    assert user.session.position == 2


def test_adaboosts_stages_give_weights_then_error_then_alpha_then_new_weights(example):
    user = example("ten_points")
    pictures = user.click("In stages").pictures
    assert not pictures.maps[1].marking.ringed.any()
    assert said(user.press(RIGHT).pictures.rule).endswith("3 mistakes = 0.3")
    assert set(pictures.maps[1].curves.lines.round(9).ravel()) == {-1, 1}
    assert said(user.press(RIGHT).pictures.rule).endswith("= 0.4236")
    assert pictures.maps[2].marking.sizes is None
    assert "w × 2.333" in said(user.press(RIGHT).pictures.rule)
    for _ in range(9):
        user.press(RIGHT)
    assert (user.session.position, user.session.options["rounds_stage"]) == (3, "update")


def test_a_map_is_painted_at_its_stage_and_not_before(open_window):
    user = open_window(SMALL, "rounds")
    maps = user.click("Rounds of Gradient boosting").pictures.maps

    def painted():
        return [plot.grab().toImage() for plot in maps[1:]]

    whole = painted()
    user.click("In stages")
    for expected in ([False, False], [False, False], [True, False], [True, True]):
        assert [now == end for now, end in zip(painted(), whole, strict=True)] == expected
        user.press(RIGHT)


@pytest.mark.parametrize("source", ["eight_points", "penguins"])
def test_every_page_shows_every_stage(open_window, source):
    user = open_window(
        Experiment(named_source(source), iterations=3, forest_size=3, stop_early=False), "rounds"
    )
    for key, model in user.session.experiment.models.items():
        user.session.set_option(options.ROUNDS_MODEL, key)
        for page in EXPLANATIONS[model.method].pages:
            user.session.set_option(options.ROUNDS_PAGE, page)
            for at, stage in enumerate(options.STAGES):
                user.session.set_option(options.ROUNDS_STAGE, stage)
                assert user.settle().frame.stage == at


@pytest.mark.parametrize(
    ("page", "option"),
    [
        ("tree", "case=3"),
        ("tree", "levels=1"),
        ("alpha", "epsilon=0.4"),
        ("stump", "stump_place=0.2"),
        ("case", "stage=fit"),
    ],
)
def test_an_export_takes_the_options_that_its_page_reads(protected_application, tmp_path, page, option):
    def exported(*options):
        flags = [part for each in (f"page={page}", *options) for part in ("--option", f"rounds_{each}")]
        data = ["--dataset", "ten_points", "--depth", "2", "--round", "1", "--view", "rounds"]
        path = tmp_path / f"{len(options)}.svg"
        assert main(["export", *data, *flags, "-o", str(path)]) == 0
        return path.read_text()

    assert exported(option) != exported()


def test_play_has_a_speed_that_stays_off_the_first_screen(open_window):
    user = open_window(SMALL)
    timeline = user.window.workspace.timeline
    assert timeline.speed.isHidden()
    go_to(user, "Rounds")
    for key, reached in ((Qt.Key.Key_Greater, 6), (Qt.Key.Key_Less, 3), (Qt.Key.Key_Less, 1)):
        user.press(key)
        user.press(Qt.Key.Key_Home)
        timeline.play_for(1)
        assert user.session.position == reached
    assert timeline.speed.currentText() == "½×"
    user.click("In stages")
    timeline.play_for(3)
    assert (user.session.position, user.session.options["rounds_stage"]) == (1, "fit")


def test_hubers_delta_can_be_set_once_that_loss_is_chosen(example):
    user = example("eight_points")
    assert not user.find("Huber's δ value").isEnabled()
    user.pick("Loss", "Huber")
    assert "clipped at ±2.5" in user.type("Huber's δ", "2.5").pictures.rule.text()
    assert "clipped at ±2.5" not in user.type("Huber's δ", "auto").pictures.rule.text()


def type_pairs(user, text):
    (action,) = (
        each for each in user.window.workspace.panel.picker.by_hand.menu.actions() if "pairs" in each.text()
    )
    action.trigger()
    user.find("Pairs").setPlainText(text)
    return user.find("Boost by hand")


def test_typed_pairs_are_boosted_by_hand_corrected_and_saved(open_window, tmp_path):
    user = open_window(SMALL)
    button = type_pairs(user, "1, 2\n2, four\n3, 9")
    assert not button.isEnabled()
    assert "In pair 2, y is 'four'" in user.find("How the pairs are read").text()
    user.find("Pairs").setPlainText("1, 2\n2, 4\n3, 9")
    user.click(button)
    assert user.find("The splits' gains").cells.rows == [
        ("x ≤ 1.5", "(−3)²/1 + 3²/2 − 0²/3", "13.5"),
        ("x ≤ 2.5", "(−4)²/2 + 4²/1 − 0²/3", "24"),
    ]
    first = user.session.experiment
    QTest.qWait(1)  # the closed dialog is deleted
    user.click(type_pairs(user, "1, 2\n2, 4\n3, 12"))
    assert not user.window.documents.aside
    user.session.undo()
    assert user.session.experiment == first
    save_document(user.session.snapshot(), tmp_path / "pairs.elab")
    assert open_document(tmp_path / "pairs.elab").experiment == first
    assert user.click("Ten points").frame.round.number == 1
    assert [left.experiment for left in user.window.documents.aside.values()] == [first]
