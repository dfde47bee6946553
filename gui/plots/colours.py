"""Turning predictions into pictures."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from engine.arrays import Floats
from gui import theme
from gui.theme import VALUE_RAMP, Theme

Bytes = NDArray[np.uint8]
_STRONGEST_TINT = 0.5  # so that points stand out from a map of their own class


def ramp(colours: tuple[str, ...], steps: int = 256) -> Bytes:
    """(steps, 3) colours that run evenly through the given ones."""
    stops = np.array([QColor(colour).getRgb()[:3] for colour in colours], dtype=np.float64)  # type: ignore[index]
    along = np.linspace(0, len(colours) - 1, steps)
    return (
        np.array([np.interp(along, range(len(colours)), channel) for channel in stops.T])
        .T.round()
        .astype(np.uint8)
    )


VALUE_TABLE = ramp(VALUE_RAMP)


def value_colour(share: float) -> QColor:
    return QColor(*VALUE_TABLE[round(255 * min(max(share, 0), 1))].tolist())


def tint(colour: str, strength: float, look: Theme | None = None) -> str:
    """A colour part of the way from the card's."""
    return QColor(*ramp(((look or theme.current()).card, colour), 101)[round(100 * strength)].tolist()).name()


@cache
def class_table(look: Theme, classes: int) -> Bytes:
    """The colours for `class_shades`: the card's where a model is unsure, and a class's where it is sure."""
    tints = [tint(look.class_colour(index), _STRONGEST_TINT, look) for index in range(classes)]
    if classes == 2:
        return ramp((tints[0], look.card, tints[1]))
    steps = 256 // classes
    return np.resize(np.concatenate([ramp((look.card, own), steps + 1)[1:] for own in tints]), (256, 3))


def shades(values: Floats, low: float, high: float) -> Bytes:
    """Entries of a 256-colour table for values from `low` to `high`."""
    return np.clip((values - low) * (255 / (high - low or 1)) + 0.5, 0, 255).astype(np.uint8)


def coloured(picture: Bytes, table: Bytes) -> Bytes:
    """RGBA pixels for entries of a colour table. pyqtgraph would build the table in Python for each frame."""
    opaque = np.column_stack([table, np.full(len(table), 255, np.uint8)]).copy(order="C").view(np.uint32)
    return opaque.ravel().take(picture)[..., None].view(np.uint8)


def class_shades(probabilities: Floats) -> Bytes:
    """Entries of `class_table` for probabilities shaped (outputs, ...)."""
    if len(probabilities) == 1:
        return shades(probabilities[0], 0, 1)
    classes, steps = len(probabilities), 256 // len(probabilities)
    sureness = np.clip((probabilities.max(axis=0) * classes - 1) / (classes - 1), 0, 0.999)
    return np.asarray(probabilities.argmax(axis=0) * steps + sureness * steps).astype(np.uint8)
