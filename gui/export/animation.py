"""The timeline as an animation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize

from engine.common.errors import InputError
from gui.export.gif import GifEncoder, Pixels
from gui.export.offscreen_tab import OffscreenTab
from gui.export.painting import image_of, settle_layouts
from gui.export.request import NO_TIMELINE
from gui.plots import LineChart, Plot, Range
from gui.plots.round_map import RoundMap
from gui.state import Steps, in_background, track_of

_MOST_FRAMES, _SAMPLES = 72, 4
# In seconds. A few frames share `_SHORTEST_RUN` between them, though none lasts beyond `_LONGEST`.
_SLOW, _QUICK, _LONGEST, _SHORTEST_RUN, _REST = 0.45, 0.1, 2.0, 8.0, 2.5
_Axis = tuple[Plot, str, str]  # its plot, "x" or "y", and its name


def frame_positions(last: int, first: int = 0) -> list[int]:
    """Like Play, it takes the first rounds one by one and then gathers pace."""
    if last - first <= _MOST_FRAMES:
        return list(range(first, last + 1))
    steps = np.unique(np.geomspace(1, last - first, _MOST_FRAMES).round().astype(int))
    return [first, *(first + steps).tolist()]


def frame_seconds(count: int, pace: float | None) -> list[float]:
    """How long each frame stays. The last one rests before the loop begins again."""
    least = min(_LONGEST, max(_QUICK, _SHORTEST_RUN / count))
    seconds = [pace or max(least, _SLOW / max(1, at) ** 0.5) for at in range(count)]
    return [round(each, 2) for each in (*seconds[:-1], max(_REST, 2 * seconds[-1]))]


def animate(tab: OffscreenTab, size: QSize, rounds: tuple[int, int] | None, pace: float | None) -> Steps:
    """Returns a GIF of a range of the timeline, or of all of it."""
    if not tab.view.uses_timeline:
        raise InputError(NO_TIMELINE)
    track = track_of(tab.session)
    first, last = rounds or (0, track.last)
    if last > track.last:
        raise InputError(f"The timeline ends at {track.unit} {track.last:,}, so it cannot run to {last:,}.")
    positions = frame_positions(last, first)
    frames = list(zip(positions, frame_seconds(len(positions), pace), strict=True))
    frames.insert(0, frames.pop())  # a still viewer shows the first frame, and at 0 the plots are empty
    ranges = yield from _widest_ranges(tab, positions)
    samples = []
    for position, _ in frames[:: max(1, len(frames) // _SAMPLES)]:
        samples.append((yield from _frame(tab, size, position, ranges, None)))
    encoder = yield from in_background(GifEncoder, samples)
    samples.clear()
    for at, (position, seconds) in enumerate(frames):
        share = at / len(frames)
        pixels = yield from _frame(tab, size, position, ranges, share)
        yield from in_background(encoder.add, pixels, round(1000 * seconds), share=share)
    return encoder.finished()


def _frame(
    tab: OffscreenTab, size: QSize, position: int, ranges: dict[_Axis, Range], share: float | None
) -> Steps:
    track_of(tab.session).move_to(position)
    yield from tab.compute(share)
    for axis, present in list(_axes(tab)):
        _set_range(axis, ranges.get(axis, present))
    settle_layouts(tab)
    image = yield from image_of(tab, size)
    pixels: Pixels = np.frombuffer(image.constBits(), np.uint32).reshape(size.height(), size.width())
    return pixels & 0xFFFFFF


def _widest_ranges(tab: OffscreenTab, positions: list[int]) -> Steps:
    """For each axis, a range that suits every frame, so that it can hold still."""
    ranges: dict[_Axis, Range] = {}
    for position in filter(None, positions):  # an empty plot's range means nothing
        track_of(tab.session).move_to(position)
        yield from tab.compute()
        for axis, (low, high) in _axes(tab):
            lowest, highest = ranges.get(axis, (low, high))
            ranges[axis] = min(low, lowest), max(high, highest)
    return ranges


def _axes(tab: OffscreenTab) -> Iterator[tuple[_Axis, Range]]:
    """Those that follow what they show. A map's are the data's."""
    for plot in tab.findChildren(Plot):
        if isinstance(plot, LineChart):
            yield (plot, "x", plot.spec.x.name), plot.spec.x.range
            yield (plot, "y", plot.spec.y.name), plot.spec.y.range
        elif isinstance(plot, RoundMap) and plot.curves and plot.curves.range:
            yield (plot, "y", plot.curves.name), plot.curves.range


def _set_range(axis: _Axis, ends: Range) -> None:
    plot, side, _ = axis
    if isinstance(plot, LineChart):
        plot.set_spec(replace(plot.spec, **{side: replace(getattr(plot.spec, side), range=ends)}))
    elif isinstance(plot, RoundMap) and plot.curves and plot.scene_shown:
        plot.show_curves(plot.scene_shown, replace(plot.curves, range=ends))
