"""Encoding an animated GIF frame by frame: one palette throughout, and only the pixels that change."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

Pixels = NDArray[np.uint32]  # (rows, columns) of 0xRRGGBB

_UNCHANGED = 255  # the palette's transparent entry
_EXACT_COLOURS = 40  # the commonest, such as backgrounds and class colours, get entries of their own
_LEAVE_IN_PLACE, _SAMPLED_EVERY = 1, 7


def _channels(colours: Pixels) -> NDArray[np.uint8]:
    return np.stack([colours >> 16, colours >> 8, colours], axis=-1).astype(np.uint8)


def _palette_for(samples: Sequence[Pixels]) -> NDArray[np.uint8]:
    pixels = np.concatenate(samples, axis=None)[::_SAMPLED_EVERY]
    colours, counts = np.unique(pixels, return_counts=True)
    commonest = colours[np.argsort(-counts)[:_EXACT_COLOURS]]
    # By the root of their counts, so that a thin line's colours are heard beside a map's.
    votes = _channels(np.repeat(colours, np.sqrt(counts).astype(int)))
    rest = Image.fromarray(votes[None]).quantize(_UNCHANGED - len(commonest), kmeans=1).getpalette()
    return np.vstack([_channels(commonest), np.array(rest, np.uint8).reshape(-1, 3)])[:_UNCHANGED]


class GifEncoder:
    """It keeps one frame, and the compressed file so far."""

    def __init__(self, samples: Sequence[Pixels]) -> None:
        self._palette = _palette_for(samples)
        self._entries = np.full(2**24, _UNCHANGED, np.uint8)  # of the colours met so far
        self._shown = np.full(samples[0].shape, _UNCHANGED, np.uint8)
        first = Image.fromarray(self._shown)
        first.putpalette(self._palette.tobytes().ljust(3 * 256, b"\0"))
        self._parts: list[bytes] = GifImagePlugin.getheader(first, info={"loop": 0, "optimize": False})[0]

    def add(self, pixels: Pixels, milliseconds: int) -> None:
        frame = self._indexed(pixels)
        changes = Image.fromarray(np.where(frame == self._shown, np.uint8(_UNCHANGED), frame))
        self._shown = frame
        self._parts += GifImagePlugin.getdata(
            changes, duration=milliseconds, transparency=_UNCHANGED, disposal=_LEAVE_IN_PLACE
        )

    def finished(self) -> bytes:
        return b"".join([*self._parts, b";"])

    def _indexed(self, pixels: Pixels) -> NDArray[np.uint8]:
        """Pillow's own lookup rounds colours first, which would tint the white."""
        new = np.unique(pixels[self._entries[pixels] == _UNCHANGED])
        palette = self._palette.astype(np.float32)
        for part in np.array_split(new, len(new) // 10_000 + 1):
            distances = (palette**2).sum(axis=1) - 2 * _channels(part).astype(np.float32) @ palette.T
            self._entries[part] = distances.argmin(axis=1)
        return self._entries[pixels]
