from dataclasses import replace

import numpy as np
import pytest

from engine import Dataset, GradientBoosting
from engine.data.editing import editable
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Split
from engine.display.boundaries import class_edges, true_boundary
from engine.display.maps import MOST_LEVELS, grid_of, prediction_map
from engine.display.points import points_on

SAMPLING = Sampling(400, 50, 0.2, 0.05, 3, 1, 0)
CLEAN = replace(SAMPLING, noise=0, outliers=0)


def boundary_of(name, features=()):
    split = Simulated(name).split(SAMPLING)
    return true_boundary(split.truth.without_noise(), grid_of(split, features).axes)


def test_edges_part_exactly_the_cells_whose_classes_differ():
    classes = np.random.default_rng(0).integers(4, size=(7, 9)).repeat(2, axis=0)
    upright, level = np.zeros((14, 8), int), np.zeros((13, 9), int)
    for left, bottom, right, top in np.round(class_edges(classes) * [9, 14, 9, 14]).astype(int):
        if left == right:
            upright[bottom:top, left - 1] += 1
        else:
            level[bottom - 1, left:right] += 1
    assert np.array_equal(upright, np.diff(classes, axis=1) != 0)
    assert np.array_equal(level, np.diff(classes, axis=0) != 0)
    assert class_edges(np.zeros((3, 3), int)).shape == (0, 4)


def test_true_boundaries_are_the_known_shapes():
    (ring,) = boundary_of("circles")
    assert np.hypot(*ring) == pytest.approx(1.07, abs=0.01)  # midway, plus 0.2² ln(1.5 / 0.6) / (2 × 0.9)
    assert np.array_equal(ring[:, 0], ring[:, -1])
    cross = np.hstack(boundary_of("xor"))
    assert np.abs(cross).min(axis=0).max() < 1e-9
    assert np.ptp(cross, axis=1) == pytest.approx([4, 4])
    x, y = np.hstack(boundary_of("blobs"))
    turns = np.round(np.degrees(np.arctan2(y, x))[np.hypot(x, y) > 0.5])
    assert set(turns) == {30, 150, -90}


def test_the_true_boundary_follows_swapped_axes():
    usual, swapped = (np.hstack(boundary_of("moons", names)) for names in ((), ("x2", "x1")))
    assert np.sort(usual, axis=1) == pytest.approx(np.sort(swapped[::-1], axis=1))


@pytest.mark.parametrize("name", ["moons", "blobs", "wave", "claims"])
def test_altered_cases_are_those_that_noise_and_outliers_changed(name):
    source = Simulated(name)
    split, noisy = source.split(SAMPLING), source.split(replace(SAMPLING, outliers=0))
    flipped, planted = split.truth.altered(split.train)
    changed = split.train.outcome != noisy.train.outcome
    assert changed.any()
    assert not (changed & ~planted).any()
    if source.class_count:
        assert np.array_equal(flipped, (noisy.train.outcome != source.split(CLEAN).train.outcome) & ~planted)
    else:
        assert np.array_equal(planted, changed)
        assert not flipped.any()


def test_an_edited_case_is_no_longer_marked_and_the_others_still_are():
    split = Simulated("moons").split(SAMPLING)
    first, second, *others = np.flatnonzero(split.truth.altered(split.train)[0])
    drawing = editable(Simulated("moons"), SAMPLING).relabelled(first, 1 - split.train.outcome[first])
    drawing = drawing.without(np.arange(400) == second).added(np.zeros((2, 3)), np.ones(3))
    edited = drawing.split(CLEAN)
    assert list(edited.train.row_numbers[edited.truth.altered(edited.train)[0]] - 1) == others


def test_a_map_shows_the_commonest_of_thousands_of_levels():
    random = np.random.default_rng(0)
    codes = np.concatenate([np.arange(3_000), random.choice(np.arange(MOST_LEVELS) * 50 + 7, 6_000)])
    X = np.array([[f"town {code:04}" for code in codes], random.random(len(codes))], dtype=object).T
    data = Dataset(X, codes % 3 + X[:, 1].astype(float), "regression")
    grid, fit = grid_of(Split(data, data, data)), GradientBoosting(0.5, 10).fit(data)
    axis = grid.x_axis
    assert set(axis.feature.levels) == {f"town {50 * at + 7:04}" for at in range(MOST_LEVELS)}
    assert axis.title == "x1 (top 60 of 3,000)"
    cells = [[name, height] for height in grid.y_axis.cells for name in axis.feature.levels]
    assert prediction_map(fit, grid).ravel() == pytest.approx(fit.predict(cells))
    points = points_on(grid, data)
    assert len(points.rows) == 1_500
    assert [axis.feature.levels[round(x)] for x in points.x] == list(X[points.rows, 0])
    assert axis.place_of_cut(axis.threshold_at(20.3)) == 20.5


def test_an_axis_reaches_validation_cases_that_come_later():
    data = Dataset(np.arange(100.0)[:, None], np.arange(100.0), "regression")
    assert grid_of(Split(data.take(slice(70)), data.take(slice(70, 90)), data)).x_axis.high > 89
