import json
from dataclasses import replace

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.comparison import compare
from engine.data.by_hand import CANVASES, PENCIL_SETTINGS
from engine.data.drawing import HOLD_OUT_FROM, MOST_EDITABLE
from engine.data.editing import editable, unedited, why_not_editable
from engine.data.previews import named_source
from engine.data.ranges import MOST_POINTS, value_range
from engine.data.source import NeedsPoints
from engine.display.maps import grid_of
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import metrics_for
from engine.reports import summary
from engine.tables import TableSource, parse_table

SAMPLING = Experiment().sampling


def compared(source, position=None, **settings):
    *_, last = compare(Lab(), Experiment(source, **PENCIL_SETTINGS | settings), position)
    return last


def table(cell=lambda row: row * 7 % 31 + 0.5):
    rows = "".join(f"{row * 13 % 101 / 10},{cell(row)},{row % 17 * 1.5}\n" for row in range(100))
    return TableSource.guess(parse_table(f"a,b,y\n{rows}", "mine"), "y", "regression")


def scribbled(name, count):
    canvas, random = CANVASES[name], np.random.default_rng(0)
    outcome = np.arange(count) % canvas.class_count if canvas.class_count else random.uniform(0, 10, count)
    return canvas.added(random.uniform(0, 10, (canvas.feature_count, count)), outcome)


def test_ten_points_gives_li_hangs_numbers():
    result = compared(named_source("ten_points")).models["adaboost"]
    assert result.fit.schema.class_names == ["−1", "+1"]
    assert result.fit.epsilon == pytest.approx([3 / 10, 3 / 14, 2 / 11])
    assert result.fit.alpha == pytest.approx([0.4236, 0.6496, 0.7520], abs=1e-4)
    assert result.train_score == 0


def test_eight_points_keeps_to_whole_numbers():
    fit = compared(named_source("eight_points")).models["gradient_boosting"].fit
    by_hand = [[14] * 8, [8] * 4 + [20] * 4, [9] * 4 + [21, 21, 17, 17], [6, 6, 10, 10, 22, 22, 18, 18]]
    for rounds, expected in enumerate(by_hand):
        assert fit.resized(rounds).predict(fit.train) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ten_points", "eight_points"])
@pytest.mark.parametrize("position", [0, None])
def test_without_validation_cases_nothing_is_scored_as_validation_and_nobody_wins(name, position):
    source = named_source(name)
    for metric in metrics_for(source.task):
        comparison = compared(source, position, metric=metric.name)
        printed = json.loads(json.dumps(summary.as_json(comparison, 0), allow_nan=False))
        assert all(own["validation"] == [] and own["train"] for own in printed["models"].values())
        assert set(printed["baselines"].values()) == {None}
        assert (printed["verdict"]["call"], printed["verdict"]["leader"]) == ("too_few_cases", None)
        assert "No validation cases" in summary.as_text(comparison, 0)
        assert 0 < comparison.scale_top() < np.inf
    with pytest.raises(InputError, match="needs validation cases"):
        summary.validation_predictions(comparison)


@pytest.mark.parametrize(
    "source", [named_source("moons"), named_source("wave"), named_source("surface"), table()]
)
def test_an_edit_changes_only_the_training_points(source):
    before, drawing = source.split(SAMPLING), editable(source, SAMPLING)
    far = np.full(source.feature_count, 500.0)
    edited = drawing.moved(3, far).relabelled(3, 1 if source.class_count else 900)
    after = edited.split(replace(SAMPLING, noise=0.4, train_size=50, train_draw=3, seed=9))
    assert np.array_equal(np.delete(after.train.X, 3, 0), np.delete(before.train.X, 3, 0))
    assert np.array_equal(after.train.X[3], far)
    for old, new in ((before.validation, after.validation), (before.test, after.test)):
        assert np.array_equal(old.X, new.X)
        assert np.array_equal(old.y, new.y)
    assert (after.truth, grid_of(after).axes) == (before.truth, grid_of(before).axes)
    assert value_range(after, len(far) == 1) == value_range(before, len(far) == 1)
    assert np.array_equal(drawing.columns, before.train.columns)
    assert unedited(edited) == source


def test_a_simulated_sets_validation_sample_can_still_be_redrawn_but_a_tables_cannot():
    other, moons = replace(SAMPLING, validation_draw=1, validation_size=70), named_source("moons")
    drawing = editable(moons, SAMPLING)
    assert set(drawing.unused_settings) == {"train_size", "noise", "outliers", "train_draw"}
    assert np.array_equal(drawing.split(other).validation.X, moons.split(other).validation.X)
    split = editable(table(), SAMPLING).added(np.zeros((2, 1)), np.zeros(1)).split(other)
    assert sorted(np.hstack([own.row_numbers for own in (split.train, split.validation, split.test)])) == [
        *range(1, 102)
    ]


def test_equal_points_make_equal_sources_even_with_missing_values():
    source = table(lambda row: "" if row % 9 == 0 else row * 7 % 31 + 0.5)
    one, other = (editable(source, SAMPLING).moved(0, np.ones(2)) for _ in range(2))
    assert np.isnan(one.columns).any()
    assert len({one, other}) == 1
    assert one != other.moved(0, np.zeros(2))
    assert one != other.relabelled(0, -1)


def test_data_that_cannot_be_edited_says_why():
    large = replace(SAMPLING, train_size=MOST_EDITABLE + 1)
    for source, sampling, reason in (
        (named_source("spheres"), SAMPLING, "partial dependence"),
        (table(lambda row: "uvw"[row % 3]), SAMPLING, "category"),
        (named_source("wave"), large, "20,001"),
    ):
        with pytest.raises(InputError, match=reason):
            editable(source, sampling)
    assert not why_not_editable(table(), table().split(SAMPLING))
    with pytest.raises(InputError, match="up to 20,000"):
        scribbled("blank_curve", MOST_EDITABLE + 1)


def test_large_data_shows_the_same_sample_after_an_edit_and_every_new_point():
    drawing = editable(named_source("wave"), replace(SAMPLING, train_size=4_000))
    edited = drawing.without(drawing.row_numbers == 1).added(np.zeros((1, 2)), np.zeros(2))
    before, after = (
        own.train.row_numbers[own.shown_rows] for own in (drawing.split(SAMPLING), edited.split(SAMPLING))
    )
    assert len(before) == MOST_POINTS
    assert after.tolist() == [*before[1:], 4_001, 4_002]


@pytest.mark.parametrize("name", CANVASES)
def test_a_canvas_hints_until_it_can_be_fitted_and_holds_out_a_stable_quarter(name):
    for count in (0, 1):
        with pytest.raises(NeedsPoints) as need:
            scribbled(name, count).split(SAMPLING)
        assert len(need.value.split.train) == count
    for count in (2, HOLD_OUT_FROM - 1):
        assert compared(scribbled(name, count)).verdict.headline == "No validation cases"
    canvas = scribbled(name, 120)
    assert compared(canvas).verdict.cases == 30
    split = canvas.without(canvas.row_numbers % 7 == 0).split(SAMPLING)
    assert split.validation.row_numbers.tolist() == [own for own in range(4, 121, 4) if own % 7]
    assert not set(split.validation.row_numbers) & set(split.train.row_numbers)
    assert unedited(canvas) == CANVASES[name]


def test_a_classs_only_point_is_never_held_out():
    canvas = scribbled("blank_two_classes", 44).relabelled(np.ones(44, bool), 0)
    with pytest.raises(NeedsPoints, match="Every point is A"):
        canvas.split(SAMPLING)
    assert "B" in canvas.relabelled(43, 1).split(SAMPLING).train.y


def test_coinciding_points_can_be_fitted():
    canvas = CANVASES["blank_curve"].added(np.ones((1, 2)), np.full(2, 3.0))
    assert compared(canvas).models["gradient_boosting"].train_score == 0
