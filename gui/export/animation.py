"""The timeline as an animation."""

import numpy as np
from PySide6.QtCore import QSize

from engine.common.errors import InputError
from gui.export.gif import GifEncoder, Pixels
from gui.export.offscreen_tab import OffscreenTab
from gui.export.painting import image_of
from gui.state import Steps, in_background, track_of

_MOST_FRAMES, _SAMPLES = 72, 4
_FIRST_MS, _SLOW_MS, _QUICK_MS, _LAST_MS = 600, 450, 100, 2_500


def frame_positions(last: int) -> list[int]:
    """Like Play, it takes the first rounds one by one and then gathers pace."""
    if last <= _MOST_FRAMES:
        return list(range(last + 1))
    return [0, *np.unique(np.geomspace(1, last, _MOST_FRAMES).round().astype(int)).tolist()]


def _milliseconds(position: int, last: int) -> int:
    if position in (0, last):
        return _LAST_MS if position else _FIRST_MS
    return max(_QUICK_MS, int(round(_SLOW_MS / position**0.5, -1)))


def animate(tab: OffscreenTab, size: QSize) -> Steps:
    """Returns a GIF of the whole timeline."""
    if not tab.view.uses_timeline:
        raise InputError("This page does not follow the timeline, so there is nothing to animate.")
    last = track_of(tab.session).last
    # The first frame is what a still viewer shows, and at 0 the plots are empty.
    positions = [last, *frame_positions(last)[:-1]]
    samples = []
    for position in dict.fromkeys(positions[:: max(1, len(positions) // _SAMPLES)]):
        samples.append((yield from _frame(tab, size, position, None)))
    encoder = yield from in_background(GifEncoder, samples)
    samples.clear()
    for at, position in enumerate(positions):
        share = at / len(positions)
        pixels = yield from _frame(tab, size, position, share)
        yield from in_background(encoder.add, pixels, _milliseconds(position, last), share=share)
    return encoder.finished()


def _frame(tab: OffscreenTab, size: QSize, position: int, share: float | None) -> Steps:
    track_of(tab.session).move_to(position)
    yield from tab.compute(share)
    image = yield from image_of(tab, size)
    pixels: Pixels = np.frombuffer(image.constBits(), np.uint32).reshape(size.height(), size.width())
    return pixels & 0xFFFFFF
