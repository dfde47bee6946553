"""A line of mathematics, with subscripts, powers and stacked fractions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast, get_args

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets import theme

Style = Literal["plain", "symbol", "sub", "power", "result", "aside"]
GAP = "        "  # between two formulas on a line
_MARKUP = re.compile(
    r"\$(?P<symbol>.)|_(?P<sub>\{\w+\}|\d)|\^\((?P<power>.*?)\)|\*(?P<result>.*?)\*|<(?P<aside>.*?)>"
    r"|\[(?P<over>.*?) / (?P<under>.*?)\]|(?P<plain>.[^$_^*<[]*)"
)
_LIFTS = {"sub": -0.24, "power": 0.42}  # in font sizes
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Span:
    text: str
    style: Style = "plain"


@dataclass(frozen=True)
class Fraction:
    over: "Sequence[Piece]"
    under: "Sequence[Piece]"


Piece = Span | Fraction


def typeset(template: str, **fields: object) -> list[Piece]:
    """Read `$x` as a symbol, `_{n}` a subscript, `e^(a)` a power, `[a / b]` a fraction, `*a*` a result, `<a>` an aside.

    Each `{field}` is filled in afterwards, so a user's text is never read as markup.
    """
    return [
        Fraction(typeset(part["over"], **fields), typeset(part["under"], **fields))
        if part["over"]
        else Span(part[str(part.lastgroup)].format(**fields), cast(Style, part.lastgroup))
        for part in _MARKUP.finditer(template)
    ]


def plain_text(pieces: Sequence[Piece]) -> str:
    """For a caption or a screen reader, and so without markup."""

    def plain(piece: Piece) -> str:
        if isinstance(piece, Fraction):
            return f"({plain_text(piece.over)})/({plain_text(piece.under)})"
        if piece.style == "power":
            return f"xp({piece.text})"  # it follows an e
        return piece.text.translate(_LOWERED) if piece.style == "sub" else piece.text

    return "".join(map(plain, pieces))


class Formula(QWidget):
    """It is centred, and shrinks if it would not fit. When presenting it loses its beginning instead."""

    def __init__(self, name: str, lines: float = 1) -> None:
        super().__init__()
        look = theme.current()
        self.colour = look.text  # of the results
        self._pieces: Sequence[Piece] = ()
        self._size = look.font("title").pixelSize()
        self._fonts = {style: self._font(style) for style in get_args(Style)}
        metrics = {style: QFontMetricsF(font) for style, font in self._fonts.items()}
        self._advance = lru_cache(256)(lambda text, style: metrics[style].horizontalAdvance(text))
        self.setAccessibleName(name)
        self.setFixedHeight(round(1.5 * lines * self._size))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return plain_text(self._pieces)

    def set_pieces(self, pieces: Sequence[Piece], colour: str) -> None:
        if (pieces, colour) != (self._pieces, self.colour):
            self._pieces, self.colour = pieces, colour
            self.setAccessibleDescription(self.text())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pieces = self._shortened() if theme.current().is_presenting else self._pieces
        width = self._width(pieces)
        scale = max(theme.current().least_zoom(0), min(1, self.width() / (width + 8)))
        with theme.smooth_painter(self) as painter:
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(scale, scale)
            self._draw(painter, pieces, -width / 2, 0.34 * self._size)

    def _shortened(self) -> Sequence[Piece]:
        """The asides go first. Results come last in a formula, and so stay."""
        pieces, room = self._pieces, self.width() - 8
        if self._width(pieces) > room:
            pieces = [piece for piece in pieces if isinstance(piece, Fraction) or piece.style != "aside"]
        whole = pieces
        for start, piece in enumerate(whole):
            if self._width(pieces) <= room:
                break
            if isinstance(piece, Span) and (sign := piece.text.rfind("=")) >= 0:  # never within a term
                pieces = [Span(f"… {piece.text[sign:]}"), *whole[start + 1 :]]
        return pieces

    def _font(self, style: str) -> QFont:
        font = theme.current().font("small" if style == "aside" else "title", bold=style == "result")
        font.setItalic(style == "symbol")
        if style in _LIFTS:
            least = theme.current().font("small").pixelSize() * theme.current().is_presenting
            font.setPixelSize(max(least, round(0.72 * self._size)))
        return font

    def _width(self, pieces: Sequence[Piece]) -> float:
        def width(piece: Piece) -> float:
            if isinstance(piece, Fraction):
                return max(self._width(piece.over), self._width(piece.under)) + 0.5 * self._size
            return self._advance(piece.text, piece.style) + (piece.style == "symbol")

        return sum(map(width, pieces))

    def _draw(self, painter: QPainter, pieces: Sequence[Piece], left: float, baseline: float) -> None:
        look = theme.current()
        for piece in pieces:
            width = self._width([piece])
            if isinstance(piece, Fraction):
                bar = baseline - 0.32 * self._size
                for part, drop in ((piece.over, -0.3), (piece.under, 0.98)):
                    self._draw(painter, part, left + (width - self._width(part)) / 2, bar + drop * self._size)
                painter.setPen(look.pen(look.text))
                painter.drawLine(QPointF(left + 2, bar), QPointF(left + width - 2, bar))
            else:
                painter.setFont(self._fonts[piece.style])
                colour = {"result": self.colour, "aside": look.muted}.get(piece.style, look.text)
                painter.setPen(QColor(colour))
                lift = _LIFTS.get(piece.style, 0) * self._size
                painter.drawText(QPointF(left, baseline - lift), piece.text)
            left += width
