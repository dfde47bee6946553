"""Cutting a quantity's values into bins of about equally many rows, and finding each value's bin."""

import numpy as np

from engine.common.arrays import Codes, Floats, Ints
from engine.kernels.compiled import inlined, kernel, shared
from engine.kernels.instructions import highest_bit

SAMPLED_FROM = 400_000  # rows; from here, a sample of at least half as many places the bins
_ENOUGH_VALUES = 2**10  # in a sample; with fewer, it may have missed one that should have a bin of its own
_TILE = 512  # values that stay in the cache
_CELLS = 2**12  # of an even grid over the values, which tells roughly where a bin is


def sample_of(rows: int) -> Ints:
    """One row from each run of a few, or none if all are to be used."""
    if rows < SAMPLED_FROM:
        return np.empty(0, np.int64)
    run = 2 * rows // SAMPLED_FROM
    return run * np.arange(rows // run) + np.random.default_rng(0).integers(run, size=rows // run)


def bin_quantity(values: Floats, sample: Ints, lowest: Floats, highest: Floats, bins: Codes) -> int:
    """Give every value its bin and every bin its range, and return the number of bins. Bin 0 is for NaN."""
    ordered = np.sort(np.append(values[sample], np.fmin.reduce(values)) if len(sample) else values)
    if len(sample) and np.count_nonzero(ordered[1:] > ordered[:-1]) <= _ENOUGH_VALUES:
        ordered = np.sort(values)
    present, cells = ordered[: np.searchsorted(ordered, np.nan)], np.zeros(_CELLS + 1, np.uint16)
    return _bin_quantity(values, present, lowest, highest, cells, bins)


@kernel
def _bin_quantity(
    values: Floats, ordered: Floats, lowest: Floats, highest: Floats, cells: Codes, bins: Codes
) -> int:
    last = _place_bins(ordered, lowest, highest)
    start = lowest[min(2, last)]  # the least value is often far from the rest
    grid = start, _CELLS / (lowest[last] - start)
    most = _count_by_cell(lowest[1 : last + 1], grid, cells)
    for first in range(0, len(values), _TILE):
        own, found = values[first : first + _TILE], bins[first:]
        _find_bins(own, grid, cells, most, lowest, found)
        for row in range(len(own) if len(ordered) < len(values) else 0):
            if own[row] > highest[found[row]]:  # it was not in the sample
                highest[found[row]] = own[row]
    return last + 1


@inlined
def _place_bins(ordered: Floats, lowest: Floats, highest: Floats) -> int:
    """Returns the last bin."""
    room = len(lowest) - 1
    # A value that fills a bin by itself takes just one, and the other rows share the rest evenly.
    heavy = len(ordered) // room + 1
    distinct, heavy_rows, heavy_values = _count_runs(ordered, heavy)
    light_rows, light_bins = len(ordered) - heavy_rows, room - heavy_values

    bin_, held, at = 0, 0, 0
    while at < len(ordered):
        if held and distinct > room - bin_:
            # Values that can neither fill this bin nor need one of their own all join it at once.
            most = min((light_rows - 1) // max(light_bins, 1) - held, heavy - 1, distinct - (room - bin_) - 1)
            joining = (
                ordered[at : np.searchsorted(ordered, ordered[at + max(most, 0)])]
                if most > 8
                else ordered[:0]
            )
            if len(joining):
                at, held, distinct = (
                    at + len(joining),
                    held + len(joining),
                    distinct - _count_runs(joining, heavy)[0],
                )
                highest[bin_] = joining[-1]
        run = 1
        while at + run < len(ordered) and ordered[at + run] == ordered[at]:
            run += 1
        room_for_all = distinct <= room - bin_
        if bin_ < room and (held == 0 or run >= heavy or room_for_all):
            bin_, held = bin_ + 1, 0
            lowest[bin_] = ordered[at]
        highest[bin_] = ordered[at]
        at, held, distinct = at + run, held + run, distinct - 1
        if run >= heavy:
            held = 0
        elif held * max(light_bins, 1) >= light_rows:
            light_rows, light_bins, held = light_rows - held, light_bins - 1, 0
    return bin_


@shared
def _count_runs(ordered: Floats, heavy: int) -> tuple[int, int, int]:
    """How many distinct values there are; and of those that occur `heavy` times or more, the rows and the number."""
    later, ahead, distinct = ordered[1:], ordered[heavy - 1 :], min(1, len(ordered))
    for at in range(len(later)):
        distinct += later[at] != ordered[at]
    rows = values = int(len(ahead) > 0 and ahead[0] == ordered[0])
    for at in range(len(ahead) - 1):
        is_heavy = ahead[at + 1] == later[at]
        rows, values = rows + is_heavy, values + (is_heavy & (later[at] != ordered[at]))
    return distinct, rows + values * (heavy - 1), values


@inlined
def _cell_of(value: float, grid: tuple[float, float]) -> int:
    """It never falls as the value rises, however odd the grid. NaN gets the first."""
    place = (value - grid[0]) * grid[1]
    return np.int32(min(place if place > 0 else 0.0, _CELLS - 1.0))  # type: ignore[return-value]


@inlined
def _count_by_cell(starts: Floats, grid: tuple[float, float], cells: Codes) -> int:
    """Count in `cells` the bins that start before each. Returns the most that start in one."""
    most = before = 0
    for at in range(len(starts)):
        cells[_cell_of(starts[at], grid) + 1] += 1
    for cell in range(len(cells)):
        most, before = max(most, cells[cell]), before + cells[cell]
        cells[cell] = before
    return most


@inlined
def _find_bins(
    values: Floats, grid: tuple[float, float], cells: Codes, most: int, lowest: Floats, bins: Codes
) -> None:
    """A binary search within each value's cell, without branches. Unused bins stand for NaN, which no value reaches.

    All values take a step before any takes the next, so that none has to wait.
    """
    for row in range(len(values)):
        bins[row] = _cell_of(values[row], grid)
    for row in range(len(values)):
        bins[row] = cells[bins[row]]
    for step in range(highest_bit(np.uint64(most | 1)), -1, -1):
        for row in range(len(values)):
            tried = np.uint64(min(bins[row] + (1 << step), len(lowest) - 1))
            bins[row] += (tried - bins[row]) * (lowest[tried] <= values[row])
