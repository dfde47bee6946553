from dataclasses import replace

import numpy as np
import pytest

from engine import Dataset, Experiment, RandomForest
from engine.comparison import compare
from engine.data.bundled import bundled_source
from engine.data.simulated import Simulated
from engine.display.maps import grid_of, member_scores
from engine.display.slices import slice_of
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.lab import Lab
from engine.reports.captions import caption
from engine.rounds import votes
from tests.engine.makers import classes, noisy

FOREST = "random_forest"


def every_class(outputs):
    return np.append(1 - outputs, outputs) if len(outputs) == 1 else outputs


@pytest.mark.parametrize("kind", [0, 2, 3, 12])
def test_each_answer_is_what_that_tree_adds_to_the_forest(kind):
    data = noisy(kind)
    fit, row = RandomForest(size=30, depth=4).fit(data), np.array([0.3, np.nan, -1, 0.2])
    added = np.diff([fit.resized(count).scores(row[:, None])[:, 0] for count in range(31)], axis=0)
    assert votes.poll(fit, row).answers[-added.shape[1] :] == pytest.approx(added.T)


@pytest.mark.parametrize(("kind", "is_reversed"), [(2, False), (2, True), (3, False)])
def test_the_tally_is_that_of_a_forest_that_counts_votes_even_in_tied_leaves(kind, is_reversed):
    data = classes(np.arange(24) // 4, np.arange(24) % kind)
    data = Dataset.from_columns(
        replace(data.schema, is_reversed=is_reversed), data.columns, data.outcome, data.row_numbers
    )
    model = RandomForest(size=60)
    fit, voting = model.fit(data), votes.combined_otherwise(model).fit(data)
    for row in np.arange(6.0)[:, None]:
        poll = votes.poll(fit, row)
        counted = voting.scores(row[:, None])[:, 0] - voting.members.start
        assert poll.shares == pytest.approx(every_class(counted / 60))
        assert (poll.answers == 0.5).any()


def test_two_unsure_trees_outvote_a_sure_one_but_do_not_outweigh_it():
    poll = votes.Poll(np.array([[0.4, 0.4, 1.0], [0.6, 0.6, 0.0]]))
    assert (poll.counts.tolist(), poll.winners) == ([1, 2], (1, 0))
    assert poll.means == pytest.approx([0.6, 0.4])
    assert votes.Poll(np.eye(2)).winners == (None, None)


def test_a_dot_plot_stacks_every_tree_once():
    bins, heights = votes.Poll(np.array([[0.1, 3.9, 0.2, 4.0, 0.3]])).stacks(0, 4, 4)
    assert (bins.tolist(), heights.tolist()) == ([0, 3, 0, 3, 0], [0, 0, 1, 1, 2])


@pytest.mark.parametrize(("names", "case"), [((), None), (("island", "sex"), None), ((), 7)])
def test_a_slice_shows_at_each_place_what_the_trees_say_about_that_case(names, case):
    split = Lab().split(Experiment(bundled_source("penguins")))
    fit, slice_ = RandomForest(size=9).fit(split.train), slice_of(grid_of(split, names), case)
    rows, columns = slice_.shape
    for y, x in ((0, 0), (rows // 2, columns // 3), (rows - 1, columns - 1)):
        poll = votes.poll(fit, slice_.row_at([(x + 0.5) / columns, (y + 0.5) / rows]))
        assert votes.mean_map(fit, slice_.painted)[:, y, x] == pytest.approx(poll.means)
        assert member_scores(fit, slice_.painted, 4, 5)[:, y, x] == pytest.approx(poll.answers[:, 4])


def test_other_features_are_held_at_their_medians():
    split = Lab().split(Experiment(Simulated("friedman"), train_size=51))
    assert slice_of(grid_of(split)).held == pytest.approx(np.median(split.train.columns, axis=1))


def test_a_sample_is_the_one_that_its_tree_grew_on():
    fit = RandomForest(size=3).fit(noisy(2, rows=2_000))
    draws, share = votes.draws_of(fit, 2, np.arange(2_000))
    unseen = np.unpackbits(fit.members.record("out_of_bag", 2, 3).view(np.uint8), bitorder="little")
    assert ((draws == 0) == unseen[:2_000]).all()
    assert (draws.sum(), share) == (2_000, pytest.approx(0.632, abs=0.03))


@pytest.mark.parametrize("name", ["moons", "blobs"])
def test_votes_and_probabilities_only_disagree_where_leaves_are_mixed(name):
    split = Lab().split(Experiment(Simulated(name)))
    slice_, found = slice_of(grid_of(split)), {}
    for depth in (None, 2):
        model = RandomForest(size=25, depth=depth)
        fit, voting = model.fit(split.train), votes.combined_otherwise(model).fit(split.train)
        found[depth] = votes.disagreement(fit, voting, slice_.painted)
    assert (found[None].share, found[None].plainest) == (0, [])
    assert found[2].share > 0
    assert len(set(votes.poll(fit, slice_.row_at(found[2].plainest)).winners) - {None}) == 2


def test_with_all_features_the_forest_is_called_bagging():
    forest = Experiment(iterations=3, forest_size=5)
    bagging = forest.changed(features_per_split=2)
    board = finished_board(forest, Ledger().with_pins([Candidate(bagging, FOREST, 5)]))
    assert {"Bagging (pin 1)", "Random forest"} < {row.entry.title for row in board.rows}
    *_, comparison = compare(Lab(), bagging)
    for text in (comparison.verdict.text, caption(bagging, comparison.split)):
        assert "bagging" in text.lower()
        assert "forest" not in text.lower()
    assert FOREST in {standing.key for standing in comparison.verdict.standings}


def test_on_other_data_bagging_stays_bagging_and_a_forest_a_forest():
    wide, narrow = Simulated("friedman"), Simulated("moons")
    assert Experiment(narrow, features_per_split=2).with_source(wide).features_per_split == 10
    assert Experiment(wide, features_per_split=10).with_source(narrow).features_per_split == 2
    assert Experiment(wide, features_per_split=2).with_source(narrow).features_per_split is None
    assert Experiment(narrow, features_per_split=1).with_source(wide).features_per_split == 1


def test_a_race_judges_the_two_alone_as_each_would_score_by_itself():
    forest = Experiment(Simulated("spheres"), iterations=3, forest_size=20)
    *_, race = compare(Lab(), forest, races=True)
    *_, alone = compare(Lab(), forest.changed(features_per_split=10))
    assert {standing.title: standing.score for standing in race.verdict.standings} == pytest.approx(
        {
            "Random forest": race.models[FOREST].validation_score,
            "Bagging": alone.models[FOREST].validation_score,
        }
    )
    assert race.rival.curve.validation == pytest.approx(alone.models[FOREST].curve.validation)
    *_, one_feature = compare(Lab(), forest.with_source(Simulated("wave")), races=True)
    assert one_feature.rival is None
