"""Where one class gives way to another on a map: a model's decision boundary, and the true one."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.source import Truth
from engine.display.maps import Axis

_NODES = 100  # along each axis, at which the truth is read
Place = tuple[float, float]


def class_edges(classes: Ints) -> Floats:
    """The straight stretches between cells of different classes, which is exact for trees.

    Each row is (x, y, x, y), in shares of the way across and up a grid whose first row is at the bottom.
    """
    x, bottom, top = _runs((classes[:, 1:] != classes[:, :-1]).T)
    y, left, right = _runs(classes[1:] != classes[:-1])
    edges = np.hstack([[x + 1, bottom, x + 1, top], [left, y + 1, right, y + 1]])
    return np.asarray(edges.T / np.tile(classes.shape[::-1], 2))


def _runs(flags: Flags) -> tuple[Ints, Ints, Ints]:
    """Each unbroken run's row, first column and stop."""
    changes = np.diff(flags, axis=1, prepend=False, append=False)
    rows, columns = np.divmod(np.flatnonzero(changes), changes.shape[1])
    return rows[::2], columns[::2], columns[1::2]


@lru_cache(maxsize=8)
def true_boundary(truth: Truth, axes: tuple[Axis, ...], costs: Costs = EQUAL_COSTS) -> list[Floats]:
    """Lines, each as (x or y, points), along which the best call changes. It is marching squares."""
    places = np.array(np.meshgrid(*(np.linspace(axis.low, axis.high, _NODES) for axis in axes)))
    columns = places.reshape(2, -1)[np.argsort([axis.index for axis in axes])]
    chances = truth.predictions(columns, "error").reshape(-1, _NODES, _NODES)
    chances = np.vstack([np.full_like(chances, costs.cutoff), chances]) if len(chances) == 1 else chances
    likeliest = chances.argmax(axis=0)
    crossings = defaultdict(list)  # of each square's sides
    for up, across in ((1, 0), (0, 1)):
        for row, column in np.argwhere(np.diff(likeliest, axis=across)).tolist():
            ends = [row, row + up], [column, column + across]
            first, second = likeliest[ends]
            lead = chances[first][ends] - chances[second][ends]
            share = lead[0] / (lead[0] - lead[1])
            place = tuple((places[:, *ends] @ [1 - share, share]).tolist())
            crossings[row, column].append(place)
            crossings[row - across, column - up].append(place)
    links: dict[Place, set[Place]] = defaultdict(set)
    for square in crossings.values():
        middle = tuple(np.mean(square, axis=0).tolist())  # three or four lines may meet there
        for place in set(square) - {middle}:
            links[place].add(middle)
            links[middle].add(place)
    return _joined(links)


def _joined(links: dict[Place, set[Place]]) -> list[Floats]:
    """Long lines, which can be dashed, from short links. Loose ends go first, so that no line starts midway."""
    lines = []
    for start in sorted(links, key=lambda place: len(links[place]) == 2):
        while links[start]:
            line = [start]
            while links[line[-1]]:
                line.append(links[line[-1]].pop())
                links[line[-1]].remove(line[-2])
            lines.append(np.array(line).T)
    return lines
