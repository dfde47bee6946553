import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.data.bundled import bundled_source
from engine.data.simulated import Simulated
from engine.display import options
from engine.experiment import Experiment
from engine.rounds.votes import poll
from engine.saving.document import Document
from engine.saving.files import save_document
from gui.widgets import figures_in
from main import main

FOREST = "random_forest"
SMALL = Experiment(train_size=80, validation_size=200, iterations=30, forest_size=30)


@pytest.fixture
def open_votes(open_window):
    def open_votes(experiment=SMALL):
        user = open_window(experiment, "rounds")
        user.click("Rounds of Random forest")
        user.session.set_position(None)
        return user, user.click("Trees and votes page").details.pages.chosen

    return open_votes


def numbers_shown(page):
    return [tile.title for tile in page.board.trees.tiles if tile.isVisible()]


def test_bagging_is_a_named_choice(open_window):
    user = open_window(SMALL)
    assert not user.find("Use Bagging").isVisible()
    user.click("More random forest settings")
    card = user.click("Use Bagging").cards[FOREST]
    assert (user.session.experiment.features_per_split, card.title.text()) == (2, "Bagging")
    assert "Bagging" in card.figure.caption
    assert card.figure.name == "Random forest map"
    assert user.click("Use Random forest").cards[FOREST].title.text() == "Random forest"
    assert user.session.experiment == SMALL


def test_pointing_at_the_forests_sliders_offers_bagging(open_window):
    user = open_window(SMALL)
    handle, switch = user.window.windowHandle(), user.find("Switch the random forest")
    user.hover(user.find("AdaBoost map"), 0, 0)
    assert not switch.isVisible()
    slider = user.find("Forest size")
    QTest.mouseMove(handle, slider.mapTo(user.window, slider.rect().center()))
    for offer, title in (("Use bagging", "Bagging"), ("Use random forest", "Random forest")):
        user.settle()
        assert (switch.isVisible(), switch.text()) == (True, offer)
        QTest.mouseClick(
            handle, Qt.MouseButton.LeftButton, pos=switch.mapTo(user.window, switch.rect().center())
        )
        assert user.settle().cards[FOREST].title.text() == title


def test_a_case_that_was_not_drawn_has_a_hole_of_the_cards_colour(open_votes):
    user, _ = open_votes(SMALL.changed(train_size=30))
    plot = user.find("This round's tree")
    points, picture = plot.scene_shown.train, plot.viewport().grab().toImage()
    centres = (plot.widget_point(x, y).toPoint() for x, y in zip(points.x, points.y, strict=True))
    is_white = np.array([picture.pixelColor(centre).lightness() > 235 for centre in centres])
    assert is_white[plot.marking.hollow].mean() > 0.5 > is_white[~plot.marking.hollow].mean()


def test_a_race_shows_both_curves_and_judges_them_on_each_new_sample(open_window):
    user = open_window(SMALL, "rounds")
    user.session.set_position(None)
    user.click("More random forest settings")
    view = user.click("Race")
    curves = view.cards[FOREST].curves
    first = {line.label: line.y for line in curves.plotted_lines()}
    assert first.keys() == {"Random forest", "Bagging"}
    assert {standing.title for standing in view.frame.comparison.verdict.standings} == first.keys()
    assert "bagging" in view.verdict.summary.text().lower()
    user.click("New sample")
    assert all(not np.array_equal(line.y, first[line.label]) for line in curves.plotted_lines())
    user.click("End Random forest's race")
    assert len(view.frame.comparison.verdict.standings) == 3
    assert not user.find("Race").isChecked()


def test_the_grid_follows_the_timeline_and_shows_each_trees_own_sample(open_votes):
    user, page = open_votes()
    assert numbers_shown(page) == [str(number) for number in range(19, 31)]
    user.press(Qt.Key.Key_Home)
    assert numbers_shown(page) == []
    for count in (1, 2):
        frame = user.press(Qt.Key.Key_Right).frame
        assert (len(numbers_shown(page)), page.poll.counts.sum()) == (count, count)
        marking, draws = page.board.trees.tiles[count - 1].marking, frame.round.weights
        assert (marking.hollow == (draws == 0)).all()
        assert marking.sizes[draws > 0] ** 2 == pytest.approx(draws[draws > 0])


def test_pointing_at_any_map_asks_every_tree_and_a_click_keeps_the_place(open_votes):
    user, page = open_votes()
    board, fit = page.board, user.view.frame.round.fit
    for plot, place in (
        (board.trees.tiles[3], (-1.2, 0.5)),
        (board.average, (1.2, -0.6)),
        (user.view.pictures.maps[0], (0, 0.9)),
    ):
        user.hover(plot, *place)
        assert board.average.cross == pytest.approx(place, abs=0.12)
        expected = poll(fit, np.array(board.average.cross))
        assert page.poll.counts.tolist() == expected.counts.tolist()
        assert [tile.answer[0] for tile in board.trees.tiles] == ["AB"[vote] for vote in expected.votes[18:]]
    assert user.session.option(options.FOREST_PLACE) == []
    user.drag(board.average, (1.1, 0.8))
    user.hover(board.tally, 0.5, 0.5)
    assert board.average.cross == pytest.approx((1.1, 0.8), abs=0.1)
    shares = [np.interp(at, ends, (0, 1)) for at, ends in zip((1.1, 0.8), board.average.ranges, strict=True)]
    assert user.session.option(options.FOREST_PLACE) == pytest.approx(shares, abs=0.03)


def test_the_arrow_keys_move_the_place_and_not_the_timeline(open_votes):
    user, page = open_votes()
    page.board.setFocus()
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Up):
        user.press(key)
    assert user.session.option(options.FOREST_PLACE) == pytest.approx([0.45, 0.525])
    assert user.session.position == 30


def test_a_disagreement_is_found_and_stays_when_the_forest_counts_votes(open_votes):
    user, page = open_votes(SMALL.changed(forest_depth=2))
    user.click("Votes against probabilities")
    note, means = page.note.text(), page.poll.means
    assert "but averaged probabilities give" in note
    assert page.board.average.region.any()
    user.session.change(voting="votes")
    user.settle()
    assert (page.note.text(), page.poll.means) == (note, pytest.approx(means))
    user.session.change(forest_depth=None)
    user.settle()
    assert "agree all over" in page.note.text()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (Simulated("wave"), "At x = 5"),
        (Simulated("friedman"), "other 8 features at their medians"),
        (bundled_source("penguins"), "commonest levels"),
    ],
)
def test_it_says_where_the_trees_are_asked_on_any_data(open_votes, source, words):
    user, page = open_votes(SMALL.with_source(source).changed(forest_size=5))
    assert words in page.board.place.text()
    assert page.poll.answers.shape[1] == len(numbers_shown(page)) == 5
    frame = user.view.frame
    user.session.set_option(options.ROUNDS_CASE, int(frame.round.train.row_numbers[3]))
    user.settle()
    assert page.board.place.text().startswith(f"At row {frame.round.train.row_numbers[3]}:")
    assert page.poll.answers == pytest.approx(poll(frame.round.fit, frame.round.train.columns[:, 3]).answers)


def test_a_saved_place_is_exported_with_the_figure(open_votes, tmp_path):
    user, page = open_votes()
    user.drag(page.board.average, (1.1, 0.8))
    assert "The trees and their vote" in [figure.name for figure in figures_in(user.view)]
    save_document(Document(SMALL, None, dict(user.session.options)), tmp_path / "votes.elab")
    words = ["--view", "rounds", "--plot", "The trees and their vote", "-o", str(tmp_path / "votes.svg")]
    assert main(["export", str(tmp_path / "votes.elab"), *words]) == 0
    assert page.board.place.text() in (tmp_path / "votes.svg").read_text(encoding="utf-8")
    assert main(["export", str(tmp_path / "votes.elab"), "--option", "forest_place=[1, 0.5]", *words]) == 0
    assert "At x1 = 2.2, x2 = 0." in (tmp_path / "votes.svg").read_text(encoding="utf-8")
