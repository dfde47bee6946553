"""Blocks: up to four channels of a row's terms or of a bin's sums, which lie side by side and are added at once."""

from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import add_together
from engine.kernels.vectors import WIDTH, Vector, evens_and_odds, load, low_and_high, repeated, store
from engine.trees.packing import packed_sum

Block = tuple[float, float, float, float]
Channels = tuple[Vector, Vector, Vector, Vector]
NO_SUMS = (0.0, 0.0, 0.0, 0.0)
PACKED = 1  # the lanes of sums that are whole numbers; see engine.trees.packing


@inlined
def block_of(lanes: int, terms: Floats, row: Any) -> Block:
    """Fewer lanes are repeated, since compiled code needs one type for all cases."""
    first = np.uint64(lanes * wide(row))
    second, third, fourth = np.uint64(1 % lanes), np.uint64(2 % lanes), np.uint64(3 % lanes)
    return terms[first], terms[first + second], terms[first + third], terms[first + fourth]


@inlined
def blocks_from(lanes: int, sums: Floats, slot: int, weight_bits: int) -> Channels:
    """Each of a block's channels in eight neighbouring slots. Fewer lanes are repeated."""
    at = lanes * slot
    if lanes == PACKED:
        first, second = low_and_high(load(sums, at), weight_bits)
    else:
        first, second = evens_and_odds(load(sums, at), load(sums, at + WIDTH))
    if lanes <= 2:
        return first, second, first, second
    third, fourth = evens_and_odds(load(sums, at + 2 * WIDTH), load(sums, at + 3 * WIDTH))
    (first, third), (second, fourth) = evens_and_odds(first, third), evens_and_odds(second, fourth)
    return first, second, third, fourth


@inlined
def set_block(lanes: int, sums: Floats, slot: int, block: Block) -> None:
    first = lanes * slot
    sums[np.uint64(first)] = block[0]
    if lanes > 1:
        sums[np.uint64(first + 1)] = block[1]
    if lanes > 2:
        sums[np.uint64(first + 2)], sums[np.uint64(first + 3)] = block[2], block[3]


@inlined
def block_sum(lanes: int, one: Block, other: Block) -> Block:
    first = packed_sum(one[0], other[0], 1) if lanes == PACKED else one[0] + other[0]
    return first, one[1] + other[1], one[2] + other[2], one[3] + other[3]


@inlined
def add_block(lanes: int, sums: Floats, slot: int, block: Block) -> None:
    if lanes == PACKED:
        sums[np.uint64(slot)] = packed_sum(sums[np.uint64(slot)], block[0], 1)
    elif lanes == 2:
        add_together(sums, 2 * slot, (block[0], block[1]))
    else:
        add_together(sums, 4 * slot, block)


@inlined
def clear(lanes: int, sums: Floats, start: int, count: int) -> None:
    """It may clear a few more. A plain 0.0 becomes a call of memset, which is slow for a few."""
    for at in range(start, start + count, WIDTH):
        store(sums, at, repeated(0.0 if lanes == PACKED else -0.0))
