"""Every tree's answer at one place: a square for each vote, or a dot for each number."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats, as_floats
from engine.common.wording import counted
from engine.data.dataset import Schema
from engine.rounds.votes import Poll
from gui.plots import Annotation, ChartAxis, ChartSpec, Dots, Mark, Part, Plot, Range, Segments, ramp, tint
from gui.plots.colours import as_image, shades
from gui.plots.ticks import no_ticks, percent_ticks, round_up, short_number, shortened, whole_ticks
from gui.widgets import theme

_MOST_LANES, _BINS = 4, 40
_BAR = 0.08, 0.58  # its bottom and top within a lane


@dataclass(frozen=True, eq=False)
class _Squares(Part):
    """They fill a bar column by column, so that its length is their share. An unsure tree's is pale."""

    sureness: Floats
    trees: int
    lane: float
    colour: str

    def paint(self, painter: QPainter, plot: Plot) -> None:
        lane = QRectF(plot.pixel(0, self.lane + _BAR[1]), plot.pixel(1, self.lane + _BAR[0]))
        rows = max(1, round(math.sqrt(self.trees * lane.height() / lane.width())))
        columns, width = math.ceil(len(self.sureness) / rows), lane.width() * rows / self.trees
        entries = np.zeros(columns * rows, np.uint8)
        entries[: len(self.sureness)] = np.maximum(shades(self.sureness, 0.4, 1), 1)
        blank, colours = ramp((theme.current().card,), 1), ramp((tint(self.colour, 0.25), self.colour), 255)
        bar = QRectF(lane.left(), lane.top(), columns * width, lane.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(bar, as_image(entries.reshape(columns, rows).T, np.vstack([blank, colours])))
        if width >= 3:
            xs, ys = np.linspace(0, bar.right(), columns + 1), np.linspace(bar.top(), bar.bottom(), rows + 1)
            painter.setPen(QColor(theme.current().card))
            painter.drawLines([QLineF(x, bar.top(), x, bar.bottom()) for x in xs[1:].tolist()])
            painter.drawLines([QLineF(0, y, bar.right(), y) for y in ys.tolist()])


def votes_spec(poll: Poll, schema: Schema) -> ChartSpec:
    look, lanes, parts = theme.current(), _lanes(poll), list[Part]()
    for lane, labels in enumerate(lanes[::-1]):
        name, colour = schema.class_names[labels[0]], look.class_colour(labels[0])
        if len(labels) > 1:
            name, colour = f"{len(labels):,} others", look.muted
        count, share, mean = (values[labels].sum() for values in (poll.counts, poll.shares, poll.means))
        if count:
            parts.append(_Squares(poll.sureness(labels), len(poll.votes), lane, colour))
        parts += [
            Segments((mean, mean), (lane + _BAR[0] - 0.05, lane + _BAR[1] + 0.05), look.text, 2),
            Annotation(
                f"{shortened(name, 12)}: {counted(count, 'vote')}, {share:.1%}", 0, lane + 0.8, colour, 0
            ),
            Annotation(f"P {mean:.1%}", 1, lane + 0.8, look.text, 1),
        ]
    x = ChartAxis("squares: votes;  line: mean probability P", (0, 1), percent_ticks)
    return ChartSpec(x, ChartAxis("", (0, len(lanes)), no_ticks), marks=parts)


def _lanes(poll: Poll) -> list[list[int]]:
    """A lane for each class. Of many, the weakest share the last."""
    ranked = np.argsort(-np.maximum(poll.shares, poll.means), kind="stable").tolist()
    kept = len(ranked) if len(ranked) <= _MOST_LANES else _MOST_LANES - 1
    return [[label] for label in sorted(ranked[:kept])] + [ranked[kept:]] * (kept < len(ranked))


def numbers_spec(poll: Poll, target: str, outcomes: Range, colour: str) -> ChartSpec:
    """The axis is the outcome's, so that it holds still while the pointer moves."""
    low, high = min(outcomes[0], poll.answers.min()), max(outcomes[1], poll.answers.max())
    bins, heights = poll.stacks(low, high, _BINS)
    top = round_up(max(1.2 * (heights.max() + 1), 10))
    places, size = low + (bins + 0.5) / _BINS * (high - low), 7 if top <= 20 else 4
    dots = Dots(places, as_floats(heights + 1), [("o", colour, colour)], size=size)
    mean = Mark(f"mean {short_number(poll.means[0])}", poll.means[0], None, theme.current().text)
    x = ChartAxis(f"each tree's {target}", (low, high))
    return ChartSpec(x, ChartAxis("trees", (0, top), whole_ticks), marks=[dots, mean])
