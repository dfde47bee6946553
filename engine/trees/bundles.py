"""Features with few bins share one byte, so that one addition sums a row for them all.

A bundle's code is a number with a digit for each of its features. Their own sums are the margins of its sums.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Floats, Ints, padded_bytes
from engine.kernels.compiled import inlined, shared
from engine.trees.blocks import NO_SUMS, PACKED, add_block, block_of, block_sum, set_block

_CODES = 2**8
_MOST_BUNDLES = 0.8  # for each feature; more save too little
_ROWS_PER_CODE = 3  # as many additions take as long as summing one code into a margin
_DIGIT = np.dtype([(name, np.int64) for name in ("bundle", "value", "first_bin", "bins")])


class Bundles(NamedTuple):
    by_row: NDArray[np.uint8]  # (rows, bundles)
    sizes: Ints  # how many codes each has
    digits: NDArray[np.void]  # of each feature
    least_rows: int  # of a node that repays taking the margins


NO_BUNDLES = Bundles(np.empty((0, 0), np.uint8), np.empty(0, np.int64), np.empty(0, _DIGIT), 2**62)


def make_bundles(by_feature: Codes, first_bins: Ints, bin_counts: Ints) -> Bundles:
    """Each feature joins the first bundle with room for the bins that it uses, or opens one with all its bins."""
    sizes, digits = list[int](), np.empty(len(bin_counts), _DIGIT)
    for feature, (first, stop) in enumerate(zip(first_bins.tolist(), bin_counts.tolist(), strict=True)):
        bundle = next((at for at, size in enumerate(sizes) if size * (stop - first) <= _CODES), len(sizes))
        if bundle == len(sizes):
            sizes.append(1)
            first, stop = 0, min(max(stop, 2), _CODES)  # a larger category is never read from a histogram
        digits[feature] = bundle, sizes[bundle], first, stop - first
        sizes[bundle] *= stop - first
    if len(sizes) > _MOST_BUNDLES * len(digits):
        return NO_BUNDLES
    codes = np.zeros((len(sizes), by_feature.shape[1]), np.uint8)
    for bins, (bundle, value, first, _) in zip(by_feature, digits.tolist(), strict=True):
        codes[bundle] += ((bins - first) * value).astype(np.uint8)
    by_row, margins = padded_bytes(*codes.T.shape), int(digits["value"] @ digits["bins"])
    by_row[:] = codes.T
    return Bundles(by_row, np.array(sizes), digits, _ROWS_PER_CODE * margins // (len(digits) - len(sizes)))


@shared
def take_margins(lanes: int, bundles: Bundles, sums: Floats, stride: int) -> None:
    """Turn the sums of the bundles, which lie `stride` bins apart, into those of the features."""
    if lanes == PACKED:  # as a constant, each number of lanes gets loops of its own
        _take_margins(PACKED, bundles, sums, stride)
    elif lanes == 2:
        _take_margins(2, bundles, sums, stride)
    else:
        _take_margins(4, bundles, sums, stride)


@inlined
def _take_margins(lanes: int, bundles: Bundles, sums: Floats, stride: int) -> None:
    """No bundle has a feature with a lower number than its own. So, from the last, none is overwritten too soon."""
    for feature in range(len(bundles.digits) - 1, -1, -1):
        digit, own = bundles.digits[feature], feature * stride
        joint, value, first_bin = digit["bundle"] * stride, digit["value"], digit["first_bin"]
        for bin_ in range(first_bin):
            set_block(lanes, sums, own + bin_, NO_SUMS)
        for bin_ in range(digit["bins"] if value > 1 or own != joint else 0):
            margin = NO_SUMS
            for rest in range(value):
                block = block_of(lanes, sums, joint + bin_ * value + rest)
                margin = block_sum(lanes, margin, block)
                if bin_ and value > 1:  # the lower digits no longer tell this one's bins apart
                    add_block(lanes, sums, joint + rest, block)
            set_block(lanes, sums, own + first_bin + bin_, margin)
