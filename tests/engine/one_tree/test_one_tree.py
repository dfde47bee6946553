import json
from dataclasses import replace

import numpy as np
import pytest

from engine import Dataset, DecisionTree, Experiment, Lab, named_source
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.evidence.choosing.cross_validation import cross_validate
from engine.evidence.choosing.training_scores import folds_of
from engine.metrics import metrics_for
from engine.one_tree.nodes import TreeNodes
from engine.one_tree.shown import sample_map, sample_trees
from engine.one_tree.sizes import choose_alpha, growth_curve, pruning_curve
from engine.one_tree.thresholds import NodeSearch
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from tests.engine.makers import classes, noisy, numbers

TEN = classes(range(10), list("+++---+++-"))
KINDS = [(0, None), (2, "gini"), (2, "entropy"), (-2, "gini"), (4, "gini"), (4, "entropy")]


def messy(kind, rows=240, seed=0):
    """With gaps and a category. A `kind` of −2 has the other positive class."""
    data, random = noisy(abs(kind), rows, seed=seed), np.random.default_rng(seed)
    X = data.X.astype(object)
    X[:, 3] = [f"level {value:.0f}" for value in np.floor(2 * data.X[:, 3])]
    X[random.random(X.shape) < 0.1] = None
    data = Dataset(X, data.y, data.task)
    if kind >= 0:
        return data
    schema = replace(data.schema, classes=data.schema.classes[::-1], is_reversed=True)
    return Dataset.from_columns(schema, data.columns, 1 - data.outcome)


def returned(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def test_the_worked_gini():
    nodes = TreeNodes(DecisionTree().fit(TEN))
    search = NodeSearch(nodes, 0)
    cuts = search.cuts(0)
    assert (nodes.rule(0).text, nodes.counts[0].tolist(), cuts.thresholds[cuts.best]) == (
        "x1 ≤ 2.5",
        [6, 4],
        2.5,
    )
    assert [nodes.impurity[0], *cuts.impurity[[2, 4]]] == pytest.approx([0.48, 0.3429, 0.48], abs=5e-5)
    worked = search.work_out(search.split_at(cuts, 2.9))
    assert (worked.left.counts.tolist(), worked.right.counts.tolist()) == ([3, 0], [3, 4])
    assert (worked.right.impurity, worked.impurity) == pytest.approx((24 / 49, 12 / 35))
    beyond = search.work_out(search.split_at(cuts, 99))
    assert (beyond.is_allowed, beyond.gain, beyond.right.cases) == (False, 0, 0)


@pytest.mark.parametrize("rows", [240, 2_500])
@pytest.mark.parametrize(("kind", "criterion"), KINDS)
def test_the_marked_cut_is_the_one_that_the_tree_took(kind, criterion, rows):
    nodes = TreeNodes(DecisionTree(5, 3, criterion).fit(messy(kind, rows)))
    for node in nodes.grown.best_first:
        search = NodeSearch(nodes, node)
        cuts = search.ranked()[0]
        worked = search.work_out(search.split_at(cuts, cuts.thresholds[cuts.best]))
        left = search.rows[worked.placed.is_left]
        assert left.tolist() == nodes.rows(nodes.tree.children(node)[0]).tolist()
        assert worked.impurity == pytest.approx(cuts.impurity[cuts.best])
        assert worked.gain * len(search.rows) / rows == pytest.approx(nodes.grown.gains[node])
        assert worked.node.impurity == pytest.approx(nodes.impurity[node])
        assert worked.node.counts.tolist() == nodes.counts[node].tolist()


@pytest.mark.parametrize(("kind", "criterion"), KINDS)
def test_every_cut_is_what_working_it_out_gives(kind, criterion):
    search = NodeSearch(TreeNodes(DecisionTree(2, 4, criterion).fit(messy(kind, 60))), 0)
    for cuts in search.ranked():
        worked = [search.work_out(search.split_at(cuts, place)) for place in cuts.thresholds]
        assert [each.impurity for each in worked] == pytest.approx(cuts.impurity)
        assert [each.is_allowed for each in worked] == cuts.is_allowed.tolist()
    assert "missing" in search.level_names(search.cuts(3))


@pytest.mark.parametrize(("kind", "criterion"), KINDS)
def test_keeping_the_greedy_splits_changes_nothing(kind, criterion):
    fit, fresh = DecisionTree(4, 3, criterion).fit(messy(kind)), messy(kind, seed=1)
    nodes, kept = TreeNodes(fit), []
    for search in (NodeSearch(nodes, node) for node in fit.grown.best_first):
        cuts = search.ranked()[0]
        kept.append(search.split_at(cuts, cuts.thresholds[cuts.best]))
    for some in (kept, kept[1::2]):
        again = fit.changed(kept=json.loads(json.dumps(some, allow_nan=False)))
        assert len(again.grown.kept_paths) == len(some)
        assert again.pruning_alphas == pytest.approx(fit.pruning_alphas)
        columns = fresh.conform(fit.schema).columns
        assert again.predictions(columns) == pytest.approx(fit.predictions(columns))


@pytest.mark.parametrize("smoothing", [False, True])
@pytest.mark.parametrize("kind", [0, 2, -2, 12])
def test_the_size_curves_score_each_version(kind, smoothing):
    fit = DecisionTree(4, 2, smoothing=smoothing).fit(messy(kind), messy(kind, seed=1))
    for metric in metrics_for(fit.train.task):
        for curve, version in ((growth_curve, fit.after_splits), (pruning_curve, fit.after_links)):
            found = curve(fit, metric)
            fits = [version(count) for count in range(len(found.leaves))]
            assert [each.leaf_count for each in fits] == found.leaves.tolist()
            for part in ("train", "validation"):
                scores = [getattr(each.curve(metric.name), part)[0] for each in fits]
                assert getattr(found, part) == pytest.approx(scores)


@pytest.mark.parametrize("name", ["moons", "wave", "penguins"])
def test_alpha_is_chosen_by_pruning_each_folds_own_tree(name):
    experiment = Experiment(named_source(name), tree_min_leaf=5)
    split, metric = Lab().split(experiment), experiment.chosen_metric
    fit = experiment.tree.fit(split.train)
    choice = returned(choose_alpha(experiment, split, fit))
    folds = folds_of(split, experiment.source, experiment.seed).splits
    for links, alpha in enumerate(choice.alphas):
        higher = choice.alphas[choice.alphas > alpha * (1 + 1e-9)]
        model = fit.model.changed(alpha=np.sqrt(alpha * higher[0]) if len(higher) else 1e99)
        losses = np.concatenate(
            [
                metric.case_losses(
                    model.fit(fold.train).predictions(fold.validation.columns), fold.validation.outcome
                )
                for fold in folds
            ]
        )
        expected = losses.mean() + np.array([0, losses.std(ddof=1) / np.sqrt(len(losses))])
        assert [choice.scores[links], choice.upper[links]] == pytest.approx(metric.from_mean(expected))
    simplest = choice.within_one_error
    assert choice.scores[choice.best] == pytest.approx(choice.scores.min())
    assert choice.scores[simplest] <= choice.upper[choice.best] < choice.scores[simplest + 1 :].min()


def test_too_few_rows_choose_no_alpha():
    data = numbers(range(6), range(6))
    assert returned(choose_alpha(Experiment(), Split(data, data, data), DecisionTree().fit(data))) is None


def test_a_version_its_regions_and_its_boxes_agree_on_the_map():
    split = Lab().split(Experiment())
    grid, shown = grid_of(split), DecisionTree().fit(split.train).after_splits(6)
    nodes, painted = TreeNodes(shown), prediction_map(shown, grid)[0]
    leaves = np.flatnonzero(shown.is_split[nodes.grown.parents] & ~shown.is_split)
    assert np.allclose(sum(nodes.region(leaf, grid) * nodes.predictions[0, leaf] for leaf in leaves), painted)
    for leaf, box in zip(leaves, nodes.boxes(grid)[leaves], strict=True):
        x, y = (
            (low < axis.cells) & (axis.cells <= high)
            for axis, (low, high) in zip(grid.axes, box, strict=True)
        )
        assert np.array_equal(nodes.region(leaf, grid), np.outer(y, x))
        assert nodes.leaf_at(tuple(box.mean(axis=1)), grid, shown.is_split) == leaf


def test_a_place_on_the_map_leads_to_the_leaf_of_the_commonest_level():
    X = [[place % 7, place % 5, "rare" if place % 4 == 0 else "usual"] for place in range(140)]
    data = numbers(X, [10.0 * (row[2] == "usual") for row in X])
    grid, shown = grid_of(Split(data, data, data)), DecisionTree().fit(data)
    nodes = TreeNodes(shown)
    assert nodes.predictions[0, nodes.leaf_at((3, 2), grid, shown.is_split)] == 10


@pytest.mark.parametrize("name", ["moons", "penguins"])
def test_other_samples_give_other_trees(name):
    experiment = Experiment(named_source(name))
    split = Lab().split(experiment)
    fits = list(sample_trees(experiment, DecisionTree(max_splits=3).fit(split.train, split.validation), 3))
    assert [fit.leaf_count for fit in fits] == [4, 4, 4]
    assert len({sample_map(fit, grid_of(split)).tobytes() for fit in fits}) == 3


def test_a_rule_names_the_levels_that_go_left():
    X = [[x, level] for x in (0, 1) for level in "aaabc"]
    nodes = TreeNodes(DecisionTree().fit(numbers(X, [0, 0, 0, 1, 0, 9, 9, 9, 9, 8])))
    assert [nodes.rule(node).text for node in range(3)] == ["x1 ≤ 0.5", "x2 is in {a, c}", "x2 is c"]


def test_a_pruned_tree_is_pinned_saved_ranked_cross_validated_and_restored(tmp_path):
    present = Experiment(named_source("wave"), iterations=10, forest_size=5, validation_size=200)
    pruned = present.changed(tree_min_leaf=4, tree_leaves=6)
    ledger = Ledger().with_pins([Candidate(pruned, pruned.tree.key, 1)])
    save_document(Document(present, ledger=ledger), tmp_path / "tree.elab")
    opened = open_document(tmp_path / "tree.elab")
    board, (pin,) = finished_board(opened.experiment, opened.ledger), opened.ledger.pins
    fit = DecisionTree(min_leaf=4, leaves=6).fit(board.split.train, board.split.validation)
    assert (len(board.rows), board.row("pin 1").entry.title) == (4, "Single tree (pin 1)")
    assert board.row("pin 1").validation_score == fit.curve().validation[0]
    *_, study = cross_validate(opened.experiment, board.split, [pin], 1)
    assert study.means[0] == pytest.approx(fit.curve().validation[0], rel=0.3)
    assert pin.restored(opened.experiment).settings == pruned.settings
