import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLabel, QSlider

from engine import AdaBoost, RandomForest
from engine.data.bundled import BUNDLED
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.experiment import Experiment
from gui.widgets import theme
from gui.widgets.labels import Line


def test_the_first_screen_shows_a_booster_overfitting_and_the_forest_levelling_off(user):
    boosting, forest = (user.view.cards[key].curves for key in ("gradient_boosting", "random_forest"))
    validation = boosting.spec.strokes[-1].y
    assert validation[-1] - validation[boosting.spec.labels.callouts[0].x - 1] > 0.1 * boosting.ranges[1][1]
    assert np.ptp(forest.spec.strokes[-1].y[100:]) < 0.012
    assert boosting.ranges[1] == forest.ranges[1]
    assert [part.label for part in boosting.spec.parts[:3]] == ["single tree", "constant", "Bayes error"]
    assert [line.label for line in forest.spec.strokes] == ["training", "out-of-bag", "validation"]


def test_scores_maps_and_hover_are_the_engines_at_the_timelines_position(user):
    user.session.set_position(40)
    split, card = user.settle().frame.comparison.split, user.view.cards["random_forest"]
    fit = RandomForest(40).fit(split.train, split.validation)
    assert card.score.text() == f"{fit.curve().validation[-1]:.1%}"
    cells = card.map.scene_shown.grid.columns.T
    assert card.map.predictions.ravel() == pytest.approx(fit.predict_proba(cells)[:, 1])
    assert card.curves.describe(25, 0.1)[:2] == ["25 trees", f"validation  {fit.curve().validation[24]:.2%}"]


def test_the_map_is_painted_the_right_way_up(user):
    plot = user.view.cards["adaboost"].map
    picture = plot.viewport().grab().toImage()
    top, bottom = (
        QColor(picture.pixel(plot.widget_point(*place).toPoint())) for place in ((-1.5, 1.5), (1.5, -1.55))
    )
    assert top.red() > top.blue()
    assert bottom.blue() > bottom.red()


def test_hovering_an_alpha_dot_previews_its_round_and_clicking_keeps_it(user):
    plot, split = user.view.alpha.plot, user.session.split
    first = AdaBoost(iterations=1).fit(split.train)
    user.hover(plot, first.epsilon[0], first.alpha[0])
    assert user.session.position == 1
    assert user.view.alpha.caption.text() == (
        f"α = ½ ln({1 - first.epsilon[0]:.3f} / {first.epsilon[0]:.3f}) = {first.alpha[0]:.3f}"
    )
    user.hover(plot, 0.9, 2)
    assert user.session.position == 300
    user.drag(plot, (first.epsilon[0], first.alpha[0]))
    user.hover(plot, 0.9, 2)
    assert user.session.position == 1


def test_a_run_that_stops_early_says_why_on_its_plot(open_window):
    curves = open_window(Experiment(named_source("xor"), noise=0, depth=10)).view.cards["adaboost"].curves
    assert "no mistakes" in curves.spec.labels.warning
    assert len(curves.spec.strokes[-1].y) == 1


@pytest.mark.parametrize("data", ["Wave", "Concrete strength"])
def test_the_verdict_on_a_number_is_read_without_scrolling(user, data):
    view = user.click(data)
    assert view.verdict.notes.text()
    assert user.find("The verdict in words").verticalScrollBar().maximum() == 0
    assert view.alpha.isVisible() == (data == "Wave")
    assert user.click("Focus on AdaBoost").alpha.isVisible()


def test_a_numeric_target_shows_all_three_models_with_alpha_and_the_loss(user):
    view = user.click("Wave")
    assert all(card.isVisible() for card in (*view.cards.values(), view.loss, view.alpha))
    assert view.alpha.alpha == pytest.approx(np.log(1 / view.alpha.epsilon - 1) / 2)
    assert len(view.alpha.alpha) == len(view.frame.fits["adaboost"]) > 1
    user.find("True boundary or curve").click()
    assert user.settle().cards["random_forest"].map.scene_shown.truth is not None
    assert user.pick("Loss", "Huber").loss.plot.spec.strokes[-1].label == "Huber"
    assert not user.click("Moons").loss.isVisible()


def test_a_wide_table_is_labelled_as_partial_dependence_on_picked_features(user):
    assert not user.view.features.isVisible()
    assert user.click("Palmer penguins").features.isVisible()
    plot = user.pick("Feature across the maps", "Island").cards["adaboost"].map
    assert plot.x_axis.name == "Island"
    assert [text for _, text in plot.x_axis.ticks()] == ["Biscoe", "Dream", "Torgersen"]


def test_options_and_metric_change_the_plots_without_refitting(user):
    card, run = user.view.cards["adaboost"], user.view.frame.fits["adaboost"].run
    user.find("Validation points").click()
    user.view.log_box.click()
    user.pick("Metric", "log loss")
    assert card.map.scene_shown.validation is not None
    assert card.curves.ranges[0][1] == pytest.approx(np.log10(300))
    assert card.curves.y_axis.name == "log loss"
    assert user.view.frame.fits["adaboost"].run is run


def test_log_rounds_can_be_switched_on_at_any_count(user):
    user.type("Iterations", "10000")
    user.view.log_box.click()
    ticks = user.settle().cards["adaboost"].curves.x_axis.ticks()
    assert [text for _, text in ticks] == ["1", "10", "100", "1k", "10k"]


def test_every_data_set_draws_with_nothing_clipped_at_1366_by_768(user):
    tiles = user.window.workspace.panel.picker.tiles
    for name in [*PROBLEMS, *BUNDLED]:
        if name in tiles:
            user.click(tiles[name])
        else:
            user.session.set_source(named_source(name))
            user.settle()
        assert user.view.verdict.summary.text() == user.view.frame.comparison.verdict.summary
        assert user.window.size().toTuple() == (1366, 768)
        assert user.window.workspace.panel.verticalScrollBar().maximum() == 0
        for label in filter(QLabel.isVisible, user.window.findChildren(QLabel)):
            assert user.window.rect().contains(QRect(label.mapTo(user.window, QPoint()), label.size())), (
                label.text()
            )
            if isinstance(label, Line) or not label.wordWrap():
                assert label.fontMetrics().horizontalAdvance(label.text()) <= label.width(), label.text()


def test_the_dark_theme_keeps_the_experiment_and_options(user):
    user.type("Iterations", "77")
    user.view.log_box.click()
    user.window.menus.actions["Dark"].trigger()
    view = user.settle()
    assert view.log_box.isChecked()
    assert len(view.frame.fits["adaboost"]) == 77
    assert QColor(view.cards["adaboost"].grab().toImage().pixel(6, 40)).name() == theme.DARK.card
    user.window.menus.actions["Undo"].trigger()
    assert len(user.settle().frame.fits["adaboost"]) == 300


def test_the_theme_can_change_in_a_new_experiment(user):
    user.window.menus.actions["New experiment"].trigger()
    user.settle()
    user.window.menus.actions["Dark"].trigger()
    assert len(user.settle().frame.fits["adaboost"]) == 300
    assert theme.current() == theme.DARK


def test_the_first_launch_says_that_it_is_compiling_until_the_curves_are_there(user, monkeypatch, qtbot):
    notice, shares, compiled = user.window.notice, [0.25], threading.Event()
    monkeypatch.setattr("engine.warm_up.is_needed", lambda _: True)
    monkeypatch.setattr("engine.warm_up.share_done", lambda _: shares[-1])
    monkeypatch.setattr("gui.views.view.warm_up", lambda _: compiled.wait())
    user.window.refresher.refresh()
    user.window.notices.say("opened", "Other news.")
    user.window.notices.bring_back("compiling")
    assert ("compiling" in notice.label.text(), notice.bar.value()) == (True, 250)
    shares.append(0.5)
    qtbot.waitUntil(lambda: notice.bar.value() == 500)
    compiled.set()
    user.settle()
    assert notice.label.text() == "Other news."


def test_hundreds_of_frames_draw(user):
    timeline = user.find("Timeline", QSlider)
    for position in range(250):
        timeline.setValue(position)
        user.wait_until(lambda: not user.window.property("busy"))
        QApplication.processEvents()
    assert user.view.cards["adaboost"].curves.spec.fade_from == 249


def test_a_narrow_card_never_shows_part_of_a_score(user):
    caption, shown = user.view.cards["adaboost"].caption, set()
    score = caption.text().split()[1]
    for width in range(60, 300, 4):
        caption.resize(width, caption.height())
        shown.add(caption.shortened())
    assert shown == {"validation", f"valid.  {score} train.", f"validation   {score} training"}
