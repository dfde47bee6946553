from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine import GradientBoosting
from engine.data.by_hand import CANVASES
from engine.data.previews import named_source
from engine.display import options
from engine.display.options import OPTIONS
from engine.experiment import Experiment
from engine.lab import Lab
from gui.controls.editing.drawing_on_map import BRUSH
from gui.controls.editing.tools import is_editing
from gui.views.view import View

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class PlainTab(View):
    """It knows nothing of drawings."""

    needs = "validation"

    def job(self):
        return partial(Lab.grow, experiment=self.session.experiment)

    def show_result(self, result):
        assert len(result.fits["gradient_boosting"].run.datasets["validation"])


@pytest.fixture
def edit(open_window):
    """A window on small models, with the tools open."""

    def edit(name="moons", tool="Add", **settings):
        user = open_window(Experiment(named_source(name), iterations=8, forest_size=8, **settings))
        user.click("Edit points")
        user.click(tool)
        return user

    return edit


def plot(user):
    return user.view.cards["gradient_boosting"].map


def train(user):
    return user.session.split.train


def undo(user):
    user.window.menus.actions["Undo"].trigger()
    user.settle()


def pick_canvas(user, text):
    user.click("Blank canvas")
    menu = user.window.workspace.panel.picker.by_hand.menu
    (action,) = (entry for entry in menu.actions() if entry.text() == text)
    QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(action).center())
    return user.settle()


def test_maps_are_not_edited_until_the_tools_are_opened(user):
    assert not user.find("Spray").isVisible()
    user.drag(plot(user), (0, 0))
    assert not user.session.can_undo
    user.click("Back")  # from the explanation of the point that lies there
    user.click("Edit points")
    assert user.find("Spray").isVisible()
    assert user.window.size().toTuple() == (1366, 768)


def test_an_added_point_has_the_chosen_class_and_the_models_are_refitted(edit):
    user = edit()
    validation, ranges = user.session.split.validation, plot(user).ranges
    user.click("Class B")
    view = user.drag(plot(user), (-1.8, 1.3))
    assert (len(train(user)), train(user).y[-1], plot(user).ranges) == (301, "B", ranges)
    assert train(user).X[-1] == pytest.approx([-1.8, 1.3], abs=0.03)
    fresh = GradientBoosting(iterations=8).fit(train(user), validation)
    assert np.array_equal(view.cards["gradient_boosting"].curves.spec.strokes[-1].y, fresh.curve().validation)


def test_a_drag_refits_on_the_way_stays_on_the_map_and_is_one_undo_step(edit):
    user = edit(tool="Move")
    before, seen = train(user), []
    point = before.X[:, 1].argmax()
    user.session.split_changed.connect(lambda: seen.append(train(user).X[point]))
    user.drag(plot(user), before.X[point], (0, 0), (1, 1), (3, 1))
    assert len(seen) == 3
    assert seen[-1] == pytest.approx([plot(user).ranges[0][1], 1], abs=0.03)
    assert np.flatnonzero((train(user).X != before.X).any(axis=1)).tolist() == [point]
    undo(user)
    assert (user.session.experiment.source, user.session.can_undo) == (named_source("moons"), False)


@pytest.mark.parametrize("tool", ["Move", "Erase", "Relabel"])
def test_a_gesture_that_touches_no_point_changes_nothing(edit, tool):
    user = edit(tool=tool)
    user.drag(plot(user), (1.9, 1.5), (1.7, 1.5))
    assert (user.session.can_undo, user.session.is_dragging) == (False, False)


def test_a_quick_stroke_erases_or_relabels_everything_on_its_way(edit):
    user = edit(tool="Erase")
    heights = train(user).X[:, 1]
    beyond = (BRUSH + 1) * np.ptp(plot(user).ranges[1]) / plot(user).area.height()
    user.drag(plot(user), (-2.1, 0), (2.1, 0))
    assert np.abs(train(user).X[:, 1]).min() > 0.15
    assert (np.abs(train(user).X[:, 1]) > beyond).sum() == (np.abs(heights) > beyond).sum()
    undo(user)
    user.click("Relabel")
    user.drag(plot(user), (-2.1, 0), (2.1, 0))
    assert set(train(user).y[np.abs(heights) < 0.15]) == {"A"}
    assert set(train(user).y[np.abs(heights) > beyond]) == {"A", "B"}


def test_on_a_curve_the_pointers_height_is_the_outcome(edit):
    user = edit("eight_points")
    user.drag(plot(user), (4.5, 15))
    assert (train(user).X[-1, 0], train(user).y[-1]) == pytest.approx((4.5, 15), abs=0.1)
    user.click("Relabel")
    user.drag(plot(user), (1, 20), (2, 20))
    assert train(user).y[:3] == pytest.approx([20, 20, 10], abs=0.1)
    user.click("Ten points")
    user.click("Move")
    user.drag(plot(user), (9, 0), (9, 0.9))
    assert train(user).y[-1] == "+1"


def test_on_a_surface_the_slider_gives_the_value_and_swapped_axes_are_followed(edit):
    user = edit("surface")
    user.session.set_option(options.MAP_FEATURES, train(user).schema.feature_names[::-1])
    user.find("Value to draw with").setValue(100)
    user.settle()
    (left, right), (bottom, top) = plot(user).ranges
    x, y = 0.9 * left + 0.1 * right, 0.1 * bottom + 0.9 * top
    user.drag(plot(user), (x, y))
    assert train(user).X[-1] == pytest.approx([y, x], abs=0.01 * (right - left))
    assert train(user).y[-1] == pytest.approx(plot(user).scene_shown.value_range[1])


def test_edits_lock_the_sample_controls_and_one_click_brings_the_data_back(edit):
    user = edit(noise=0.2)
    user.drag(plot(user), (0, 0))
    numbers = user.window.workspace.panel.controls
    assert "unedited data" in numbers["noise"].accessibleDescription()
    assert [numbers[name].field.text() for name in ("train_size", "noise")] == ["301", "20%"]
    assert [numbers[name].isEnabled() for name in ("noise", "validation_size")] == [False, True]
    user.click("Back to the unedited data")
    assert (len(train(user)), numbers["noise"].isEnabled()) == (300, True)
    undo(user)
    assert len(train(user)) == 301


def test_partial_dependence_maps_cannot_be_edited_and_say_why(edit):
    user = edit()
    user.click("Palmer penguins")
    assert not is_editing(user.session)
    assert not user.find("Edit points").isEnabled()
    assert "partial dependence" in user.find("Edit points").accessibleDescription()
    user.drag(plot(user), np.mean(plot(user).ranges, axis=1))
    assert user.session.experiment.source is named_source("penguins")


def test_a_worked_example_brings_its_settings_in_one_step_and_claims_no_validation(user):
    view = user.click("Ten points")
    assert view.alpha.epsilon == pytest.approx([3 / 10, 3 / 14, 2 / 11])
    card = view.cards["adaboost"]
    assert (card.score.text(), view.verdict.headline.text()) == ("–", "No validation cases")
    assert [part.label for part in card.curves.spec.parts] == ["training"]
    user.click("Moons")
    assert user.session.experiment == Experiment()
    undo(user)
    undo(user)
    assert (user.session.experiment, user.session.can_undo) == (Experiment(), False)


def test_a_canvas_hints_until_two_classes_are_drawn_and_again_once_cleared(edit):
    user = edit()
    view = pick_canvas(user, "Two classes")
    assert (plot(user).predictions, len(plot(user).scene_shown.train.rows)) == (None, 0)
    user.drag(plot(user), *((x, 3) for x in np.linspace(2, 8, 12)))
    assert "Every point is A" in view.verdict.summary.text()
    assert not user.window.notice.isVisible()
    assert not view.cards["adaboost"].curves.spec.parts
    user.click("Class B")
    user.drag(plot(user), *((x, 7) for x in np.linspace(2, 8, 12)))
    scene = plot(user).scene_shown
    assert plot(user).predictions[0, -1, 0] > 0.5 > plot(user).predictions[0, 0, 0]
    assert len(scene.validation.rows) == len(user.session.experiment.source) // 4 >= 12
    user.click("Remove edits")
    assert user.session.experiment.source == CANVASES["blank_two_classes"]
    assert plot(user).predictions is None


def test_erasing_everything_in_one_stroke_ends_on_the_hint_and_can_be_undone(edit):
    user = edit("ten_points", "Erase")
    user.drag(plot(user), (-0.5, 1), (9.5, 1), (9.5, 0), (-0.5, 0))
    assert (len(train(user)), user.view.verdict.headline.text()) == (0, "Draw some points")
    undo(user)
    assert len(train(user)) == 10
    assert plot(user).predictions is not None


def test_a_tab_that_needs_validation_cases_is_covered_by_a_canvas_until_there_are_some(edit, monkeypatch):
    user = edit()
    monkeypatch.setattr("gui.views.workspace.make_view", lambda key, session: PlainTab(session))
    pick_canvas(user, "A curve")
    user.session.set_option(options.TAB, "evidence")
    user.settle()
    cover = user.window.refresher.overlay
    user.drag(cover.map, (5, 5))
    assert "until the canvas has 40" in cover.hint.text()
    assert not user.window.notice.isVisible()
    user.drag(cover.map, *((x, x) for x in np.linspace(1, 9, 25)))
    assert len(user.session.experiment.source) >= 52
    assert (cover.isVisible(), user.session.is_dragging) == (False, False)


def test_changing_tab_in_mid_stroke_ends_the_gesture(edit):
    user = edit(tool="Spray")
    QTest.mousePress(plot(user).viewport(), LEFT, NO_KEYS, plot(user).widget_point(0, 0).toPoint())
    assert user.session.is_dragging
    user.view.hide()
    assert not user.session.is_dragging


def test_validation_points_stay_put_under_edits_and_follow_a_new_validation_sample(edit):
    user = edit(tool="Erase")
    user.session.set_option(options.VALIDATION_POINTS, True)
    user.drag(plot(user), (0, 0))
    edited = plot(user).viewport().grab().toImage()
    user.session.change(validation_draw=1)
    user.settle()
    assert plot(user).viewport().grab().toImage() != edited
    undo(user)
    assert plot(user).viewport().grab().toImage() == edited


def test_nonsense_options_fall_back_to_the_defaults(edit):
    user = edit()
    for name, value in {"edit_tool": "lasso", "edit_class": 7, "edit_value": "high"}.items():
        user.session.set_option(OPTIONS[name], value)
    user.drag(plot(user), (0, 0))
    assert (len(train(user)), train(user).y[-1]) == (301, "A")
