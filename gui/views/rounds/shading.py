"""The colours of one tree on its own, for the middle picture and the strip."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from engine.common.arrays import Floats
from engine.display.maps import member_scores
from gui.plots import ramp, tint
from gui.plots.colours import Bytes, as_image, class_table, shades
from gui.plots.marks import draw_curve
from gui.views.rounds.frame import RoundFrame
from gui.widgets import Theme, theme

_LEAF_LIGHTS = (1.0, 0.4, 0.8, 0.2, 0.6)


@cache
def _signed_table(look: Theme) -> Bytes:
    return ramp((tint(look.negative, 0.5, look), look.card, tint(look.positive, 0.5, look)))


def step_shading(frame: RoundFrame, step: Floats) -> tuple[Bytes, Bytes]:
    """A booster's step has a scale of its own: on the model's, a late one could not be seen."""
    round_, look = frame.round, theme.current()
    if frame.explanation.tree_predicts:
        return frame.scenes.training_scene.shading(step)
    if round_.classes > 2 and not round_.is_by_class:
        return frame.scene.shading(np.abs(step) / (np.abs(step).max() or 1))
    values = step[round_.output]
    if not round_.classes:  # or one outlier's leaf would leave all the others blank
        values = np.copysign(np.sqrt(np.abs(values)), values)
    reach = 1.4 * float(np.abs(values).max()) or 1
    return shades(values, -reach, reach), class_table(look, 2) if round_.classes == 2 else _signed_table(look)


def bare_shading(frame: RoundFrame, shows_leaves: bool) -> tuple[Bytes, Bytes]:
    """For a map whose values are not revealed yet."""
    look, lights = theme.current(), _leaf_lights(frame) if shows_leaves else None
    lights = np.ones(frame.scene.grid.shape) if lights is None else lights
    return shades(lights, 0, 1), ramp((tint(look.muted, 0.45, look), look.card))


def leaf_shades(frame: RoundFrame) -> Floats | None:
    """Over one feature there is no map to shade, so the leaves are lit in turn."""
    return _leaf_lights(frame) if frame.scene.grid.y_axis is None else None


def _leaf_lights(frame: RoundFrame) -> Floats | None:
    """While the tree has leaves but no values, how light each cell is. Neighbouring leaves differ."""
    if frame.tree is None or frame.explanation.shows_answers:
        return None
    lights, leaves = np.zeros(len(frame.tree)), frame.tree.leaf_order
    lights[leaves] = np.resize(_LEAF_LIGHTS, len(leaves))
    return frame.tree.painted(lights, frame.scene.grid)


def thumbnail(frame: RoundFrame, member: int) -> QImage:
    """Member 0 is the start."""
    fit, grid = frame.round.fit, frame.scenes.thumbnail_grid
    step = member_scores(fit, grid, max(member - 1, 0), member)
    if not member:
        step = fit.members.link.predictions(step + fit.members.start[:, None, None], 0)
    if grid.y_axis is None:
        is_prediction = not member or frame.explanation.tree_predicts
        reach = float(np.abs(step).max()) * 1.3 or 1
        return _curve_image(frame, step[:, 0], frame.scene.value_range if is_prediction else (-reach, reach))
    return as_image(*(step_shading(frame, step) if member else frame.scene.shading(step)))


def line_colours(frame: RoundFrame, count: int) -> list[str]:
    return [frame.colour] if count == 1 else list(map(theme.current().class_colour, range(count)))


def _curve_image(frame: RoundFrame, lines: Floats, shown: tuple[float, float]) -> QImage:
    look, side = theme.current(), theme.current().pixels(80)
    image = QImage(side, side, QImage.Format.Format_RGB32)
    image.fill(QColor(look.card))
    x = np.repeat(np.linspace(0, side, lines.shape[1] + 1), 2)[1:-1]
    with theme.smooth_painter(image) as painter:
        for values, colour in zip(lines, line_colours(frame, len(lines)), strict=True):
            y = side * (shown[1] - np.repeat(values, 2)) / (shown[1] - shown[0])
            draw_curve(painter, x, y, look.pen(colour, 3))
    return image
