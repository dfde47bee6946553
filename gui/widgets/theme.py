"""Every colour, font size and spacing. Widgets read `current()` as they are built; a change rebuilds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPaintDevice, QPainter, QPen

from engine.ensembles import MODELS
from engine.ensembles.decision_tree import DecisionTree

FONT_FAMILY = "Inter"
TextSize = Literal["tiny", "small", "body", "title", "figure"]
FONT_PIXELS: dict[TextSize, int] = {"tiny": 10, "small": 12, "body": 13, "title": 15, "figure": 22}
# In a hall nothing can be smaller than a plot's labels, and there is no room for much that is larger.
_HALL_PIXELS: dict[TextSize, int] = {"tiny": 12, "small": 12, "body": 12, "title": 14, "figure": 18}
GAP, PADDING, RADIUS, PANEL_WIDTH = 8, 10, 8, 248

# A colour means one thing: a model, a class, or how large a number is. Green is only ever a model's.
# A class keeps its colour and its shape everywhere. The first three differ under every colour blindness.
CLASS_SYMBOLS = ("o", "t1", "s", "d", "t", "p", "star", "h")
# A number, low to high. Lightness rises all the way, so it reads in grey too.
VALUE_RAMP = ("#173a63", "#526a8f", "#97969b", "#d3bf8c", "#fdeba4")


@cache
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont(FONT_FAMILY)
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Inter would swap in look-alikes for "(", "−" and "->", which a PDF's reader cannot copy or find.
    font.setFeature(QFont.Tag("calt"), 0)
    return font


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    card: str
    border: str
    grid: str
    text: str
    muted: str
    faint: str
    accent: str
    shade: str  # behind a hovered control, or a region of a plot
    warning: str
    negative: str  # a residual or a step below zero; it and `positive` echo the ends of VALUE_RAMP
    positive: str
    classes: tuple[str, ...]
    scale: float = 1.0  # above 1 when presenting
    is_presenting: bool = False
    is_brief: bool = False  # presenting, with the details left out
    is_exact: bool = False  # while exporting: lines grow with the picture, and no shortcuts are taken

    @property
    def models(self) -> dict[str, str]:
        """Each model's colour, by its key."""
        return {
            key: kind.colours[self.name] for key, kind in (MODELS | {DecisionTree.key: DecisionTree}).items()
        }

    def pixels(self, size: float) -> int:
        return round(size * self.scale)

    def font(self, size: TextSize = "body", bold: bool = False) -> QFont:
        sizes = _HALL_PIXELS if self.is_presenting else FONT_PIXELS
        return QFont(_font(self.pixels(sizes[size]), bold))

    def least_zoom(self, usual: float) -> float:
        """How far a drawing may shrink its type to fit. In a hall, not at all."""
        return 1 if self.is_presenting else usual

    def pen(self, colour: str | QColor, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        ends = Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin
        pen = QPen(QColor(colour), width * self.scale, style, *ends)
        pen.setCosmetic(not (self.is_exact or self.is_presenting))  # or a dense screen would thin it
        return pen

    def class_colour(self, index: int) -> str:
        return self.classes[index % len(self.classes)]

    def presenting(self, scale: float, is_brief: bool = True) -> "Theme":
        return replace(self, scale=scale, is_presenting=True, is_brief=is_brief, **_HALL_INKS[self.name])


LIGHT = Theme(
    name="light",
    window="#f3f4f7",
    card="#ffffff",
    border="#dfe2e9",
    grid="#eceef3",
    text="#1b2130",
    muted="#5d6577",
    faint="#949bab",
    accent="#2f4268",
    shade="#eef0f5",
    warning="#9c4a06",
    negative="#2b4f8a",
    positive="#a8820f",
    classes=("#e07b00", "#1c74bc", "#c765a8", "#5c4326", "#bfa569", "#26208c", "#66204a"),
)
DARK = Theme(
    name="dark",
    window="#12151c",
    card="#1c202a",
    border="#2f3543",
    grid="#282d39",
    text="#e8ebf2",
    muted="#a3abbc",
    faint="#727b8f",
    accent="#a9bfee",
    shade="#282e3b",
    warning="#f2b366",
    negative="#7c98cf",
    positive="#e3c95f",
    classes=("#f5a03c", "#56aef2", "#e896cf", "#94704f", "#fce6b1", "#5c6fe0", "#d43594"),
)
THEMES = {look.name: look for look in (LIGHT, DARK)}
# A projector washes out pale lines and hues, so greys are stronger and the first classes differ in lightness.
_HALL_INKS: dict[str, dict[str, Any]] = {
    "light": {
        "border": "#bcc2cf",
        "grid": "#dfe2e9",
        "muted": "#3d4455",
        "faint": "#767e91",
        "negative": "#1a3560",
        "classes": ("#ec8a00", "#14559e", *LIGHT.classes[2:5], "#120a52", *LIGHT.classes[6:]),
    },
    "dark": {
        "border": "#4a5266",
        "grid": "#343a49",
        "muted": "#c9cfdb",
        "faint": "#8f98ab",
        "classes": ("#f7a33c", "#1f86c4", *DARK.classes[2:5], "#5a48e8", *DARK.classes[6:]),
    },
}

_current = LIGHT
_worn: ContextVar[Theme | None] = ContextVar("worn", default=None)


def current() -> Theme:
    return _worn.get() or _current


def set_current(theme: Theme) -> None:
    global _current
    _current = theme


@contextmanager
def wearing(look: Theme) -> Iterator[None]:
    """Another theme for this thread, as an export needs. The window must not paint within this block."""
    token = _worn.set(look)
    try:
        yield
    finally:
        _worn.reset(token)


def class_symbol(index: int) -> str:
    return CLASS_SYMBOLS[index % len(CLASS_SYMBOLS)]


def translucent(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def translucent_name(colour: str, opacity: float) -> str:
    return translucent(colour, opacity).name(QColor.NameFormat.HexArgb)


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter
