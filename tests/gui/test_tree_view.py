import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.tree import DecisionTreeRegressor

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from engine.saving.files import open_document, save_document
from engine.tables import TableSource, read_table
from gui.state import Snapshot
from gui.state.restoring import restore
from gui.widgets import figures_in
from main import main

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
PAGES = options.TREE_PAGE.labels


@pytest.fixture
def on_tree(open_window):
    return lambda name="moons", **settings: open_window(Experiment(named_source(name), **settings), "tree")


def titles(user):
    return [box.title for box in user.find("Tree diagram").boxes.values()]


def working(user):
    return [formula.text() for formula in user.view.pages.chosen.formulas.values()]


def readout(user):
    return user.window.workspace.timeline.readout.text()


def click_node(user, node):
    diagram = user.find("Tree diagram")
    QTest.mouseClick(diagram, Qt.MouseButton.LeftButton, pos=diagram.centre_of(node).toPoint())
    user.settle()


def test_its_timeline_counts_splits_and_leaves_the_ensembles_alone(user):
    sliders = user.find("Learning rate")
    user.press(Key.Key_0, CTRL)
    assert readout(user).startswith("split 1 of ")
    assert not sliders.isVisible()
    assert user.find("Training cases").isVisible()
    for leaves in (3, 4):
        user.press(Key.Key_Right)
        assert user.find("Tree size").text() == f"{leaves} leaves"
        assert len(titles(user)) == 2 * leaves - 1
    user.press(Key.Key_1, CTRL)
    assert (readout(user), sliders.isVisible(), user.session.can_undo) == ("round 300 of 300", True, False)
    user.press(Key.Key_0, CTRL)
    assert readout(user).startswith("split 3 of ")
    user.press(Key.Key_Space)
    user.wait_until(lambda: user.view.frame.shown.position > 3)


def test_deeper_is_not_better_and_the_whole_tree_stays_in_sight(on_tree):
    user = on_tree()
    shown = user.press(Key.Key_End).frame.shown
    training, validation = (line.y for line in user.find("Error by size").plotted_lines())
    assert training[-1] == 0
    assert validation[-1] > validation.min() + 0.03
    cases = user.session.split.validation
    assert validation[-1] == pytest.approx(
        np.mean(shown.fit.predict(cases) != cases.schema.labels(cases.outcome))
    )
    diagram = user.find("Tree diagram")
    assert len(diagram.boxes) == 2 * shown.fit.leaf_count - 1
    assert all(diagram.rect().contains(diagram.centre_of(node).toPoint()) for node in diagram.boxes)
    levels = diagram.levels
    diagram.zoom(3)
    assert diagram.levels > levels
    user.pick("Single tree depth", "depth 2")
    assert user.find("Tree size").text() == "4 leaves"


def test_pointing_links_the_map_and_the_diagram(on_tree):
    user = on_tree("ten_points")
    plot, diagram = user.find("Tree map"), user.find("Tree diagram")
    user.hover(plot, 1, 0.5)
    assert diagram.boxes[diagram.hovered].counts == (0, 3)
    cells = plot.scene_shown.grid.x_axis.cells
    assert (plot.region[0] > 0.5).tolist() == (cells <= 2.5).tolist()
    diagram.setFocus()
    user.press(Key.Key_Down)
    assert (plot.region[0] > 0.5).tolist() == (cells > 2.5).tolist()
    user.press(Key.Key_Return)
    assert working(user)[0] == "Gini = 1 − (4/7)² − (3/7)² = 0.4898"


def test_one_gini_by_hand(on_tree):
    user = on_tree("ten_points")
    click_node(user, 0)
    assert working(user)[3:] == ["3/10 × 0 + 7/10 × 0.4898 = 0.3429", "0.48 − 0.3429 = 0.1371"]
    assert not user.find("Keep this split").isEnabled()
    user.drag(user.find("Impurity curve"), (4, 0.4), (5.4, 0.4))
    assert titles(user)[0] == "x ≤ 5.5"
    assert working(user)[1:4] == [
        "Gini = 1 − (3/6)² − (3/6)² = 0.5",
        "Gini = 1 − (1/4)² − (3/4)² = 0.375",
        "6/10 × 0.5 + 4/10 × 0.375 = 0.45",
    ]
    assert set(user.find("Tree map").predictions.round(9).ravel()) == {0.5, 0.75}
    user.drag(user.find("Tree map"), (8.4, 0.5))
    assert titles(user)[0] == "x ≤ 8.5"
    user.find("Threshold to try").setFocus()
    user.press(Key.Key_Left)
    assert titles(user)[0] == "x ≤ 7.5"
    user.click("Best split")
    user.pick("Criterion", "entropy")
    assert working(user)[0] == "entropy = − 4/10 log₂ 4/10 − 6/10 log₂ 6/10 = 0.971"


def test_squared_error_by_hand(on_tree):
    user = on_tree("eight_points")
    user.click("Choose a split page")
    assert working(user)[0] == "MSE = Σ(y − 14)² / 8 = 344 / 8 = 43"
    assert working(user)[3] == "4/8 × 4 + 4/8 × 10 = 7"


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_working_adds_up_as_written_under_weights(open_window, tmp_path, task):
    path = tmp_path / "weighted.csv"
    rows = (f"{at % 13},{1 + at % 4 * 3},{int(at % 13 > 6) ^ (at % 4 == 3)}\n" for at in range(120))
    path.write_text("x,w,y\n" + "".join(rows))
    source = TableSource.guess(read_table(path), target="y").with_task(task).with_weighting("weight", "w")
    user = open_window(Experiment(source), "tree")
    user.click("Choose a split page")
    for line in working(user):
        *_, sum_written, result = line.translate(str.maketrans({"−": "-", "×": "*", "²": "**2"})).split(" = ")
        assert eval(sum_written) == pytest.approx(float(result), abs=5e-4), line


def test_the_ranked_features_go_with_their_data(on_tree):
    user = on_tree("penguins")
    user.click("Choose a split page")
    table = user.view.pages.chosen.table
    assert table.shape[0] > 2
    user.session.set_experiment(Experiment(named_source("moons")))
    user.settle()
    assert table.shape[0] == 0


def test_a_kept_split_beats_the_greedy_one_on_xor_and_is_saved(on_tree, tmp_path):
    user = on_tree("xor", noise=0.0)
    user.click("Choose a split page")
    user.drag(user.find("Impurity curve"), (0, 0.48))
    user.click("Keep this split")
    user.click("Grow page")
    user.press(Key.Key_Right)
    yours = user.press(Key.Key_Right).frame.shown
    assert yours.curve.validation[3] < 0.03
    assert not user.find("Pin this tree").isEnabled()
    mine = titles(user)
    assert user.click("Greedy").frame.shown.curve.validation[3] > yours.curve.validation[3]
    assert titles(user) != mine
    user.click("Yours")

    save_document(user.session.snapshot(), tmp_path / "xor.elab")
    user.session.set_source(named_source("moons"))
    assert not user.settle().frame.shown.grown.kept_paths
    user.session.undo()
    user.settle()
    assert titles(user) == mine
    user.click("Forget my splits")
    assert titles(user) != mine
    user.session.load(Snapshot.of(open_document(tmp_path / "xor.elab"), user.session.save_state))
    user.settle()
    assert titles(user) == mine


def test_keeping_and_forgetting_a_split_can_be_undone(on_tree):
    user = on_tree("ten_points")
    click_node(user, 0)
    user.drag(user.find("Impurity curve"), (5.4, 0.4))

    def kept(view):
        return len(view.frame.shown.grown.kept_paths)

    assert kept(user.click("Keep this split")) == 1
    assert kept(user.press(Key.Key_Z, CTRL)) == 0
    assert titles(user)[0] == "x ≤ 5.5"  # as it was being tried
    assert kept(user.press(Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)) == 1
    assert kept(user.click("Forget my splits")) == 0
    assert kept(user.press(Key.Key_Z, CTRL)) == 1


def test_a_poor_kept_split_shows_at_once_and_limits_are_respected(on_tree):
    user = on_tree()
    click_node(user, 1)
    user.find("Threshold to try").setValue(0)
    user.settle()
    tried = user.view.frame.shown.trial.rule.text
    user.click("Keep this split")
    assert (titles(user)[1], user.find("Tree size").text()) == (tried, "3 leaves")
    user.pick("Single tree minimum leaf", "minimum leaf 20")
    user.find("Threshold to try").setValue(1)
    user.settle()
    assert not user.find("Keep this split").isEnabled()
    assert "at least 20 cases" in user.find("How this split compares").text()


def test_pruning_follows_scikit_learn_and_its_choice_can_be_pinned(on_tree):
    user = on_tree("wave", train_size=60)
    shown = user.click("Prune page").frame.shown
    train = user.session.split.train
    alphas = DecisionTreeRegressor().cost_complexity_pruning_path(train.columns.T, train.outcome).ccp_alphas
    assert readout(user) == "before link 1"
    user.press(Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert f"α = {alphas[10]:.3g}".replace("-", "−") in user.view.pages.chosen.card.title.text()
    assert user.click("Lowest score").frame.shown.position == shown.study.choice.best
    small = user.click("One-standard-error rule").frame.shown
    assert readout(user).startswith(f"link {shown.study.choice.within_one_error} of ")
    pruned = titles(user)
    user.click("Pin this tree")
    user.press(Key.Key_Home)
    (pin,) = user.session.ledger.pins
    board = user.press(Key.Key_5, CTRL).pages.chosen.board
    (ranked,) = (each for each in board.rows if each.candidate == pin)
    assert ranked.curve[-1] == pytest.approx(small.curve.validation[small.position])
    restore(user.session, pin)
    user.settle()
    assert titles(user) == pruned
    assert user.find("Pin this tree").isChecked()


def test_other_samples_give_other_trees_and_so_does_an_edit(on_tree):
    user = on_tree(train_size=40)
    user.click("Other samples page")
    assert len({user.find(f"Sample {number} tree").boxes[0].title for number in (1, 2, 3, 4)}) == 4
    user.click("Grow page")
    user.click("Edit points")
    user.drag(user.find("Tree map"), (1.5, 1))
    assert sum(user.find("Tree diagram").boxes[0].counts) == 41


def test_every_samples_map_has_the_colour_scale_of_the_legend(on_tree):
    user = on_tree("motor")
    user.click("Other samples page")
    assert [each.scene.is_rate for each in user.view.frame.illustrators] == [True] * 4


@pytest.mark.parametrize("name", ["ten_points", "blobs", "friedman", "penguins", "claims"])
def test_every_page_shows_every_kind_of_data(on_tree, name):
    user = on_tree(name)
    for title in PAGES.values():
        user.click(f"{title} page")
        for key in (Key.Key_Home, Key.Key_Right, Key.Key_End):
            shown = user.press(key).frame.shown
            user.window.grab()
            assert user.window.notice.topic != "fit"
        assert shown.position == shown.last
        assert len(figures_in(user.view)) >= 3


def test_a_tree_that_cannot_split_has_every_page(on_tree):
    user = on_tree("ten_points", tree_min_leaf=20)
    for title in PAGES.values():
        assert user.click(f"{title} page").frame.shown.fit.leaf_count == 1
        assert readout(user) in ("no splits", "no links")


def test_categories_and_gaps_can_be_tried_and_kept(on_tree, tmp_path):
    rows = [
        f"{'abcde'[at % 5]},{'' if at % 4 == 0 else at % 7},7,{'yes' if at % 4 == 0 or at % 5 == 2 else 'no'}"
        for at in range(200)
    ]
    (tmp_path / "gaps.csv").write_text("\n".join(["kind,size,same,label", *rows]))
    user = on_tree()
    user.window.opener.open_path(tmp_path / "gaps.csv")
    user.settle()
    user.press(Key.Key_0, CTRL)
    user.click("Choose a split page")
    assert titles(user)[0] == "size is missing"
    user.pick("Feature to try", "kind")
    assert user.view.frame.shown.trial.worked.right.impurity == 0
    user.find("Threshold to try").setValue(0)
    tried = user.settle().frame.shown.trial.worked
    user.click("Keep this split")
    assert list(user.find("Tree diagram").boxes.values())[1].counts == tuple(tried.left.counts)
    assert user.find("Threshold to try").value() == 0


def test_the_export_command_counts_splits(protected_application, tmp_path, capsys):
    command = ["export", "--dataset", "eight_points", "--view", "tree", "-o"]
    assert main([*command, str(tmp_path / "two.svg"), "--round", "2"]) == 0
    drawing = (tmp_path / "two.svg").read_text(encoding="utf-8")
    assert all(words in drawing for words in ("split 2 of 5", "3 leaves", "x ≤ 6.5", "Single tree"))
    assert "boosting" not in drawing
    assert main([*command, str(tmp_path / "all.gif")]) == 0
    with Image.open(tmp_path / "all.gif") as animation:
        assert animation.n_frames == 6
    assert main([*command, str(tmp_path / "no.png"), "--round", "6"]) != 0
    assert "from 0 to 5" in capsys.readouterr().err
