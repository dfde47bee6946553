"""A colour means one thing, and colour-blind readers can tell those that matter apart."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtGui import QColor

import gui
from gui.plots.colours import VALUE_TABLE
from gui.widgets import theme

# Normal sight, and full protanopia, deuteranopia and tritanopia (Machado, Oliveira and Fernandes, 2009).
SIGHTS = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ]
)
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])  # white is (1, 1, 1)
HALLS = [theme.LIGHT.presenting(1), theme.DARK.presenting(1)]
LOOKS = pytest.mark.parametrize("look", [theme.LIGHT, theme.DARK, *HALLS], ids=lambda look: look.name)


def lab(colour):
    """CIELAB, for each kind of sight. A distance of about 2 can just be seen."""
    rgb = np.array(QColor(colour).getRgbF()[:3])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(SIGHTS @ linear, 0, 1) @ TO_XYZ.T
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def closest(colours, sights=slice(None)):
    pairs = combinations(colours, 2)
    return min(
        (np.linalg.norm(lab(one) - lab(other), axis=1)[sights].min(), one, other) for one, other in pairs
    )


def is_green(colour):
    colour = QColor(colour)
    return 65 <= colour.hue() <= 200 and colour.saturationF() > 0.08


@LOOKS
def test_colours_that_stand_side_by_side_differ_under_every_colour_blindness(look):
    assert closest(look.models.values())[0] > 11
    assert closest(look.classes)[0] > 14
    assert closest([look.negative, look.positive])[0] > 35


@LOOKS
def test_no_class_or_sign_has_a_models_colour(look):
    assert closest([*look.models.values(), *look.classes, look.negative, look.positive], slice(1))[0] > 14


@LOOKS
def test_green_has_one_meaning(look):
    scale = [QColor(*colour).name() for colour in VALUE_TABLE.tolist()]
    others = [value for value in vars(look).values() if isinstance(value, str) and value.startswith("#")]
    greens = filter(is_green, [*look.models.values(), *look.classes, *scale, *others])
    assert list(greens) == [look.models["gradient_boosting"]]


@pytest.mark.parametrize("look", HALLS, ids=lambda look: look.name)
def test_in_a_hall_lines_and_two_classes_are_told_by_lightness_alone(look):
    def gap(one, other):
        return abs(lab(one)[0, 0] - lab(other)[0, 0])

    assert gap(*look.classes[:2]) > 20
    assert min(gap(ink, look.card) for ink in (look.faint, look.muted, *look.models.values())) > 45


def test_the_scale_of_numbers_reads_in_grey():
    assert (np.diff([lab(colour)[:, 0] for colour in theme.VALUE_RAMP], axis=0) > 8).all()


def test_classes_have_shapes_of_their_own():
    assert len({theme.class_symbol(at) for at in range(len(theme.LIGHT.classes))}) == len(theme.LIGHT.classes)


def test_only_the_theme_names_a_colour():
    named = re.compile(r"#[0-9a-fA-F]{6}\b|GlobalColor\.(?!transparent)")
    files = Path(gui.__file__).parent.rglob("*.py")
    assert [file.name for file in files if named.search(file.read_text(encoding="utf-8"))] == ["theme.py"]
