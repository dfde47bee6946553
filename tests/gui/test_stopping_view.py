import pytest
from PySide6.QtWidgets import QSlider

from engine import Experiment, Lab, named_source
from engine.display.maps import prediction_map
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.importance import Shuffling
from gui.views.compare.curves import best_dot
from gui.views.data.importance_page import gather_findings

BOOSTER = "gradient_boosting"


@pytest.fixture
def on_table(open_window):
    return open_window(
        Experiment(named_source("breast_cancer"), learning_rate=0.5, iterations=80, forest_size=20)
    )


def labels(card):
    return [mark.label for mark in card.curves.spec.labels.callouts]


def test_the_stop_is_marked_and_the_map_and_score_are_the_stopped_models(on_table):
    card, comparison = on_table.view.cards[BOOSTER], on_table.view.frame.comparison
    stop, split = comparison.stops[BOOSTER].round, comparison.split
    fit = comparison.experiment.models[BOOSTER].with_count(stop).fit(split.train, split.validation)
    assert (labels(card), card.curves.spec.fade_from) == ([f"stop: round {stop}"], stop)
    assert len(card.curves.spec.strokes[-1].y) == 80 > stop
    assert card.score.text() == f"{fit.curve().validation[-1]:.1%}"
    assert card.map.predictions == pytest.approx(prediction_map(fit, card.map.scene_shown.grid))
    assert not card.go_on.isVisible()


def test_the_cross_validation_curve_never_shares_an_axis_with_another_metric(on_table):
    on_table.view.folds_box.click()
    curves = on_table.settle().cards[BOOSTER].curves
    assert [line.label for line in curves.spec.strokes] == ["cross-validation"]
    assert curves.y_axis.name == "cross-validated log loss"
    on_table.pick("Metric", "log loss")
    assert [line.label for line in curves.spec.strokes] == ["cross-validation", "training", "validation"]


def test_a_drag_never_shows_the_unstopped_model(on_table, monkeypatch):
    view, shown = on_table.view, []
    show_result = view.show_result
    monkeypatch.setattr(view, "show_result", lambda frame: (shown.append(frame), show_result(frame)))
    on_table.session.begin_drag()
    for rate in (0.6, 0.7):
        on_table.session.change(learning_rate=rate)
        on_table.settle()
    on_table.session.end_drag()
    assert any(frame.comparison.provisional for frame in shown)
    assert max(len(frame.fits[BOOSTER]) for frame in shown) < 80
    assert not any(frame.comparison.verdict and frame.comparison.provisional for frame in shown)


def test_feature_importance_is_the_stopped_models(on_table):
    comparison = on_table.view.frame.comparison
    split, stop = comparison.split, comparison.stops[BOOSTER].round
    fit = comparison.experiment.models[BOOSTER].with_count(stop).fit(split.train, split.validation)
    expected = Shuffling({BOOSTER: fit}, comparison.metric)
    list(expected.steps())
    feature = split.schema.feature_names[0]
    *_, findings = gather_findings(Lab(), comparison.experiment, 80, feature, "", BOOSTER, is_whole=False)
    assert findings.importance.rises[1] == pytest.approx(expected.so_far().rises[0])


def test_a_pruned_tree_is_ranked_and_drawn_as_a_level(open_window):
    experiment = Experiment(named_source("penguins"), iterations=20, forest_size=10)
    user = open_window(experiment, "evidence")
    user.session.pin_candidates([Candidate(experiment.changed(tree_leaves=3), experiment.tree.key, 1)])
    page = user.settle().page
    (level,) = (line for line in page.curves.spec.strokes if line.label == "pin 1")
    assert level.y.tolist() == [page.board.row("pin 1").standing.score] * 2
    assert "pruned to 3 leaves" in page.board.row("pin 1").entry.settings


def test_one_click_lets_a_falling_curve_go_on(open_window):
    user = open_window(Experiment(named_source("concrete"), iterations=20, forest_size=10))
    card = user.view.cards[BOOSTER]
    assert (labels(card), card.go_on.isVisible()) == (["still falling at 20"], True)
    assert len(user.click(card.go_on).frame.comparison.models[BOOSTER].fit) == 60


def test_the_best_round_dot_picks_for_one_model_and_can_be_undone_or_removed(user):
    card, before = user.view.cards[BOOSTER], user.session.experiment
    dot = best_dot(card.curves.spec)
    assert not (card.unpick.isVisible())
    assert not (user.view.folds_box.isVisible())
    view = user.drag(card.curves, (dot.x, dot.y), (dot.x + 3, dot.y))
    assert [len(fit) for fit in view.frame.fits.values()] == [300, dot.x, 200]
    assert (labels(card), user.session.position) == ([f"picked: round {dot.x}"], 300)
    assert "picked among 300" in view.verdict.notes.text()
    assert card.unpick.isVisible()
    user.click("Pin Gradient boosting")
    user.click(card.unpick)
    assert (user.session.experiment, user.session.ledger.pins[0].count) == (before, dot.x)
    user.window.menus.actions["Undo"].trigger()
    assert len(user.settle().frame.fits[BOOSTER]) == dot.x


def test_the_verdict_waits_while_the_timeline_is_wound_back(user):
    user.find("Timeline", QSlider).setValue(12)
    assert user.settle().verdict.headline.text() == "The models are unfinished"
