"""Turning predictions into pictures."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from engine.common.arrays import Floats, Ints
from engine.data.costs import Costs
from gui.widgets import theme
from gui.widgets.theme import VALUE_RAMP, Theme

Bytes = NDArray[np.uint8]
Ramp = tuple[str, ...]  # colours to run evenly through
_STRONGEST_TINT = 0.5  # so that points stand out from a map of their own class


def ramp(colours: tuple[str, ...], steps: int = 256) -> Bytes:
    """(steps, 3) colours that run evenly through the given ones."""
    stops = np.array([QColor(colour).getRgb()[:3] for colour in colours], dtype=np.float64)  # type: ignore[index]
    along = np.linspace(0, len(colours) - 1, steps)
    channels = [np.interp(along, range(len(colours)), channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.uint8)


def ramp_names(colours: tuple[str, ...], steps: int) -> list[str]:
    return [QColor(*colour).name() for colour in ramp(colours, steps).tolist()]


VALUE_TABLE = ramp(VALUE_RAMP)


def value_colour(share: float) -> QColor:
    return QColor(*VALUE_TABLE[round(255 * min(max(share, 0), 1))].tolist())


def tint(colour: str, strength: float, look: Theme | None = None) -> str:
    """A colour part of the way from the card's."""
    return _mixed((look or theme.current()).card, colour, round(100 * strength))


@lru_cache(maxsize=1024)
def _mixed(first: str, second: str, percent: int) -> str:
    return QColor(*ramp((first, second), 101)[percent].tolist()).name()


def class_ramps(look: Theme, classes: int) -> list[Ramp]:
    """The card's colour where a model is unsure, and a class's where it is sure. Two classes share a ramp."""
    tints = [tint(look.class_colour(index), _STRONGEST_TINT, look) for index in range(classes)]
    return [(tints[0], look.card, tints[1])] if classes == 2 else [(look.card, shade) for shade in tints]


@cache
def class_table(look: Theme, classes: int) -> Bytes:
    """The colours for `class_shades`."""
    ramps = class_ramps(look, classes)
    if classes == 2:
        return ramp(ramps[0])
    return np.resize(np.concatenate([ramp(colours, 256 // classes + 1)[1:] for colours in ramps]), (256, 3))


def shades(values: Floats, low: float, high: float) -> Bytes:
    """Entries of a 256-colour table for values from `low` to `high`."""
    along = values - float(low)  # a map is large, so the other steps are taken in place
    along *= 255 / (high - low or 1)
    along += 0.5
    return along.clip(0, 255, out=along).astype(np.uint8)


def as_image(entries: Bytes, table: Bytes) -> QImage:
    """Entries of a colour table, the bottom row first, in the format that Qt paints fastest."""
    packed = table @ np.array([1 << 16, 1 << 8, 1], np.uint32) | np.uint32(0xFF000000)
    height, width = entries.shape
    rows = entries[::-1].tobytes()
    image = QImage(rows, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(packed.tolist())
    return image.convertToFormat(QImage.Format.Format_RGB32)


def class_shades(probabilities: Floats, costs: Costs, rare_share: float | None = None) -> Bytes:
    """Entries of `class_table` for probabilities shaped (outputs, ...). Two classes' colours meet at the threshold.

    With a rare class, the odds are held against those of the second class's share, which so lies in the middle.
    """
    if rare_share:
        odds = probabilities[0] * (1 - rare_share)
        entries = np.clip(shades(odds / (odds + (1 - probabilities[0]) * rare_share), 0, 1), 1, 254)
        # The rare class's end of the table is kept for where it is predicted.
        entries[costs.classes(probabilities) == (rare_share < 0.5)] = 255 * (rare_share < 0.5)
        return entries
    if len(probabilities) == 1:
        half = costs.classes(probabilities).astype(np.uint8) * 128
        chances = probabilities[0]
        along = chances if costs.are_equal else np.interp(chances, (0, costs.threshold, 1), (0, 0.5, 1))
        return np.asarray(np.minimum(np.maximum(shades(along, 0, 1), half), half + 127))
    classes, steps = len(probabilities), 256 // len(probabilities)
    sureness = np.clip((probabilities.max(axis=0) * classes - 1) / (classes - 1), 0, 0.999)
    return np.asarray(probabilities.argmax(axis=0) * steps + sureness * steps).astype(np.uint8)


def probability_ramp(look: Theme, costs: Costs) -> Ramp:
    """The colours of two classes' map, at even steps of probability."""
    if costs.are_equal:
        return class_ramps(look, 2)[0]
    colours = class_table(look, 2)[class_shades(np.linspace(0, 1, 41)[None], costs)]
    return tuple(QColor(*colour).name() for colour in colours.tolist())


def shaded_classes(entries: Bytes, classes: int, rare_share: float | None = None) -> Ints:
    """The class that is predicted at each of `class_shades`' entries."""
    if rare_share:
        return np.asarray(entries > (254 if rare_share < 0.5 else 0), np.int64)
    return np.asarray(entries // (256 // classes))
