"""Finding the best cut by entropy. It is called and not inlined, so that the least-squares search stays as quick."""

from engine.common.arrays import Codes, Floats
from engine.kernels.arithmetic import log, wide
from engine.kernels.compiled import inlined, shared
from engine.trees.grower import BEST, RUNNING, TIE
from engine.trees.histograms import BinSums, bin_sum


@shared
def best_entropy_cut(
    outputs: int,
    count_channel: int,
    min_count: float,
    least_weight: float,
    left: Floats,
    sums: BinSums,
    bins: Codes,
    totals: Floats,
    to_beat: float,
) -> tuple[int, float]:
    """The place of the last bin that goes left, or -1; and the new gain to beat."""
    best = -1
    for channel in range(len(totals)):
        left[RUNNING, channel] = 0
    for at in range(len(bins) - 1):
        for channel in range(len(totals)):
            left[RUNNING, channel] += bin_sum(sums, wide(bins[at]), channel)
        count, weight = left[RUNNING, count_channel], left[RUNNING, 0]
        big_enough = min(count, totals[count_channel] - count) >= min_count
        if big_enough and min(weight, totals[0] - weight, bin_sum(sums, wide(bins[at]), 0)) > least_weight:
            gain = _information(left[RUNNING], totals, outputs)
            if gain > to_beat:
                best, to_beat = at, gain * (1 + TIE)
                for channel in range(len(totals)):
                    left[BEST, channel] = left[RUNNING, channel]
    return best, to_beat


@inlined
def _information(left: Floats, totals: Floats, outputs: int) -> float:
    """The fall in entropy, in nats: Σ count × ln(share on its side / share in the node), for each case."""
    nats = 0.0
    for channel in range(1, max(2, outputs) + 1):
        # Of two classes, only one has a channel.
        on_left = left[channel] if channel <= outputs else left[0] - left[1]
        in_node = totals[channel] if channel <= outputs else totals[0] - totals[1]
        for side in range(2):
            count, weight = (in_node - on_left, totals[0] - left[0]) if side else (on_left, left[0])
            nats += count * log(count * totals[0] / (weight * in_node)) if min(count, in_node) > 0 else 0.0
    return float(max(nats, 0.0) / totals[0])
