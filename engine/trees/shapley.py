"""Exact Shapley values of trees (path-dependent TreeSHAP; Lundberg and others 2020).

A feature that is not known sends a case down both sides of its splits, in the shares in which the training cases
went. For a leaf, let z be the product of those shares over one feature's splits on the way to it, and o be 1 if
the case follows all of them and 0 otherwise. The leaf's value v then gives feature i

    v (oᵢ − zᵢ) ∫₀¹ Π (zⱼ (1 − t) + oⱼ t) dt,    over the other features j on the way.

The integrand is a polynomial, so Gauss–Legendre quadrature is exact. No factor is negative, so nothing cancels
as it does in the usual recursion, which is useless in deep trees. Leaves share the products above them and the
sums below them, so one walk of a tree does for all. What does not depend on the case is computed once for a
block of cases, which then go through each node side by side.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Flags, Floats, Ints
from engine.kernels.compiled import inlined, kernel
from engine.trees.binning import Binning
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.storage import LEAF, Trees, goes_left, is_sparse, leaf_entries, quantity_goes_left

BLOCK = 128  # cases
_MOST_TERMS = 2**21  # a very deep tree gets a smaller block
# Where a case stands with all of one feature's splits so far. They are floats, as wide as what they select.
_FOLLOWS, _LEAVES_HERE, _LEFT_EARLIER = 2.0, 1.0, 0.0
_STEP = np.dtype(
    [
        ("node", np.int64),
        ("children_done", np.int64),
        ("feature", np.int64),  # of the split that leads here
        ("earlier", np.int64),  # the last depth that this feature led to, or 0
        ("share", np.float64),  # this feature's z
    ]
)


class Cover(NamedTuple):
    """How the training cases spread over some trees."""

    shares: Floats  # each node's share of its parent's weight
    depths: Ints  # of each tree
    means: Floats  # (trees, outputs): what each tree adds to the scores, on average


class _Path(NamedTuple):
    """The working memory for the way from a root to a node. Most arrays have an entry for each depth."""

    points: Floats  # the quadrature's t
    point_weights: Floats
    steps: NDArray[Any]
    latest: Ints  # for each feature, the last depth that it led to, or 0
    standings: Floats  # (depths, cases)
    products: Floats  # (depths, points, cases): over all features on the way
    sums: Floats  # the same shape: value × product, over the leaves below
    has_value: Flags  # for each node of one tree, whether any leaf below adds something


def cover_of(trees: Trees, binning: Binning, weights: Floats, outputs: int) -> Cover:
    """Of the training rows, whose weights add up to 1."""
    count = len(trees.roots) - 1
    cover = Cover(np.zeros(len(trees.nodes)), np.zeros(count, np.int64), np.zeros((count, outputs)))
    walk = make_walk(binning.columns, binning.levels, slice(0, len(weights)))
    _fill_cover(trees, walk, weights, cover, np.zeros(len(trees.nodes), np.int64))
    return cover


def point_count(cover: Cover, features: int) -> int:
    """A way with d different features gives a polynomial of degree d − 1, and n points are exact up to 2n − 1."""
    return max(1, (min(int(cover.depths.max()), features) + 1) // 2)


def add_shapley_values(
    trees: Trees, cover: Cover, chosen: range, output: int, columns: Floats, rows: slice, values: Floats
) -> None:
    """Add to `values`, which is (chosen trees, features, all rows), or has one entry for all those trees."""
    points, depths = point_count(cover, len(columns)), int(cover.depths.max()) + 1
    block = max(1, min(BLOCK, rows.stop - rows.start, _MOST_TERMS // (depths * points)))
    path = _Path(
        *_quadrature(points),
        steps=np.zeros(depths, _STEP),
        latest=np.zeros(len(columns), np.int64),
        standings=np.full((depths, block), _FOLLOWS),
        products=np.ones((depths, points, block)),
        sums=np.zeros((depths, points, block)),
        has_value=np.empty(np.diff(trees.roots).max(), np.bool_),
    )
    numbers = np.array(chosen, np.int64)
    _add_values(trees, cover.shares, numbers, output, columns, rows.start, rows.stop, path, values)


@cache
def _quadrature(count: int) -> tuple[Floats, Floats]:
    """The points and weights on 0 to 1."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


@kernel
def _fill_cover(trees: Trees, walk: Walk, weights: Floats, cover: Cover, heights: Ints) -> None:
    shares = cover.shares
    for tree in range(len(cover.depths)):
        root = trees.roots[tree]
        find_leaves(trees, tree, walk)
        for row in range(len(weights)):
            shares[walk.leaves[row]] += weights[row]
        for node in range(trees.roots[tree + 1] - 1, root - 1, -1):  # children come after their parent
            if trees.nodes[node]["feature"] == LEAF:
                for output in range(cover.means.shape[1]):
                    cover.means[tree, output] += shares[node] * _leaf_value(trees, node, output)
            else:
                left = trees.nodes[node]["left"]
                shares[node] = weight = shares[left] + shares[left + 1]
                heights[node] = 1 + max(heights[left], heights[left + 1])
                for child in range(left, left + 2):
                    shares[child] = shares[child] / weight if weight > 0 else 0.5
        shares[root], cover.depths[tree] = 1, heights[root]


@kernel
def _add_values(
    trees: Trees,
    shares: Floats,
    chosen: Ints,
    output: int,
    columns: Floats,
    first: int,
    stop: int,
    path: _Path,
    values: Floats,
) -> None:
    block = path.standings.shape[1]
    for at in range(len(chosen)):
        root = trees.roots[chosen[at]]
        _mark_values(trees, root, trees.roots[chosen[at] + 1], output, path.has_value)
        for start in range(first, stop, block):
            cases, depth, top = min(block, stop - start), 0, path.steps[0]
            top["node"], top["children_done"], top["share"] = root, 0, 1.0
            while depth >= 0:
                step = path.steps[depth]
                record = trees.nodes[step["node"]]
                if record["feature"] != LEAF and step["children_done"] < 2:
                    child = record["left"] + step["children_done"]
                    step["children_done"] += 1
                    if path.has_value[child - root]:
                        depth += 1
                        _open_step(path, depth, child, record["feature"], shares[child])
                        _sort_cases(trees, path, depth, columns[record["feature"], start : start + cases])
                        _multiply(path, depth, cases, shares[child], _leaf_value(trees, child, output))
                    continue
                if depth:
                    credited = values[min(at, len(values) - 1), step["feature"], start : start + cases]
                    _credit(path, depth, credited)
                    path.latest[step["feature"]] = step["earlier"]
                depth -= 1


@inlined
def _leaf_value(trees: Trees, node: int, output: int) -> float:
    """0 for a split."""
    value = 0.0
    if is_sparse(trees):
        for entry in leaf_entries(trees, node):
            value += trees.values[entry, 0] * (trees.value_outputs[entry] == output)
    elif trees.nodes[node]["feature"] == LEAF:
        value = trees.values[node, output]
    return value


@inlined
def _mark_values(trees: Trees, root: int, end: int, output: int, has_value: Flags) -> None:
    """Most leaves of a deep tree say nothing for any one class, and need no visit."""
    for node in range(end - 1, root - 1, -1):
        if trees.nodes[node]["feature"] == LEAF:
            has_value[node - root] = _leaf_value(trees, node, output) != 0
        else:
            left = trees.nodes[node]["left"] - root
            has_value[node - root] = has_value[left] | has_value[left + 1]


@inlined
def _open_step(path: _Path, depth: int, node: int, feature: int, share: float) -> None:
    step, earlier = path.steps[depth], path.latest[feature]
    step["node"], step["children_done"], step["feature"], step["earlier"] = node, 0, feature, earlier
    step["share"], path.latest[feature] = share * path.steps[earlier]["share"], depth


@inlined
def _sort_cases(trees: Trees, path: _Path, depth: int, values: Floats) -> None:
    """Note where each case stands after the split that leads to this depth."""
    step, parent = path.steps[depth], path.steps[depth - 1]["node"]
    record, before, after = trees.nodes[parent], path.standings[step["earlier"]], path.standings[depth]
    is_left, threshold, missing_left = (
        step["node"] == record["left"],
        record["threshold"],
        record["missing_left"],
    )
    if record["is_category"]:
        for case in range(len(values)):
            after[case] = _standing(before[case], goes_left(trees, parent, values[case]) == is_left)
    else:
        for case in range(len(values)):
            follows = quantity_goes_left(values[case], threshold, missing_left) == is_left
            after[case] = _standing(before[case], follows)


@inlined
def _standing(before: float, follows: bool) -> float:
    return (_FOLLOWS if follows else _LEAVES_HERE) if before == _FOLLOWS else _LEFT_EARLIER


@inlined
def _multiply(path: _Path, depth: int, cases: int, share: float, value: float) -> None:
    """On the way down, the feature's new factor takes the place of its earlier one."""
    step, standings = path.steps[depth], path.standings[depth]
    z, earlier_z = step["share"], path.steps[step["earlier"]]["share"]
    for point in range(len(path.points)):
        t = path.points[point]
        undone = 1 / (earlier_z * (1 - t) + t)
        following, leaving = (z * (1 - t) + t) * undone, z * (1 - t) * undone
        above, products, sums = (
            path.products[depth - 1, point],
            path.products[depth, point],
            path.sums[depth, point],
        )
        for case in range(cases):
            product = above[case] * _by_standing(standings[case], following, leaving, share)
            products[case], sums[case] = product, value * product


@inlined
def _credit(path: _Path, depth: int, values: Floats) -> None:
    """On the way up, the feature gets its due from the leaves below, less what its earlier split will give it."""
    step, standings = path.steps[depth], path.standings[depth]
    z, earlier_z = step["share"], path.steps[step["earlier"]]["share"]
    for point in range(len(path.points)):
        t, weight = path.points[point], path.point_weights[point]
        earlier = (1 - earlier_z) / (earlier_z * (1 - t) + t)
        following, leaving = (
            weight * ((1 - z) / (z * (1 - t) + t) - earlier),
            weight * (1 / (t - 1) - earlier),
        )
        sums, above = path.sums[depth, point], path.sums[depth - 1, point]
        for case in range(len(values)):
            below = sums[case]
            values[case] += below * _by_standing(standings[case], following, leaving, 0.0)
            above[case] += below


@inlined
def _by_standing(standing: float, follows: float, leaves_here: float, left_earlier: float) -> float:
    return follows if standing == _FOLLOWS else leaves_here if standing == _LEAVES_HERE else left_earlier
